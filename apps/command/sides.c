/* Right-hand sides: the default one, and those whose field is not the matrix's. */
#include "command.h"

#include <math.h>
#include <stdlib.h>

enum { SERIAL_ENTRIES = 100000 }; /* are summed sooner than threads start */

/* Knuth's two-sum. With the rounding errors carried along, a row's sum hardly ever depends on the
 * order of the file's entries. */
static void add(double *sum, double *lost, double value) {
    double next = *sum + value, taken = next - *sum;
    *lost += (*sum - (next - taken)) + (value - taken);
    *sum = next;
}

/* 1, 2, 4 or 8 in no pattern. Powers of two keep the products exact. */
static double element_of(stand_in x, int64_t index) {
    return x == ONES ? 1 : 1 << ((uint32_t)index * 0x9e3779b9U >> 30);
}

/* Sums the rows from first up to end, each in the order of the file. */
static void sum_rows(const triplets *a, unsigned operation, stand_in x, int64_t first, int64_t end,
                     double *sum) {
    const int32_t *row = operation ? a->column : a->row, *column = operation ? a->row : a->column;
    double *lost = sum + (int64_t)a->rows * a->width;
    for (int64_t k = 0; k < a->count; k++) {
        int64_t i = row[k] - 1, j = column[k] - 1;
        bool has_i = i >= first && i < end;
        bool has_j = j >= first && j < end && a->symmetry != GENERAL && i != j;
        for (int part = 0; (has_i || has_j) && part < a->width; part++) {
            double value = a->values[k * a->width + part];
            value = operation == MFS_ADJOINT && part ? -value : value;
            if (has_i)
                add(&sum[i * a->width + part], &lost[i * a->width + part],
                    value * element_of(x, j));
            if (has_j)
                add(&sum[j * a->width + part], &lost[j * a->width + part],
                    (a->symmetry == HERMITIAN && part ? -value : value) * element_of(x, i));
        }
    }
    for (int64_t i = first * a->width; i < end * a->width; i++)
        sum[i] += lost[i];
}

bool make_side(job *j, stand_in x, int threads) {
    static const char *const names[][3] = {
        [ONES] = {"A times ones", "A^T times ones", "A^H times ones"},
        [SCATTERED] = {"A times a fixed random vector", "A^T times a fixed random vector",
                       "A^H times a fixed random vector"}};
    const triplets *a = &j->a;
    const unsigned operation = operation_of(&j->asked);
    j->sides = names[x][j->asked.adjoint ? 2 : j->asked.transposed];
    j->from_ones = x == ONES;
    free(j->b.values);
    j->b = (vectors){a->rows, 2, a->width, NULL};
    if (make_zeros(&j->b, &j->error))
        return false;
    j->b.count = 1;
    threads = a->count > SERIAL_ENTRIES ? threads : 1;
#pragma omp parallel for num_threads(threads)
    for (int64_t t = 0; t < threads; t++)
        sum_rows(a, operation, x, t * a->rows / threads, (t + 1) * a->rows / threads, j->b.values);
    return true;
}

double distance_from_ones(const vectors *x) {
    double distance = 0;
    for (int64_t i = 0; i < x->n; i++) {
        const double *value = x->values + i * x->width;
        distance = fmax(distance, hypot(value[0] - 1, x->width == 2 ? value[1] : 0));
    }
    return distance;
}

mfs_status convert_vectors(vectors *b, conversion how, failure *error) {
    int64_t count = how == SPLIT ? 2LL * b->count : how == JOIN ? b->count / 2 : b->count;
    if (count > INT32_MAX)
        return fail(error, MFS_BAD_INPUT, "too many complex right-hand sides for a real matrix");
    vectors made = {b->n, (int32_t)count, how == SPLIT ? 1 : 2, NULL};
    if (make_zeros(&made, error))
        return error->status;
    /* All the real parts come first among the real vectors. */
    int64_t length = (int64_t)b->n * (how == JOIN ? made.count : b->count);
    for (int part = 0; part < (how == WIDEN ? 1 : 2); part++) {
        for (int64_t k = 0; k < length; k++) {
            int64_t in_real = part * length + k, in_complex = 2 * k + part;
            made.values[how == SPLIT ? in_real : in_complex] =
                b->values[how == SPLIT ? in_complex : in_real];
        }
    }
    free(b->values);
    *b = made;
    return MFS_OK;
}
