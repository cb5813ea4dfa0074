#include "order/coarsen.h"

#include "backend/host.h"
#include "backend/portable.h"
#include "order/tuning.h"

#include <string.h>

enum { FREE = -1, HALO = -2 };

typedef struct {
    const graph *fine;
    int32_t count;
    int32_t *parent; /* [fine vertex] its cluster, FREE or HALO */
    int32_t *weight; /* [cluster] */
    int32_t *first;  /* [cluster] one of its vertices */
    int32_t *next;   /* [fine vertex] another one of its cluster, or FREE */
} clustering;

static void join(clustering *c, int32_t v, int32_t cluster) {
    c->parent[v] = cluster;
    c->weight[cluster] += c->fine->weight[v];
    c->next[v] = c->first[cluster];
    c->first[cluster] = v;
}

static int32_t lightest_adjacent(const clustering *c, int32_t v) {
    int32_t best = FREE;
    for (int64_t e = c->fine->start[v]; e < c->fine->start[v + 1]; e++) {
        const int32_t cluster = c->parent[c->fine->neighbour[e]];
        if (cluster >= 0 && cluster != c->parent[v] &&
            (best == FREE || c->weight[cluster] < c->weight[best]))
            best = cluster;
    }
    return best;
}

/* The root takes its free neighbours; if there are none it joins a cluster beside it. */
static void gather(clustering *c, int32_t root, int64_t heaviest) {
    const graph *g = c->fine;
    const int32_t cluster = c->count;
    c->weight[cluster] = 0;
    c->first[cluster] = FREE;
    join(c, root, cluster);
    for (int64_t e = g->start[root]; e < g->start[root + 1]; e++) {
        const int32_t u = g->neighbour[e];
        if (c->parent[u] == FREE && c->weight[cluster] + g->weight[u] <= heaviest)
            join(c, u, cluster);
    }
    const int32_t other = c->first[cluster] == root ? lightest_adjacent(c, root) : FREE;
    if (other != FREE && c->weight[other] + g->weight[root] <= heaviest)
        join(c, root, other);
    else
        c->count++;
}

/* Only the lists of the roots are read, so this is a small part of the work and stays serial. */
static clustering find_clusters(workspace *w, const graph *g, int32_t span, uint32_t seed,
                                int fewest) {
    const int32_t n = g->vertices;
    clustering c = {.fine = g};
    c.parent = push_array(w, span, sizeof *c.parent);
    c.weight = push_array(w, n, sizeof *c.weight);
    c.first = push_array(w, n, sizeof *c.first);
    c.next = push_array(w, n, sizeof *c.next);
    if (w->failed)
        return c;
    for (int32_t v = 0; v < span; v++)
        c.parent[v] = v < n ? FREE : HALO;
    const part all = whole(g);
    const int64_t heaviest = weigh(&all) / fewest;
    const int32_t offset = (int32_t)(seed % (uint32_t)n);
    for (int32_t v = offset; v < n; v++)
        if (c.parent[v] == FREE)
            gather(&c, v, heaviest);
    for (int32_t v = offset - 1; v >= 0; v--)
        if (c.parent[v] == FREE)
            gather(&c, v, heaviest);
    return c;
}

/* Writes the lists of a batch of clusters one after another. Returns their total length. */
static int64_t list_neighbours(workspace *w, const clustering *c, int32_t batch, int32_t *list,
                               int64_t *length) {
    const graph *g = c->fine;
    const int32_t first = batch * CONTRACTION_BATCH;
    const int32_t end = first + MIN(c->count - first, CONTRACTION_BATCH);
    int32_t *is_listed = w->label - HALO;
    int64_t size = 0;
    for (int32_t cluster = first; cluster < end; cluster++) {
        const int64_t before = size;
        is_listed[HALO] = is_listed[cluster] = 1;
        for (int32_t v = c->first[cluster]; v != FREE; v = c->next[v])
            for (int64_t e = g->start[v]; e < g->start[v + 1]; e++) {
                const int32_t other = c->parent[g->neighbour[e]];
                list[size] = other;
                size += 1 - is_listed[other];
                is_listed[other] = 1;
            }
        is_listed[HALO] = is_listed[cluster] = 0;
        for (int64_t i = before; i < size; i++)
            is_listed[list[i]] = 0;
        length[cluster] = size - before;
    }
    return size;
}

STARTS_TASKS static void list_side_by_side(workspace *team, const clustering *c, int32_t *list,
                                           const int64_t *start, int64_t *size, int64_t *length) {
#pragma omp taskloop
    for (size_t b = 0; b < DIVIDE_UP((size_t)c->count, CONTRACTION_BATCH); b++)
        size[b] = list_neighbours(own_workspace(team), c, (int32_t)b, list + start[b], length);
}

/* Batches of clusters write, side by side, where their fine lists would lie; then the gaps close.
 */
static void list_in_batches(workspace *team, const clustering *c, int32_t *list, int64_t *length) {
    const int32_t batches = DIVIDE_UP(c->count, CONTRACTION_BATCH);
    int64_t *start = push_zeros(own_workspace(team), batches + 1, sizeof *start);
    int64_t *size = push_array(own_workspace(team), batches, sizeof *size), filled = 0;
    if (!size)
        return;
    for (int32_t v = 0; v < c->fine->vertices; v++)
        start[c->parent[v] / CONTRACTION_BATCH + 1] += degree_of(c->fine, v);
    for (int32_t b = 0; b < batches; b++)
        start[b + 1] += start[b];
    list_side_by_side(team, c, list, start, size, length);
    for (int32_t b = 0; b < batches; filled += size[b++])
        memmove(list + filled, list + start[b], (size_t)size[b] * sizeof *list);
}

static graph contract(workspace *team, const clustering *c) {
    workspace *w = own_workspace(team);
    int64_t *start = push_zeros(w, c->count + 1L, sizeof *start);
    int32_t *neighbour = push_array(w, c->fine->start[c->fine->vertices], sizeof *neighbour);
    if (w->failed)
        return (graph){0};
    if (c->count <= CONTRACTION_BATCH)
        list_neighbours(w, c, 0, neighbour, start + 1);
    else
        list_in_batches(team, c, neighbour, start + 1);
    for (int32_t cluster = 0; cluster < c->count; cluster++)
        start[cluster + 1] += start[cluster];
    return (graph){c->count, start, neighbour, c->weight};
}

level *coarsen(workspace *team, const part *fine, uint32_t seed, int fewest) {
    workspace *w = own_workspace(team);
    level *coarse = push_array(w, 1, sizeof *coarse);
    const clustering c = find_clusters(w, fine->g, fine->span, seed, fewest);
    const graph g = contract(team, &c);
    float *rim = fine->rim ? push_zeros(w, c.count, sizeof *rim) : NULL;
    if (w->failed)
        return NULL;
    for (int32_t v = 0; rim && v < fine->count; v++)
        rim[c.parent[v]] += fine->rim[v];
    *coarse = (level){.g = g, .parent = c.parent};
    coarse->clusters = whole(&coarse->g);
    coarse->clusters.rim = rim;
    return coarse;
}
