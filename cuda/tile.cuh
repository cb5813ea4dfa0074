// A tile of sums in registers, and the pipelined product of two panels that adds to it.
#pragma once
#include "factor/panel.h"
#include "products.cuh"
#include "warpgroup.cuh"

#include <type_traits>

namespace {

// Shared arrays get 32 bytes more per column, which spreads a fragment over all banks.
template <class T>
constexpr int PADDING = 32 / sizeof(T);

__device__ inline scalar shuffle(scalar x, int lane) {
    return make_scalar(__shfl_sync(~0U, real_of(x), lane),
                       IS_COMPLEX ? __shfl_sync(~0U, imaginary_of(x), lane) : 0);
}

// A thread block's tile, its warps' shares, its pipeline depth, and how many fit a multiprocessor.
template <int ROWS_, int COLUMNS_, int WARP_ROWS_, int WARP_COLUMNS_, int STAGES_, int RESIDENT_>
struct tile_shape {
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_, STAGES = STAGES_, RESIDENT = RESIDENT_;
    static constexpr int WARP_ROWS = WARP_ROWS_, WARP_COLUMNS = WARP_COLUMNS_;
    static constexpr int THREADS = 32 * (ROWS / WARP_ROWS) * (COLUMNS / WARP_COLUMNS);
    static constexpr bool IS_WARPGROUP = false;
};

// Four warps that take whole rows, and multiply together; see warpgroup.cuh.
template <class Tile>
struct warpgroup_shape : tile_shape<Tile::ROWS, Tile::COLUMNS, Tile::ROWS / 4, Tile::COLUMNS,
                                    Tile::STAGES, Tile::RESIDENT> {
    static constexpr bool IS_WARPGROUP = true;
};

// A thread's entries of the tile: (row(i), column(j)) for i < ROWS and j < COLUMNS.
template <class Tile, class Part = pooled_part>
struct fragment {
    static constexpr int ROWS = Tile::WARP_ROWS / 8, COLUMNS = Tile::WARP_COLUMNS / 4;
    static constexpr int DEPTH = mma_operand<Part, 1>::DEPTH;
    Part part[1 + IS_COMPLEX][ROWS / 2][COLUMNS / 2][4] = {};

    static __device__ int warp_row() {
        return threadIdx.x / 32 % (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_ROWS;
    }
    static __device__ int warp_column() {
        return threadIdx.x / 32 / (Tile::ROWS / Tile::WARP_ROWS) * Tile::WARP_COLUMNS;
    }
    static __device__ int row(int i) {
        return warp_row() + threadIdx.x % 32 / 4 + 8 * i;
    }
    static __device__ int column(int j) {
        return warp_column() + (Tile::IS_WARPGROUP ? threadIdx.x % 4 + j * 4
                                                   : threadIdx.x % 4 * 2 + j / 2 * 8 + j % 2);
    }
    __device__ scalar at(int i, int j) const {
        const int e = i % 2 * 2 + j % 2;
        return make_scalar(part[0][i / 2][j / 2][e], part[IS_COMPLEX][i / 2][j / 2][e]);
    }
    __device__ void subtract(int i, int j, scalar x) {
        part[0][i / 2][j / 2][i % 2 * 2 + j % 2] -= (Part)real_of(x);
        if (IS_COMPLEX)
            part[IS_COMPLEX][i / 2][j / 2][i % 2 * 2 + j % 2] -= (Part)imaginary_of(x);
    }
    template <class T>
    __device__ void subtract(const T *tile, int64_t stride, bool conjugated) {
#pragma unroll
        for (int e = 0; e < ROWS * COLUMNS; e++)
            subtract(e % ROWS, e / ROWS,
                     conjugate_if(conjugated, tile[column(e / ROWS) * stride + row(e % ROWS)]));
    }
    template <class Visit>
    __device__ void for_each(Visit visit) const {
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                visit(row(i), column(j), at(i, j));
    }

    // Adds the sum of left(row, k) right(column, k) over DEPTH values of k from `first` on. Each
    // part of the right factor takes sign(part, k).
    template <class Left, class Right, class Sign>
    __device__ void add_products(int first, Left left, Right right, Sign sign) {
        constexpr int PARTS = 1 + IS_COMPLEX;
        const int k = first + threadIdx.x % 4, group = threadIdx.x % 32 / 4;
        mma_operand<Part, 1> b[PARTS][COLUMNS / 2];
#pragma unroll
        for (int e = 0; e < PARTS * COLUMNS / 2; e++)
            b[e % PARTS][e / PARTS].read([&](int, int depth) {
                const int c = warp_column() + e / PARTS * 8 + group;
                return with_sign(part_of(e % PARTS, right(c, k + depth)),
                                 sign(e % PARTS, k + depth));
            });
#pragma unroll
        for (int m = 0; m < ROWS / 2; m++) {
            mma_operand<Part, 2> a[PARTS];
#pragma unroll
            for (int p = 0; p < PARTS; p++)
                a[p].read(
                    [&](int i, int depth) { return part_of(p, left(row(2 * m + i), k + depth)); });
#pragma unroll
            for (int p = 0; p < PARTS; p++)
#pragma unroll
                for (int e = 0; e < PARTS * COLUMNS / 2; e++) {
                    const int q = e % PARTS, n = e / PARTS;
                    add_product(part[p ^ q][m][n], a[p], b[q][n], p && q ? -1 : 1);
                }
        }
    }
    template <class Left, class Right>
    __device__ void add_products(int first, Left left, Right right) {
        add_products(first, left, right, [](int, int) { return 1; });
    }
};

// Consecutive positions of a front, or else listed ones, as the rows or the columns of a tile.
struct tile_lines {
    int32_t first, count;
    const int32_t *listed = nullptr; // in shared memory

    // Negative past the end.
    __device__ int32_t position(int line) const {
        return line >= count ? -1 : listed ? listed[line] : first + line;
    }
};

// Where a chunk of ROWS rows has its entries in shared memory.
template <int ROWS>
struct padded_chunk {
    static constexpr int STRIDE = ROWS + PADDING<pooled>, SIZE = CHUNK * STRIDE, ALIGNMENT = 128;

    static __device__ int at(int row, int k) {
        return k * STRIDE + row;
    }
};

// A thread's share of copying ROWS rows of a panel into shared memory, chunk after chunk. The lanes
// of a column take whole cache lines, and one pointer serves all of a thread's copies.
template <int ROWS, class Chunk, int THREADS, bool MAY_BE_LISTED>
struct panel_reader {
    static constexpr int RUN = 16 / sizeof(pooled), LANES = MAX(THREADS / CHUNK, 8);
    const panel_scalar *next;
    int count; // from the thread's first row on
    const int32_t *listed;

    static __device__ int row() {
        return threadIdx.x % LANES * RUN;
    }
    static __device__ int column() {
        return threadIdx.x / LANES;
    }

    __device__ panel_reader(const panel_scalar *block, int32_t stride, tile_lines lines)
        : next(block + (int64_t)column() * stride + (lines.listed ? 0 : lines.first + row())),
          count(lines.count - row()), listed(lines.listed) {}

    __device__ void copy_column(panel_scalar *to, const panel_scalar *from, int wanted) const {
        if (!MAY_BE_LISTED || !listed) {
#pragma unroll
            for (int r = 0; r < ROWS; r += LANES * RUN)
                copy_async(to + Chunk::at(r, 0), from + r, r < wanted);
        } else {
#pragma unroll 2
            for (int e = 0; e < ROWS / LANES; e++) {
                const int r = e / RUN * LANES * RUN + e % RUN;
                copy_earlier(to + Chunk::at(r, 0), from + (r < wanted ? listed[row() + r] : 0),
                             r < wanted);
            }
        }
    }

    // Starts on the next chunk, with zeros after `columns`, and moves on by `advance`.
    __device__ void start(panel_scalar *chunk, int32_t columns, int32_t stride, int32_t advance) {
#pragma unroll
        for (int k = 0; k < CHUNK; k += THREADS / LANES)
            copy_column(chunk + Chunk::at(row(), column()) + Chunk::at(0, k), next + k * stride,
                        column() + k < columns ? count : 0);
        next += advance;
    }
};

// The product P_side S P_other^T over a range of panel columns, for one tile of a front.
template <class Tile, front_form FORM, bool MAY_BE_LISTED = false>
struct panel_product {
    using row_chunk = padded_chunk<Tile::ROWS>;
    using column_chunk = std::conditional_t<Tile::IS_WARPGROUP, warpgroup_chunk<Tile::COLUMNS>,
                                            padded_chunk<Tile::COLUMNS>>;
    struct alignas(column_chunk::ALIGNMENT) stage {
        panel_scalar rows[row_chunk::SIZE], columns[column_chunk::SIZE];
        double roots[CHUNK];
    };
    static_assert(sizeof(stage) <=
                      sizeof(panel_scalar[row_chunk::SIZE + padded_chunk<Tile::COLUMNS>::SIZE]) +
                          ROUND_UP(sizeof(double[CHUNK]), 128),
                  "the host provides for padded chunks");
    using pipeline = stage[Tile::STAGES];
    static constexpr int DEPTH = fragment<Tile>::DEPTH;

    pipeline &stages;
    const front *f;
    int32_t next, end, stride; // the next panel column to copy, and its block's stride
    panel_reader<Tile::ROWS, row_chunk, Tile::THREADS, MAY_BE_LISTED> rows;
    panel_reader<Tile::COLUMNS, column_chunk, Tile::THREADS, MAY_BE_LISTED> columns;

    // Fills the pipeline, so that the caller can hide the wait behind other work.
    __device__ panel_product(pipeline &stages, const front *f, int side, tile_lines row_lines,
                             tile_lines column_lines, int32_t first_block, int32_t end)
        : stages(stages), f(f), next(first_block * BLOCK), end(end),
          stride(block_stride(f, first_block)),
          rows(panel_block(f, FORM, side, first_block), stride, row_lines),
          columns(panel_block(f, FORM, 1 - side, first_block), stride, column_lines) {
#pragma unroll 1
        for (int s = 0; s < Tile::STAGES - 1; s++)
            start_chunk(stages[s]);
    }

    __device__ void start_chunk(stage &to) {
        // Unless the front is square, each block's columns start BLOCK rows lower.
        const bool drops = (next + CHUNK) % BLOCK == 0 && (FORM == FORM_DEFINITE || !f->is_square);
        const int32_t advance = CHUNK * stride - (drops ? BLOCK * (1 + rows.column()) : 0);
        if (next < end) {
            rows.start(to.rows, end - next, stride, advance);
            columns.start(to.columns, end - next, stride, advance);
            const int k = 2 * threadIdx.x;
            if (FORM != FORM_DEFINITE && k < CHUNK)
                copy_async(to.roots + k, pivot_roots(f) + next + k, next + k < end);
        }
        commit_copies();
        next += CHUNK;
        stride -= drops ? BLOCK : 0;
    }

    static __device__ int sign_at(const stage &from, int k) {
        return FORM == FORM_DEFINITE || from.roots[k] > 0 ? 1 : from.roots[k] < 0 ? -1 : 0;
    }

    // One half of a chunk: of its depth, or for a warpgroup 16 of each warp's rows.
    static __device__ void add_half(fragment<Tile> &sum, const stage &from, int half) {
        const auto left = [&](int r, int k) { return from.rows[row_chunk::at(r, k)]; };
        if constexpr (Tile::IS_WARPGROUP)
            add_as_warpgroup(
                sum, half, [&](int r, int k) { return with_sign(left(r, k), sign_at(from, k)); },
                from.columns);
        else
            sum.add_products(
                half * DEPTH, left,
                [&](int c, int k) { return from.columns[column_chunk::at(c, k)]; },
                [&](int part, int k) {
                    return part && is_hermitian(FORM) ? -sign_at(from, k) : sign_at(from, k);
                });
    }

    // A warp whose entries nobody needs only helps to copy.
    __device__ void add_to(fragment<Tile> &sum, bool is_needed) {
        int current = 0, vacant = Tile::STAGES - 1;
        is_needed |= Tile::IS_WARPGROUP;
        for (int32_t left = end - next + vacant * CHUNK; left > 0; left -= CHUNK) {
            await_copies<Tile::STAGES - 2>();
            if (Tile::IS_WARPGROUP)
                show_to_warpgroup();
            __syncthreads();
            if (Tile::STAGES == 2)
                start_chunk(stages[vacant]);
            if (is_needed)
                add_half(sum, stages[current], 0);
            if (Tile::STAGES > 2) // behind the first products, while the tensor cores are busy
                start_chunk(stages[vacant]);
            if (Tile::IS_WARPGROUP ? Tile::WARP_ROWS > 16
                                   : CHUNK > DEPTH && is_needed && left > DEPTH)
                add_half(sum, stages[current], 1);
            vacant = current;
            current = current + 1 == Tile::STAGES ? 0 : current + 1;
        }
        __syncthreads();
    }
};

} // namespace
