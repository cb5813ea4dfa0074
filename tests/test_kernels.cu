// The barriers, warp functions and PTX wrappers that kernels rely on: on a GPU this tests the
// wrappers, and on the shim it tests that the shim agrees.
#include "runtime.cuh"
#include <wrappers/ptx.cuh>

extern "C" {
#include "support/backends.h"
}

enum { THREADS = 96, BLOCKS = 5 };

// Runs a kernel whose threads count their wrong results; it also gets zeroed counters.
static void expect_no_errors(void **state, void (*kernel)(int32_t *errors, int32_t *counters)) {
    scope s = {backend_of(state), nullptr};
    int32_t *errors = (int32_t *)new_zeros(&s, 1, 4), found = -1;
    launch(s.on, kernel, {BLOCKS, THREADS, 60000}, errors, (int32_t *)new_zeros(&s, 1024, 4));
    download(s.on, &found, errors, 4);
    assert_int_equal(found, 0);
    close_scope(&s);
}

static __global__ void barriers(int32_t *errors, int32_t *) {
    __shared__ int posted[THREADS];
    const int t = (int)threadIdx.x;
    posted[t] = t + (int)blockIdx.x;
    atomicAdd(errors, __syncthreads_count(t % 3 == 0) != THREADS / 3);
    atomicAdd(errors, posted[THREADS - 1 - t] != THREADS - 1 - t + (int)blockIdx.x);
    atomicAdd(errors, !__syncthreads_or(t == 70));
    atomicAdd(errors, __syncthreads_and(t != 70));
}

static __global__ void warps(int32_t *errors, int32_t *) {
    const int lane = (int)threadIdx.x % 32;
    atomicAdd(errors, __shfl_sync(~0U, lane, 11, 8) != lane / 8 * 8 + 3);
    atomicAdd(errors, __shfl_xor_sync(~0U, 0.5 * lane, 5) != 0.5 * (lane ^ 5));
    atomicAdd(errors, __shfl_down_sync(~0U, lane, 3) != (lane < 29 ? lane + 3 : lane));
    atomicAdd(errors, __shfl_up_sync(~0U, lane, 2, 16) != (lane % 16 < 2 ? lane : lane - 2));
    if (lane < 8)
        atomicAdd(errors, __ballot_sync(0xff, lane % 2) != 0xaa);
    atomicAdd(errors, !__any_sync(~0U, lane == 4));
    atomicAdd(errors, __all_sync(~0U, lane != 4));
}

// A(i, k) = i + 2 k and B(k, j) = k - 3 j.
static __global__ void products(int32_t *errors, int32_t *) {
    const double g = (int)threadIdx.x % 32 / 4, t = (int)threadIdx.x % 4;
    double c[4] = {1, 1, 1, 1};
    mma(c, {g + 2 * t, g + 8 + 2 * t, g + 2 * t + 8, g + 2 * t + 16}, {t - 3 * g, t + 4 - 3 * g});
    for (int i = 0; i < 4; i++) {
        for (int k = 0; k < 8; k++)
            c[i] -= (g + (i & 2) * 4 + 2 * k) * (k - 3 * (2 * t + i % 2));
        atomicAdd(errors, c[i] != 1);
    }
}

static __global__ void copies(int32_t *errors, int32_t *counters) {
    int4 *mine = (int4 *)shared_memory() + 2 * threadIdx.x;
    mine[0].w = mine[1].w = 7;
    copy_async(mine, counters, true);
    commit_copies();
    copy_async(mine + 1, counters, false);
    commit_copies();
    await_copies<1>();
    atomicAdd(errors, mine[0].w != 0);
    await_copies<0>();
    atomicAdd(errors, mine[1].w != 0);
}

// Each warp draws a ticket, and waits for the one before it.
static __global__ void tickets(int32_t *errors, int32_t *counters) {
    const int32_t ticket = threadIdx.x % 32 ? 0 : add_ordered(counters, 1);
    __syncthreads();
    if (threadIdx.x % 32)
        return;
    atomicAdd(errors, await_flag(counters + 1, ticket) != ticket);
    store_release(counters + 1, ticket + 1);
}

#if MFS_SHIM
#include <sanitizer/asan_interface.h>
#include <vector>

struct padded {
    uint32_t size;
    int64_t rest[64]; // large enough to be copied whole
};
static const char *host_array;
static bool was_hidden;

template <typename Argument>
static __global__ void look_at_host_array(Argument) {
    was_hidden = __asan_address_is_poisoned(host_array);
}

// A size and the stale padding after it may spell the address of a host array.
static void only_pointers_hide_host_arrays(void **state) {
    const std::vector<char> array(16);
    host_array = array.data();
    padded lookalike = {};
    memcpy(&lookalike, &host_array, sizeof host_array);
    launch(backend_of(state), look_at_host_array<const char *>, {1, 1, 0}, host_array);
    assert_true(was_hidden);
    launch(backend_of(state), look_at_host_array<padded>, {1, 1, 0}, lookalike);
    assert_false(was_hidden);
}
#endif

#define KERNEL_TEST(kernel)                                                                        \
    {                                                                                              \
#kernel, [](void **state) { expect_no_errors(state, kernel); }                             \
    }

int main() {
    setenv("TEST_BACKEND", "cuda", 1);
    const CMUnitTest tests[] = {
        KERNEL_TEST(barriers),
        KERNEL_TEST(warps),
        KERNEL_TEST(products),
        KERNEL_TEST(copies),
        KERNEL_TEST(tickets),
#if MFS_SHIM
        cmocka_unit_test(only_pointers_hide_host_arrays),
#endif
    };
    return run_on_every_backend(tests);
}
