// Factors and inverts a diagonal block with its pivots in order, eight at a time on tensor cores.
// That serves Cholesky, and any block that turns out calm: no small pivot, no large multiplier.
//
// Column operations turn X stacked on the identity into P0 S stacked on M1. A row needs its part of
// X until it is eliminated and its part of the identity from then on, so both fit in X's place.
// LU does the same to the transpose, for P1 and M0.
#pragma once
#include "factor/pivot.h"
#include "tuning.cuh"

namespace {

constexpr int TILE_STRIDE = BLOCK + PADDING<scalar>;

// Whether an entry of P0 keeps within the threshold; NaN does not.
__device__ inline bool passes(const front_set &set, scalar x, double root) {
    return rough_magnitude(x) * set.threshold <= fabs(root);
}

// Notes the rank of a pivot position, the step that eliminates it, and that step's pivot.
template <front_form FORM>
__device__ void record_position(const front_set &set, const front *f, int side, int32_t position,
                                int step, double root) {
    const int32_t rank = arriving_rank(&set, f, side, position);
    if (side == sides_of(FORM) - 1)
        set.pivot[rank] = root * fabs(root);
    if (FORM != FORM_DEFINITE) {
        pivot_ranks(f, side)[position] = rank;
        pivot_steps(f, FORM, side)[position] = (uint8_t)step;
        if (f->pivots == 1) // roots are copied in pairs, and this word completes a lone one's
            failed_positions(f, side)[0] = 0;
    }
}

struct ordered_memory {
    double root[BLOCK];
    scalar corner[BLOCK][8]; // side 1 of the 8 x 8 blocks on the diagonal, which side 0 fills
};

template <front_form FORM>
struct ordered_block {
    static constexpr int SIDES = FORM == FORM_GENERAL ? 2 : 1, GROUP = 8;
    static constexpr bool IS_HERMITIAN = FORM <= FORM_HERMITIAN;

    // Four warps hold 16 rows each of the group's columns, and each a copy of its pivot rows too.
    using strip = fragment<tile_shape<2 * BLOCK, GROUP, 32, GROUP, 0, 0>, double>;
    static constexpr int PIVOT_ROW = 2;
    using lane_values = scalar[PIVOT_ROW + 1][2];

    const front_set &set;
    const front *f;
    const int32_t block;
    scalar *tile;
    ordered_memory &shared;
    const int32_t origin = block * BLOCK;
    const int width = MIN(BLOCK, f->pivots - origin), rows = MIN(BLOCK, height_of(f) - origin);
    panel_scalar *const panel[2] = {panel_block(f, FORM, 0, block) + origin,
                                    panel_block(f, FORM, 1, block) + origin};
    const int64_t stride = block_stride(f, block);
    int first = 0; // the group's first pivot
    bool is_calm = true;

    __device__ scalar &in_tile(int side, int r, int t) const {
        return tile[side == 0 ? t * TILE_STRIDE + r : r * TILE_STRIDE + t];
    }

    __device__ scalar &result(int side, int r, int t) const {
        return side == 1 && r / GROUP == t / GROUP ? shared.corner[t][r % GROUP]
                                                   : in_tile(side, r, t);
    }

    __device__ int row_of(int strip_row) const {
        return strip_row % 32 < 16 ? strip_row / 32 * 16 + strip_row % 16
                                   : first + strip_row % GROUP;
    }

    __device__ bool is_eliminated(int r) const {
        return r < MIN(first + GROUP, width);
    }

    // The group's columns, less the earlier groups' updates.
    __device__ void load(int side, lane_values &x) const {
        strip sum;
        const auto left = [&](int strip_row, int t) {
            const int r = row_of(strip_row);
            const bool is_zero = strip_row % 32 >= 24 ||
                                 (strip_row % 32 < 16 && is_eliminated(r) && t / GROUP < r / GROUP);
            return is_zero ? scalar(0) : result(side, r, t);
        };
        const auto right = [&](int c, int t) {
            const scalar w = conjugate_if(IS_HERMITIAN, in_tile(SIDES - 1 - side, first + c, t));
            return FORM == FORM_HERMITIAN && shared.root[t] < 0 ? -w : w;
        };
#pragma unroll 2
        for (int t = 0; t < first; t += GROUP)
            sum.add_products(t, left, right);
#pragma unroll
        for (int e = 0; e < 2 * (PIVOT_ROW + 1); e++) {
            const int i = e / 2, r = row_of(sum.row(i)), t = first + sum.column(e % 2);
            const bool is_identity = i < PIVOT_ROW && is_eliminated(r);
            x[i][e % 2] = (is_identity ? scalar(r == t) : in_tile(side, r, t)) - sum.at(i, e % 2);
        }
    }

    // Pivot k of the group. The lanes of its column keep it in `pivot`.
    __device__ void eliminate(int k, lane_values &x, scalar (&pivot)[2]) const {
        const int lane = threadIdx.x % 32, pair = lane % 4;
        const scalar d = shuffle(x[PIVOT_ROW][k % 2], 4 * k + k / 2);
        scalar column[PIVOT_ROW + 1], row[2];
        for (int i = 0; i <= PIVOT_ROW; i++)
            column[i] = shuffle(x[i][k % 2], lane - pair + k / 2);
        for (int j = 0; j < 2; j++)
            row[j] = shuffle(x[PIVOT_ROW][j], 4 * k + pair);
        const bool is_real = IS_HERMITIAN || !IS_COMPLEX;
        const scalar inverse = is_real ? scalar(reciprocal(real_of(d)))
                                       : conjugate(d) * reciprocal(real_of(d * conjugate(d)));
        for (int j = 0; j < 2; j++) {
            const scalar factor = 2 * pair + j > k ? row[j] * inverse : scalar(0);
            for (int i = 0; i <= PIVOT_ROW; i++)
                x[i][j] -= column[i] * factor;
        }
        if (pair == k / 2)
            pivot[k % 2] = IS_HERMITIAN ? scalar(real_of(d)) : d;
    }

    // Scales the lane's column j, and stores it for later groups and in the panel.
    __device__ void store(int side, int j, const lane_values &x, scalar d, single_pivot p) {
        const int t = first + strip::column(j);
        if (t >= width)
            return;
        is_calm &=
            FORM == FORM_DEFINITE ? real_of(d) >= SMALLEST_PIVOT : rough_magnitude(d) >= CALM_PIVOT;
        if (side == 0 && threadIdx.x < 4)
            shared.root[t] = p.root;
#pragma unroll
        for (int i = 0; i < PIVOT_ROW; i++) {
            const int r = row_of(strip::row(i));
            const scalar own = x[i][j] * p.scale[1 - side],
                         copy = x[PIVOT_ROW][j] * p.scale[1 - side];
            result(side, r, t) = own;
            const scalar v = r > t && is_eliminated(r) ? scalar(copy) : scalar(own);
            if (r <= t) {
                panel[1 - side][t * stride + r] = conjugate_if(IS_HERMITIAN, v);
            } else if (r < rows) {
                panel[side][t * stride + r] = FORM == FORM_DEFINITE && r < width ? scalar(0)
                                              : p.root < 0                       ? -v
                                                                                 : v;
                if (FORM != FORM_DEFINITE)
                    is_calm &= r < width ? rough_magnitude(v) <= CALM_MULTIPLIER * fabs(p.root)
                                         : side == 1 || passes(set, v, p.root);
            }
        }
    }

    // Returns whether the block was calm; if not, the tile and all that was stored are spoilt.
    __device__ bool factor() {
        const bool has_rows = (int)threadIdx.x / 32 * 16 < rows;
        for (; first < width; first += GROUP) {
            lane_values x[SIDES];
            scalar pivot[SIDES][2];
            for (auto &pair : pivot)
                pair[0] = pair[1] = 1;
#pragma unroll
            for (int side = 0; side < SIDES; side++)
                if (has_rows)
                    load(side, x[side]);
            __syncthreads();
            if (has_rows) {
#pragma unroll
                for (int e = 0; e < GROUP * SIDES; e++)
                    if (first + e / SIDES < width)
                        eliminate(e / SIDES, x[e % SIDES], pivot[e % SIDES]);
                single_pivot split[2 * SIDES]; // side by side, since each is a long chain
#pragma unroll
                for (int e = 0; e < 2 * SIDES; e++)
                    split[e] = split_pivot(FORM, pivot[e / 2][e % 2]);
#pragma unroll
                for (int e = 0; e < 2 * SIDES; e++)
                    store(e / 2, e % 2, x[e / 2], pivot[e / 2][e % 2], split[e]);
            }
            if (__syncthreads_or(!is_calm))
                return false;
        }
        const int r = threadIdx.x % BLOCK, side = threadIdx.x / BLOCK;
        if (r < width && side < SIDES)
            record_position<FORM>(set, f, side, origin + r, r, shared.root[r]);
        if (FORM != FORM_DEFINITE && r < width && side == 0)
            pivot_roots(f)[origin + r] = shared.root[r];
        return true;
    }
};

} // namespace
