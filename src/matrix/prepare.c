#include "matrix/prepare.h"

#include "backend/flat.h"
#include "matrix/apart.h"
#include "matrix/equilibrate.h"
#include "matrix/matching.h"
#include "matrix/partners.h"

#include <math.h>

/* Delays cope with one unknown in this many that is weak and has no partner. */
enum { UNKNOWNS_PER_SINGLE = 500, FINGERPRINT_RUN = 64 };

typedef struct {
    int32_t n;
    preparation p;
    uint64_t *sum;
} fingerprinting;

FLAT_STEP(add_fingerprint, fingerprinting, d, run) {
    const int32_t *map = d.p.partner ? d.p.partner : d.p.row_of;
    uint64_t hash = (uint64_t)run;
    for (int64_t u = run * FINGERPRINT_RUN; u < MIN(d.n, (run + 1) * FINGERPRINT_RUN); u++) {
        hash =
            (hash + 2 * (uint64_t)map[u] + (d.p.is_weak && d.p.is_weak[u])) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    flat_add(d.sum, hash);
}

typedef struct {
    entry_sizes sizes;
    const int32_t *row_of;
    double *scale[2];
    int32_t *misfits;
} fitting;

FLAT_STEP(count_misfit, fitting, d, v) {
    const int32_t u = d.row_of[v];
    const int64_t entry = find_entry(&d.sizes.a, u, (int32_t)v);
    const double size = entry < 0 ? 0 : fabs(d.sizes.size[ROWS][entry]);
    if (size * d.scale[ROWS][u] * d.scale[COLUMNS][v] < STRONG_SHARE)
        flat_add(d.misfits, 1);
}

FLAT_STEP(invert_scale, scaled_matrix, m, u) {
    for (int side = ROWS; side <= COLUMNS; side++)
        m.scale[side][u] = 1 / m.scale[side][u];
}

#if FLAT_HOST

static uint64_t fingerprint_of(scope *owner, int32_t n, const preparation *p) {
    uint64_t sum = 0;
    const fingerprinting d = {n, *p, new_zeros(owner, 1, sizeof sum)};
    add_fingerprint(owner->on, DIVIDE_UP((int64_t)n, FINGERPRINT_RUN), d);
    download(owner->on, &sum, d.sum, sizeof sum);
    return sum;
}

static void *provided(scope *owner, void *held, int64_t count, size_t size) {
    return held ? held : new_array(owner, count, size);
}

/* A matrix that is flagged as symmetric has one scaling, and no fixed unknowns. */
static void provide_arrays(scope *owner, scaled_matrix *m) {
    const int32_t n = m->a.n;
    m->values = provided(owner, m->values, m->a.count, value_bytes(m));
    m->weight = provided(owner, m->weight, n, sizeof(float));
    for (int i = EQUILIBRATED; i <= AS_GIVEN; i++)
        m->row_norm[i] = provided(owner, m->row_norm[i], n, sizeof(double));
    m->scale[ROWS] = provided(owner, m->scale[ROWS], n, sizeof(double));
    if (m->map.flags & (MFS_SYMMETRIC | MFS_HERMITIAN)) {
        m->scale[COLUMNS] = m->scale[ROWS];
        return;
    }
    m->scale[COLUMNS] = provided(owner, m->scale[COLUMNS], n, sizeof(double));
    m->is_fixed = provided(owner, m->is_fixed, n, 1);
    m->is_beside_fixed = provided(owner, m->is_beside_fixed, n, 1);
}

void load_values(scope *owner, scaled_matrix *m, const double *given) {
    provide_arrays(owner, m);
    m->is_scaled = false;
    if (!failed(owner->on))
        BY_TYPE(m->is_complex, gather_values)(owner->on, &m->a, &m->map, given, m->values);
}

scaled_matrix rescale_plainly(scope *owner, const scaled_matrix *m) {
    backend *on = owner->on;
    const int32_t n = m->a.n;
    scaled_matrix copy = *m;
    copy.map.flags = 0;
    copy.is_fixed = NULL;
    copy.weight = new_array(owner, n, sizeof(float));
    copy.values = copy_array(owner, m->values, m->a.count, value_bytes(m));
    for (int i = 0; i < 2; i++) {
        copy.scale[i] = copy_array(owner, m->scale[i], n, sizeof(double));
        copy.row_norm[i] = new_array(owner, n, sizeof(double));
    }
    invert_scale(on, n, copy);
    entry_sizes sizes = BY_TYPE(m->is_complex, examine_values)(owner, &copy);
    sizes.is_symmetric = m->symmetry != UNSYMMETRIC;
    equilibrate(on, &sizes, FROM_SCALE, copy.scale, new_array(owner, n, 1));
    BY_TYPE(m->is_complex, scale_values)(on, &copy);
    return copy;
}

kept_matching keep_matching(scope *owner, const scaled_matrix *m, const preparation *p) {
    kept_matching kept = {.is_symmetric = m->symmetry != UNSYMMETRIC};
    if (!p->row_of)
        return kept;
    kept.row_of = copy_array(owner, p->row_of, m->a.n, sizeof(int32_t));
    for (int side = ROWS; side <= COLUMNS; side++)
        kept.scale[side] = copy_array(owner, m->scale[side], m->a.n, sizeof(double));
    return kept;
}

/* Equilibrates from the kept scaling, and takes the result if the matched entries are still strong.
 */
static bool try_kept(backend *on, scaled_matrix *m, const entry_sizes *sizes,
                     const kept_matching *kept) {
    scope scratch = {.on = on};
    const int32_t n = m->a.n;
    int32_t misfits = 0;
    fitting d = {*sizes, kept->row_of, .misfits = new_zeros(&scratch, 1, sizeof misfits)};
    for (int side = ROWS; side <= COLUMNS; side++)
        d.scale[side] =
            copy_array(&scratch, kept->scale[kept->is_symmetric ? ROWS : side], n, sizeof(double));
    equilibrate(on, sizes, FROM_SCALE, d.scale, new_array(&scratch, n, 1));
    count_misfit(on, n, d);
    download(on, &misfits, d.misfits, sizeof misfits);
    const bool suits = misfits <= n / UNKNOWNS_PER_SINGLE;
    for (int side = ROWS; side <= COLUMNS && suits; side++)
        copy_bytes(on, m->scale[side], d.scale[side], n * sizeof(double));
    close_scope(&scratch);
    return suits;
}

/* A symmetric matrix keeps matched unknowns together; another moves its rows. */
static void apply_matching(scope *owner, scaled_matrix *m, const entry_sizes *sizes,
                           uint8_t *is_weak, preparation *p) {
    backend *on = owner->on;
    const int32_t n = m->a.n;
    equilibrate(on, sizes, FROM_ONES, m->scale, is_weak); /* the diagonal is no guide here */
    const int32_t *row_of = match_rows(owner, sizes, m->scale);
    equilibrate(on, sizes, FROM_SCALE, m->scale, is_weak);
    p->row_of = backend_view(owner, row_of, n * sizeof *row_of);
    p->is_weak = NULL;
    p->partner = NULL;
    if (!sizes->is_symmetric)
        return;
    const uint8_t *weak_on_host = host_view(owner, is_weak, n);
    int32_t *partner = new_host_array(owner, n, sizeof *partner);
    if (!failed(on))
        pair_cycles(n, row_of, weak_on_host, partner);
    p->is_weak = is_weak;
    p->partner = backend_view(owner, partner, n * sizeof *partner);
}

static void support_diagonal(scope *owner, scaled_matrix *m, const entry_sizes *sizes,
                             uint8_t *is_weak, matching_rule rule, preparation *p) {
    const int32_t n = m->a.n;
    bool needs_matching = rule >= MATCH_IF_WEAK;
    if (!needs_matching) {
        int32_t *partner = new_array(owner, n, sizeof *partner);
        const int32_t singles = find_partners(owner->on, sizes, m->scale, is_weak, partner);
        needs_matching = rule != MATCH_NEVER && singles > n / UNKNOWNS_PER_SINGLE;
        p->is_weak = is_weak;
        p->partner = partner;
    }
    if (needs_matching)
        apply_matching(owner, m, sizes, is_weak, p);
    p->fingerprint = fingerprint_of(owner, n, p);
}

preparation prepare_values(scope *owner, scaled_matrix *m, matching_rule rule,
                           const kept_matching *kept) {
    backend *on = owner->on;
    scope scratch = {.on = on};
    BY_TYPE(m->is_complex, unscale_values)(on, m);
    const entry_sizes whole = BY_TYPE(m->is_complex, examine_values)(&scratch, m);
    const entry_sizes sizes = set_apart(&scratch, m, &whole);
    uint8_t *is_weak = new_array(owner, m->a.n, 1);
    diagonal_report report = {0};
    if (!sizes.is_symmetric)
        report = equilibrate(on, &sizes, FROM_ROWS, m->scale, is_weak);
    if (sizes.is_symmetric || report.has_weak)
        report = equilibrate(on, &sizes, FROM_DIAGONAL, m->scale, is_weak);

    preparation p = {.has_weak = report.has_weak};
    p.may_be_definite = m->symmetry == HERMITIAN && !report.has_weak && !report.has_nonpositive;
    if (p.has_weak || rule == MATCH_ALWAYS) {
        if (rule != MATCH_NEVER && kept && kept->row_of &&
            kept->is_symmetric == sizes.is_symmetric) {
            p.suits_kept = try_kept(on, m, &sizes, kept);
            rule = MATCH_IF_WEAK;
        }
        if (!p.suits_kept)
            support_diagonal(owner, m, &sizes, is_weak, rule, &p);
    }
    scale_apart(on, m, &whole);
    close_scope(&scratch);
    BY_TYPE(m->is_complex, scale_values)(on, m);
    return p;
}

#endif
