/* A front in the pool: its layout, and how its rows relate to its children's.
 *
 * Rows. A front's positions are [own pivots | pivots its children delayed | padding | border].
 * Side 0 counts rows and side 1 columns; only LU stores the two apart.
 *
 * Factor. The front is F = P0 S P1^T + its contribution, with one panel P for each side and a
 * diagonal S of signs. P1 is P0 for a symmetric matrix, and its conjugate for a Hermitian one.
 * Pivots are taken in blocks of BLOCK positions. With X the block's diagonal part, updated by the
 * earlier blocks, pivoting inside X finds M0 and M1 with M0^T X M1 = S. Those absorb all exchanges,
 * scalings and 2x2 pivots, so no row ever moves, and the rest of the block column is a product:
 * P0 = (updated F) M1 S, and P1 = (updated F)^T M0 S.
 *
 * Delays. Column t of a block passes if |P0(r, t)| <= sqrt|d_t| / threshold in every row that is
 * not yet eliminated. From the first that fails, the block's columns get the sign 0 (their entries
 * stay finite), and the positions they would have eliminated have failed. A failed position lives
 * on as a border row would, in place: its row of the panel is complete, also right of its block.
 * That takes a square front, unless the block is the last.
 *
 * Diagonal blocks. Entry (r, t) of side s holds Ms where step_of(r) <= t; elsewhere Ms is zero, and
 * the entry holds Ps, which only failed rows need. A definite front stores zeros there.
 *
 * Contribution. Its indices are [border | failed positions], stored by columns: a square for LU,
 * else the lower triangle, packed so that every fourth row starts a memory sector.
 */
#pragma once
#include "backend/portable.h"
#include "tree/tree.h"

enum { BLOCK = 64, NO_STEP = 255, CACHE_LINE = 128 };

typedef enum {
    FORM_DEFINITE,  /* Cholesky: no pivoting, and every sign is 1 */
    FORM_HERMITIAN, /* real symmetric too */
    FORM_SYMMETRIC, /* complex symmetric; signs are 1 or 0 */
    FORM_GENERAL    /* LU; signs are 1 or 0 */
} front_form;

typedef struct front {
    front_shape shape;
    int32_t pivots;   /* own and inherited */
    int32_t failures; /* how many of them go on to the parent, once it is eliminated */
    int32_t handed;   /* the parent's position of the first of those */
    int32_t pairs;    /* its 2x2 pivots, once it is eliminated */
    bool is_square;   /* its panels also have the rows above their diagonal blocks */
    bool is_single;   /* as front_set.is_single */
    char *record;     /* the lists below, then the panels */
    void *contribution;
} front;

PORTABLE int sides_of(front_form form) {
    return form == FORM_GENERAL ? 2 : 1;
}

PORTABLE int stored_side(front_form form, int side) {
    return form == FORM_GENERAL ? side : 0;
}

PORTABLE bool is_hermitian(front_form form) {
    return form <= FORM_HERMITIAN;
}

PORTABLE int32_t blocks_of(const front *f) {
    return DIVIDE_UP(f->pivots, BLOCK);
}

/* Columns and borders start on 16 bytes, and in large fronts on a cache line. Padding rows hold
 * zeros. */
PORTABLE int32_t padded(const front *f, int32_t rows) {
    const int32_t mask = f->shape.own >= 2 * BLOCK ? 15 : f->is_single ? 3 : 1;
    return (rows + mask) & ~mask;
}

PORTABLE int32_t border_position(const front *f) {
    return padded(f, f->pivots);
}

PORTABLE int32_t height_of(const front *f) {
    return border_position(f) + padded(f, f->shape.border);
}

/* The lists of a front that pivots; side is below sides_of(form). A definite front has none. */

/* [panel column] the sign times sqrt|d_t|. */
PORTABLE double *pivot_roots(const front *f) {
    return (double *)f->record;
}

/* [pivot position] the rank of its unknown. */
PORTABLE int32_t *pivot_ranks(const front *f, int side) {
    return (int32_t *)(pivot_roots(f) + f->pivots) + (int64_t)2 * side * f->pivots;
}

/* [failure] its position. */
PORTABLE int32_t *failed_positions(const front *f, int side) {
    return pivot_ranks(f, side) + f->pivots;
}

/* [pivot position] the first column of its block that eliminates it, or NO_STEP if it failed. */
PORTABLE uint8_t *pivot_steps(const front *f, front_form form, int side) {
    return (uint8_t *)pivot_ranks(f, sides_of(form)) + (int64_t)side * f->pivots;
}

/* A definite front keeps a counter per BLOCK rows instead, for its later blocks to wait on. */
PORTABLE int64_t list_bytes(const front *f, front_form form) {
    const int64_t counters = blocks_of(f) > 1 ? DIVIDE_UP(height_of(f), BLOCK) : 0;
    const int64_t bytes =
        form == FORM_DEFINITE ? 4 * counters : (int64_t)(8 + 9 * sides_of(form)) * f->pivots;
    return ROUND_UP(bytes, CACHE_LINE);
}

PORTABLE int32_t rank_of(const front *f, front_form form, int side, int32_t position) {
    return position < f->shape.own ? f->shape.first + position
                                   : pivot_ranks(f, stored_side(form, side))[position];
}

PORTABLE int step_of(const front *f, front_form form, int side, int32_t position) {
    return form == FORM_DEFINITE ? position % BLOCK
                                 : pivot_steps(f, form, stored_side(form, side))[position];
}

PORTABLE double sign_of_root(double root) {
    return root > 0 ? 1 : root < 0 ? -1 : 0;
}

PORTABLE double sign_of(const front *f, front_form form, int32_t column) {
    return form == FORM_DEFINITE ? 1 : sign_of_root(pivot_roots(f)[column]);
}

/* Panels lie block by block, each by columns: entry (position r, column t of block j) is scalar
 * number block_offset(j) + t * block_stride(j) + r of its side. */
PORTABLE int32_t block_stride(const front *f, int32_t block) {
    return height_of(f) - (f->is_square ? 0 : block * BLOCK);
}

PORTABLE int64_t block_offset(const front *f, int32_t block) {
    const int64_t columns = (int64_t)block * BLOCK;
    return columns * height_of(f) - (f->is_square ? 0 : columns * (columns - BLOCK) / 2 + columns);
}

PORTABLE int64_t panel_scalars(const front *f) {
    const int32_t last = f->pivots / BLOCK;
    const int64_t stride = block_stride(f, last);
    return block_offset(f, last) + (f->pivots % BLOCK) * stride + height_of(f) - stride;
}

PORTABLE bool has_room_to_fail(const front *f, int32_t block) {
    return f->is_square || block == blocks_of(f) - 1;
}

PORTABLE int64_t pooled_bytes(const front *f, bool is_complex) {
    return (int64_t)(f->is_single ? 4 : 8) << is_complex;
}

PORTABLE int32_t contribution_order(const front *f) {
    return f->shape.border + f->failures;
}

/* Entry (r, c) of a contribution of this order is scalar number contribution_column(c) + r. */
PORTABLE int64_t contribution_column(front_form form, int32_t order, int32_t column) {
    const int32_t top = form == FORM_GENERAL ? 0 : column & ~3; /* its first stored row */
    return (int64_t)column * ((order + 3) & ~3) - (int64_t)top * (column - top / 2 - 1);
}

PORTABLE int64_t contribution_scalars(front_form form, int32_t order) {
    return order ? contribution_column(form, order, order - 1) + ((order + 3) & ~3) : 0;
}

PORTABLE int32_t contribution_position(const front *f, front_form form, int side, int32_t index) {
    return index < f->shape.border
               ? border_position(f) + index
               : failed_positions(f, stored_side(form, side))[index - f->shape.border];
}

PORTABLE int32_t position_of_slot(const front *f, int32_t slot) {
    return slot < f->shape.own ? slot : slot - f->shape.own + border_position(f);
}

PORTABLE int32_t slots_before(const front *f, int32_t position) {
    return MIN(position, f->shape.own) + MAX(position - border_position(f), 0);
}

/* -1 for an inherited pivot and for padding. */
PORTABLE int32_t slot_of_position(const front *f, int32_t position) {
    const int32_t index = position - border_position(f);
    if (index >= 0)
        return index < f->shape.border ? f->shape.own + index : -1;
    return position < f->shape.own ? position : -1;
}

/* The index in a child's contribution of its parent's position (on either side), or -1. */
PORTABLE int32_t index_in_child(const int32_t *child_index, const front *parent, const front *child,
                                int32_t position) {
    const int32_t slot = slot_of_position(parent, position), failure = position - child->handed;
    if (slot >= 0)
        return child_index[child->shape.map_start + slot];
    return failure >= 0 && failure < child->failures ? child->shape.border + failure : -1;
}
