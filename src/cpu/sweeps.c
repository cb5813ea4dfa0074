/* The sweeps on the CPU. Threads share the fronts of a wave, and idle ones help with the tiles of
 * large fronts. Tiles are fixed, so the bits do not depend on who takes them. */
#include "backend/host.h"
#include "cpu/rows.h"
#include "factor/panel.h"
#include "factor/pooled.h"
#include "solve/kernels.h"

#include <string.h>

enum {
    SPAN = 4 * BLOCK,       /* pivots that one thread solves before all apply them */
    SHARED_ROWS = 2 * SPAN, /* fewer are done before another thread has taken a tile */
    SHARED_UNKNOWNS = 2000, /* likewise for a whole sweep */
    CHUNKS_PER_THREAD = 32,
};

/* A front's vectors, by pivot position or panel column and by index in the contribution. */
typedef struct {
    const sweep_stage *s;
    const front *f;
    front_form form;
    int side;
    int32_t width; /* in scalars */
    scalar *pivot_rows, *update_rows;
} front_vectors;

static front_vectors vectors_of(const sweep_stage *s, int32_t index) {
    return (front_vectors){s,
                           s->set.front + index,
                           s->set.form,
                           s->side,
                           IS_COMPLEX ? s->width / 2 : s->width,
                           (scalar *)y_of(s, index),
                           (scalar *)update_of(s, index)};
}

static scalar *row_at(const front_vectors *v, void *rows, int32_t row) {
    return (scalar *)rows + (int64_t)row * v->width;
}

static void clear_rows(const front_vectors *v, scalar *rows, int32_t count) {
    memset(rows, 0, sizeof(scalar) * v->width * count);
}

static void copy_row(const front_vectors *v, scalar *to, const scalar *from) {
    for (int32_t c = 0; c < v->width; c += LANES)
        memcpy(to + c, from + c, LANES * sizeof(scalar));
}

/* The positions [first, end) of the block that starts at `column`. */
static panel_tile tile_of(const front_vectors *v, int32_t column, int32_t first, int32_t end) {
    return (panel_tile){panel_block(v->f, v->form, v->side, column / BLOCK) + first,
                        block_stride(v->f, column / BLOCK), end - first,
                        MIN(BLOCK, v->f->pivots - column), v->s->conjugated};
}

/* Up to BLOCK failed rows of a block, from failure `first` on, copied together. */
static panel_tile failed_tile(const front_vectors *v, int32_t column, int32_t first, pooled *copy) {
    panel_tile p = tile_of(v, column, 0, MIN(BLOCK, v->f->failures - first));
    const int32_t *position = failed_positions(v->f, v->side % sides_of(v->form)) + first;
    for (int32_t t = 0; t < p.columns; t++)
        for (int32_t r = 0; r < p.rows; r++)
            copy[t * p.rows + r] = p.at[(int64_t)t * p.stride + position[r]];
    p.at = copy;
    p.stride = p.rows;
    return p;
}

/* Overwrites a block's rows with M or M^T times them. M is zero in the columns of sign 0. */
static void apply_diagonal(const front_vectors *v, int32_t column, bool transposed) {
    panel_tile m = tile_of(v, column, column, MIN(column + BLOCK, v->f->pivots));
    pooled masked[BLOCK * BLOCK];
    scalar negated[BLOCK * WIDEST_ROW / (IS_COMPLEX ? 2 : 1)];
    if (v->form != FORM_DEFINITE) {
        const uint8_t *step = pivot_steps(v->f, v->form, v->side % sides_of(v->form)) + column;
        for (int32_t t = 0; t < m.columns; t++) {
            const int last = sign_of(v->f, v->form, column + t) != 0 ? t : -1;
            for (int32_t r = 0; r < m.rows; r++)
                masked[t * m.rows + r] = step[r] <= last ? m.at[(int64_t)t * m.stride + r] : 0;
        }
        m.at = masked;
        m.stride = m.rows;
    }
    scalar *rows = row_at(v, v->pivot_rows, column);
    for (int32_t i = 0; i < m.rows * v->width; i++)
        negated[i] = -rows[i];
    clear_rows(v, rows, m.rows);
    subtract_product(rows, m, transposed, negated, v->width);
}

static void add_child(const front_vectors *v, int32_t child, int32_t first, int32_t count,
                      scalar *rows) {
    const front_set *set = &v->s->set;
    double *update = update_of(v->s, child);
    for (int32_t r = 0; r < count; r++) {
        const int32_t index = index_in_child(set->child_index, v->f, set->front + child, first + r);
        for (int32_t c = 0; c < v->width && index >= 0; c++)
            row_at(v, rows, r)[c] += row_at(v, update, index)[c];
    }
}

static void assemble(const front_vectors *v) {
    const front *f = v->f;
    clear_rows(v, row_at(v, v->pivot_rows, f->shape.own), f->pivots - f->shape.own);
    clear_rows(v, v->update_rows, f->shape.border);
    memcpy(v->pivot_rows, row_at(v, v->s->solution, f->shape.first),
           sizeof(scalar) * v->width * f->shape.own);
    for (int32_t i = 0; i < f->shape.children; i++) {
        add_child(v, f->shape.first_child + i, 0, f->pivots, v->pivot_rows);
        add_child(v, f->shape.first_child + i, border_position(f), f->shape.border, v->update_rows);
    }
    for (int32_t i = f->shape.border; i < contribution_order(f); i++)
        copy_row(v, row_at(v, v->update_rows, i),
                 row_at(v, v->pivot_rows, contribution_position(f, v->form, v->side, i)));
}

/* The vector of a run of positions that lies among the pivots or in the border. */
static scalar *rows_from(const front_vectors *v, int32_t position) {
    return position < v->f->pivots ? row_at(v, v->pivot_rows, position)
                                   : row_at(v, v->update_rows, position - border_position(v->f));
}

/* Between the columns [from, to) and the positions [first, end): forward the columns act on the
 * positions, and backward the reverse. */
static void apply_panel(const front_vectors *v, bool backward, int32_t from, int32_t to,
                        int32_t first, int32_t end) {
    for (int32_t column = from; column < to && first < end; column += BLOCK) {
        scalar *by_column = row_at(v, v->pivot_rows, column), *by_position = rows_from(v, first);
        subtract_product(backward ? by_column : by_position, tile_of(v, column, first, end),
                         backward, backward ? by_position : by_column, v->width);
    }
}

/* The same in tiles, side by side: forward they cut the positions, and backward the columns. */
STARTS_TASKS static void share_panel(const front_vectors *v, bool backward, int32_t from,
                                     int32_t to, int32_t first, int32_t end) {
    if ((backward ? to - from : end - first) < (backward ? 2 * BLOCK : SHARED_ROWS)) {
        apply_panel(v, backward, from, to, first, end);
    } else if (backward) {
#pragma omp taskloop
        for (int32_t column = from; column < to; column += BLOCK)
            apply_panel(v, true, column, column + 1, first, end);
    } else {
#pragma omp taskloop
        for (int32_t row = first; row < end; row += SPAN)
            apply_panel(v, false, from, to, row, MIN(row + SPAN, end));
    }
}

static void apply_contribution_rows(const front_vectors *v, bool backward) {
    const front *f = v->f;
    share_panel(v, backward, 0, f->pivots, border_position(f),
                border_position(f) + f->shape.border);
    pooled copy[BLOCK * BLOCK];
    for (int32_t first = 0; first < f->failures; first += BLOCK)
        for (int32_t column = 0; column < f->pivots; column += BLOCK) {
            scalar *by_column = row_at(v, v->pivot_rows, column);
            scalar *by_failure = row_at(v, v->update_rows, f->shape.border + first);
            subtract_product(backward ? by_column : by_failure, failed_tile(v, column, first, copy),
                             backward, backward ? by_failure : by_column, v->width);
        }
}

static void forward_front(const front_vectors *v) {
    const int32_t pivots = v->f->pivots;
    assemble(v);
    for (int32_t span = 0; span < pivots; span += SPAN) {
        const int32_t end = MIN(span + SPAN, pivots);
        for (int32_t column = span; column < end; column += BLOCK) {
            apply_diagonal(v, column, true);
            apply_panel(v, false, column, column + 1, column + BLOCK, end);
        }
        share_panel(v, false, span, end, end, pivots);
    }
    apply_contribution_rows(v, false);
}

static void gather_solution(const front_vectors *v) {
    const front *f = v->f;
    for (int32_t i = 0; i < contribution_order(f); i++) {
        const int32_t rank =
            i < f->shape.border
                ? v->s->set.border[f->shape.border_start + i]
                : rank_of(f, v->form, v->side, contribution_position(f, v->form, v->side, i));
        copy_row(v, row_at(v, v->update_rows, i), row_at(v, v->s->solution, rank));
    }
}

static void scatter_solution(const front_vectors *v) {
    for (int32_t r = 0; r < v->f->pivots; r++)
        if (step_of(v->f, v->form, v->side, r) != NO_STEP)
            copy_row(v, row_at(v, v->s->solution, rank_of(v->f, v->form, v->side, r)),
                     row_at(v, v->pivot_rows, r));
}

/* Failed rows act with the border; among the pivots their x is then 0, like their rows of M. */
static void backward_front(const front_vectors *v) {
    const int32_t pivots = v->f->pivots;
    for (int32_t t = 0; t < pivots && v->form == FORM_HERMITIAN; t++)
        for (int32_t c = 0; c < v->width; c++)
            row_at(v, v->pivot_rows, t)[c] *= sign_of(v->f, v->form, t);
    gather_solution(v);
    apply_contribution_rows(v, true);
    for (int32_t span = ROUND_UP(pivots, SPAN) - SPAN; span >= 0; span -= SPAN) {
        const int32_t end = MIN(span + SPAN, pivots);
        for (int32_t column = ROUND_UP(end, BLOCK) - BLOCK; column >= span; column -= BLOCK) {
            apply_panel(v, true, column, column + 1, column + BLOCK, end);
            apply_diagonal(v, column, false);
        }
        share_panel(v, true, 0, span, span, end);
    }
    scatter_solution(v);
}

static void sweep_waves(backend *on, const sweep_stage *stage, bool backward) {
#pragma omp parallel num_threads(on->threads) if (stage->n >= SHARED_UNKNOWNS)
    for (int32_t turn = 0; turn < stage->waves; turn++) {
        const int32_t *wave = stage->wave_start + (backward ? stage->waves - 1 - turn : turn);
        sweep_stage s = *stage;
        if (backward)
            s.first_update[0] = s.update_start[wave[0]];
#pragma omp for schedule(dynamic, 1 + (wave[1] - wave[0]) / (CHUNKS_PER_THREAD * on->threads))
        for (int32_t index = wave[0]; index < wave[1]; index++) {
            const front_vectors v = vectors_of(&s, index);
            (backward ? backward_front : forward_front)(&v);
        }
    }
}

static void forward(backend *on, const sweep_stage *s) {
    sweep_waves(on, s, false);
}

static void backward(backend *on, const sweep_stage *s) {
    sweep_waves(on, s, true);
}

const struct sweep_kernels TYPED(cpu_sweeps) = {.forward = forward, .backward = backward};
