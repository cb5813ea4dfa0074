/* The calls of the solver. */
#include "command.h"
#include "progress.h"

#include <stdlib.h>

/* Takes the status of the call that ends a stage. */
static bool reached(job *j, stage end, mfs_status status) {
    if (!solver_passed(j, j->matrix, status))
        return false;
    j->peak_bytes[end] = number(j, "peak_bytes");
    return true;
}

static bool analyse_on(job *j, const char *backend) {
    mfs_set(j->solver, "backend", backend);
    const triplets *a = &j->a;
    unsigned flags = MFS_ONE_BASED | (a->width == 2 ? MFS_COMPLEX : 0) |
                     (a->symmetry == SYMMETRIC ? MFS_SYMMETRIC : 0) |
                     (a->symmetry == HERMITIAN ? MFS_HERMITIAN : 0);
    return reached(j, ANALYSED,
                   mfs_analyse_coo(j->solver, a->rows, a->count, a->row, a->column,
                                   a->width ? a->values : NULL, flags));
}

bool analyse(job *j) {
    warm_up_late(j);
    if (!tries_cpu_first(j))
        return analyse_on(j, j->asked.backend);
    return analyse_on(j, "cpu") && (!starts_gpu_after_all(j) || analyse_on(j, "auto"));
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, ascending);
    return (times[count / 2] + times[(count - 1) / 2]) / 2;
}

/* Ones are a null vector of most floating structures, and A times them is mere rounding. */
static bool suit_side_to_rank(job *j) {
    return !j->from_ones || j->kept || number(j, "rank") == j->a.rows ||
           make_side(j, SCATTERED, j->asked.threads);
}

static bool factor_and_solve(job *j) {
    int repeat = j->asked.repeat;
    j->x = j->b;
    j->x.n = j->kept ? j->kept : j->b.n;
    double *times = calloc(2 * (size_t)repeat, sizeof *times);
    bool solved = !make_zeros(&j->x, &j->error) &&
                  (times || give_up(j, NULL, MFS_NO_MEMORY, "out of memory"));
    if (repeat > 1) /* the bar counts the repeats, which are timed undisturbed */
        mfs_set_progress(j->solver, NULL, NULL);
    for (int i = 0; solved && i < repeat; i++) {
        if (repeat > 1)
            show_progress("repeat", (double)i / repeat);
        solved = reached(j, FACTORED, mfs_factor(j->solver, j->a.values)) && suit_side_to_rank(j) &&
                 reached(j, SOLVED,
                         (j->kept ? mfs_condense
                                  : mfs_solve_many)(j->solver, j->b.count, j->b.values, j->b.n,
                                                    j->x.values, j->x.n, operation_of(&j->asked)));
        times[i] = number(j, "time_factor");
        times[repeat + i] = number(j, "time_solve");
    }
    if (solved) {
        j->time_factor = median(times, repeat);
        j->time_solve = median(times + repeat, repeat);
    }
    free(times);
    return solved;
}

bool solve(job *j) {
    bool split = j->b.width > j->a.width;
    j->side_count = j->b.count;
    if ((j->b.width != j->a.width && convert_vectors(&j->b, split ? SPLIT : WIDEN, &j->error)) ||
        !factor_and_solve(j) || (split && convert_vectors(&j->x, JOIN, &j->error)))
        return false;
    if (j->from_ones && !j->kept)
        j->error_from_ones = distance_from_ones(&j->x);
    return true;
}

static bool fetch_schur(job *j) {
    j->schur = (vectors){j->kept, j->kept, j->a.width, NULL};
    return !make_zeros(&j->schur, &j->error) &&
           solver_passed(j, j->matrix, mfs_get_schur(j->solver, j->schur.values, j->kept));
}

static bool fetch_null_space(job *j) {
    vectors *z = &j->null_space;
    *z = (vectors){j->a.rows, j->a.rows - (int32_t)number(j, "rank"), j->a.width, NULL};
    return z->count == 0 ||
           (!make_zeros(z, &j->error) &&
            solver_passed(j, j->matrix,
                          mfs_null_space(j->solver, z->values, z->n, operation_of(&j->asked))));
}

bool inspect(job *j) {
    const request *asked = &j->asked;
    double condition, error; /* the reports take them from the statistics */
    return (!asked->condition ||
            solver_passed(j, j->matrix,
                          mfs_condition(j->solver, &condition, j->kept ? NULL : &error))) &&
           (!asked->determinant ||
            solver_passed(j, j->matrix, mfs_determinant(j->solver, j->sign, &j->logarithm))) &&
           (!asked->output[OUT_SCHUR] || fetch_schur(j)) &&
           (!asked->output[OUT_NULL_SPACE] || fetch_null_space(j));
}
