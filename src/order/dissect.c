/* A part is a range of the order. Cutting it rearranges the range into left side, right side and
 * separator; the sides are then cut in turn. Parts stay in the graph they came from, their host,
 * and share its coarse levels, until they are so small that a copy pays. */
#include "order/dissect.h"

#include "backend/host.h"
#include "order/degree.h"
#include "order/hierarchy.h"
#include "order/leaf.h"
#include "order/separate.h"
#include "order/tuning.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    watcher *watch;
    failure *error;
    _Atomic int32_t in_leaves; /* vertices so far */
    _Atomic bool is_cancelled;
} tally;

typedef struct {
    workspace *team;
    tally *progress;
    int32_t total;  /* the vertices of the whole problem */
    bool is_shared; /* its parts are tasks; a copy stays with the thread that made it */
    graph g;
    int32_t span;
    const level *coarse;
} host;

static void dissect_range(const host *h, int32_t *member, int32_t count, prospect outlook);

STARTS_TASKS static void dissect_in_task(const host *h, int32_t *member, int32_t count,
                                         prospect outlook) {
#pragma omp task
    dissect_range(h, member, count, outlook);
}

static void count_leaf(const host *h, int32_t count) {
    tally *t = h->progress;
    if (!t->watch)
        return;
    const int32_t done = atomic_fetch_add(&t->in_leaves, count) + count;
    if (omp_get_thread_num() == 0) {
        report_progress(t->watch, t->error, "analyse", (double)done / h->total);
        t->is_cancelled = t->error->status != MFS_OK;
    }
}

/* Sorts the members by side, keeping them in ascending order, and counts the two sides. */
static void sort_by_side(workspace *w, const cut *c, int32_t *member, int32_t size[2]) {
    const int32_t count = c->of->count;
    int32_t *right = push_array(w, count, sizeof *right), *separator = c->separator;
    if (w->failed)
        return;
    int32_t lefts = 0, rights = 0, rest = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t v = member[i], side = c->side[v];
        member[lefts] = right[rights] = separator[rest] = v;
        lefts += side == LEFT;
        rights += side == RIGHT;
        rest += side == SEPARATOR;
    }
    memcpy(member + lefts, right, (size_t)rights * sizeof *member);
    memcpy(member + lefts + rights, separator, (size_t)rest * sizeof *member);
    size[LEFT] = lefts;
    size[RIGHT] = rights;
}

/* A cut grown on the part itself knows no rim, and is taken to halve it. */
static prospect prospect_of_side(prospect outlook, const cut *c, int side) {
    const bool knows_rim = c->rim[LEFT] + c->rim[RIGHT] > 0;
    const double rim = knows_rim ? c->rim[side] + c->rim[SEPARATOR] / 2 : outlook.halo / 2;
    outlook.halo = rim + (double)c->weight[SEPARATOR];
    return outlook;
}

/* Makes a part the graph of the host h, and dissects it there. */
static void dissect_as_host(host h, const part *p, int32_t *member, prospect outlook) {
    workspace *w = own_workspace(h.team);
    const stack_top top = w->top;
    h.span = p->span;
    h.g = p->count < p->g->vertices ? copy_part(w, p, &h.span) : *p->g;
    int32_t *local = push_array(w, p->count, sizeof *local);
    if (!w->failed)
        h.coarse = build_hierarchy(h.team, &(part){.g = &h.g, .span = h.span, .count = p->count});
    if (w->failed)
        return;
    for (int32_t i = 0; i < p->count; i++)
        local[i] = i;
#pragma omp taskgroup
    dissect_range(&h, local, p->count, outlook);
    for (int32_t i = 0; i < p->count; i++)
        local[i] = member[local[i]];
    memcpy(member, local, (size_t)p->count * sizeof *member);
    w->top = top;
}

static void dissect_range(const host *h, int32_t *member, int32_t count, prospect outlook) {
    workspace *w = own_workspace(h->team);
    const part p = {.g = &h->g, .span = h->span, .count = count, .member = member};
    if (h->progress->is_cancelled)
        return;
    if (count <= LEAF_VERTICES) {
        order_leaf(w, &p, member);
        count_leaf(h, count);
        return;
    }
    if (h->span > CACHED_VERTICES && count < h->g.vertices / COPIED_FRACTION) {
        dissect_as_host((host){.team = h->team, .progress = h->progress, .total = h->total}, &p,
                        member, outlook);
        return;
    }
    const stack_top top = w->top;
    outlook.share = (double)count / h->total;
    if (!h->is_shared) /* the levels of a copy have no edges to its halo */
        outlook.halo = 0;
    cut c;
    if (!separate(h->team, &p, h->coarse, &outlook, &c)) {
        order_by_degree(w, &p, member);
        w->top = top;
        return;
    }
    int32_t size[2] = {0, 0};
    sort_by_side(w, &c, member, size);
    w->top = top;
    if (h->is_shared && size[LEFT] > SMALLEST_TASK)
        dissect_in_task(h, member, size[LEFT], prospect_of_side(outlook, &c, LEFT));
    else
        dissect_range(h, member, size[LEFT], prospect_of_side(outlook, &c, LEFT));
    dissect_range(h, member + size[LEFT], size[RIGHT], prospect_of_side(outlook, &c, RIGHT));
}

void dissect(workspace *team, const part *p, int32_t *member, watcher *watch, failure *error) {
    tally progress = {.watch = watch, .error = error};
    if (p->count > 0)
        dissect_as_host(
            (host){.team = team, .progress = &progress, .total = p->count, .is_shared = true}, p,
            member, (prospect){.tries_levels = true});
}
