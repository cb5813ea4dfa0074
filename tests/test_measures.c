/* Transposed solves, the determinant and the condition number, against LAPACK. */
#include "support/dense.h"

#include <math.h>

/* Units that keep the symmetry, or else differ between rows and columns. */
static problem sample_in_odd_units(bench *t, int sample, int32_t side) {
    problem p = sample_problem(t, sample, side);
    for (int32_t k = 0; k < parts_of(&p) * p.count; k++) {
        const int32_t u = p.row[k / parts_of(&p)], v = p.column[k / parts_of(&p)];
        p.values[k] = ldexp(p.values[k], u % 7 + (sample < FIRST_GENERAL_SAMPLE ? v % 7 : -v % 5));
    }
    return p;
}

static void transposes_are_solved(void **state) {
    bench t = open_bench(state);
    for (int sample = 0; sample < SAMPLES; sample++) {
        const problem p = sample_in_odd_units(&t, sample, 9);
        assert_solves(&t, &p);
        assert_solves_like_dense(&t, &p, 1e-10);
    }
    close_bench(&t);
}

static void a_transpose_follows_new_values_to_the_tolerance(void **state) {
    bench t = open_bench(state);
    for (int round = 0; round < 2; round++) {
        const problem p = sample_in_odd_units(&t, 7, 9);
        problem transposed = p;
        transposed.row = p.column;
        transposed.column = p.row;
        double *b = random_vectors(&t, &p, 1), *x = random_vectors(&t, &p, 1);
        (round ? assert_refactors : assert_solves)(&t, &p);
        assert_ok(&t, mfs_solve_many(t.solver, 1, b, p.n, x, p.n, MFS_TRANSPOSED));
        assert_true(backward_error(&t, &transposed, b, x) <= 1.1e-14);
        assert_outcome(&t,
                       mfs_solve_many(t.solver, 1, b, p.n, x, p.n, MFS_TRANSPOSED | MFS_ADJOINT),
                       MFS_BAD_INPUT, "not both");
    }
    close_bench(&t);
}

static void assert_determinant(bench *t, const problem *p) {
    const double complex wanted = dense_log_determinant(t, dense_of_problem(t, p));
    double sign[2] = {0}, logarithm = 0;
    assert_solves(t, p);
    assert_ok(t, mfs_determinant(t->solver, sign, &logarithm));
    assert_true(fabs(logarithm - creal(wanted)) < 1e-8);
    assert_true(cabs(sign[0] + I * sign[1] - cexp(I * cimag(wanted))) < 1e-8);
}

/* Without a matching, weak diagonals bring delays and 2x2 pivots. */
static void determinants_have_size_and_phase(void **state) {
    bench t = open_bench(state);
    double delays = 0, pairs = 0, matched = 0;
    for (int round = 0; round < (is_slow(t.memory.on) ? 2 : 8); round++)
        for (int sample = 0; sample < SAMPLES; sample++) {
            const problem p = sample_in_odd_units(&t, sample, 8 + round);
            assert_ok(&t, mfs_set(t.solver, "matching", round % 2 ? "never" : "always"));
            assert_determinant(&t, &p);
            delays += stat_of(&t, "delayed_pivots");
            pairs += stat_of(&t, "pivot_pairs");
            matched += stat_of(&t, "matched");
        }
    assert_true(delays > 0 && pairs > 0 && matched > 0);
    close_bench(&t);
}

static void a_determinant_spans_many_blocks_and_any_range(void **state) {
    enum { N = 150 };
    bench t = open_bench(state);
    for (int is_symmetric = 0; is_symmetric < 2; is_symmetric++) {
        problem p = new_problem(&t, N, 2 * N * N, MFS_COMPLEX);
        for (int32_t k = 0; k < N * N; k++) {
            const double complex value = 1e90 * cexp(4 * I * random_real(&t.random));
            add_entry(&p, k / N, k % N, value);
            add_entry(&p, k % N, k / N, is_symmetric ? value : 0);
        }
        assert_determinant(&t, &p);
    }
    close_bench(&t);
}

static void the_condition_is_estimated_from_below(void **state) {
    bench t = open_bench(state);
    for (int sample = 0; sample < SAMPLES; sample++) {
        const problem p = sample_in_odd_units(&t, sample, 10);
        const dense a = dense_of_problem(&t, &p);
        const double wanted = dense_one_norm(a) * dense_one_norm(dense_inverse(&t, a));
        double condition = 0;
        assert_solves(&t, &p);
        assert_true(isnan(stat_of(&t, "condition")));
        assert_ok(&t, mfs_condition(t.solver, &condition, NULL));
        assert_true(condition <= wanted * (1 + 1e-6) && condition >= wanted / 3);
        assert_true(stat_of(&t, "condition") == condition);
    }
    close_bench(&t);
}

/* Small integers make b exact. The penalty row spoils the condition number, but not the bound. */
static void the_forward_error_is_bounded_closely(void **state) {
    enum { N = 400 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, 3 * N + 1, 0);
    add_chain(&p, -1001, 2001, -1000);
    add_entry(&p, 0, 0, 0x1p100);
    const dense a = dense_of_problem(&t, &p), exact = dense_zeros(&t, N, 1);
    for (int32_t u = 1; u < N; u++)
        exact.value[u] = 500 + random_below(&t.random, 500);
    double condition = 0, bound = 0;
    assert_outcome(&t, mfs_condition(t.solver, &condition, &bound), MFS_BAD_INPUT, "no analysis");
    assert_solves(&t, &p);
    assert_ok(&t, mfs_factor(t.solver, p.values));
    assert_ok(&t, mfs_condition(t.solver, &condition, &bound));
    assert_true(condition > 1e28 && isnan(bound));
    double *x = array_of_dense(&t, &p, dense_product(&t, a, exact));
    assert_ok(&t, mfs_solve(t.solver, x, x));
    assert_ok(&t, mfs_condition(t.solver, NULL, &bound));
    assert_near(dense_of_array(&t, &p, x, N, 1), exact, bound);
    assert_true(bound < 1e-9 && stat_of(&t, "forward_error") == bound);
    close_bench(&t);
}

/* A huge column makes the rows alike once they are scaled, but leaves the transpose well-posed. */
static void the_bound_is_that_of_the_last_operation(void **state) {
    bench t = open_bench(state);
    const problem p = grid_problem(&t, 4, GRID_GENERAL, 6, 0);
    for (int32_t k = 0; k < p.count; k++)
        p.values[k] *= p.column[k] == 5 ? 1e8 : 1;
    double *b = random_vectors(&t, &p, 1), plain = 0, transposed = 0;
    assert_solves(&t, &p);
    assert_ok(&t, mfs_condition(t.solver, NULL, &plain));
    assert_ok(&t, mfs_solve_many(t.solver, 1, b, p.n, b, p.n, MFS_TRANSPOSED));
    assert_ok(&t, mfs_condition(t.solver, NULL, &transposed));
    assert_true(plain > 1e-10 && transposed < 1e-12);
    close_bench(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposes_are_solved),
        cmocka_unit_test(a_transpose_follows_new_values_to_the_tolerance),
        cmocka_unit_test(determinants_have_size_and_phase),
        cmocka_unit_test(a_determinant_spans_many_blocks_and_any_range),
        cmocka_unit_test(the_condition_is_estimated_from_below),
        cmocka_unit_test(the_forward_error_is_bounded_closely),
        cmocka_unit_test(the_bound_is_that_of_the_last_operation),
    };
    return run_on_every_backend(tests);
}
