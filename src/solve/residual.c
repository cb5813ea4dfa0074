/* Residuals, row by row. With many right-hand sides, each entry read serves several. */
#include "backend/flat.h"
#include "backend/scalar.h"
#include "solve/vectors.h"

enum {
    RUN = 8,          /* short rows of a team */
    SHORT_ROW = 32,   /* entries; a team would mostly add up its lanes */
    WIDTH = 8,        /* columns at a time; their sums stay in registers */
    PLAIN_TERMS = 128 /* a lane's plain sum of more could err by much of the tolerance */
};

typedef struct {
    pattern a;
    const scalar *values;
    const double *row_scale;
    column_set columns;
} product;

/* A row is done for `width` slots from the first on, by so many lanes. */
typedef struct {
    int first, width, lanes;
} sharing;

/* Kahan's compensated sum, whose error does not grow with the row's length. */
FLAT_FUNCTION scalar long_product(const product *d, int64_t begin, int64_t end, int lanes,
                                  const scalar *y) {
    scalar sum = 0, excess = 0;
    for (int64_t k = begin; k < end; k += lanes) {
        const scalar term = d->values[k] * y[d->a.column[k]] - excess, next = sum + term;
        excess = (next - sum) - term;
        sum = next;
    }
    return sum;
}

/* The last block repeats its last slot. */
FLAT_FUNCTION __attribute__((always_inline)) void subtract_row(const product *d, int64_t u,
                                                               sharing by) {
    const column_set *c = &d->columns;
    const int64_t n = d->a.n;
    const int lane = TEAM_LANE % by.lanes, first = by.first;
    const int64_t begin = d->a.row_start[u], end = d->a.row_start[u + 1];
    const scalar *y[WIDTH];
    scalar sum[WIDTH];
    for (int j = 0; j < by.width; j++) {
        const int64_t column = column_at(c, MIN(first + j, c->slots - 1));
        y[j] = c->y + column * n;
        sum[j] = c->b && lane == j % by.lanes ? given_rhs(c, column, u) * d->row_scale[u]
                                              : make_scalar(0, 0);
    }
    if (end - begin > (int64_t)PLAIN_TERMS * by.lanes)
        for (int j = 0; j < by.width; j++)
            sum[j] -= long_product(d, begin + lane, end, by.lanes, y[j]);
    else
        for (int64_t k = begin + lane; k < end; k += by.lanes)
            for (int j = 0; j < by.width; j++)
                sum[j] -= d->values[k] * y[j][d->a.column[k]];
    for (int j = 0; j < by.width; j++) {
        const scalar total = by.lanes > 1 ? team_sum(sum[j]) : sum[j];
        if (lane == j % by.lanes && first + j < c->slots)
            c->residual[(first + j) * n + u] = total;
    }
}

TEAM_STEP(narrow_residual, product, d, i) {
    const uint32_t slot = (uint32_t)i / (uint32_t)d.a.n;
    const sharing by = {(int)slot, 1, TEAM_SIZE};
    subtract_row(&d, i - (int64_t)slot * d.a.n, by);
}

TEAM_STEP(wide_residual, product, d, i) {
    const uint32_t block = (uint32_t)i / (uint32_t)d.a.n;
    const sharing by = {(int)block * WIDTH, WIDTH, TEAM_SIZE};
    subtract_row(&d, i - (int64_t)block * d.a.n, by);
}

FLAT_FUNCTION bool is_short(const pattern *a, int64_t u) {
    return a->row_start[u + 1] - a->row_start[u] <= SHORT_ROW;
}

/* Where most rows are short, a team takes a run of them, each on one lane, and then the others. */
TEAM_STEP(short_wide_residual, product, d, i) {
    const uint32_t runs = DIVIDE_UP((uint32_t)d.a.n, RUN), block = (uint32_t)i / runs;
    const int64_t top = (i - (int64_t)block * runs) * RUN, end = MIN(top + RUN, d.a.n);
    const sharing alone = {(int)block * WIDTH, WIDTH, 1},
                  together = {alone.first, WIDTH, TEAM_SIZE};
    int has_long = 0;
    for (int64_t u = top + TEAM_LANE; u < end; u += TEAM_SIZE)
        if (is_short(&d.a, u))
            subtract_row(&d, u, alone);
        else
            has_long = 1;
    for (int64_t u = team_max(has_long) ? top : end; u < end; u++)
        if (!is_short(&d.a, u))
            subtract_row(&d, u, together);
}

#if FLAT_HOST

void TYPED(find_residuals)(backend *on, const scaled_matrix *m, const column_set *columns) {
    const product d = {m->a, m->values, m->scale[ROWS], *columns};
    const int64_t n = m->a.n, blocks = DIVIDE_UP(columns->slots, WIDTH);
    if (columns->slots < WIDTH / 2)
        narrow_residual(on, n * columns->slots, d);
    else if (m->a.count <= SHORT_ROW * n)
        short_wide_residual(on, DIVIDE_UP(n, RUN) * blocks, d);
    else
        wide_residual(on, n * blocks, d);
}

#endif
