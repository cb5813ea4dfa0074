// The host version of cuda/wrappers/ptx.cuh, which describes each function.
#pragma once
#include <cuda_runtime.h>

inline void *shared_memory() {
    return shim::dynamic_shared_memory();
}

inline void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
    struct fragments {
        double a[4], b[2], c[4];
    } mine = {{a[0], a[1], a[2], a[3]}, {b[0], b[1]}, {c[0], c[1], c[2], c[3]}};
    shim::meet(
        ~0U, &mine, [](void *const *records) __attribute__((no_sanitize("address", "undefined"))) {
            fragments *const *lane = (fragments *const *)records;
            for (int l = 0; l < 32; l++)
                if (!lane[l])
                    shim::stop("mma needs a whole warp");
            for (int l = 0; l < 32; l++)
                for (int k = 0; k < 8; k++)
                    for (int i = 0; i < 4; i++)
                        lane[l]->c[i] += lane[l / 4 * 4 + k % 4]->a[k / 4 * 2 + i / 2] *
                                         lane[(l % 4 * 2 + i % 2) * 4 + k % 4]->b[k / 4];
        });
    memcpy(c, mine.c, sizeof c);
}

// A half is a count of 2^-24, rounded to 11 binary digits.
inline unsigned to_half(float x) {
    const float size = fminf(fabsf(x), 65504);
    const int shift = size < 0x1p-13F ? 0 : ilogbf(size) + 14;
    return (x < 0) << 15 | ((shift << 10) + (unsigned)rintf(ldexpf(size, 24 - shift)));
}

inline float from_half(unsigned half) {
    const int size = half & 0x7fff, shift = size < 0x800 ? 0 : (size >> 10) - 1;
    return (half >> 15 & 1 ? -0x1p-24F : 0x1p-24F) * (float)(size - (shift << 10)) *
           (float)(1 << shift);
}

inline unsigned to_halves(float2 x) {
    return to_half(x.x) | to_half(x.y) << 16;
}

inline float2 from_halves(unsigned halves) {
    return {from_half(halves), from_half(halves >> 16)};
}

inline void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    double sum[4] = {c[0], c[1], c[2], c[3]};
    for (int shift = 0; shift <= 16; shift += 16)
        mma(sum,
            {from_half(a[0] >> shift), from_half(a[1] >> shift), from_half(a[2] >> shift),
             from_half(a[3] >> shift)},
            {from_half(b[0] >> shift), from_half(b[1] >> shift)});
    for (int i = 0; i < 4; i++)
        c[i] = (float)sum[i];
}

#ifndef HAS_WARPGROUP_MMA
#define HAS_WARPGROUP_MMA 1
#endif

inline void warpgroup_mma(float (&c)[16][4], const unsigned *const (&a)[4], const void *b) {
    if ((uintptr_t)b % 1024 != 0)
        shim::stop("warpgroup_mma needs an aligned operand");
    const auto pair_at = [&](int k, int column) {
        const auto half_at = [&](int row) {
            return (
                (const uint16_t *)b)[column / 64 * 2048 + row * 64 + (column % 64 ^ row % 8 * 8)];
        };
        return half_at(k) | (unsigned)half_at(k + 1) << 16;
    };
    memset(c, 0, sizeof c);
    for (int e = 0; e < 4 * 16; e++) {
        const int k = e / 16 % 2 * 16 + threadIdx.x % 4 * 2,
                  column = e % 16 * 8 + threadIdx.x % 32 / 4;
        const unsigned *left = a[e / 16];
        mma(c[e % 16], {left[0], left[1], left[2], left[3]},
            {pair_at(k, column), pair_at(k + 8, column)});
    }
}

inline void show_to_warpgroup() {}

inline void copy_async(void *to, const void *from, bool wanted) {
    shim::start_copy(to, wanted ? from : nullptr, 16);
}

template <class T>
void copy_earlier(T *to, const T *from, bool wanted) {
    shim::start_copy(to, wanted ? from : nullptr, sizeof(T));
}

using shim::commit_copies;

template <int PENDING>
void await_copies() {
    shim::await_copies(PENDING);
}

inline int32_t load_acquire(const int32_t *flag) {
    return *flag;
}

inline void store_release(int32_t *flag, int32_t value) {
    *flag = value;
}

inline int32_t add_ordered(int32_t *flag, int32_t value) {
    return atomicAdd(flag, value);
}

inline int32_t await_flag(const int32_t *flag, int32_t least) {
    while (*flag < least)
        shim::pause();
    shim::progress();
    return *flag;
}

inline double2 load_relaxed(const double2 *place) {
    return *place;
}

inline void store_relaxed(double2 *place, double2 value) {
    *place = value;
}

inline unsigned warp_max(unsigned x) {
    return __reduce_max_sync(~0U, x);
}

inline double reciprocal(double x) {
    return 1 / x;
}

inline void prefetch(const void *) {}
