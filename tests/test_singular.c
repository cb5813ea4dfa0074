/* Singular matrices are refused with a useful message, and ill-conditioned ones are not. */
#include "support/problems.h"

#include <math.h>

static void assert_singular(bench *t, const problem *p, int free_unknowns, const char *words) {
    double *b = random_vectors(t, p, 1), *x = random_vectors(t, p, 1);
    const double before = x[0];
    assert_outcome(t, solve_problem(t, p, b, x), MFS_SINGULAR, words);
    assert_true(x[0] == before);
    assert_int_equal(stat_of(t, "zero_pivots"), free_unknowns);
}

/* A steel cantilever of unit length. At a hinge, the next element has a rotation of its own. */
static problem beam_problem(bench *t, int32_t elements, int32_t hinge) {
    const double h = 1.0 / elements;
    const double stiffness[4][4] = {{12, 6 * h, -12, 6 * h},
                                    {6 * h, 4 * h * h, -6 * h, 2 * h * h},
                                    {-12, -6 * h, 12, -6 * h},
                                    {6 * h, 2 * h * h, -6 * h, 4 * h * h}};
    problem p = new_problem(t, 2 * elements + (hinge > 0), 16 * elements, MFS_SYMMETRIC);
    for (int32_t e = 0; e < elements; e++) {
        const int32_t rotation = hinge > 0 && e == hinge ? p.n - 1 : 2 * e - 1;
        const int32_t unknown[4] = {2 * e - 2, rotation, 2 * e, 2 * e + 1};
        for (int i = e ? 0 : 2; i < 4; i++)
            for (int j = e ? 0 : 2; j < 4; j++)
                add_entry(&p, unknown[i], unknown[j], 2.1e5 / (h * h * h) * stiffness[i][j]);
    }
    return p;
}

static void a_hinged_beam_is_singular(void **state) {
    static const char *const orderings[] = {"nd", "amd", "natural"};
    bench t = open_bench(state);
    const problem hinged = beam_problem(&t, 3000, 1500), whole = beam_problem(&t, 1000, 0);
    for (int i = 0; i < (is_slow(t.memory.on) ? 1 : 3); i++) {
        assert_ok(&t, mfs_set(t.solver, "ordering", orderings[i]));
        double *b = random_vectors(&t, &hinged, 1);
        assert_outcome(&t, solve_problem(&t, &hinged, b, b), MFS_SINGULAR, "free");
        /* The supported half is itself within a factor of 20 of the limit, and may be counted. */
        assert_in_range(stat_of(&t, "zero_pivots"), 1, 2);
        assert_solves(&t, &whole);
        assert_true(stat_of(&t, "scaled_condition") > 1e12);
    }
    close_bench(&t);
}

static void missing_supports_are_counted(void **state) {
    bench t = open_bench(state);
    problem p = truss_problem(&t, 9, 2e11, 3);
    assert_singular(&t, &p, 3, "3 unknowns are free");
    assert_int_equal(stat_of(&t, "negative_pivots"), 0);
    add_entry(&p, 0, 0, 1e30);
    add_entry(&p, 1, 1, 1e30);
    assert_singular(&t, &p, 1, "missing support, a loose part or a repeated constraint");
    add_entry(&p, 2, 2, 1e30);
    assert_solves(&t, &p);
    assert_int_equal(stat_of(&t, "zero_pivots"), 0);
    close_bench(&t);
}

static void a_repeated_constraint_keeps_its_inertia(void **state) {
    bench t = open_bench(state);
    problem p = truss_problem(&t, 6, 2e11, 40);
    for (int32_t u = 0; u < 12; u++)
        add_tie(&p, u, -1);
    add_tie(&p, 3, 7);
    assert_singular(&t, &p, 1, "condition_limit");
    assert_int_equal(stat_of(&t, "negative_pivots"), 12);
    close_bench(&t);
}

static void a_loose_unknown_is_named_as_the_caller_counts(void **state) {
    bench t = open_bench(state);
    for (grid_kind kind = GRID_HERMITIAN; kind <= GRID_GENERAL; kind++) {
        problem p = grid_problem(&t, 6, kind, 6, MFS_COMPLEX);
        for (int32_t k = 0; k < 2 * p.count; k++)
            if (p.column[k / 2] == 17 || (kind != GRID_GENERAL && p.row[k / 2] == 17))
                p.values[k] = 0;
        assert_singular(&t, &p, 1, "(17, counted from 0)");
        for (int32_t k = 0; k < p.count; k++) {
            p.row[k]++;
            p.column[k]++;
        }
        p.flags |= MFS_ONE_BASED;
        assert_singular(&t, &p, 1, "(18, counted from 1)");
    }
    close_bench(&t);
}

/* All its pivots are 1, yet its inverse grows like 1.5^n: only the probe can tell. */
static problem recurrence_problem(bench *t, int32_t n) {
    problem p = new_problem(t, n, 3 * n, 0);
    for (int32_t u = 0; u < n; u++)
        for (int32_t v = u > 2 ? u - 2 : 0; v <= u; v++)
            add_entry(&p, u, v, u == v ? 1 : -0.9);
    return p;
}

static void the_limit_decides(void **state) {
    bench t = open_bench(state);
    const problem mild = recurrence_problem(&t, 60), wild = recurrence_problem(&t, 100);
    double *b = random_vectors(&t, &wild, 1), x[100];
    assert_ok(&t, mfs_set(t.solver, "ordering", "natural"));
    assert_solves(&t, &mild);
    double row_sum[62] = {0}; /* of the inverse, which is positive */
    for (int u = 2; u < 62; u++)
        row_sum[u] = 1 + 0.9 * (row_sum[u - 1] + row_sum[u - 2]);
    assert_true(fabs(stat_of(&t, "scaled_condition") / (2.8 * row_sum[61]) - 1) < 1e-3);

    assert_singular(&t, &wild, 1, "(99, counted from 0)");
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "1e30"));
    assert_refactors(&t, &wild);
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "1e15"));
    for (int again = 0; again < 2; again++)
        assert_outcome(&t, mfs_solve(t.solver, b, x), MFS_SINGULAR, "condition number");
    close_bench(&t);
}

static void new_values_are_probed_anew(void **state) {
    bench t = open_bench(state);
    const problem wild = recurrence_problem(&t, 100), tame = recurrence_problem(&t, 100);
    for (int32_t k = 0; k < tame.count; k++)
        tame.values[k] = fmax(tame.values[k], -0.4);
    double *b = random_vectors(&t, &wild, 1);
    assert_ok(&t, mfs_set(t.solver, "ordering", "natural"));
    assert_solves(&t, &tame);
    assert_ok(&t, mfs_factor(t.solver, wild.values));
    assert_outcome(&t, mfs_solve(t.solver, b, b), MFS_SINGULAR, "condition number");
    close_bench(&t);
}

static void a_matching_clears_no_singular_matrix(void **state) {
    bench t = open_bench(state);
    const problem p = recurrence_problem(&t, 100);
    assert_ok(&t, mfs_set(t.solver, "matching", "always"));
    assert_singular(&t, &p, 1, "free");
    assert_int_equal(stat_of(&t, "matched"), 1);
    close_bench(&t);
}

/* A well-conditioned chain, in units that grow fourfold at each link. Equilibration finds it
 * balanced, and its one multiplier has a partner, so nothing calls for a matching beforehand. */
static void a_matching_comes_before_the_verdict(void **state) {
    enum { N = 80 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, 3 * N + 2, 0);
    add_chain(&p, 4, 1, 0.01);
    add_tie(&p, 0, -1);
    assert_solves(&t, &p);
    assert_int_equal(stat_of(&t, "factorizations"), 2);
    assert_int_equal(stat_of(&t, "matched"), 1);
    close_bench(&t);
}

static void a_complement_waits_for_the_probe(void **state) {
    bench t = open_bench(state);
    problem p = recurrence_problem(&t, 100);
    double complement = 0;
    assert_ok(&t, mfs_set(t.solver, "ordering", "natural"));
    const int32_t kept = p.n++;
    assert_ok(&t, mfs_set_schur(t.solver, 1, &kept, 0));
    assert_factors(&t, &p);
    assert_outcome(&t, mfs_get_schur(t.solver, &complement, 1), MFS_SINGULAR, "free");
    close_bench(&t);
}

/* At resonance, with the condition number 4e12. */
static void a_slight_damping_is_not_rounded_away(void **state) {
    enum { N = 101 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, 3 * N, MFS_COMPLEX);
    add_chain(&p, -1, 4.9e-13 * I, -1);
    assert_solves(&t, &p);
    close_bench(&t);
}

/* Wilkinson's matrix has the condition number n, but elimination doubles its last column n times.
 */
static void growth_is_not_taken_for_singularity(void **state) {
    enum { N = 180 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, N * N, 0);
    for (int32_t u = 0; u < N; u++)
        for (int32_t v = 0; v < N; v++)
            if (v <= u || v == N - 1)
                add_entry(&p, u, v, v < u ? -1 : 1);
    assert_ok(&t, mfs_set(t.solver, "ordering", "natural"));
    double *b = random_vectors(&t, &p, 1);
    assert_outcome(&t, solve_problem(&t, &p, b, b), MFS_INACCURATE, "grow too much");
    close_bench(&t);
}

/* Well conditioned, but without a threshold each pivot multiplies the last row by 8. */
static void growth_is_met_by_strict_pivoting(void **state) {
    enum { N = 200 };
    bench t = open_bench(state);
    problem p = new_problem(&t, N, 2 * N, 0);
    for (int32_t u = 0; u < N; u++) {
        add_entry(&p, u, u, 1);
        add_entry(&p, u, (u + 1) % N, 8);
    }
    assert_ok(&t, mfs_set(t.solver, "ordering", "natural"));
    assert_ok(&t, mfs_set(t.solver, "pivot_threshold", "0"));
    assert_solves(&t, &p);
    close_bench(&t);
}

/* The last row and column are the sums of the others. Small pivots leave such rounding errors that
 * about every third factor alone looks merely ill-conditioned. */
static void growth_hides_no_singularity(void **state) {
    bench t = open_bench(state);
    assert_ok(&t, mfs_set(t.solver, "matching", "never"));
    assert_ok(&t, mfs_set(t.solver, "pivot_threshold", "0"));
    for (int sample = 0; sample < (is_slow(t.memory.on) ? 2 : 8); sample++) {
        const problem grid = grid_problem(&t, 8, GRID_GENERAL, 1e-4, 0);
        problem p = new_problem(&t, grid.n + 1, 4 * grid.count, 0);
        for (int32_t k = 0; k < grid.count; k++)
            for (int i = 0; i < 4; i++)
                add_entry(&p, i / 2 ? grid.n : grid.row[k], i % 2 ? grid.n : grid.column[k],
                          grid.values[k]);
        double *b = random_vectors(&t, &p, 1);
        assert_outcome(&t, solve_problem(&t, &p, b, b), MFS_SINGULAR, "free");
    }
    close_bench(&t);
}

/* The shift is an eigenvalue of the second difference, up to rounding. */
static void inverse_iteration_works_with_a_raised_limit(void **state) {
    enum { N = 100, MODE = 30 };
    bench t = open_bench(state);
    const double angle = M_PI * MODE / (N + 1);
    problem p = new_problem(&t, N, 3 * N, MFS_SYMMETRIC);
    add_chain(&p, -1, 2 * cos(angle), -1);
    assert_singular(&t, &p, 1, "inverse iteration");
    assert_int_equal(stat_of(&t, "negative_pivots"), MODE - 1);
    assert_ok(&t, mfs_set(t.solver, "condition_limit", "inf"));
    const double *x = assert_refactors(&t, &p);
    for (int32_t u = 0; u < N; u++)
        assert_true(fabs(x[u] / x[0] - sin((u + 1) * angle) / sin(angle)) < 1e-9);
    close_bench(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hinged_beam_is_singular),
        cmocka_unit_test(missing_supports_are_counted),
        cmocka_unit_test(a_repeated_constraint_keeps_its_inertia),
        cmocka_unit_test(a_loose_unknown_is_named_as_the_caller_counts),
        cmocka_unit_test(the_limit_decides),
        cmocka_unit_test(new_values_are_probed_anew),
        cmocka_unit_test(a_matching_clears_no_singular_matrix),
        cmocka_unit_test(a_complement_waits_for_the_probe),
        cmocka_unit_test(a_slight_damping_is_not_rounded_away),
        cmocka_unit_test(growth_is_not_taken_for_singularity),
        cmocka_unit_test(growth_is_met_by_strict_pivoting),
        cmocka_unit_test(inverse_iteration_works_with_a_raised_limit),
        cmocka_unit_test(a_matching_comes_before_the_verdict),
        cmocka_unit_test(growth_hides_no_singularity),
    };
    return run_on_every_backend(tests);
}
