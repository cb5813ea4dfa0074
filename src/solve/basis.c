#include "solve/basis.h"

#include "backend/flat.h"
#include "backend/scalar.h"

/* The elements that a team sums, in so many independent chains, and those that it updates. */
enum { PRODUCT_RUN = 512, CHAINS = 8, UPDATE_RUN = 32 };

/* So many columns meet each piece of a basis while it is in the cache. */
enum { PANEL_COLUMNS = 32, MOST_PARTIAL_SUMS = 1 << 24 };

/* Of Gram-Schmidt. A column that loses half its length goes round again, and one that keeps doing
 * so was nothing but rounding. */
enum { MOST_PASSES = 3 };

typedef struct {
    basis from;
    int64_t runs, columns;
    scalar *x;
    scalar *partial;   /* [column of x][of the basis][run] */
    scalar *component; /* [column of x][of the basis] */
} projection;

FLAT_FUNCTION scalar product_at(const basis *b, const scalar *z, const scalar *x, int64_t u) {
    return conjugate_if(!b->is_conjugated, z[u]) * x[u];
}

TEAM_STEP(multiply_by_basis, projection, d, i) {
    const basis *b = &d.from;
    const int64_t column = i % d.columns, k = i / d.columns % b->count;
    const int64_t run = i / d.columns / b->count, end = MIN(b->n, (run + 1) * PRODUCT_RUN);
    const scalar *z = b->column + k * b->n, *x = d.x + column * b->n;
    scalar chain[CHAINS] = {0}, sum = 0;
    int64_t u = run * PRODUCT_RUN + TEAM_LANE;
    for (; !b->unit && u + (CHAINS - 1L) * TEAM_SIZE < end; u += (int64_t)CHAINS * TEAM_SIZE)
        for (int64_t c = 0; c < CHAINS; c++)
            chain[c] += product_at(b, z, x, u + c * TEAM_SIZE);
    for (; u < end; u += TEAM_SIZE)
        sum += product_at(b, z, x, u) * (b->unit ? b->unit[u] : 1);
    for (int c = 0; c < CHAINS; c++)
        sum += chain[c];
    sum = team_sum(sum);
    if (TEAM_LANE == 0)
        d.partial[(column * b->count + k) * d.runs + run] = sum;
}

TEAM_STEP(sum_component, projection, d, pair) {
    scalar sum = 0;
    for (int64_t run = TEAM_LANE; run < d.runs; run += TEAM_SIZE)
        sum += d.partial[pair * d.runs + run];
    sum = team_sum(sum);
    if (TEAM_LANE == 0)
        d.component[pair] = sum;
}

/* Of count elements, TEAM_SIZE apart. */
FLAT_FUNCTION void subtract_at(const projection *d, int64_t column, int64_t first, int count) {
    const basis *b = &d->from;
    scalar sum[UPDATE_RUN / TEAM_SIZE] = {0};
    for (int64_t k = 0; k < b->count; k++) {
        const scalar *z = b->column + k * b->n + first;
        const scalar component = d->component[column * b->count + k];
        for (int64_t e = 0; e < count; e++)
            sum[e] += conjugate_if(b->is_conjugated, z[e * TEAM_SIZE]) * component;
    }
    for (int64_t e = 0; e < count; e++) {
        const int64_t u = first + e * TEAM_SIZE;
        d->x[column * b->n + u] -= b->unit ? sum[e] / b->unit[u] : sum[e];
    }
}

/* Constant counts keep the sums in registers. */
TEAM_STEP(subtract_components, projection, d, i) {
    const int64_t column = i % d.columns, begin = i / d.columns * UPDATE_RUN;
    if (begin + UPDATE_RUN <= d.from.n)
        subtract_at(&d, column, begin + TEAM_LANE, UPDATE_RUN / TEAM_SIZE);
    else
        for (int64_t u = begin + TEAM_LANE; u < d.from.n; u += TEAM_SIZE)
            subtract_at(&d, column, u, 1);
}

#if FLAT_HOST

static int64_t product_runs(int32_t n) {
    return DIVIDE_UP((int64_t)n, PRODUCT_RUN);
}

static projection find_components(scope *owner, const basis *from, scalar *x, int64_t count) {
    const int64_t runs = product_runs(from->n), pairs = count * from->count;
    const projection d = {*from,
                          runs,
                          count,
                          x,
                          new_array(owner, pairs * runs, sizeof(scalar)),
                          new_array(owner, pairs, sizeof(scalar))};
    multiply_by_basis(owner->on, pairs * runs, d);
    sum_component(owner->on, pairs, d);
    return d;
}

scalar TYPED(inner_product)(backend *on, int32_t n, const scalar *x, const scalar *y) {
    scope scratch = {.on = on};
    const projection d = find_components(&scratch, &(basis){n, 1, x, .unit = NULL}, (scalar *)y, 1);
    scalar sum = 0;
    download(on, &sum, d.component, sizeof sum);
    close_scope(&scratch);
    return sum;
}

double TYPED(normalize)(backend *on, int32_t n, scalar *x) {
    const double largest = TYPED(largest_element)(on, n, x).size;
    if (!isnormal(largest))
        return 0;
    TYPED(set_multiple)(on, n, x, 1 / largest, x);
    const double length = sqrt(real_of(TYPED(inner_product)(on, n, x, x)));
    TYPED(set_multiple)(on, n, x, 1 / length, x);
    return largest * length;
}

void TYPED(remove_components)(backend *on, const basis *from, scalar *x, int32_t count) {
    if (from->count == 0)
        return;
    const int64_t fitting = MOST_PARTIAL_SUMS / (product_runs(from->n) * from->count);
    const int64_t width = MAX(1, MIN(PANEL_COLUMNS, fitting));
    for (int64_t first = 0; first < count && !failed(on); first += width) {
        scope scratch = {.on = on};
        const int64_t columns = MIN(width, count - first);
        subtract_components(on, columns * DIVIDE_UP((int64_t)from->n, UPDATE_RUN),
                            find_components(&scratch, from, x + first * from->n, columns));
        close_scope(&scratch);
    }
}

static void orthonormalize_within(backend *on, int32_t n, scalar *panel, int32_t count,
                                  double *length) {
    for (int32_t j = 0; j < count; j++) {
        scalar *x = panel + (int64_t)j * n;
        report_progress(on->watch, on->error, "factor", 1); /* many modes take long */
        double whole = TYPED(normalize)(on, n, x), share = j > 0 ? 0 : 1;
        for (int pass = 0; pass < MOST_PASSES && share < 0.5; pass++) {
            TYPED(remove_components)(on, &(basis){n, j, panel, .unit = NULL}, x, 1);
            whole *= share = TYPED(normalize)(on, n, x);
        }
        length[j] = share >= 0.5 && whole > 0 ? whole : 0;
        if (length[j] == 0)
            fill_bytes(on, x, 0, n * sizeof *x);
    }
}

/* The same passes for a whole panel, which so reads the earlier columns only once in each. */
static void orthonormalize_after(backend *on, const basis *earlier, scalar *panel, int32_t count,
                                 double *length) {
    const int32_t n = earlier->n;
    double share[PANEL_COLUMNS];
    for (int64_t j = 0; j < count; j++)
        length[j] = TYPED(normalize)(on, n, panel + j * n);
    bool is_settled = false;
    for (int pass = 0; pass < MOST_PASSES && !is_settled; pass++) {
        TYPED(remove_components)(on, earlier, panel, count);
        orthonormalize_within(on, n, panel, count, share);
        is_settled = true;
        for (int32_t j = 0; j < count; j++) {
            length[j] *= share[j];
            is_settled &= share[j] >= 0.5 || share[j] == 0;
        }
    }
    for (int64_t j = 0; j < count; j++)
        if (share[j] < 0.5) {
            fill_bytes(on, panel + j * n, 0, n * sizeof *panel);
            length[j] = 0;
        }
}

void TYPED(orthonormalize)(backend *on, int32_t n, scalar *columns, int32_t first, int32_t end,
                           double *length) {
    for (int64_t j = first; j < end && !failed(on); j += PANEL_COLUMNS) {
        const basis earlier = {n, (int32_t)j, columns, .unit = NULL};
        const int32_t count = (int32_t)MIN(PANEL_COLUMNS, end - j);
        double unasked[PANEL_COLUMNS], *found = length ? length + j - first : unasked;
        if (j == 0)
            orthonormalize_within(on, n, columns, count, found);
        else
            orthonormalize_after(on, &earlier, columns + j * n, count, found);
    }
}

#endif
