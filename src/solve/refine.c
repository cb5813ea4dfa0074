/* Each pass finds residuals and backward errors, flags the columns above the tolerance, compacts
 * them by a scan and corrects only those: by smoothing if they are close, by a sweep while that
 * gains enough, and then by FGMRES.
 * Each member of a batch has its own backward error, and a column goes on while any of them gains.
 */
#include "solve/refine.h"

#include "backend/flat.h"
#include "backend/primitives.h"
#include "backend/scalar.h"
#include "solve/backward_error.h"

#include <float.h>

/* A sweep that gains less is no match for FGMRES, and FGMRES that gains less has stalled. */
#define LEAST_GAIN 4.0
enum { MOST_PASSES = 10 };

/* The most that smoothing can be expected to gain. It costs only a residual. */
#define SMOOTHING_GAIN 3.0

typedef enum { BY_SMOOTHING, BY_SWEEP, BY_GMRES } correction;

typedef struct {
    int32_t n, members;
    column_set columns;
    column_state *state; /* [column][member] */
    uint8_t *flag;       /* [column] */
    double tolerance;
    bool is_first_pass;
} refinement;

FLAT_STEP(flag_column, refinement, d, j) {
    column_state *first = d.state + j * d.members, *end = first + d.members;
    bool is_due = false;
    for (column_state *state = first; state < end; state++) {
        const double error = from_bits(state->error);
        const double earlier = d.is_first_pass ? INFINITY : state->earlier_error;
        is_due |= error > d.tolerance && error * LEAST_GAIN < earlier;
        state->earlier_error = error;
    }
    d.flag[j] = is_due;
    for (column_state *state = first; state < end && is_due; state++) {
        state->largest[EQUILIBRATED] = state->largest[AS_GIVEN] = 0;
        state->weighted = state->error = 0;
    }
}

FLAT_STEP(add_correction, refinement, d, i) {
    const int64_t slot = (uint32_t)i / (uint32_t)d.n;
    d.columns.y[i + (column_at(&d.columns, slot) - slot) * d.n] += d.columns.residual[i];
}

typedef struct {
    scaled_matrix m;
    scalar *residual;
} smoothing;

/* Rounding leaves the largest residuals in a few scattered rows, and a step of Jacobi's iteration
 * may spread them out. It divides by the row's norm, which keeps a weak diagonal harmless. */
FLAT_STEP(smooth_residual, smoothing, d, i) {
    const int32_t u = (int32_t)((uint32_t)i % (uint32_t)d.m.a.n);
    const scalar diagonal = ((const scalar *)d.m.values)[find_entry(&d.m.a, u, u)];
    const double size = magnitude(diagonal) * d.m.row_norm[EQUILIBRATED][u];
    d.residual[i] = d.residual[i] * conjugate(diagonal) * (size > DBL_MIN ? 1.5 / size : 0);
}

#if FLAT_HOST

typedef struct {
    const factored_system *system;
    refinement all;
    column_state *seen; /* [column][member] on the host */
    int32_t *active;
    double worst;
    int32_t residuals; /* how many columns have theirs at hand */
    int32_t passes, gmres_steps;
} refinement_loop;

/* Deflation leaves nothing of a b that is wholly inconsistent. That x = 0 is no underflow. */
static double settle_error(refinement_loop *loop, int64_t j) {
    column_state *state = loop->seen + j;
    if (is_deflated(loop->system) && state->largest[EQUILIBRATED] == 0)
        state->error = bits_of(fmin(from_bits(state->error), 1));
    return from_bits(state->error);
}

/* Judges the columns of d, measures `extra` more, and brings all states to the host. */
static void assess(refinement_loop *loop, refinement d, int extra) {
    backend *on = loop->system->on;
    const int64_t states = (int64_t)loop->all.columns.slots * d.members;
    TYPED(find_backward_errors)(on, loop->system->m, &d.columns, extra, d.state);
    loop->residuals = d.columns.slots;
    download(on, loop->seen, d.state, (states + (int64_t)extra * d.members) * sizeof *d.state);
    loop->worst = 0;
    for (int64_t j = 0; j < states && !failed(on); j++)
        loop->worst = fmax(loop->worst, settle_error(loop, j));
}

static void correct_columns(refinement_loop *loop, correction by) {
    const factored_system *system = loop->system;
    backend *on = system->on;
    refinement d = loop->all;
    d.columns.active = loop->active;
    const int passes = by == BY_SMOOTHING ? 1 : MOST_PASSES;
    for (int pass = 0; pass < passes && loop->worst > d.tolerance; pass++) {
        d.is_first_pass = pass == 0;
        flag_column(on, loop->all.columns.slots, d);
        d.columns.slots =
            (int32_t)select_flagged(on, d.flag, loop->all.columns.slots, loop->active);
        if (d.columns.slots == 0)
            return;
        if (MIN(d.columns.slots, loop->residuals) < loop->all.columns.slots)
            TYPED(find_residuals)(on, system->m, &d.columns);
        if (by == BY_SMOOTHING)
            smooth_residual(on, (int64_t)d.n * d.columns.slots,
                            (smoothing){*system->m, d.columns.residual});
        else if (by == BY_GMRES)
            for (int64_t slot = 0; slot < d.columns.slots; slot++)
                loop->gmres_steps +=
                    TYPED(correct_by_gmres)(system, d.columns.residual + slot * d.n);
        else
            TYPED(apply_inverse)(system, d.columns.residual, d.columns.slots, false);
        add_correction(on, (int64_t)d.n * d.columns.slots, d);
        assess(loop, d, 0);
        loop->passes += by != BY_SMOOTHING;
    }
}

/* A lone right-hand side shares its sweep with the probe. More might take other kernels with it,
 * and so give other bits than in a later solve. */
static void first_sweeps(const factored_system *system, const rhs_group *group) {
    const int32_t n = system->m->a.n, count = group->columns.slots;
    const bool is_shared = group->with_probe && count == 1;
    scalar *probe = group->columns.y + (int64_t)count * n;
    if (group->with_probe)
        TYPED(set_probe)(system->on, n, probe);
    if (group->with_probe && !is_shared)
        TYPED(apply_inverse)(system, probe, 1, false);
    TYPED(apply_inverse)(system, group->columns.y, count + is_shared, false);
}

static void refuse_bad_rhs(const refinement_loop *loop, int32_t first) {
    backend *on = loop->system->on;
    const int base = index_base(loop->system->m->map.flags);
    const int32_t members = loop->all.members;
    for (int32_t j = 0; j < loop->all.columns.slots * members && !failed(on); j++)
        if (loop->seen[j].bad_from_end)
            fail(on->error, MFS_BAD_INPUT, "b is NaN or infinite in row %d of right-hand side %d",
                 loop->all.n - loop->seen[j].bad_from_end + base, first + j / members + base);
}

/* A member that misses the tolerance holds up no other. */
static void report_members(refinement_loop *loop, bool with_probe) {
    const refinement *d = &loop->all;
    const column_state *probe = loop->seen + (int64_t)d->columns.slots * d->members;
    for (int32_t k = 0; k < d->members; k++) {
        member_report *member = loop->system->member + k;
        for (const column_state *state = loop->seen + k; state < probe; state += d->members)
            member->backward_error = fmax(member->backward_error, from_bits(state->error));
        if (with_probe)
            member->probe_growth = from_bits(probe[k].largest[EQUILIBRATED]);
    }
    loop->worst = 0;
}

/* Makes the probe one more right-hand side of the group. */
static rhs_group enlist_probe(scope *owner, const scaled_matrix *m, rhs_group group) {
    const int64_t given = (int64_t)group.columns.slots++ * m->a.n;
    scalar *b = new_array(owner, given + m->a.n, sizeof *b);
    copy_bytes(owner->on, b, group.columns.b, given * sizeof *b);
    TYPED(set_probe)(owner->on, m->a.n, b + given);
    TYPED(divide_rows)(owner->on, m->a.n, b + given, 1, m->scale[ROWS]);
    group.columns.b = (const double *)b;
    group.columns.ldb = m->a.n;
    group.with_probe = false;
    return group;
}

static void report_enlisted_probe(refinement_loop *loop, solve_report *report) {
    const column_state *probe = loop->seen + loop->all.columns.slots - 1;
    const bool has_refined = from_bits(probe->error) <= loop->all.tolerance;
    report->probe_growth = has_refined ? from_bits(probe->largest[EQUILIBRATED]) : INFINITY;
    loop->worst = from_bits(loop->seen->error);
}

void TYPED(refine_group)(const factored_system *system, const rhs_group *given,
                         solve_report *report) {
    backend *on = system->on;
    scope scratch = {.on = on};
    const scaled_matrix *m = system->m;
    const bool is_single = system->f->set.is_single;
    const bool proves = is_single && given->with_probe && given->columns.slots <= 1;
    const rhs_group *group = proves ? (rhs_group[]){enlist_probe(&scratch, m, *given)} : given;
    const int32_t n = m->a.n, count = group->columns.slots;
    const int32_t members = members_of(&m->map);
    const int64_t states = (count + 1L) * members;
    refinement d = {.n = n,
                    .members = members,
                    .columns = group->columns,
                    .state = new_zeros(&scratch, states, sizeof(column_state)),
                    .flag = new_array(&scratch, count, 1),
                    .tolerance = group->tolerance};
    TYPED(load_columns)(on, m, &d.columns, d.state);
    first_sweeps(system, group);

    d.columns.residual = new_array(&scratch, (int64_t)n * count, sizeof(scalar));
    refinement_loop loop = {.system = system, .all = d};
    loop.seen = new_host_array(&scratch, states, sizeof(column_state));
    loop.active = new_array(&scratch, count, sizeof(int32_t));
    assess(&loop, d, group->with_probe);
    refuse_bad_rhs(&loop, group->first);
    if (group->with_probe && !failed(on))
        report->probe_growth = from_bits(loop.seen[states - members].largest[EQUILIBRATED]);
    if (loop.worst <= SMOOTHING_GAIN * d.tolerance)
        correct_columns(&loop, BY_SMOOTHING);
    correct_columns(&loop, BY_SWEEP);
    /* On an inconsistent system, FGMRES would only inflate x until the residual looked small. With
     * a single factor it would converge even if the inertia were wrong. */
    if (!system->member && !is_deflated(system) && !is_single)
        correct_columns(&loop, BY_GMRES);
    if (system->member && !failed(on))
        report_members(&loop, group->with_probe);
    if (proves && !failed(on))
        report_enlisted_probe(&loop, report);
    TYPED(multiply_rows)(on, n, d.columns.y, count, m->scale[COLUMNS]);

    report->backward_error = fmax(report->backward_error, loop.worst);
    report->refinement_steps = MAX(report->refinement_steps, loop.passes);
    report->gmres_steps += loop.gmres_steps;
    close_scope(&scratch);
}

bool TYPED(probe_refines)(const factored_system *system) {
    scope scratch = {.on = system->on};
    const rhs_group probe = {.columns.y = new_array(&scratch, system->m->a.n, sizeof(scalar)),
                             .tolerance = PROOF_TOLERANCE,
                             .with_probe = true};
    solve_report report = {0};
    TYPED(refine_group)(system, &probe, &report);
    close_scope(&scratch);
    return report.probe_growth < INFINITY;
}

#endif
