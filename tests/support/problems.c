#include "support/problems.h"

#include <math.h>
#include <string.h>

void renew_solver(bench *t) {
    mfs_destroy(t->solver);
    assert_int_equal(mfs_create(&t->solver), MFS_OK);
    assert_ok(t, mfs_set(t->solver, "backend", t->memory.on->table->name));
    assert_ok(t, mfs_set(t->solver, "threads", "2"));
}

bench open_bench(void **state) {
    bench t = {.memory = {.on = backend_of(state)}, .random = {1}};
    renew_solver(&t);
    return t;
}

void close_bench(bench *t) {
    mfs_destroy(t->solver);
    close_scope(&t->memory);
}

int parts_of(const problem *p) {
    return p->flags & MFS_COMPLEX ? 2 : 1;
}

double complex value_at(const problem *p, const double *values, int64_t k) {
    return parts_of(p) == 2 ? values[2 * k] + I * values[2 * k + 1] : values[k];
}

problem new_problem(bench *t, int32_t n, int32_t room, unsigned flags) {
    return (problem){.n = n,
                     .room = room,
                     .row = new_host_array(&t->memory, room, sizeof(int32_t)),
                     .column = new_host_array(&t->memory, room, sizeof(int32_t)),
                     .values = new_host_array(&t->memory, room, sizeof(double complex)),
                     .flags = flags};
}

void add_entry(problem *p, int32_t row, int32_t column, double complex value) {
    assert_true(p->count < p->room);
    p->row[p->count] = row;
    p->column[p->count] = column;
    memcpy(p->values + (int64_t)parts_of(p) * p->count++, &value, parts_of(p) * sizeof(double));
}

void add_chain(problem *p, double complex below, double complex diagonal, double complex above) {
    for (int32_t u = 0; u < p->n; u++)
        for (int32_t v = u > 0 ? u - 1 : 0; v <= u + 1 && v < p->n; v++)
            add_entry(p, u, v, v < u ? below : v == u ? diagonal : above);
}

static double complex random_value(bench *t) {
    const double real = random_real(&t->random);
    return real + I * random_real(&t->random);
}

problem grid_problem(bench *t, int32_t side, grid_kind kind, double diagonal, unsigned flags) {
    problem p = new_problem(t, side * side, 5 * side * side, flags);
    for (int32_t u = 0; u < p.n; u++) {
        add_entry(&p, u, u, diagonal);
        const int32_t earlier[2] = {u % side ? u - 1 : -1, u - side};
        for (int i = 0; i < 2; i++) {
            if (earlier[i] < 0)
                continue;
            const double complex value = random_value(t);
            add_entry(&p, u, earlier[i], value);
            add_entry(&p, earlier[i], u,
                      kind == GRID_GENERAL     ? random_value(t)
                      : kind == GRID_HERMITIAN ? conj(value)
                                               : value);
        }
    }
    return p;
}

static void add_bar(problem *p, int32_t from, int32_t to, int dx, int dy, double stiffness) {
    const int32_t unknown[4] = {2 * from, 2 * from + 1, 2 * to, 2 * to + 1};
    const int stretch[4] = {-dx, -dy, dx, dy};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            add_entry(p, unknown[i], unknown[j],
                      stiffness / pow(dx * dx + dy * dy, 1.5) * stretch[i] * stretch[j]);
}

problem truss_problem(bench *t, int32_t side, double stiffness, int32_t spare) {
    static const int steps[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    problem p = new_problem(t, 2 * side * side, 64 * side * side + spare, 0);
    for (int32_t node = 0; node < side * side; node++)
        for (int i = 0; i < 4; i++) {
            const int32_t x = node / side + steps[i][0], y = node % side + steps[i][1];
            if (x < side && y >= 0 && y < side)
                add_bar(&p, node, x * side + y, steps[i][0], steps[i][1], stiffness);
        }
    return p;
}

void add_tie(problem *p, int32_t u, int32_t v) {
    const int32_t multiplier = p->n++;
    add_entry(p, multiplier, u, 1);
    add_entry(p, u, multiplier, 1);
    if (v >= 0) {
        add_entry(p, multiplier, v, -1);
        add_entry(p, v, multiplier, -1);
    }
}

double *random_vectors(bench *t, const problem *p, int32_t count) {
    const int64_t length = (int64_t)parts_of(p) * p->n * count;
    double *vectors = new_host_array(&t->memory, length, sizeof *vectors);
    for (int64_t k = 0; k < length; k++)
        vectors[k] = random_real(&t->random);
    return vectors;
}

double backward_error(bench *t, const problem *p, const double *b, const double *x) {
    struct {
        long double complex residual;
        long double norm;
    } *row = new_host_array(&t->memory, p->n, sizeof *row);
    double largest = 0, error = 0;
    for (int32_t u = 0; u < p->n; u++) {
        row[u].residual = value_at(p, b, u);
        row[u].norm = 0;
        largest = fmax(largest, cabs(value_at(p, x, u)));
    }
    for (int32_t k = 0; k < p->count; k++) {
        const long double complex value = value_at(p, p->values, k);
        row[p->row[k]].residual -= value * value_at(p, x, p->column[k]);
        row[p->row[k]].norm += cabsl(value);
    }
    for (int32_t u = 0; u < p->n && !isnan(error); u++) {
        const double here =
            (double)(cabsl(row[u].residual) / (row[u].norm * largest + cabs(value_at(p, b, u))));
        error = row[u].residual == 0 || here <= error ? error : here;
    }
    free_array(&t->memory, row);
    return error;
}

mfs_status analyse_problem(bench *t, const problem *p, bool with_values) {
    return mfs_analyse_coo(t->solver, p->n, p->count, p->row, p->column,
                           with_values ? p->values : NULL, p->flags);
}

mfs_status solve_problem(bench *t, const problem *p, const double *b, double *x) {
    mfs_status status = analyse_problem(t, p, true);
    if (status == MFS_OK)
        status = mfs_factor(t->solver, p->values);
    return status == MFS_OK ? mfs_solve(t->solver, b, x) : status;
}

double *assert_refactors(bench *t, const problem *p) {
    const random_state before = t->random;
    t->random = (random_state){7};
    double *b = random_vectors(t, p, 1), *x = random_vectors(t, p, 1);
    t->random = before;
    assert_ok(t, mfs_factor(t->solver, p->values));
    assert_ok(t, mfs_solve(t->solver, b, x));
    assert_true(stat_of(t, "backward_error") <= 1e-14);
    assert_true(backward_error(t, p, b, x) <= 1.1e-14); /* the solver's residual is rounded */
    return x;
}

void assert_factors(bench *t, const problem *p) {
    assert_ok(t, analyse_problem(t, p, true));
    assert_ok(t, mfs_factor(t->solver, p->values));
}

double *assert_solves(bench *t, const problem *p) {
    assert_ok(t, analyse_problem(t, p, true));
    return assert_refactors(t, p);
}

double stat_of(bench *t, const char *name) {
    double value = 0;
    assert_ok(t, mfs_stat(t->solver, name, &value));
    return value;
}

const char *text_of(bench *t, const char *name) {
    const char *text = NULL;
    assert_ok(t, mfs_stat_text(t->solver, name, &text));
    return text;
}

void check_outcome(bench *t, mfs_status got, mfs_status wanted, const char *words,
                   const char *call) {
    const char *message = mfs_last_error(t->solver);
    if (got != wanted || !strstr(message, words) || (got == MFS_OK) != (message[0] == '\0'))
        fail_msg("%s gave %d, \"%s\"; expected %d, \"%s\"", call, got, message, wanted, words);
}
