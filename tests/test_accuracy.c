/* Scaling, matching, refinement and its last resorts, through the public API. */
#include "support/problems.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Gaussian elimination with partial pivoting, in extended precision. */
static long double *solve_densely(bench *t, const problem *p, const double *b) {
    const int32_t n = p->n;
    long double(*a)[n + 1] = new_host_array(&t->memory, n, sizeof *a);
    long double *x = new_host_array(&t->memory, n, sizeof *x);
    memset(a, 0, n * sizeof *a);
    for (int32_t k = 0; k < p->count; k++)
        a[p->row[k]][p->column[k]] += p->values[k];
    for (int32_t i = 0; i < n; i++)
        a[i][n] = b[i];
    for (int32_t k = 0; k < n; k++)
        for (int32_t i = k + 1; i < n; i++) {
            const bool swaps = fabsl(a[i][k]) > fabsl(a[k][k]);
            const long double factor = swaps ? a[k][k] / a[i][k] : a[i][k] ? a[i][k] / a[k][k] : 0;
            for (int32_t j = k; j <= n; j++) {
                const long double upper = a[swaps ? i : k][j], lower = a[swaps ? k : i][j];
                a[k][j] = upper;
                a[i][j] = lower - factor * upper;
            }
        }
    for (int32_t i = n - 1; i >= 0; i--) {
        x[i] = a[i][n] / a[i][i];
        for (int32_t k = 0; k < i; k++)
            a[k][n] -= a[k][i] * x[i];
    }
    return x;
}

static void assert_eight_digits(const double *x, const long double *exact, int32_t count) {
    long double largest = 0;
    for (int32_t u = 0; u < count; u++)
        largest = fmaxl(largest, fabsl(exact[u]));
    for (int32_t u = 0; u < count; u++)
        assert_true(fabsl(x[u] - exact[u]) <= 1e-8 * largest);
}

/* Clamped along one edge, and tied in a few places, all by multipliers. */
static problem tied_truss(bench *t, int32_t side, double stiffness) {
    problem p = truss_problem(t, side, stiffness, 8 * side);
    for (int32_t u = 0; u < 2 * side; u++)
        add_tie(&p, u, -1);
    for (int32_t u = 0; u < side; u++)
        add_tie(&p, 4 * side + u, 10 * side + u);
    return p;
}

static void steel_with_multipliers_has_eight_digits(void **state) {
    enum { SIDE = 8, DISPLACEMENTS = 2 * SIDE * SIDE, N = DISPLACEMENTS + 3 * SIDE };
    bench t = open_bench(state);
    const problem p = tied_truss(&t, SIDE, 2e11);
    double b[N] = {[DISPLACEMENTS - 1] = -1e4}, x[N];
    assert_ok(&t, solve_problem(&t, &p, b, x));
    const long double *exact = solve_densely(&t, &p, b);
    assert_eight_digits(x, exact, DISPLACEMENTS);
    assert_eight_digits(x + DISPLACEMENTS, exact + DISPLACEMENTS, N - DISPLACEMENTS);
    assert_int_equal(stat_of(&t, "negative_pivots"), N - DISPLACEMENTS);
    close_bench(&t);
}

static void saddle_points_need_no_matching_in_any_units(void **state) {
    static const double stiffness[] = {1e-40, 1, 1e40};
    bench t = open_bench(state);
    for (int i = 0; i < 6; i++) {
        const problem p = tied_truss(&t, 8, stiffness[i % 3]);
        for (int32_t k = 0; k < p.count && i >= 3; k++)
            p.values[k] *= p.row[k] >= 128 ? -1 : 1;
        assert_solves(&t, &p);
        assert_string_equal(text_of(&t, "kind"), i < 3 ? "symmetric" : "general");
        assert_int_equal(stat_of(&t, "matched"), 0);
        assert_int_equal(stat_of(&t, "factorizations"), 1);
        assert_in_range(stat_of(&t, "delayed_pivots"), 0, 2);
    }
    close_bench(&t);
}

static void rescale(bench *t, const problem *p, double row_decades, double column_decades) {
    const double *exponent = random_vectors(t, p, 1);
    for (int32_t k = 0; k < p->count * parts_of(p); k++)
        p->values[k] *= pow(10, row_decades * exponent[p->row[k / parts_of(p)]] +
                                    column_decades * exponent[p->column[k / parts_of(p)]]);
}

static void wild_scalings_are_undone(void **state) {
    static const double decades[][2] = {{100, 100}, {250, 0}, {0, 30}, {10, -10}};
    bench t = open_bench(state);
    for (int i = 0; i < 8; i++) {
        const problem p = grid_problem(&t, 8, GRID_HERMITIAN, 6, i < 4 ? 0 : MFS_COMPLEX);
        rescale(&t, &p, decades[i % 4][0], decades[i % 4][1]);
        assert_solves(&t, &p);
    }
    close_bench(&t);
}

static void very_different_values_stay_right(void **state) {
    bench t = open_bench(state);
    for (grid_kind kind = GRID_SYMMETRIC; kind <= GRID_GENERAL; kind++)
        for (int step = 0; step < 5; step++) {
            const problem p = grid_problem(&t, 12, kind, step == 3 ? 5 : 1e-4, 0);
            rescale(&t, &p, 2 * step, 2 * step);
            (step == 0 ? assert_solves : assert_refactors)(&t, &p);
            assert_int_equal(stat_of(&t, "matched"), step != 3);
        }
    close_bench(&t);
}

/* Large enough for the delays to exceed the growth that is always let pass. */
enum { SCATTERED_ORDER = 1500 };

/* Each row has three entries: one `shift` places right of the diagonal, one from a random
 * permutation, and a tiny one anywhere. There is room for a tie. */
static problem scattered_problem(bench *t, int32_t shift, double shifted, double permuted) {
    enum { N = SCATTERED_ORDER };
    int32_t shuffled[N];
    random_permutation(&t->random, shuffled, N);
    problem p = new_problem(t, N, 3 * N + 2, 0);
    for (int32_t u = 0; u < N; u++) {
        add_entry(&p, u, (u + shift) % N, shifted);
        add_entry(&p, u, shuffled[u], permuted);
        add_entry(&p, u, random_below(&t->random, N), 1e-6);
    }
    return p;
}

static void a_tree_that_delays_too_much_is_replaced(void **state) {
    if (is_slow(backend_of(state)))
        skip();
    bench t = open_bench(state);
    problem p = scattered_problem(&t, 1, 1, 1e-6);
    assert_solves(&t, &p);
    for (int32_t k = 0; k < p.count; k++)
        p.values[k] = k % 3 == 1 ? 1 : 1e-6;
    assert_refactors(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 2);
    assert_int_equal(stat_of(&t, "delayed_pivots"), 0);
    assert_refactors(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 1);
    close_bench(&t);
}

/* The diagonal counts as strong but for one multiplier, yet fails this threshold everywhere. */
static void delays_call_for_a_matching(void **state) {
    if (is_slow(backend_of(state)))
        skip();
    bench t = open_bench(state);
    problem p = scattered_problem(&t, 0, 0.25, 1);
    add_tie(&p, 0, -1);
    assert_ok(&t, mfs_set(t.solver, "pivot_threshold", "0.5"));
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "inf")); /* no verdict asks for one */
    assert_solves(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 2);
    assert_int_equal(stat_of(&t, "matched"), 1);
    assert_in_range(stat_of(&t, "delayed_pivots"), 0, SCATTERED_ORDER / 100);
    close_bench(&t);
}

/* The errors of a single factor lie far above rounding, so the result is the same everywhere. */
static void a_near_miss_is_smoothed_away(void **state) {
    bench t = open_bench(state);
    assert_ok(&t, mfs_set(t.solver, "precision", "mixed"));
    for (unsigned flags = 0; flags <= MFS_COMPLEX; flags += MFS_COMPLEX) {
        const problem p = grid_problem(&t, 12, GRID_GENERAL, 20, flags);
        double *b = random_vectors(&t, &p, 1), *x = random_vectors(&t, &p, 1);
        assert_ok(&t, mfs_set(t.solver, "tolerance", "1e-3"));
        assert_ok(&t, solve_problem(&t, &p, b, x));
        const double tolerance = stat_of(&t, "backward_error") / 1.3;
        char text[32];
        snprintf(text, sizeof text, "%.17g", tolerance);
        assert_ok(&t, mfs_set(t.solver, "tolerance", text));
        assert_ok(&t, mfs_solve(t.solver, b, x));
        assert_true(tolerance > 1e-10 && backward_error(&t, &p, b, x) <= tolerance);
        assert_int_equal(stat_of(&t, "refinement_steps"), 0);
    }
    close_bench(&t);
}

/* Without threshold and matching, the smaller the diagonal, the worse the factor. */
static void refinement_escalates(void **state) {
    bench t = open_bench(state);
    assert_ok(&t, mfs_set(t.solver, "pivot_threshold", "0"));
    assert_ok(&t, mfs_set(t.solver, "matching", "never"));
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "inf"));
    for (unsigned flags = 0; flags <= MFS_COMPLEX; flags += MFS_COMPLEX) {
        bool by_sweeps = false, by_gmres = false, by_refactoring = false;
        for (int decades = 6; decades <= 42; decades += decades < 18 ? 2 : 12) {
            const problem p = grid_problem(&t, 12, GRID_GENERAL, pow(10, -decades), flags);
            assert_solves(&t, &p);
            const bool refactored = stat_of(&t, "factorizations") > 1;
            by_sweeps |= stat_of(&t, "refinement_steps") > 0 && stat_of(&t, "gmres_steps") == 0;
            by_gmres |= !refactored && stat_of(&t, "gmres_steps") > 0;
            by_refactoring |= refactored;
        }
        assert_true(by_sweeps);
        assert_true(by_gmres);
        assert_true(by_refactoring);
    }
    close_bench(&t);
}

/* A tolerance out of reach drives it through every stage. */
static void the_last_resorts_are_a_matching_and_lu(void **state) {
    bench t = open_bench(state);
    const problem p = tied_truss(&t, 8, 1);
    for (int32_t k = 0; k < p.count; k++)
        p.values[k] *= p.row[k] < p.column[k] ? 1 + 1e-15 : 1;
    double *b = random_vectors(&t, &p, 1);
    assert_solves(&t, &p);
    assert_string_equal(text_of(&t, "kind"), "symmetric");
    assert_ok(&t, mfs_set(t.solver, "tolerance", "1e-25"));
    assert_outcome(&t, mfs_solve(t.solver, b, b), MFS_INACCURATE, "tolerance");
    assert_int_equal(stat_of(&t, "factorizations"), 3);
    assert_int_equal(stat_of(&t, "matched"), 1);
    assert_string_equal(text_of(&t, "kind"), "general");
    close_bench(&t);
}

static void what_cannot_be_reached_is_refused(void **state) {
    bench t = open_bench(state);
    const problem p = grid_problem(&t, 5, GRID_SYMMETRIC, 4, 0);
    double *b = random_vectors(&t, &p, 1), x[25] = {0};
    assert_ok(&t, mfs_set(t.solver, "tolerance", "1e-25"));
    assert_outcome(&t, solve_problem(&t, &p, b, x), MFS_INACCURATE, "tolerance");
    assert_memory_equal(x, (double[25]){0}, sizeof x);
    assert_ok(&t, mfs_set(t.solver, "tolerance", "1e-14"));
    assert_ok(&t, mfs_solve(t.solver, b, x));

    problem one = new_problem(&t, 1, 1, 0);
    add_entry(&one, 0, 0, 1e-200);
    assert_outcome(&t, solve_problem(&t, &one, (double[]){1e200}, x), MFS_INACCURATE, "overflows");
    one.values[0] = 1e200;
    assert_outcome(&t, solve_problem(&t, &one, (double[]){1e-200}, x), MFS_INACCURATE,
                   "underflows");
    close_bench(&t);
}

/* The fixed values nearly cancel in the last two rows, so their rounding is all that x can meet. */
static void fixed_values_count_in_an_unsymmetric_matrix(void **state) {
    enum { FIXED = 20, N = FIXED + 2 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, 3 * N, 0);
    double b[N] = {0}, x[N];
    for (int32_t u = 0; u < N; u++)
        add_entry(&p, u, u, 1);
    add_entry(&p, FIXED, FIXED + 1, 0.3);
    add_entry(&p, FIXED + 1, FIXED, -0.2);
    for (int32_t u = 0; u < FIXED / 2; u++) {
        b[u + FIXED / 2] = -(b[u] = random_real(&t.random));
        for (int32_t row = FIXED; row < N; row++) {
            const double tie = random_real(&t.random);
            add_entry(&p, row, u, tie);
            add_entry(&p, row, u + FIXED / 2, tie * (1 + 1e-9));
        }
    }
    assert_ok(&t, solve_problem(&t, &p, b, x));
    assert_int_equal(stat_of(&t, "refinement_steps"), 0);
    close_bench(&t);
}

/* Equal terms make the rounding errors of a plain sum add up. */
static void a_dense_row_is_summed_accurately(void **state) {
    bench t = open_bench(state);
    const int32_t n = is_slow(t.memory.on) ? 1100 : 50000;
    problem p = new_problem(&t, n, 2 * n, 0);
    double *b = random_vectors(&t, &p, 1), *x = random_vectors(&t, &p, 1);
    for (int32_t u = 0; u < n; u++) {
        add_entry(&p, u, u, 1);
        if (u > 0)
            add_entry(&p, 0, u, 0.1);
        b[u] = u > 0 ? 1 : 0.1 * n;
    }
    assert_ok(&t, solve_problem(&t, &p, b, x));
    assert_true(backward_error(&t, &p, b, x) <= 1.1e-14);
    close_bench(&t);
}

/* The diagonal gives the second row the scale 1e-150, under which its b is 0. */
static void no_row_is_lost_to_underflow(void **state) {
    bench t = open_bench(state);
    problem p = new_problem(&t, 2, 3, 0);
    add_entry(&p, 0, 0, 1e-300);
    add_entry(&p, 0, 1, 1);
    add_entry(&p, 1, 0, 1);
    double b[] = {1e-200, 2e-200}, x[2];
    assert_ok(&t, solve_problem(&t, &p, b, x));
    assert_true(fabs(x[0] / b[1] - 1) < 1e-14 && fabs(x[1] / b[0] - 1) < 1e-14);
    close_bench(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steel_with_multipliers_has_eight_digits),
        cmocka_unit_test(saddle_points_need_no_matching_in_any_units),
        cmocka_unit_test(wild_scalings_are_undone),
        cmocka_unit_test(very_different_values_stay_right),
        cmocka_unit_test(a_tree_that_delays_too_much_is_replaced),
        cmocka_unit_test(a_near_miss_is_smoothed_away),
        cmocka_unit_test(refinement_escalates),
        cmocka_unit_test(the_last_resorts_are_a_matching_and_lu),
        cmocka_unit_test(what_cannot_be_reached_is_refused),
        cmocka_unit_test(fixed_values_count_in_an_unsymmetric_matrix),
        cmocka_unit_test(a_dense_row_is_summed_accurately),
        cmocka_unit_test(no_row_is_lost_to_underflow),
        cmocka_unit_test(delays_call_for_a_matching),
    };
    return run_on_every_backend(tests);
}
