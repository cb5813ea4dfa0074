/* The work on one front. Its thread hands the tiles of a large front to the team as tasks. */
#pragma once
#include "backend/host.h"
#include "cpu/tile.h"

void TYPED(eliminate_front)(const job *j);
void TYPED(contribute_front)(const job *j);

static inline bool is_halted(const front_set *set) {
    return __atomic_load_n(set->halt, __ATOMIC_RELAXED) != RUNNING;
}

/* A part of a front below six tiles has too few of them to share evenly, and gets half tiles. */
static inline int32_t tile_size_for(int32_t order) {
    return order > TILE && order < 6 * TILE ? TILE / 2 : TILE;
}

/* Tiles numbered by columns: all of them, or those on and below the diagonal. */
typedef struct {
    int32_t rows, columns;
    bool is_lower;
} tile_grid;

typedef struct {
    int32_t row, column;
} grid_place;

static inline int32_t tiles_in(tile_grid g) {
    return g.rows * g.columns - (g.is_lower ? g.columns * (g.columns - 1) / 2 : 0);
}

static inline grid_place place_in(tile_grid g, int32_t number) {
    grid_place at = {number, 0};
    while (at.row >= g.rows) {
        at.column++;
        at.row -= g.rows - (g.is_lower ? at.column : 0);
    }
    return at;
}

/* Does pieces begin .. end - 1 of some work: as tasks, which may outlast the call, if is_shared. */
STARTS_TASKS static inline void start_pieces(void (*work)(void *data, int32_t piece), void *data,
                                             int32_t begin, int32_t end, bool is_shared) {
    for (int32_t piece = begin; piece < end; piece++) {
        if (is_shared) {
#pragma omp task firstprivate(work) /* Clang 14 crashes without the clause */
            work(data, piece);
        } else {
            work(data, piece);
        }
    }
}

/* Does all pieces, and waits for these alone. */
static inline void do_pieces(void (*work)(void *data, int32_t piece), void *data, int32_t count,
                             bool is_shared) {
    if (is_shared && count > 1) {
#pragma omp taskgroup
        start_pieces(work, data, 0, count, true);
    } else {
        start_pieces(work, data, 0, count, false);
    }
}
