#include "matrix/apart.h"

#include "backend/flat.h"
#include "matrix/equilibrate.h"

typedef struct {
    scaled_matrix m;
    entry_sizes whole;
    double *size[2], *root;
} parting;

TEAM_STEP(cut_ties, parting, d, u) {
    const pattern *a = &d.m.a;
    const bool is_row_apart = is_apart(&d.m, u), is_row_kept = is_kept(&d.m, u);
    int32_t is_beside_fixed = 0;
    for (int64_t k = a->row_start[u] + TEAM_LANE; k < a->row_start[u + 1]; k += TEAM_SIZE) {
        const int32_t v = a->column[k];
        const bool is_cut = v == u ? is_row_kept : is_row_apart || is_apart(&d.m, v);
        for (int side = ROWS; side < (d.whole.is_symmetric ? 1 : 2); side++)
            d.size[side][k] = is_cut ? v == u : d.whole.size[side][k];
        is_beside_fixed |= !is_row_apart && is_fixed(&d.m, v);
    }
    is_beside_fixed = team_max(is_beside_fixed);
    if (TEAM_LANE == 0)
        d.root[u] = is_row_kept ? 1 : d.whole.root[u];
    if (TEAM_LANE == 0 && d.m.fixed_count > 0)
        d.m.is_beside_fixed[u] = (uint8_t)is_beside_fixed;
}

/* The largest tie in row or column u, under the others' scaling. Two kept unknowns share theirs. */
FLAT_FUNCTION double largest_tie(const parting *d, int side, int32_t u) {
    const pattern *a = &d->m.a;
    double largest = 0;
    for (int64_t k = a->row_start[u] + TEAM_LANE; k < a->row_start[u + 1]; k += TEAM_SIZE) {
        const int32_t v = a->column[k];
        const double size = fabs(d->whole.size[ROWS][side == ROWS ? k : find_entry(a, v, u)]);
        if (!is_apart(&d->m, v))
            largest = fmax(largest, size * d->m.scale[1 - side][v]);
        else if (is_kept(&d->m, u) && is_kept(&d->m, v))
            largest = fmax(largest, sqrt(size));
    }
    return team_max(largest);
}

/* A fixed unknown moves scale from its column to its row, which leaves its diagonal as it is. */
TEAM_STEP(scale_ties, parting, d, u) {
    if (!is_apart(&d.m, u))
        return;
    const double row = largest_tie(&d, ROWS, (int32_t)u);
    const double column = largest_tie(&d, COLUMNS, (int32_t)u);
    double *r = d.m.scale[ROWS] + u, *c = d.m.scale[COLUMNS] + u;
    if (TEAM_LANE != 0)
        return;
    if (is_kept(&d.m, u)) {
        *c = column > 0 ? nearest_power(1 / column, WIDEST_SCALE) : 1;
        *r = d.whole.is_symmetric ? *c : row > 0 ? nearest_power(1 / row, WIDEST_SCALE) : 1;
    } else if (column * *c > 1) {
        const double smaller = nearest_power(1 / column, WIDEST_SCALE);
        *r *= *c / smaller;
        *c = smaller;
    }
}

#if FLAT_HOST

entry_sizes set_apart(scope *owner, const scaled_matrix *m, const entry_sizes *whole) {
    if (m->kept.count + m->fixed_count == 0)
        return *whole;
    parting d = {*m, *whole, .root = new_array(owner, m->a.n, sizeof(double))};
    d.size[ROWS] = new_array(owner, m->a.count, sizeof(double));
    d.size[COLUMNS] =
        whole->is_symmetric ? d.size[ROWS] : new_array(owner, m->a.count, sizeof(double));
    cut_ties(owner->on, m->a.n, d);
    return (entry_sizes){m->a, {d.size[ROWS], d.size[COLUMNS]}, d.root, whole->is_symmetric};
}

void scale_apart(backend *on, const scaled_matrix *m, const entry_sizes *whole) {
    if (m->kept.count + m->fixed_count > 0)
        scale_ties(on, m->a.n, (parting){.m = *m, .whole = *whole});
}

#endif
