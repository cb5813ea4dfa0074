/* Symmetry up to rounding. Assembly leaves A(u, v) and A(v, u) apart by a few roundings of terms
 * that may have cancelled, so their difference is held against the rows, not against themselves.
 * Unless a flag promises symmetry, the columns of fixed unknowns need not match their rows. */
#include "backend/flat.h"
#include "backend/scalar.h"
#include "backend/team.h"
#include "matrix/matrix.h"

/* Admits long sums and values printed with 13 digits; refinement removes an error of this size. */
#define ROUNDING_ALLOWED 1e-12

typedef struct {
    int64_t first_break[2]; /* [is conjugated] the first entry that differs beyond rounding */
    int32_t is_inexact[2];
    int32_t fixed_count, needs_fixed;
} asymmetry;

typedef struct {
    pattern a;
    const scalar *values[2]; /* [ROWS or COLUMNS] */
    double *size[2], *root;
    double *largest;   /* [unknown] in its row */
    uint8_t *is_fixed; /* [unknown]; NULL if none may be */
    const int32_t *kept_place;
    asymmetry *found;
} examination;

FLAT_STEP(root_diagonal, examination, d, u) {
    const scalar value = d.values[ROWS][find_entry(&d.a, (int32_t)u, (int32_t)u)];
    d.root[u] = (real_of(value) > 0 ? 1 : -1) * sqrt(magnitude(value));
}

TEAM_STEP(measure_entries, examination, d, u) {
    double largest = 0;
    int32_t nonzeros = 0;
    for (int64_t k = d.a.row_start[u] + TEAM_LANE; k < d.a.row_start[u + 1]; k += TEAM_SIZE) {
        const double size = magnitude(d.values[ROWS][k]);
        largest = MAX(largest, size);
        nonzeros += size != 0;
        if (IS_COMPLEX) {
            d.size[ROWS][k] = size;
            d.size[COLUMNS][k] = magnitude(d.values[COLUMNS][k]);
        }
    }
    largest = team_max(largest);
    nonzeros = team_sum(nonzeros);
    if (TEAM_LANE != 0)
        return;
    d.largest[u] = largest;
    if (!d.is_fixed)
        return;
    d.is_fixed[u] = nonzeros == 1 && d.root[u] != 0 && !(d.kept_place && d.kept_place[u] >= 0);
    if (d.is_fixed[u])
        flat_add(&d.found->fixed_count, 1);
}

/* The larger row says nothing about rounding in the smaller, but the two diagonals together do. */
PORTABLE double allowed_gap(const examination *d, int64_t u, int64_t v) {
    const double rows = MIN(d->largest[u], d->largest[v]), roots = fabs(d->root[u] * d->root[v]);
    return ROUNDING_ALLOWED * MAX(rows, roots);
}

TEAM_STEP(compare_with_transpose, examination, d, u) {
    for (int conjugated = !IS_COMPLEX; conjugated < 2; conjugated++) {
        bool is_inexact = false;
        int64_t first_break = d.a.count;
        for (int64_t k = d.a.row_start[u] + TEAM_LANE; k < d.a.row_start[u + 1]; k += TEAM_SIZE) {
            const double gap =
                rough_magnitude(d.values[ROWS][k] - conjugate_if(conjugated, d.values[COLUMNS][k]));
            is_inexact |= gap > 0;
            if (!(gap > 0 && k < first_break && gap > allowed_gap(&d, u, d.a.column[k])))
                continue;
            if (d.is_fixed && d.is_fixed[u] != d.is_fixed[d.a.column[k]])
                raise_if(true, &d.found->needs_fixed);
            else
                first_break = k;
        }
        raise_if(is_inexact, &d.found->is_inexact[conjugated]);
        if (first_break < d.a.count)
            flat_min(&d.found->first_break[conjugated], first_break);
    }
}

#if FLAT_HOST

static void refuse_flag(scope *owner, const scaled_matrix *m, int64_t entry, bool conjugated) {
    const int64_t *start = host_view(owner, m->a.row_start, (m->a.n + 1L) * sizeof *start);
    int32_t column = 0;
    download(owner->on, &column, m->a.column + entry, sizeof column);
    if (failed(owner->on))
        return;
    const int base = index_base(m->map.flags);
    const int u = (int)segment_of(start, m->a.n, entry) + base, v = column + base;
    fail(owner->on->error, MFS_BAD_INPUT,
         "the matrix is flagged %s, but its values at (%d, %d) and (%d, %d) disagree by more than "
         "rounding; give one triangle, or both in full, or no flag",
         conjugated && IS_COMPLEX ? "Hermitian" : "symmetric", u, v, v, u);
}

static void judge_symmetry(scope *owner, scaled_matrix *m, const asymmetry *found) {
    const bool symmetric = found->first_break[!IS_COMPLEX] == m->a.count;
    /* A slight damping looks like the rounding of a Hermitian matrix, but may be all that keeps it
     * regular. */
    const bool is_damped = IS_COMPLEX && symmetric && !found->is_inexact[false] &&
                           found->is_inexact[true] && !(m->map.flags & MFS_HERMITIAN);
    const bool hermitian = found->first_break[true] == m->a.count && !is_damped;
    m->symmetry = hermitian ? HERMITIAN : symmetric ? COMPLEX_SYMMETRIC : UNSYMMETRIC;
    m->is_exact = m->symmetry != UNSYMMETRIC && !found->is_inexact[hermitian];
    m->fixed_count = m->symmetry != UNSYMMETRIC && found->needs_fixed ? found->fixed_count : 0;
    if ((m->map.flags & MFS_HERMITIAN) && !hermitian)
        refuse_flag(owner, m, found->first_break[true], true);
    else if ((m->map.flags & MFS_SYMMETRIC) && !symmetric)
        refuse_flag(owner, m, found->first_break[!IS_COMPLEX], false);
}

entry_sizes TYPED(examine_values)(scope *owner, scaled_matrix *m) {
    backend *on = owner->on;
    const int32_t n = m->a.n;
    examination d = {.a = m->a, .values = {m->values}, .size = {m->values}};
    d.root = new_array(owner, n, sizeof(double));
    root_diagonal(on, n, d);

    asymmetry found = {.first_break = {m->a.count, m->a.count}};
    if (IS_COMPLEX || !m->map.is_mirrored) {
        const row_exchange unmoved = {m->a, NULL};
        d.values[COLUMNS] = TYPED(general_values)(owner, m, &unmoved).by_column;
        for (int side = ROWS; side <= COLUMNS; side++)
            d.size[side] = IS_COMPLEX ? new_array(owner, m->a.count, sizeof(double))
                                      : (double *)d.values[side];
        d.largest = new_array(owner, n, sizeof(double));
        d.is_fixed = m->is_fixed;
        d.kept_place = m->kept.place;
        d.found = new_array(owner, 1, sizeof found);
        upload(on, d.found, &found, sizeof found);
        measure_entries(on, n, d);
        compare_with_transpose(on, n, d);
        download(on, &found, d.found, sizeof found);
    }
    if (!failed(on))
        judge_symmetry(owner, m, &found);
    const bool is_symmetric = m->symmetry != UNSYMMETRIC;
    return (entry_sizes){
        m->a, {d.size[ROWS], d.size[is_symmetric ? ROWS : COLUMNS]}, d.root, is_symmetric};
}

#endif
