// One tensor-core product of a warp, in either precision: 16 x DEPTH by DEPTH x 8.
#pragma once
#include "factor/pooled.h"

#include <wrappers/ptx.cuh>

namespace {

// Columns of a panel in one stage of a pipeline: about 17 kB for two operands of BLOCK rows.
constexpr int CHUNK = 128 / sizeof(pooled);

// The real (0) or imaginary (1) part of a scalar of any precision.
template <class T>
__device__ auto part_of(int part, T x) {
    if constexpr (IS_COMPLEX)
        return part ? x.im : x.re;
    else
        return x;
}

// The sign is 1, -1 or 0.
__device__ inline double with_sign(double x, int sign) {
    return x * sign;
}

// A lane's share of an operand: LINES rows or columns, at every fourth depth from its own on.
template <class Sum, int LINES>
struct mma_operand;

template <int LINES>
struct mma_operand<double, LINES> {
    static constexpr int DEPTH = 8;
    double value[2 * LINES];

    // part(line, depth) counts both from the lane's first.
    template <class Read>
    __device__ void read(Read part) {
#pragma unroll
        for (int e = 0; e < 2 * LINES; e++)
            value[e] = part(e % LINES, e / LINES * 4);
    }
};

// c += sign a b, where the sign is 1 or -1.
__device__ inline void add_product(double (&c)[4], const mma_operand<double, 2> &a,
                                   const mma_operand<double, 1> &b, int sign) {
    const double left[4] = {sign * a.value[0], sign * a.value[1], sign * a.value[2],
                            sign * a.value[3]};
    mma(c, left, b.value);
}

#if IS_SINGLE

__device__ inline split_float with_sign(split_float x, int sign) {
    x.halves = (x.halves ^ (sign < 0 ? 0x80008000U : 0)) & (sign ? ~0U : 0);
    return x;
}

template <int LINES>
struct mma_operand<float, LINES> {
    static constexpr int DEPTH = 16;
    unsigned high[2 * LINES], low[2 * LINES];

    template <class Read>
    __device__ void read(Read part) {
#pragma unroll
        for (int e = 0; e < 2 * LINES; e++) {
            const unsigned x = part(e % LINES, e / LINES * 4).halves;
            const unsigned y = part(e % LINES, e / LINES * 4 + 8).halves;
            high[e] = __byte_perm(x, y, 0x5410);
            low[e] = __byte_perm(x, y, 0x7632);
        }
    }
};

// Tensor cores cut their sums off, and that bias would add up. So they get only the short ones.
__device__ inline void add_short_sum(float &total, float sum, int sign) {
    total = fmaf(sum, (float)sign / (split_float::SCALE * split_float::SCALE), total);
}

__device__ inline void add_product(float (&c)[4], const mma_operand<float, 2> &a,
                                   const mma_operand<float, 1> &b, int sign) {
    float sum[4] = {};
    mma(sum, a.low, b.high);
    mma(sum, a.high, b.low);
    mma(sum, a.high, b.high);
#pragma unroll
    for (int i = 0; i < 4; i++)
        add_short_sum(c[i], sum[i], sign);
}

#endif

} // namespace
