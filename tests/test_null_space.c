/* Singular matrices on request, against LAPACK's singular value decomposition. */
#include "support/condensed.h"

#include <math.h>

static bench open_lenient_bench(void **state) {
    bench t = open_bench(state);
    assert_ok(&t, mfs_set(t.solver, "singular", "allow"));
    return t;
}

/* A cube of bars between all neighbouring nodes, diagonal ones too. */
static problem block_problem(bench *t, int32_t side) {
    const int32_t nodes = side * side * side;
    problem p = new_problem(t, 3 * nodes, 26 * 18 * nodes, 0);
    for (int32_t a = 0; a < nodes; a++)
        for (int32_t b = 0; b < a; b++) {
            const int step[3] = {a % side - b % side, a / side % side - b / side % side,
                                 a / side / side - b / side / side};
            const int square = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
            for (int k = 0; k < 36 && square <= 3; k++) {
                const int i = k / 6, j = k % 6;
                add_entry(&p, 3 * (i < 3 ? a : b) + i % 3, 3 * (j < 3 ? a : b) + j % 3,
                          (i / 3 == j / 3 ? 2e11 : -2e11) * step[i % 3] * step[j % 3] /
                              pow(square, 1.5));
            }
        }
    return p;
}

static void an_unsupported_block_has_six_modes(void **state) {
    bench t = open_lenient_bench(state);
    const problem p = block_problem(&t, 4);
    assert_factors(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 1);
    assert_int_equal(stat_of(&t, "zero_pivots"), 6);
    assert_int_equal(stat_of(&t, "negative_pivots"), 0);
    assert_deflates_like_dense(&t, &p, 6, 1e-11);
    double sign = 1, logarithm = 0, condition = 0;
    assert_ok(&t, mfs_determinant(t.solver, &sign, &logarithm));
    assert_ok(&t, mfs_condition(t.solver, &condition, NULL));
    assert_true(sign == 0 && logarithm == -INFINITY && condition == INFINITY);
    close_bench(&t);
}

static void an_inconsistent_load_is_refused(void **state) {
    bench t = open_lenient_bench(state);
    const problem p = truss_problem(&t, 8, 2e11, 0);
    double *b = array_of_dense(&t, &p, dense_zeros(&t, p.n, 1)), *x = random_vectors(&t, &p, 1);
    const double before = x[0];
    b[0] = -1e6;
    b[p.n - 16] = 1e6 + 1e-2;
    assert_outcome(&t, solve_problem(&t, &p, b, x), MFS_SINGULAR, "not consistent");
    assert_true(x[0] == before && stat_of(&t, "factorizations") == 1);
    b[p.n - 16] = 1e6;
    assert_ok(&t, mfs_solve(t.solver, b, x));
    assert_true(backward_error(&t, &p, b, x) <= 1.1e-14);
    assert_ok(&t, mfs_set(t.solver, "singular", "refuse"));
    assert_outcome(&t, solve_problem(&t, &p, b, x), MFS_SINGULAR, "3 unknowns are free");
    close_bench(&t);
}

static void a_load_on_a_loose_unknown_alone_is_inconsistent(void **state) {
    bench t = open_lenient_bench(state);
    problem p = new_problem(&t, 3, 2, 0);
    add_entry(&p, 0, 0, 2);
    add_entry(&p, 2, 2, 3);
    double b[] = {0, 1, 0};
    assert_outcome(&t, solve_problem(&t, &p, b, b), MFS_SINGULAR, "not consistent");
    close_bench(&t);
}

static void no_unit_hides_an_inconsistency(void **state) {
    bench t = open_lenient_bench(state);
    for (int round = 0; round < (is_slow(t.memory.on) ? 1 : 12); round++) {
        problem p = truss_problem(&t, 6 + round, 1, 0);
        for (int32_t k = 0; k < p.count; k++)
            p.values[k] *= pow(10, p.row[k] * 5 % 8 + (round % 2 ? 0 : p.column[k] * 5 % 8));
        double *b = random_vectors(&t, &p, 1);
        assert_outcome(&t, solve_problem(&t, &p, b, b), MFS_SINGULAR, "not consistent");
    }
    close_bench(&t);
}

/* A held truss is moved by a penalty and tied to the ground; a loose spring carries a load. */
static void no_penalty_hides_an_inconsistency(void **state) {
    enum { SIDE = 6, LOOSE = 2 * SIDE * SIDE };
    bench t = open_lenient_bench(state);
    problem p = truss_problem(&t, SIDE, 2e11, 16);
    p.n += 2;
    for (int32_t i = 0; i < 4; i++)
        add_entry(&p, LOOSE + i / 2, LOOSE + i % 2, i % 3 ? -2e11 : 2e11);
    for (int32_t u = 0; u < 3; u++)
        add_entry(&p, u, u, 1e30);
    add_tie(&p, 3, -1);
    double b[LOOSE + 3] = {0, 1e27, [LOOSE] = 1e3, -1e3}, x[LOOSE + 3];
    assert_ok(&t, solve_problem(&t, &p, b, x));
    b[LOOSE + 1] = 0;
    assert_outcome(&t, mfs_solve(t.solver, b, x), MFS_SINGULAR, "not consistent");
    close_bench(&t);
}

static void a_refusal_under_a_lower_limit_keeps_the_null_space(void **state) {
    bench t = open_lenient_bench(state);
    problem p = truss_problem(&t, 6, 1.1, 0);
    double *b = random_vectors(&t, &p, 1);
    assert_factors(&t, &p);
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "2"));
    assert_outcome(&t, mfs_solve(t.solver, b, b), MFS_SINGULAR, "condition number");
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "1e15"));
    assert_outcome(&t, mfs_solve(t.solver, b, b), MFS_SINGULAR, "not consistent");
    close_bench(&t);
}

/* Beside a loose unknown, a full first row gives the condition number N^2, though no direction
 * shrinks by more than N^1.5. */
static void what_a_null_space_leaves_must_be_regular(void **state) {
    enum { N = 400 };
    bench t = open_lenient_bench(state);
    problem p = new_problem(&t, N + 1, 2 * N, 0);
    for (int32_t u = 0; u < N; u++) {
        add_entry(&p, u, u, 1);
        if (u > 0)
            add_entry(&p, 0, u, 1);
    }
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "3e5"));
    assert_factors(&t, &p);
    assert_int_equal(stat_of(&t, "rank"), N);
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "1e5"));
    assert_outcome(&t, mfs_factor(t.solver, p.values), MFS_SINGULAR, "free");
    close_bench(&t);
}

static void every_kind_may_be_singular(void **state) {
    bench t = open_lenient_bench(state);
    for (int sample = 0; sample < SAMPLES; sample++) {
        problem p = sample_problem(&t, sample, 6);
        for (int32_t nullity = 0; nullity < 4; nullity++) {
            if (nullity % 3 == 0 || !is_slow(t.memory.on)) {
                assert_factors(&t, &p);
                assert_deflates_like_dense(&t, &p, nullity, 1e-9);
            }
            const int32_t u = nullity < 2 ? 7 : 20;
            p = with_repeat(&t, &p, u, sample < FIRST_GENERAL_SAMPLE ? u : u + 9);
        }
    }
    close_bench(&t);
}

/* Empty rows, a nilpotent block and many floating springs: zeros both exact and rounded. */
static void many_modes_are_all_found(void **state) {
    enum { SPRINGS = 19, EMPTY = 5 };
    bench t = open_lenient_bench(state);
    problem p = new_problem(&t, 3 * SPRINGS + EMPTY + 3, 8 * SPRINGS + 2, 0);
    for (int32_t k = 0; k < 2 * SPRINGS; k++) {
        const double stiffness = 2 + random_real(&t.random);
        for (int32_t i = 0, first = k + k / 2; i < 4; i++)
            add_entry(&p, first + i / 2, first + i % 2, i % 3 ? -stiffness : stiffness);
    }
    add_entry(&p, p.n - 3, p.n - 2, 1);
    add_entry(&p, p.n - 2, p.n - 1, 3);
    assert_factors(&t, &p);
    assert_deflates_like_dense(&t, &p, SPRINGS + EMPTY + 1, 1e-12);

    problem zero = new_problem(&t, 3, 1, 0);
    add_entry(&zero, 0, 1, 0);
    assert_factors(&t, &zero);
    assert_deflates_like_dense(&t, &zero, 3, 0);
    close_bench(&t);
}

/* More modes than the search and Gram-Schmidt take at a time. */
static void modes_span_several_panels(void **state) {
    bench t = open_lenient_bench(state);
    const int32_t springs = is_slow(t.memory.on) ? 34 : 70;
    for (int kind = 0; kind < (is_slow(t.memory.on) ? 1 : 3); kind++) {
        problem p = new_problem(&t, 2 * springs, 4 * springs, kind == 1 ? MFS_COMPLEX : 0);
        const double complex lever = kind == 1 ? 0.3 * I : 0.3, back = kind == 2 ? 7 : conj(lever);
        for (int32_t k = 0; k < springs; k++) {
            const double stiffness = 2 + random_real(&t.random);
            for (int32_t i = 0; i < 4; i++)
                add_entry(&p, 2 * k + i / 2, 2 * k + i % 2,
                          stiffness * (i / 2 ? back : 1) * (i % 2 ? lever : 1));
        }
        assert_factors(&t, &p);
        assert_deflates_like_dense(&t, &p, springs, 1e-12);
    }
    close_bench(&t);
}

/* Every row errs the same way, so holding one unknown would gather all errors in its row. */
static void a_large_neumann_problem_meets_the_tolerance(void **state) {
    bench t = open_lenient_bench(state);
    const int32_t side = is_slow(t.memory.on) ? 20 : 200;
    problem p = new_problem(&t, side * side, 8 * side * side, 0);
    for (int32_t u = 0; u < p.n; u++)
        for (int32_t step = 1; step <= side; step += side - 1)
            for (int i = 0; i < 4 && (step == 1 ? u % side : u / side) > 0; i++)
                add_entry(&p, u - i / 2 * step, u - i % 2 * step,
                          (step == 1 ? 0.1 : 0.7) * (i % 3 ? -1 : 1));
    double *b = random_vectors(&t, &p, 1), *x = random_vectors(&t, &p, 1), mean = 0;
    for (int32_t u = 0; u < p.n / 2; u++)
        b[p.n - 1 - u] = -(b[u] += 1);
    assert_ok(&t, solve_problem(&t, &p, b, x));
    assert_int_equal(stat_of(&t, "rank"), p.n - 1);
    assert_true(backward_error(&t, &p, b, x) <= 1.1e-14);
    for (int32_t u = 0; u < p.n; u++)
        mean += x[u] / p.n;
    assert_true(fabs(mean) < 1e-12 * fabs(x[0]));
    close_bench(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unsupported_block_has_six_modes),
        cmocka_unit_test(an_inconsistent_load_is_refused),
        cmocka_unit_test(a_load_on_a_loose_unknown_alone_is_inconsistent),
        cmocka_unit_test(no_unit_hides_an_inconsistency),
        cmocka_unit_test(no_penalty_hides_an_inconsistency),
        cmocka_unit_test(a_refusal_under_a_lower_limit_keeps_the_null_space),
        cmocka_unit_test(every_kind_may_be_singular),
        cmocka_unit_test(many_modes_are_all_found),
        cmocka_unit_test(modes_span_several_panels),
        cmocka_unit_test(a_large_neumann_problem_meets_the_tolerance),
        cmocka_unit_test(what_a_null_space_leaves_must_be_regular),
    };
    return run_on_every_backend(tests);
}
