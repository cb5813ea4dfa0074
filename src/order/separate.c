/* Multilevel searches win on finite-element meshes. Clusters hide two kinds of good separator,
 * though, which cuts grown on the graph itself find: the diagonal planes of a finite-difference
 * grid are level sets, and greedy growth stops at the unknowns that couple separate fields. */
#include "order/separate.h"

#include "backend/host.h"
#include "order/hierarchy.h"
#include "order/multilevel.h"

typedef enum { MULTILEVEL, LEVEL_SETS, GREEDY } strategy;

enum { MOST_ENTRANTS = MOST_SEARCHES + 2 };

typedef struct {
    workspace *team;
    const effort *e;
    const level *coarse;
    int32_t remote; /* a cluster of the coarsest level, far from its middle */
    int entrants;
    strategy strategy[MOST_ENTRANTS];
    cut cut[MOST_ENTRANTS];
} contest;

/* A member of low degree within a cluster of the coarsest level. */
static int32_t find_corner(const part *p, const level *coarse, int32_t cluster) {
    if (coarse->coarser)
        cluster = find_corner(&coarse->clusters, coarse->coarser, cluster);
    int32_t corner = -1;
    for (int32_t i = 0; i < p->count; i++)
        if (coarse->parent[i] == cluster &&
            (corner < 0 || degree_of(p->g, member_of(p, i)) < degree_of(p->g, corner)))
            corner = member_of(p, i);
    return corner;
}

static void run_entrant(contest *t, int i) {
    workspace *w = own_workspace(t->team);
    cut own = t->cut[i]; /* a copy, so that threads write to different cache lines */
    const part *p = own.of;
    if (t->strategy[i] == MULTILEVEL)
        search_levels(t->team, &own, t->coarse, t->e, (uint64_t)p->count * MOST_ENTRANTS + i);
    else if (t->strategy[i] == LEVEL_SETS)
        grow_by_levels(&own, find_corner(p, t->coarse, t->remote));
    else
        grow_greedily(w, &own, find_corner(p, t->coarse, t->remote));
    if (t->strategy[i] != MULTILEVEL && p->count <= LARGEST_GROWN)
        improve_by_moves(w, &own);
    t->cut[i] = own;
}

static void enter(contest *t, const part *p, strategy way) {
    if (t->entrants > 0) /* the first cut exists already */
        t->cut[t->entrants] = new_cut(own_workspace(t->team), p);
    t->strategy[t->entrants++] = way;
}

STARTS_TASKS static void run_side_by_side(contest *t, size_t entrants) {
#pragma omp taskloop grainsize(1)
    for (size_t i = 0; i < entrants; i++)
        run_entrant(t, (int)i);
}

/* Leaves the best cut first. */
static void hold_contest(contest *t, const part *p, prospect *outlook) {
    const bool is_important = t->e->flows > 0;
    for (int i = 0; i < t->e->searches; i++)
        enter(t, p, MULTILEVEL);
    if (is_important && p->count <= LARGEST_GROWN && degree_spread(p) > MIXED_DEGREES)
        enter(t, p, GREEDY);
    if (outlook->tries_levels && p->count > LARGEST_GROWN)
        outlook->tries_levels = has_few_triangles(own_workspace(t->team), p);
    if (is_important && outlook->tries_levels)
        enter(t, p, LEVEL_SETS);
    if (own_workspace(t->team)->failed)
        return;
    if (t->entrants > 1 && outlook->share > 1.0 / COPIED_FRACTION) {
        run_side_by_side(t, (size_t)t->entrants);
    } else {
        for (int i = 0; i < t->entrants; i++)
            run_entrant(t, i);
    }
    const double last = cut_cost(&t->cut[t->entrants - 1]);
    for (int i = 1; i < t->entrants; i++)
        keep_better(&t->cut[0], &t->cut[i]);
    outlook->tries_levels &= last < CLOSE_CONTEST * cut_cost(&t->cut[0]);
}

/* Cuts a part between the components of its coarsest level, if that has several. Otherwise returns
 * a remote vertex of that level. */
static int32_t cut_between_components(workspace *w, cut *c, const level *coarse) {
    cut components = new_cut(w, &coarse->clusters);
    if (w->failed)
        return -1;
    const int32_t remote = coarse->coarser ? cut_between_components(w, &components, coarse->coarser)
                                           : split_components(&components);
    if (remote < 0 && !w->failed)
        project_cut(c, coarse->parent, &components);
    return remote;
}

bool separate(workspace *team, const part *p, const level *all, prospect *outlook, cut *best) {
    workspace *w = own_workspace(team);
    contest t = {.team = team, .e = EFFORTS};
    while (outlook->share < t.e->least_share)
        t.e++;
    t.coarse = restrict_hierarchy(w, all, p, t.e->copied, outlook->halo);
    t.cut[0] = new_cut(w, p);
    if (w->failed)
        return false;
    t.remote = cut_between_components(w, &t.cut[0], t.coarse);
    *best = t.cut[0];
    if (t.remote < 0)
        return !w->failed;
    hold_contest(&t, p, outlook);
    *best = t.cut[0];
    improve_by_flow(w, best, t.e->flows);
    const double total =
        load_of(best, LEFT) + load_of(best, RIGHT) + (double)best->weight[SEPARATOR];
    return !w->failed && LOPSIDED_FRACTION * load_of(best, lighter_side(best)) > total;
}
