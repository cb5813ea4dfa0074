// Assembly of one tile of a front, straight from its children and from the matrix.
#pragma once
#include "tuning.cuh"

namespace {

// Where a tile's rows, and then its columns, lie in the contributions of a batch of children.
template <class Tile>
struct child_maps {
    int32_t index[CHILD_BATCH][Tile::ROWS + Tile::COLUMNS];
    const pooled *contribution[CHILD_BATCH];
    int32_t order[CHILD_BATCH];
};

template <class Tile>
__device__ void map_children(const front_set &set, const front *f, int32_t first, tile_lines rows,
                             tile_lines columns, child_maps<Tile> &maps) {
    const front *children = set.front + f->shape.first_child + first;
    const int count = MIN(CHILD_BATCH, f->shape.children - first);
    for (int line = threadIdx.x; line < Tile::ROWS + Tile::COLUMNS && count > 0;
         line += Tile::THREADS) {
        const int32_t position =
            line < Tile::ROWS ? rows.position(line) : columns.position(line - Tile::ROWS);
        int32_t index[CHILD_BATCH];
#pragma unroll
        for (int k = 0; k < CHILD_BATCH; k++)
            index[k] = k < count && position >= 0
                           ? index_in_child(set.child_index, f, children + k, position)
                           : -1;
#pragma unroll
        for (int k = 0; k < CHILD_BATCH; k++)
            maps.index[k][line] = index[k];
    }
    if ((int)threadIdx.x < count) {
        maps.contribution[threadIdx.x] = (const pooled *)children[threadIdx.x].contribution;
        maps.order[threadIdx.x] = contribution_order(children + threadIdx.x);
    }
}

// On side 1 of LU the tile holds the front transposed.
template <class Tile, front_form FORM>
__device__ void subtract_child(const child_maps<Tile> &maps, int k, int side, fragment<Tile> &sum) {
    constexpr int ROWS = fragment<Tile>::ROWS, COLUMNS = fragment<Tile>::COLUMNS;
    constexpr int GROUP = MAX(COLUMNS, LOADS_IN_FLIGHT) / 4;
    const pooled *contribution = maps.contribution[k];
    const int32_t order = maps.order[k];
    int32_t row[ROWS], any_row = -1;
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        any_row &= row[i] = maps.index[k][sum.row(i)];
    if (any_row < 0)
        return;
#pragma unroll
    for (int first = 0; first < COLUMNS; first += GROUP) {
        pooled value[GROUP][ROWS];
#pragma unroll
        for (int j = 0; j < GROUP; j++) {
            const int32_t c = maps.index[k][Tile::ROWS + sum.column(first + j)];
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                const int32_t r = row[i];
                const bool is_mirrored = FORM == FORM_GENERAL ? side == 1 : r < c;
                const int64_t at = is_mirrored ? contribution_column(FORM, order, r) + c
                                               : contribution_column(FORM, order, c) + r;
                value[j][i] = conjugate_if(is_hermitian(FORM) && is_mirrored,
                                           (r | c) >= 0 ? contribution[at] : pooled{});
            }
        }
#pragma unroll
        for (int j = 0; j < GROUP; j++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                sum.subtract(i, first + j, value[j][i]);
    }
}

// Subtracts the children's contributions, in their order. The caller has mapped the first batch,
// and passed a barrier since.
template <class Tile, front_form FORM>
__device__ void subtract_children(const front_set &set, const front *f, int side, tile_lines rows,
                                  tile_lines columns, bool is_needed, child_maps<Tile> &maps,
                                  fragment<Tile> &sum) {
    for (int32_t k = 0; k < f->shape.children; k++) {
        if (k > 0 && k % CHILD_BATCH == 0) {
            __syncthreads();
            map_children(set, f, k, rows, columns, maps);
            __syncthreads();
        }
        if (is_needed)
            subtract_child<Tile, FORM>(maps, k % CHILD_BATCH, side, sum);
    }
}

// A thread's share of the matrix entries that belong to the own pivots of one block.
template <int THREADS>
struct pivot_entries {
    int pivot, lanes;  // within the block; threads that share it
    int64_t begin = 0; // of its row of the pattern
    int32_t count = 0;

    __device__ pivot_entries(const front_set &set, const front *f, int32_t block) {
        const int32_t own = MIN(BLOCK, f->shape.own - block * BLOCK);
        const int bits = 32 - __clz(MAX(own, 4) - 1);
        lanes = THREADS >> bits;
        pivot = (threadIdx.x << bits) / THREADS;
        if (pivot < own) {
            const int32_t unknown = set.order[f->shape.first + block * BLOCK + pivot];
            begin = set.a.row_start[unknown];
            count = (int32_t)(set.a.row_start[unknown + 1] - begin);
        }
    }

    // Starts to copy the values whose position p lies in [first, last) to line[p * step].
    __device__ void copy(const front_set &set, const front *f, int side, int32_t first,
                         int32_t last, scalar *line, int step) const {
        const int32_t low = slots_before(f, first), slots = slots_before(f, last) - low;
        const int32_t *slot_of = set.entry_slot + begin; // read as aligned fours
        const scalar *values = side_values(&set, side) + begin;
        const int32_t start = 4 * (threadIdx.x & (lanes - 1)) - (int)(begin % 4);
        for (int32_t k = start; k < count; k += 4 * SLOT_LOADS * lanes) {
            int4 four[SLOT_LOADS];
#pragma unroll
            for (int e = 0; e < SLOT_LOADS; e++)
                four[e] = k + 4 * e * lanes < count ? *(const int4 *)(slot_of + k + 4 * e * lanes)
                                                    : int4{-1, -1, -1, -1};
#pragma unroll
            for (int e = 0; e < 4 * SLOT_LOADS; e++) {
                const int4 near = four[e / 4];
                const int32_t slot = e % 4 == 0   ? +near.x
                                     : e % 4 == 1 ? +near.y
                                     : e % 4 == 2 ? +near.z
                                                  : +near.w;
                const int32_t entry = k + e / 4 * 4 * lanes + e % 4;
                if ((uint32_t)slot - low < (uint32_t)slots && (uint32_t)entry < (uint32_t)count)
                    copy_earlier(line + position_of_slot(f, slot) * step, values + entry, true);
            }
        }
    }
};

} // namespace
