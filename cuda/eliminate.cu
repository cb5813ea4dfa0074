// Panels. All fronts of a wave are factored in one launch, left-looking, as tiles that are written
// once: assemble, subtract the earlier block columns as they become ready, and then either factor
// the diagonal block or multiply by its inverse. A front's tasks go out column by column, and wait
// only for earlier ones, which cannot deadlock and gives look-ahead for free.
#include "assemble.cuh"
#include "factor/pooled.h"
#include "fronts.cuh"
#include "pivoting.cuh"
#include "tickets.cuh"
#include "verdict.cuh"

namespace {

constexpr int THREADS = panel_tile::THREADS, SLAB_STRIDE = INVERSE_SLAB + 4;

using panel_sum = fragment<panel_tile>;

// The inverse of a block may be large, so its products stay in double precision.
using inverse_sum = fragment<inverse_tile, double>;

// In blocks. A tile above the diagonal continues the rows that failed in its block, if any did.
// A head start updates the next diagonal block as far as it can. That block is then ready long
// before the tiles of its column need it.
struct tile_place {
    int32_t row, column;
    int side;
    bool is_head_start;
};

// A column's tasks: its diagonal, the head start, the tiles below, and those above.
template <front_form FORM>
__device__ tile_place place_of(const front *f, int32_t task) {
    const int32_t rows = DIVIDE_UP(height_of(f), BLOCK), sides = sides_of(FORM);
    int32_t column = 0;
    for (int32_t tasks = column_tasks(f, FORM, 0); task >= tasks; column++) {
        task -= tasks;
        tasks -= f->is_square ? 0 : sides;
    }
    if (task > 0 && has_head_starts(f) && --task == 0)
        return {column + 1, column + 1, 0, true};
    return {(column + DIVIDE_UP(task, sides)) % rows, column, task ? (task - 1) % sides : 0, false};
}

template <front_form FORM>
union panel_memory {
    typename panel_product<panel_tile, FORM>::pipeline stages;
    struct {
        scalar tile[BLOCK * TILE_STRIDE];
        union {
            scalar inverse[BLOCK * SLAB_STRIDE]; // a slab of rows, by columns
            child_maps<panel_tile> maps;
            ordered_memory ordered;
            pivot_lines lines;
        };
    };
};

template <front_form FORM>
struct panel_task {
    static constexpr bool PIVOTS = FORM != FORM_DEFINITE;
    const front_set &set;
    const front *f;
    front *live;
    front_progress *progress;
    const tile_place at;
    panel_memory<FORM> &memory = *(panel_memory<FORM> *)shared_memory();
    const int32_t top = at.row * BLOCK, left = at.column * BLOCK;
    const int rows = MIN(BLOCK, height_of(f) - top), width = MIN(BLOCK, f->pivots - left);

    // [row of tiles] its finished block columns, in a definite front.
    __device__ int32_t *finished() const {
        return (int32_t *)f->record;
    }

    __device__ bool is_awaited() const {
        return left + BLOCK < f->pivots;
    }

    // The diagonal tile of LU also holds the start of the border, in both directions.
    __device__ int columns() const {
        return FORM == FORM_GENERAL && at.row == at.column ? rows : width;
    }

    // One thread waits and tells the block.
    template <class Wait>
    __device__ int32_t awaited(Wait wait) const {
        __shared__ int32_t result;
        __syncthreads();
        if (threadIdx.x == 0)
            result = wait();
        __syncthreads();
        return result;
    }

    // The number of block columns that this tile can use, once it exceeds `used`.
    __device__ int32_t await_columns(int32_t used) const {
        return awaited([&] {
            if (PIVOTS)
                return await_flag(&progress->verdicts, used + 1);
            if (used == 0)
                await_flag(&progress->diagonals, 1); // it clears the counters
            const int32_t own = await_flag(finished() + at.row, used + 1);
            const int32_t other = await_flag(finished() + at.column, used + 1);
            return MIN(own, other);
        });
    }

    __device__ bool is_idle(int32_t ready) const {
        return PIVOTS && at.row < at.column && ready > at.row && !has_failures(f, at.row);
    }

    __device__ tile_lines row_lines() const {
        return {top, rows};
    }

    __device__ tile_lines column_lines() const {
        return {left, columns()};
    }

    __device__ bool is_warp_needed() const {
        return panel_sum::warp_row() < rows && panel_sum::warp_column() < columns();
    }

    // Subtracts the front's entries. Those of the matrix are scattered through shared memory.
    __device__ void assemble(panel_sum &sum) const {
        const pivot_entries<THREADS> entries(set, f, at.column);
        scalar *tile = memory.tile;
        for (int i = threadIdx.x; i < (int)(sizeof memory.tile / (2 * sizeof(double)));
             i += THREADS)
            ((double2 *)tile)[i] = {0, 0};
        map_children(set, f, 0, row_lines(), column_lines(), memory.maps);
        __syncthreads();
        for (int across = 0; across <= (columns() > width); across++)
            entries.copy(set, f, at.side + across, top + across * width, top + rows,
                         tile + (across ? entries.pivot - top * TILE_STRIDE
                                        : entries.pivot * TILE_STRIDE - top),
                         across ? TILE_STRIDE : 1);
        commit_copies();
        subtract_children<panel_tile, FORM>(set, f, at.side, row_lines(), column_lines(),
                                            is_warp_needed(), memory.maps, sum);
        await_copies<0>();
        __syncthreads();
        sum.subtract(tile, TILE_STRIDE, is_hermitian(FORM));
    }

    // A head start leaves its sums in the diagonal block's own place, so that must be a whole one.
    __device__ bool has_head_start() const {
        return at.row == at.column && at.column > 0 && width == BLOCK && has_head_starts(f);
    }

    __device__ panel_scalar *place_in_panel() const {
        return panel_block(f, FORM, at.side, at.column) + top;
    }

    __device__ void leave_head_start(const panel_sum &sum) const {
        pooled *kept = (pooled *)place_in_panel();
        const int64_t stride = block_stride(f, at.column);
        sum.for_each([&](int r, int c, scalar x) { kept[c * stride + r] = -x; });
        awaited([&] { // in order, so that one counter tells them all
            await_flag(&progress->head_starts, at.column - 1);
            store_release(&progress->head_starts, at.column);
            return 0;
        });
    }

    __device__ void take_head_start(panel_sum &sum) const {
        awaited([&] { return await_flag(&progress->head_starts, at.column); });
        sum.subtract((const pooled *)place_in_panel(), block_stride(f, at.column), false);
    }

    // Adds the products of the block columns [used, end), unless the tile turns out to be idle.
    __device__ bool add_columns(panel_sum &sum, int32_t &used, int32_t end) const {
        while (used < end) {
            const int32_t known = await_columns(used), ready = MIN(known, end);
            if (is_idle(ready))
                return false;
            panel_product<panel_tile, FORM>(memory.stages, f, at.side, row_lines(), column_lines(),
                                            used, ready * BLOCK)
                .add_to(sum, is_warp_needed());
            used = ready;
        }
        return true;
    }

    // Makes sum minus the updated tile, likewise. A diagonal entry is far larger than its early
    // updates, each of which would round it anew. So a diagonal tile is assembled late.
    __device__ bool update(panel_sum &sum) const {
        if (at.is_head_start ? !has_head_start() : at.row < at.column && is_idle(await_columns(0)))
            return false;
        const int32_t end = at.column - at.is_head_start;
        const int32_t early = at.row == at.column ? end - LATE_COLUMNS : 0;
        bool is_assembled = has_head_start() && !at.is_head_start;
        int32_t used = is_assembled ? at.column - 1 : 0;
        if (is_assembled)
            take_head_start(sum);
        while (add_columns(sum, used, is_assembled ? end : early)) {
            if (is_assembled)
                return true;
            assemble(sum);
            is_assembled = true;
        }
        return false;
    }

    __device__ void share_tile(const panel_sum &sum) const {
        sum.for_each([&](int r, int c, scalar x) { memory.tile[c * TILE_STRIDE + r] = -x; });
    }

    // How many tiles of this block column are not idle.
    __device__ int32_t count_working_tiles() const {
        int32_t others = DIVIDE_UP(height_of(f), BLOCK) - at.column - 1;
        for (int32_t first = 0; f->is_square && first < at.column; first += THREADS) {
            const int32_t block = first + threadIdx.x;
            others += __syncthreads_count(block < at.column && has_failures(f, block));
        }
        return 1 + sides_of(FORM) * others;
    }

    __device__ void factor_diagonal(const panel_sum &sum) const {
        if (PIVOTS) {
            const int32_t working = count_working_tiles();
            if (threadIdx.x == 0) {
                progress->outstanding = working;
                progress->accepted = width;
            }
        } else if (at.column == 0 && is_awaited()) {
            for (int32_t row = threadIdx.x; row * BLOCK < height_of(f); row += THREADS)
                finished()[row] = 0;
        }
        __syncthreads();
        if (!ordered_block<FORM>{set, f, at.column, memory.tile, memory.ordered}.factor()) {
            if constexpr (PIVOTS) {
                share_tile(sum);
                __syncthreads();
                const int accepted =
                    pivot_block<FORM>(set, f, at.column, memory.tile, memory.lines);
                if (accepted < width)
                    atomicMin(&progress->accepted, accepted);
            } else if (threadIdx.x == 0) { // the wave still runs on, so that no block waits forever
                store_release(set.halt, HALT_NOT_DEFINITE);
            }
        }
        __syncthreads();
        if (threadIdx.x == 0)
            store_release(&progress->diagonals, at.column + 1);
    }

    // Rows [first, first + INVERSE_SLAB) of the other side's M, as this thread will store them.
    static constexpr int SLAB_SHARE = BLOCK * INVERSE_SLAB / THREADS;
    __device__ void load_slab(int first, scalar (&share)[SLAB_SHARE]) const {
        const int r = first + threadIdx.x % INVERSE_SLAB, side = 1 - at.side;
        const int32_t stride = block_stride(f, at.column);
        const panel_scalar *inverse = panel_block(f, FORM, side, at.column) + left + r;
        const int step = r < width ? step_of(f, FORM, side, left + r) : NO_STEP;
#pragma unroll
        for (int e = 0; e < SLAB_SHARE; e++) {
            const int t = (threadIdx.x + e * THREADS) / INVERSE_SLAB;
            share[e] = r < width && t < width ? scalar(inverse[(int64_t)t * stride]) : scalar(0);
        }
#pragma unroll
        for (int e = 0; e < SLAB_SHARE; e++)
            if ((int)(threadIdx.x + e * THREADS) / INVERSE_SLAB < step)
                share[e] = 0;
    }

    __device__ void multiply_by_inverse(inverse_sum &sum) const {
        scalar share[SLAB_SHARE];
        load_slab(0, share);
        for (int first = 0; first < width; first += INVERSE_SLAB) {
            if (first > 0)
                __syncthreads();
#pragma unroll
            for (int e = 0; e < SLAB_SHARE; e++) {
                const int i = threadIdx.x + e * THREADS;
                memory.inverse[i / INVERSE_SLAB * SLAB_STRIDE + i % INVERSE_SLAB] =
                    conjugate_if(is_hermitian(FORM), share[e]);
            }
            __syncthreads();
            if (first + INVERSE_SLAB < width)
                load_slab(first + INVERSE_SLAB, share);
            // Without pivoting the inverse is upper triangular.
            const int depth =
                PIVOTS ? width : MIN(width, sum.warp_column() + inverse_tile::WARP_COLUMNS);
            if (sum.warp_row() < rows && sum.warp_column() < width)
                for (int k = first; k < MIN(depth, first + INVERSE_SLAB); k += 8)
                    sum.add_products(
                        k, [&](int r, int i) { return memory.tile[i * TILE_STRIDE + r]; },
                        [&](int c, int i) { return memory.inverse[c * SLAB_STRIDE + i - first]; });
        }
    }

    __device__ void solve_rows() const {
        __shared__ double roots[BLOCK];
        __shared__ bool is_live[BLOCK];
        awaited([&] { return await_flag(&progress->diagonals, at.column + 1); });
        if (const int i = threadIdx.x; PIVOTS && i < BLOCK) {
            roots[i] = i < width ? pivot_roots(f)[left + i] : 0;
            is_live[i] = at.row > at.column || step_of(f, FORM, at.side, top + i) == NO_STEP;
        }
        inverse_sum sum;
        multiply_by_inverse(sum);

        panel_scalar *panel = place_in_panel();
        const int64_t stride = block_stride(f, at.column);
        int accepted = width;
        sum.for_each([&](int r, int t, scalar x) {
            if (r >= rows || t >= width)
                return;
            if (PIVOTS) {
                const bool fails = at.side == 0 && is_live[r] && !passes(set, x, roots[t]);
                accepted = fails ? MIN(accepted, t) : accepted;
                x = fails || !is_live[r] ? scalar(0) : roots[t] < 0 ? -x : x;
            }
            panel[t * stride + r] = x;
        });
        if (accepted < width)
            atomicMin(&progress->accepted, accepted);
        __syncthreads();
        if (!PIVOTS && threadIdx.x == 0 && is_awaited())
            store_release(finished() + at.row, at.column + 1);
    }

    __device__ void run() const {
        panel_sum sum;
        if (!update(sum))
            return;
        if (at.is_head_start)
            return leave_head_start(sum);
        share_tile(sum);
        if (at.row == at.column)
            factor_diagonal(sum);
        else
            solve_rows();
        if (PIVOTS && threadIdx.x < 32) {
            const bool is_last = threadIdx.x == 0 && add_ordered(&progress->outstanding, -1) == 1;
            __syncwarp();
            if (__any_sync(~0U, is_last))
                give_verdict(set, f, live, progress, at.column);
        }
    }
};

// Reversing the bits of the wave's numbers spreads them evenly over its fronts, so that all advance
// side by side. The number only picks the front; the front's own counter picks the task.
__device__ bool draw_panel_task(const front_set &set, const wave &w, ticket &drawn) {
    const int64_t tasks = task_count(w, TILES);
    const int bits = 64 - __clzll(MAX(tasks, 2) - 1);
    for (;;) {
        const int64_t number = next_number(w, TILES, 1);
        if (number >> bits)
            return false;
        if (const int64_t seat = (int64_t)(__brevll(number) >> (64 - bits)); seat < tasks) {
            fill_ticket(set, w, TILES, seat, drawn);
            if (threadIdx.x == 0)
                drawn.task = atomicAdd(&w.progress[drawn.index].drawn, 1);
            return true;
        }
    }
}

template <front_form FORM>
__global__ void __launch_bounds__(THREADS, panel_tile::RESIDENT)
    eliminate(const __grid_constant__ front_set set, const __grid_constant__ wave w) {
    serve_tickets(
        set, [&](ticket &drawn) { return draw_panel_task(set, w, drawn); },
        [&](const ticket &drawn) {
            const panel_task<FORM> task = {set, &drawn.f, set.front + drawn.index,
                                           w.progress + drawn.index,
                                           place_of<FORM>(&drawn.f, (int32_t)drawn.task)};
            task.run();
        });
}

} // namespace

void TYPED(eliminate_fronts)(backend *on, const front_set *set, const wave *w) {
    const named_range range("panels");
    const int64_t tasks = set->form == FORM_DEFINITE ? w->predicted[TILES] : INT64_MAX;
    with_form<IS_COMPLEX>(set->form, [&](auto form) {
        constexpr front_form FORM = decltype(form)::value;
        static_assert(sizeof(panel_memory<FORM>) + 4096 <=
                      (IS_COMPLEX ? COMPLEX_SHARED_BYTES : LEAST_SHARED_BYTES));
        launch(on, eliminate<FORM>,
               resident_blocks<panel_tile>(on, tasks, sizeof(panel_memory<FORM>)), *set, *w);
    });
}
