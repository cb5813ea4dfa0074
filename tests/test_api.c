/* Input forms, kinds of matrices, right-hand sides and refactorizations, through the public API. */
#include "support/problems.h"

#include <math.h>
#include <string.h>

enum { SIDE = 9, N = SIDE * SIDE };

typedef struct {
    grid_kind grid;
    unsigned flags;
    double diagonal;
    const char *kind;
} matrix_case;

static const matrix_case cases[] = {
    {GRID_SYMMETRIC, 0, 4, "spd"},
    {GRID_SYMMETRIC, 0, 0.7, "symmetric"},
    {GRID_GENERAL, 0, 4, "general"},
    {GRID_SYMMETRIC, 0, -4, "symmetric"},
    {GRID_SYMMETRIC, 0, 1e-3, "symmetric"},
    {GRID_GENERAL, 0, 1e-3, "general"},
    {GRID_HERMITIAN, MFS_COMPLEX, 6, "hpd"},
    {GRID_HERMITIAN, MFS_COMPLEX, 1e-3, "hermitian"},
    {GRID_SYMMETRIC, MFS_COMPLEX, 0.7, "complex-symmetric"},
    {GRID_GENERAL, MFS_COMPLEX, 1e-3, "general"},
};
enum { CASES = sizeof cases / sizeof *cases };

static problem problem_of(bench *t, const matrix_case *c) {
    return grid_problem(t, SIDE, c->grid, c->diagonal, c->flags);
}

static size_t vector_bytes(const problem *p) {
    return sizeof(double) * parts_of(p) * p->n;
}

/* Compresses the part of p with sign * (row - column) >= 0, and analyses and factors that. */
static void factor_compressed(bench *t, const problem *p, unsigned flags, int sign, bool is_wide) {
    const int32_t *major = flags & MFS_BY_COLUMNS ? p->column : p->row;
    const int32_t *minor = flags & MFS_BY_COLUMNS ? p->row : p->column;
    const int base = flags & MFS_ONE_BASED ? 1 : 0;
    problem part = new_problem(t, N, p->count, p->flags);
    int32_t start[N + 1];
    int64_t wide_start[N + 1];
    for (int32_t u = 0; u <= N; u++) {
        wide_start[u] = start[u] = part.count + base;
        for (int32_t k = 0; k < p->count; k++)
            if (major[k] == u && sign * (p->row[k] - p->column[k]) >= 0)
                add_entry(&part, u, minor[k] + base, value_at(p, p->values, k));
    }
    flags |= p->flags;
    assert_ok(t, is_wide ? mfs_analyse64(t->solver, N, wide_start, part.column, part.values, flags)
                         : mfs_analyse(t->solver, N, start, part.column, part.values, flags));
    assert_ok(t, mfs_factor(t->solver, part.values));
}

static void every_form_gives_the_same_bits(void **state) {
    bench t = open_bench(state);
    for (int i = 0; i < CASES; i++) {
        const problem p = problem_of(&t, cases + i);
        double *b = random_vectors(&t, &p, 1), expected[2 * N], x[2 * N];
        assert_ok(&t, solve_problem(&t, &p, b, expected));
        assert_string_equal(text_of(&t, "kind"), cases[i].kind);
        assert_true(backward_error(&t, &p, b, expected) <= 1.1e-14);
        const unsigned symmetry = cases[i].grid == GRID_GENERAL     ? 0
                                  : cases[i].grid == GRID_HERMITIAN ? MFS_HERMITIAN
                                                                    : MFS_SYMMETRIC;
        const int stride = is_slow(t.memory.on) ? 11 : 1;
        for (int form = i % stride; form < 12; form += stride) {
            const unsigned layout =
                (form & 1 ? MFS_ONE_BASED : 0) | (form & 2 ? MFS_BY_COLUMNS : 0);
            factor_compressed(&t, &p, symmetry | layout, symmetry ? form % 3 - 1 : 0, form >= 6);
            assert_ok(&t, mfs_solve(t.solver, b, x));
            assert_memory_equal(x, expected, vector_bytes(&p));
        }
    }
    close_bench(&t);
}

/* With a strong diagonal, a handle's past leaves no trace in the bits. */
static void the_kind_changes_between_factorizations(void **state) {
    bench t = open_bench(state), fresh = open_bench(state);
    for (int step = 0, i = 0; step < CASES + 6; step++, i = step % CASES) {
        const problem p = problem_of(&t, cases + i);
        if (i == 0 || cases[i].flags != cases[i - 1].flags)
            assert_ok(&t, analyse_problem(&t, &p, false));
        assert_refactors(&t, &p);
        assert_string_equal(text_of(&t, "kind"), cases[i].kind);
        const matrix_case *strong = cases + (p.flags ? 6 : step < CASES ? 0 : 2);
        const problem q = problem_of(&t, strong);
        assert_memory_equal(assert_refactors(&t, &q), assert_solves(&fresh, &q), vector_bytes(&q));
        assert_string_equal(text_of(&t, "kind"), strong->kind);
    }
    close_bench(&fresh);
    close_bench(&t);
}

static void an_indefinite_sequence_skips_cholesky(void **state) {
    bench t = open_bench(state);
    const problem p = grid_problem(&t, SIDE, GRID_SYMMETRIC, 1, 0);
    const double *x = assert_solves(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 2);
    assert_memory_equal(assert_refactors(&t, &p), x, vector_bytes(&p));
    assert_int_equal(stat_of(&t, "factorizations"), 1);
    close_bench(&t);
}

/* Large enough for the flat steps and the fronts to be shared among threads. */
static void bits_repeat_over_runs_and_threads(void **state) {
    bench t = open_bench(state);
    const bool is_small = is_slow(t.memory.on);
    for (int i = 0; i < CASES; i += is_small ? 5 : 1) {
        const matrix_case *c = cases + i;
        const problem p = grid_problem(&t, is_small ? SIDE : 40, c->grid, c->diagonal, c->flags);
        const double *x = assert_solves(&t, &p);
        for (int run = 1; run < (is_small ? 3 : 10); run++) {
            const char threads[] = {(char)('1' + run % 4), '\0'};
            assert_ok(&t, mfs_set(t.solver, "threads", threads));
            assert_memory_equal(run % 2 ? assert_solves(&t, &p) : assert_refactors(&t, &p), x,
                                vector_bytes(&p));
        }
    }
    close_bench(&t);
}

static void the_probe_leaves_no_trace(void **state) {
    bench t = open_bench(state);
    for (int i = 0; i < CASES; i += 3) {
        const problem p = grid_problem(&t, 20, cases[i].grid, cases[i].diagonal, cases[i].flags);
        double *b = random_vectors(&t, &p, 1), *x = random_vectors(&t, &p, 1);
        assert_ok(&t, solve_problem(&t, &p, b, x));
        assert_ok(&t, mfs_solve(t.solver, b, b));
        assert_memory_equal(b, x, vector_bytes(&p));
    }
    close_bench(&t);
}

/* Solves in place, in padded columns on the host or in the back end's memory. */
static void check_columns(bench *t, const problem *p, int32_t count, int pad, bool in_backend) {
    backend *on = t->memory.on;
    const int64_t stride = (int64_t)parts_of(p) * (p->n + pad);
    const size_t bytes = count * stride * sizeof(double);
    double *b = random_vectors(t, p, 2 * count), *x = random_vectors(t, p, 2 * count);
    memset(b + count / 2 * stride, 0, count > 1 ? vector_bytes(p) : 0);
    memcpy(x, b, bytes);
    double *place = in_backend ? (double *)backend_view(&t->memory, x, bytes) : x;
    finished_at(on);
    assert_ok(t, mfs_solve_many(t->solver, count, place, p->n + pad, place, p->n + pad, 0));
    if (in_backend)
        download(on, x, place, bytes);
    for (int64_t at = 0; at < count * stride; at += stride) {
        assert_true(backward_error(t, p, b + at, x + at) <= 1.1e-14);
        assert_true(pad == 0 || x[at + stride - 1] == b[at + stride - 1]);
    }
}

static void many_right_hand_sides(void **state) {
    static const int32_t counts[] = {1, 3, 13, 64, 530};
    bench t = open_bench(state);
    for (int i = 4; i < CASES; i += 5) {
        const problem p = grid_problem(&t, 5, cases[i].grid, cases[i].diagonal, cases[i].flags);
        assert_solves(&t, &p);
        for (int j = 0; j < 5; j++) {
            check_columns(&t, &p, counts[j], j % 2 * 3, i == 4);
            check_columns(&t, &p, counts[j], 3 - j % 2 * 3, i != 4);
        }
    }
    close_bench(&t);
}

/* An arrow with three full rows, or a dense matrix. */
static void many_sides_meet_few_or_many_long_rows(void **state) {
    enum { N = 45 };
    bench t = open_bench(state);
    for (int round = 0; round < 4; round++) {
        problem p = new_problem(&t, N, N * N, round / 2 ? MFS_COMPLEX : 0);
        for (int32_t u = 0; u < N; u++)
            for (int32_t v = 0; v < N; v++)
                if (u == v || u < 3 || v < 3 || round % 2)
                    add_entry(&p, u, v, random_real(&t.random) + N * (u == v));
        assert_solves(&t, &p);
        check_columns(&t, &p, 11, 0, false);
        assert_int_equal(stat_of(&t, "refinement_steps"), 0);
    }
    close_bench(&t);
}

static void a_bad_last_column_leaves_all_untouched(void **state) {
    enum { COUNT = 300 };
    bench t = open_bench(state);
    const problem p = grid_problem(&t, 3, GRID_SYMMETRIC, 4, 0);
    assert_solves(&t, &p);
    double *b = random_vectors(&t, &p, COUNT), x[9 * COUNT] = {0};
    b[9 * COUNT - 2] = NAN;
    assert_outcome(&t, mfs_solve_many(t.solver, COUNT, b, 9, x, 9, 0), MFS_BAD_INPUT,
                   "row 7 of right-hand side 299");
    assert_memory_equal(x, (double[9 * COUNT]){0}, sizeof x);
    close_bench(&t);
}

static void symmetry_is_judged_up_to_rounding(void **state) {
    bench t = open_bench(state);
    problem p = truss_problem(&t, 6, 2e11, 12);
    for (int32_t u = 0; u < 12; u++)
        add_entry(&p, u, u, 1e30);
    for (int32_t k = 0; k < p.count; k++) /* also where the terms cancel */
        p.values[k] *= 1 + 2e-15 * random_real(&t.random);
    for (p.flags = 0; p.flags <= MFS_SYMMETRIC; p.flags++) {
        assert_solves(&t, &p);
        assert_string_equal(text_of(&t, "kind"), "spd");
    }
    p.values[p.count / 2 + 1] += 1e3;
    assert_outcome(&t, mfs_factor(t.solver, p.values), MFS_BAD_INPUT, "flagged symmetric");
    p.flags = 0;
    assert_solves(&t, &p);
    assert_string_equal(text_of(&t, "kind"), "general");

    problem h = new_problem(&t, 1, 1, MFS_COMPLEX | MFS_HERMITIAN);
    add_entry(&h, 0, 0, 1 + 1e-16 * I);
    assert_solves(&t, &h);
    assert_outcome(&t, mfs_factor(t.solver, (double[]){1, 1e-3}), MFS_BAD_INPUT, "Hermitian");
    close_bench(&t);
}

static void gpus_are_counted_modulo_their_number(void **state) {
    bench t = open_bench(state);
    const problem p = grid_problem(&t, 6, GRID_GENERAL, 4, 0);
    const double *x = assert_solves(&t, &p);
    assert_ok(&t, mfs_set(t.solver, "gpu", "840"));
    assert_memory_equal(assert_solves(&t, &p), x, p.n * sizeof *x);
    close_bench(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_bits),
        cmocka_unit_test(the_kind_changes_between_factorizations),
        cmocka_unit_test(an_indefinite_sequence_skips_cholesky),
        cmocka_unit_test(bits_repeat_over_runs_and_threads),
        cmocka_unit_test(the_probe_leaves_no_trace),
        cmocka_unit_test(many_right_hand_sides),
        cmocka_unit_test(many_sides_meet_few_or_many_long_rows),
        cmocka_unit_test(a_bad_last_column_leaves_all_untouched),
        cmocka_unit_test(symmetry_is_judged_up_to_rounding),
        cmocka_unit_test(gpus_are_counted_modulo_their_number),
    };
    return run_on_every_backend(tests);
}
