/* Memory, transfers and flat steps. */
#include "backend/flat.h"

typedef struct {
    int64_t *square, *total;
    int32_t *extreme;
} tally;

FLAT_STEP(test_tally, tally, d, i) {
    d.square[i] = i * i;
    flat_add(d.total, i);
    flat_min(d.extreme, (int32_t)(5 - i));
    flat_max(d.extreme + 1, (int32_t)i);
    flat_swap_if(d.extreme + 2, (int32_t)-i, 7);
}

typedef struct {
    double *sum;
    int32_t *largest;
} row_sums;

/* Row i holds 0 .. i % 50 - 1; every third row is skipped by its whole team. */
TEAM_STEP(test_row_sums, row_sums, d, i) {
    if (i % 3 == 2)
        return;
    double sum = 0;
    int32_t largest = -1;
    for (int32_t k = TEAM_LANE; k < i % 50; k += TEAM_SIZE) {
        sum += k;
        largest = k;
    }
    sum = team_sum(sum);
    largest = team_max(largest);
    if (TEAM_LANE == TEAM_SIZE - 1) {
        d.sum[i] = sum;
        d.largest[i] = largest;
    }
}

#if FLAT_HOST
#include "support/backends.h"
#include "support/random.h"

#include <string.h>

static void flat_steps_reach_every_index_once(void **state) {
    scope s = {.on = backend_of(state)};
    for (int64_t n = 1; n < 100000; n = 7 * n + 2) {
        const tally d = {new_array(&s, n, 8), new_zeros(&s, 1, 8), new_zeros(&s, 3, 4)};
        test_tally(s.on, n, d);
        const int64_t *square = host_view(&s, d.square, n * 8), *total = host_view(&s, d.total, 8);
        const int32_t *extreme = host_view(&s, d.extreme, 12);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(square[i], i * i);
        assert_int_equal(*total, n * (n - 1) / 2);
        assert_int_equal(extreme[0], MIN(0, 6 - n));
        assert_int_equal(extreme[1], n - 1);
        assert_int_equal(extreme[2], 7);
        close_scope(&s);
    }
}

static void teams_combine_their_lanes(void **state) {
    scope s = {.on = backend_of(state)};
    const int64_t n = 1237;
    const row_sums d = {new_zeros(&s, n, 8), new_zeros(&s, n, 4)};
    test_row_sums(s.on, n, d);
    const double *sum = host_view(&s, d.sum, n * 8);
    const int32_t *largest = host_view(&s, d.largest, n * 4);
    for (int64_t i = 0; i < n; i++) {
        assert_int_equal(2 * sum[i], i % 3 == 2 ? 0 : i % 50 * (i % 50 - 1));
        assert_int_equal(largest[i], i % 3 == 2 ? 0 : i % 50 - 1);
    }
    close_scope(&s);
}

static void transfers_keep_every_byte(void **state) {
    scope s = {.on = backend_of(state)};
    random_state r = {1};
    for (int64_t bytes = 1; bytes < 50000000; bytes = 11 * bytes + 8) {
        uint64_t *sent = new_host_array(&s, bytes / 8 + 1, 8);
        for (int64_t i = 0; i <= bytes / 8; i++)
            sent[i] = random_bits(&r);
        char *first = new_array(&s, bytes, 1), *second = new_array(&s, bytes, 1);
        char *received = new_host_array(&s, bytes, 1);
        upload(s.on, first, sent, bytes);
        copy_bytes(s.on, second, first, bytes);
        fill_bytes(s.on, second, 9, bytes / 2);
        memset(sent, 9, bytes / 2);
        download(s.on, received, second, bytes);
        assert_int_equal(memcmp(sent, received, bytes), 0);
        close_scope(&s);
    }
}

/* A GPU widens its ring after half a gibibyte. */
static void transfers_still_do_after_many(void **state) {
    enum { BYTES = 8 << 20 };
    scope s = {.on = backend_of(state)};
    char *sent = new_host_array(&s, BYTES, 1), *array = new_array(&s, BYTES, 1);
    memset(sent, 0, BYTES);
    for (int round = 0; round < 63; round++)
        upload(s.on, array, sent, BYTES);
    close_scope(&s);
    transfers_keep_every_byte(state);
}

static void scopes_count_and_free(void **state) {
    scope s = {.on = backend_of(state)};
    const void *first = new_array(&s, 100, 8), *second = new_array(&s, 50, 4);
    assert_int_equal(((uintptr_t)first | (uintptr_t)second) % 64, 0);
    free_array(&s, first);
    free_array(&s, &s);
    assert_int_equal(s.on->bytes, 200);
    assert_int_equal(s.on->peak_bytes, 1000);
    assert_non_null(new_array(&s, 0, 8));
    close_scope(&s);
}

static void failure_is_sticky(void **state) {
    scope s = {.on = backend_of(state)};
    const int64_t too_many[] = {(int64_t)1 << 56, INT64_MAX, -1};
    for (int k = 0; k < 3; k++) {
        int64_t value = 5, *array = new_array(&s, 1, 8);
        upload(s.on, array, &value, 8);
        assert_null(new_array(&s, too_many[k], 8));
        assert_int_equal(s.on->error->status, MFS_NO_MEMORY);
        assert_null(new_zeros(&s, 1, 8));
        test_tally(s.on, 10, (tally){0});
        export_columns(s.on, &value, 8, array, 8, 1);
        assert_int_equal(value, 5);
        download(s.on, &value, array, 8);
        assert_int_equal(value, 0);

        *s.on->error = (failure){0};
        download(s.on, &value, array, 8);
        assert_int_equal(value, 5);
    }
    close_scope(&s);
}

/* The caller's three columns of two values lie four apart, in the memory of `home`. */
static void exchange_columns(backend *on, backend *home) {
    scope s = {.on = on}, caller = {.on = home};
    const int32_t given[] = {1, 2, 0, 0, 3, 4, 0, 0, 5, 6}, packed[] = {1, 2, 3, 4, 5, 6};
    const void *in = backend_view(&caller, given, sizeof given);
    void *out = new_zeros(&caller, 10, 4), *ours = new_array(&s, 6, 4);
    finished_at(home);
    assert_int_equal(on_gpu(in), !home->table->host_memory);

    const void *imported = import_array(&s, in, sizeof given);
    assert_int_equal(imported == in, on->table == home->table);
    assert_memory_equal(host_view(&s, imported, sizeof given), given, sizeof given);
    import_columns(on, ours, in, 16, 8, 3);
    assert_memory_equal(host_view(&s, ours, sizeof packed), packed, sizeof packed);
    export_columns(on, out, 16, ours, 8, 3);
    finished_at(on);
    assert_memory_equal(host_view(&caller, out, sizeof given), given, sizeof given);
    close_scope(&s);
    close_scope(&caller);
}

static void callers_arrays_may_lie_anywhere(void **state) {
    backend *on = backend_of(state);
    for (int gpu = 0; gpu <= gpu_present(); gpu++) {
        backend *home = gpu ? open_gpu(on->error, 1, -1) : open_cpu(on->error, 1);
        exchange_columns(on, home);
        close_backend(home);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_steps_reach_every_index_once),
        cmocka_unit_test(teams_combine_their_lanes),
        cmocka_unit_test(transfers_keep_every_byte),
        cmocka_unit_test(transfers_still_do_after_many),
        cmocka_unit_test(scopes_count_and_free),
        cmocka_unit_test(failure_is_sticky),
        cmocka_unit_test(callers_arrays_may_lie_anywhere),
    };
    return run_on_every_backend(tests);
}
#endif
