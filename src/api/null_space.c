/* Singular matrices on request. With both null spaces known, the factor serves as a pseudo-inverse.
 */
#include "api/solver.h"
#include "matrix/view.h"

#include <math.h>

/* Slender structures have tiny pivots of their own, so only this many count as a guess. */
enum { MOST_GUESSED = 15 };

bool allows_singular(const mfs_solver *s) {
    return s->option.singular == SINGULAR_ALLOW && s->system.m.kept.count == 0;
}

void drop_null_space(linear_system *system) {
    close_scope(&system->null.memory);
    system->null = (null_space){0};
}

static bool search_null_space(mfs_solver *s) {
    linear_system *system = &s->system;
    const factored_system sides[2] = {factored_system_of(s, 0),
                                      factored_system_of(s, MFS_TRANSPOSED)};
    const int32_t expected = MIN(system->pivots.tiny, system->f.unpivoted + MOST_GUESSED);
    return BY_TYPE(system->m.is_complex, find_null_space)(sides, expected, system->pivots.tiny,
                                                          s->option.condition_limit,
                                                          s->option.tolerance, &system->null);
}

int32_t count_few_modes(mfs_solver *s) {
    linear_system *system = &s->system;
    const int32_t tiny = system->pivots.tiny;
    if (tiny == 0 || tiny > MOST_GUESSED || system->m.kept.count > 0 || system->null.count > 0)
        return 0;
    const int32_t count = search_null_space(s) ? system->null.count : 0;
    close_scope(&system->view.memory);
    drop_null_space(system);
    return count;
}

/* The null spaces must account for all that is singular. */
bool set_null_space_aside(mfs_solver *s) {
    linear_system *system = &s->system;
    const scaled_matrix *m = &system->m;
    const double limit = s->option.condition_limit;
    const bool is_found = search_null_space(s);
    const double rest = is_found ? estimate_leniently(s, limit).condition : INFINITY;
    if (rest < limit)
        BY_TYPE(m->is_complex, unscale_null_space)(m, &system->null);
    close_scope(&system->view.memory);
    if (!(rest < limit) || failed(s->on)) {
        drop_null_space(system);
        return false;
    }
    const pivot_counts *pivots = &system->pivots;
    s->stat.scaled_condition = rest;
    s->stat.zero_pivots = system->null.count;
    s->stat.rank = m->a.n - system->null.count;
    if (is_hermitian(system->f.set.form))
        s->stat.negative_pivots = pivots->negative == 0 ? 0
                                  : pivots->tiny == system->null.count
                                      ? (double)pivots->negative - pivots->tiny_negative
                                      : NAN;
    return true;
}

mfs_status mfs_null_space(mfs_solver *solver, double *basis, int64_t ld, unsigned flags) {
    if (!begin_call(solver) || !require_operation(solver, flags) || !require_factor(solver) ||
        !require_none_kept(solver))
        return MFS_BAD_INPUT;
    const scaled_matrix *m = &solver->system.m;
    const null_space *null = &solver->system.null;
    const double rank = solver->stat.rank; /* the caller has sized basis by it */
    if (begin_work_on_factor(solver, need_proven_factor) && solver->stat.rank != rank)
        fail(&solver->error, MFS_BAD_INPUT,
             "the matrix had to be factored again, and its rank has changed: read it anew");
    if (!failed(solver->on) && null->count > 0 &&
        require_columns(solver, basis, "basis", ld, m->a.n, null->count)) {
        scope scratch = {.on = solver->on};
        const void *vectors = BY_TYPE(m->is_complex, null_vectors)(&scratch, null, m->a.n, flags);
        export_columns(solver->on, basis, ld * value_bytes(m), vectors, m->a.n * value_bytes(m),
                       null->count);
        close_scope(&scratch);
    }
    return end_work(solver);
}
