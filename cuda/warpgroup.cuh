// Single-precision products on Hopper, where four warps multiply together and the tensor cores read
// the right operand straight from shared memory. To them the two halves of a number are
// neighbouring columns, whose sums end up in one lane. That is four products for three, and still a
// quarter faster.
#pragma once
#include "products.cuh"

namespace {

// A chunk of ROWS rows as warpgroup_mma takes it. Depths go in the order of an mma_operand.
template <int ROWS>
struct warpgroup_chunk {
    static constexpr int LINE = 32, SIZE = CHUNK * ROWS, ALIGNMENT = 1024;

    static __device__ int at(int row, int k) {
        const int line = k / 16 * 16 + k % 4 * 2 + k / 8 % 2 + k / 4 % 2 * 8;
        return row / LINE * LINE * CHUNK + line * LINE + (row % LINE ^ line % 8 * 4);
    }
};

#if IS_SINGLE && HAS_WARPGROUP_MMA

// Adds the sum of left(row, k) right(column, k) over a chunk to the warp's m-th 16 rows.
template <class Fragment, class Left>
__device__ void add_as_warpgroup(Fragment &sum, int m, Left left, const panel_scalar *right) {
    mma_operand<float, 2> a[2];
#pragma unroll
    for (int step = 0; step < 2; step++)
        a[step].read([&](int i, int depth) {
            return left(sum.row(2 * m + i), 16 * step + threadIdx.x % 4 + depth);
        });
#pragma unroll
    for (int first = 0; first < Fragment::COLUMNS; first += 16) {
        float c[16][4];
        warpgroup_mma(c, {a[0].low, a[1].low, a[0].high, a[1].high},
                      right + warpgroup_chunk<4 * Fragment::COLUMNS>::at(4 * first, 0));
#pragma unroll
        for (int e = 0; e < 32; e++) {
            const int j = first + e / 2, i = e % 2;
            add_short_sum(sum.part[0][m][j / 2][2 * i + j % 2],
                          c[e / 2][2 * i] + c[e / 2][2 * i + 1], 1);
        }
    }
}

#endif

} // namespace
