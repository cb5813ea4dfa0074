/* Fronts of every shape and form, against dense LAPACK. */
#include "support/backends.h"
#include "support/random.h"
#include "support/trial.h"

/* Backward errors without refinement: where entries cannot grow, and where the threshold lets them.
 */
static const double STABLE = 1e-15, PIVOTED = 1e-11;

static bool is_single;

static factor_events check_nest(backend *on, matrix_kind kind, const nest *shape) {
    dense_matrix a = nested_matrix(kind, shape);
    trial t = open_trial(on, &a);
    t.request.is_single = is_single;
    assert_int_equal(factor_trial(&t), FACTORED);
    const bool is_stable = kind.form == FORM_DEFINITE || shape->diagonal == DIAGONAL_DOMINANT;
    const factor_events events = check_trial(&t, is_stable ? STABLE : PIVOTED);
    if (is_stable)
        assert_int_equal(t.f.size.delays, 0);
    close_trial(&t);
    free_matrix(&a);
    return events;
}

static void one_front_of_any_size(void **state) {
    const int32_t sizes[] = {1, 2, 3, 17, 33, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK + 3};
    for (int k = 0; k < MATRIX_KINDS; k++)
        for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
            check_nest(backend_of(state), matrix_kinds[k],
                       &(nest){s, {sizes[s]}, .diagonal = DIAGONAL_RANDOM});
}

static void children_add_up(void **state) {
    const nest shape = {1, {37, 29, 20}, .children = 3, .reach = 0.5};
    for (int k = 0; k < MATRIX_KINDS; k++)
        assert_true(check_nest(backend_of(state), matrix_kinds[k], &shape).most_pivots > 0);
}

static void fronts_of_several_blocks(void **state) {
    const nest shape = {2, {135, 141}, .children = 2, .reach = 0.55};
    for (int k = 0; k < MATRIX_KINDS; k++)
        assert_true(check_nest(backend_of(state), matrix_kinds[k], &shape).longest_border > BLOCK);
}

/* Wide contribution tiles on the GPU, and several bands of pivots on the CPU. */
static void large_fronts(void **state) {
    backend *on = backend_of(state);
    const nest shape = {3, {1001, 131}, .children = 2, .reach = 0.8, DIAGONAL_RANDOM, .weak = 0.03};
    for (int k = 0; k < MATRIX_KINDS; k++) {
        const matrix_kind kind = matrix_kinds[k];
        if ((is_slow(on) && kind.is_complex) || (is_emulated(on) && kind.form != FORM_HERMITIAN))
            continue;
        const factor_events events = check_nest(on, kind, &shape);
        assert_true(events.longest_border >= 768);
        assert_true(kind.form == FORM_DEFINITE || events.early_failures > 0);
    }
}

static void random_trees(void **state) {
    backend *on = backend_of(state);
    random_state random = {4};
    for (int round = 0; round < (is_slow(on) ? 3 : 30) * MATRIX_KINDS; round++) {
        nest shape = {round, .children = 1 + random_below(&random, 3)};
        shape.reach = 0.6 + 0.3 * random_real(&random);
        shape.diagonal = (diagonal_style)random_below(&random, 3);
        shape.weak = 0.04 * random_below(&random, 2);
        for (int level = 0, levels = 5 - shape.children; level <= levels; level++)
            shape.size[level] = 2 + random_below(&random, 90 / (1 + level * (shape.children - 1)));
        shape.size[0] += 20;
        check_nest(on, matrix_kinds[round % MATRIX_KINDS], &shape);
    }
}

static void large_fronts_in_single_precision(void **state) {
    is_single = true;
    large_fronts(state);
    is_single = false;
}

static void the_others_in_single_precision(void **state) {
    is_single = true;
    one_front_of_any_size(state);
    fronts_of_several_blocks(state);
    random_trees(state);
    is_single = false;
}

static void same_bits_for_any_run_and_team(void **state) {
    backend *on = backend_of(state);
    const int32_t root = is_slow(on) ? 70 : 600;
    const nest shape = {5, {root, 70}, .children = 2, .reach = 0.6, DIAGONAL_RANDOM, .weak = 0.1};
    for (int k = 0; k < MATRIX_KINDS; k++) {
        dense_matrix a = nested_matrix(matrix_kinds[k], &shape);
        trial t = open_trial(on, &a);
        uint64_t first = 0;
        for (on->threads = 1; on->threads <= 5; on->threads += 2) {
            assert_int_equal(factor_trial(&t), FACTORED);
            const uint64_t bits = fingerprint(&t);
            first = on->threads == 1 ? bits : first;
            assert_int_equal(bits, first);
        }
        close_trial(&t);
        free_matrix(&a);
    }
}

/* In a leaf, in a later block of one, and at the very end; the same factor then recovers. */
static void a_negative_pivot_is_not_definite(void **state) {
    const nest shape = {6, {75, 70}, .children = 2, .reach = 0.5};
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        dense_matrix a = nested_matrix((matrix_kind){FORM_DEFINITE, is_complex}, &shape);
        trial t = open_trial(backend_of(state), &a);
        const int32_t spoiled[] = {0, 68, a.n - 1};
        for (int k = 0; k < 3; k++) {
            const int32_t u = spoiled[k];
            const double complex diagonal = a.value[(int64_t)u * a.n + u];
            set_entry(&a, u, u, 0);
            assert_int_equal(factor_trial(&t), NOT_DEFINITE);
            set_entry(&a, u, u, diagonal);
        }
        assert_int_equal(factor_trial(&t), FACTORED);
        check_trial(&t, STABLE);
        close_trial(&t);
        free_matrix(&a);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_front_of_any_size),
                                       cmocka_unit_test(children_add_up),
                                       cmocka_unit_test(fronts_of_several_blocks),
                                       cmocka_unit_test(large_fronts),
                                       cmocka_unit_test(random_trees),
                                       cmocka_unit_test(large_fronts_in_single_precision),
                                       cmocka_unit_test(the_others_in_single_precision),
                                       cmocka_unit_test(same_bits_for_any_run_and_team),
                                       cmocka_unit_test(a_negative_pivot_is_not_definite)};
    return run_on_every_backend(tests);
}
