/* The null spaces of a singular matrix A, from its factor G, whose pivots for them are rounding
 * errors or missing.
 *
 * Blocks of vectors for both spaces are improved in turn by z -= G (A z - t w), where w is z's
 * counterpart on the other side and t the largest singular value that counts as zero. This keeps
 * what missing pivots leave free, magnifies a direction with the singular value s by about t / s,
 * and so removes all else. The columns that it does not shorten are null vectors.
 */
#include "backend/flat.h"
#include "backend/scalar.h"
#include "solve/basis.h"

enum { PRODUCT_COLUMNS = 8, SEARCH_ROUNDS = 3, POLISH_ROUNDS = 2 };

/* A singular value and the condition estimate that has called for it can differ by this much. */
#define LEAST_LENGTH 0.25

/* A backward error that refinement would hardly lower. */
#define POLISHED 5e-16

typedef struct {
    bool is_conjugated;
    double zero;
    const scalar *from;
    scalar *to;
} null_work;

FLAT_STEP(add_counterpart, null_work, d, i) {
    d.to[i] += conjugate(d.from[i]) * d.zero;
}

FLAT_STEP(mirror_element, null_work, d, i) {
    d.to[i] = conjugate_if(d.is_conjugated, d.from[i]);
}

#if FLAT_HOST

typedef struct {
    backend *on;
    int32_t n, count;
    int sides;                     /* 1 if symmetry makes the second a mirror of the first */
    const factored_system *system; /* [is transposed] */
    double norm[2], zero;
    scalar *vectors[2];
} null_search;

/* Returns -A z for some columns z of one side. */
static scalar *multiply(scope *owner, const null_search *s, int side, int32_t first,
                        int32_t count) {
    const column_set product = {.residual = new_array(owner, count, s->n * sizeof(scalar))};
    for (int64_t j = 0; j < count && !failed(s->on); j += PRODUCT_COLUMNS) {
        const column_set part = {.y = s->vectors[side] + (first + j) * s->n,
                                 .residual = product.residual + j * s->n,
                                 .slots = (int32_t)MIN(PRODUCT_COLUMNS, count - j)};
        TYPED(find_residuals)(s->on, s->system[side].m, &part);
    }
    return product.residual;
}

static void improve(const null_search *s, int side, int32_t first, int32_t count, double *length) {
    scope scratch = {.on = s->on};
    const int64_t start = (int64_t)first * s->n, elements = (int64_t)count * s->n;
    scalar *step = multiply(&scratch, s, side, first, count);
    if (!failed(s->on)) {
        add_counterpart(
            s->on, elements,
            (null_work){.zero = s->zero, .from = s->vectors[1 - side] + start, .to = step});
        TYPED(apply_inverse)(s->system + side, step, count, false);
        TYPED(add_multiple)(s->on, elements, s->vectors[side] + start, 1, step);
        TYPED(orthonormalize)(s->on, s->n, s->vectors[side], first, first + count, length);
    }
    close_scope(&scratch);
}

static void mirror(const null_search *s, int32_t first, int32_t count) {
    const int64_t start = (int64_t)first * s->n;
    if (s->sides == 1 && !failed(s->on))
        mirror_element(s->on, (int64_t)count * s->n,
                       (null_work){.is_conjugated = s->system->m->symmetry == HERMITIAN,
                                   .from = s->vectors[0] + start,
                                   .to = s->vectors[1] + start});
}

/* Appends the null vectors that a block of this width finds, and returns whether it found no other.
 */
static bool search_block(scope *owner, null_search *s, int32_t width) {
    scope scratch = {.on = s->on};
    const int64_t known = (int64_t)s->count * s->n, elements = (int64_t)width * s->n;
    double *length = new_host_array(&scratch, 2L * width, sizeof *length);
    for (int side = 0; side < 2; side++) {
        scalar *vectors = new_array(owner, known + elements, sizeof *vectors);
        TYPED(set_probe)(s->on, known + elements, vectors);
        copy_bytes(s->on, vectors, s->vectors[side], known * sizeof *vectors);
        free_array(owner, s->vectors[side]);
        s->vectors[side] = vectors;
    }
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        for (int side = 0; side < s->sides && !failed(s->on); side++)
            improve(s, side, s->count, width, length + (int64_t)side * width);
        mirror(s, s->count, width);
    }
    int32_t found = 0;
    while (found < width && !failed(s->on) &&
           fmin(length[found], length[(s->sides - 1) * width + found]) >= LEAST_LENGTH)
        found++;
    s->count += found;
    close_scope(&scratch);
    return found == width;
}

/* Whether each is a solution of A z = 0 up to this backward error. */
static bool are_null(const null_search *s, int side, double error) {
    scope scratch = {.on = s->on};
    const scalar *product = multiply(&scratch, s, side, 0, s->count);
    bool are_small = true;
    for (int64_t j = 0; j < s->count && are_small && !failed(s->on); j++)
        are_small = TYPED(largest_element)(s->on, s->n, product + j * s->n).size <
                    error * s->norm[side] *
                        TYPED(largest_element)(s->on, s->n, s->vectors[side] + j * s->n).size;
    close_scope(&scratch);
    return are_small;
}

bool TYPED(find_null_space)(const factored_system system[2], int32_t expected, int32_t tiny,
                            double limit, double tolerance, null_space *found) {
    backend *on = system->on;
    scope scratch = {.on = on};
    const int32_t n = system->m->a.n;
    null_search s = {.on = on, .n = n, .system = system};
    s.sides = system->m->symmetry == UNSYMMETRIC || system->m->fixed_count > 0 ? 2 : 1;
    for (int side = 0; side < 2; side++)
        s.norm[side] = fmax(1, TYPED(equilibrated_norm)(on, system[side].m));
    s.zero = s.norm[0] / limit;
    int32_t width = MIN(n, expected + 1);
    while (search_block(&scratch, &s, width) && s.count < n) {
        const int32_t most = s.count <= tiny ? MIN(n, tiny + 1) : n; /* one too many ends it */
        width = MIN(most - s.count, MAX(PRODUCT_COLUMNS, s.count - expected));
    }

    *found = (null_space){.memory = {.on = on}, .count = s.count};
    for (int side = 0; side < 2; side++)
        found->basis[side][EQUILIBRATED] = s.vectors[side] =
            copy_array(&found->memory, s.vectors[side], s.count, n * sizeof(scalar));
    close_scope(&scratch);
    s.zero = 0; /* from here on, a step is one of refinement with the pseudo-inverse */
    bool is_polished[2] = {false, false};
    for (int round = 0; round < POLISH_ROUNDS && s.count > 0; round++)
        for (int side = 0; side < 2; side++) {
            if (round == 0 && side == 1) /* which leaves work only where symmetry is inexact */
                mirror(&s, 0, s.count);
            if (!is_polished[side] && !(is_polished[side] = are_null(&s, side, POLISHED)))
                improve(&s, side, 0, s.count, NULL);
        }
    bool is_found = s.count > 0;
    for (int side = 0; side < 2 && is_found; side++)
        is_found =
            is_polished[side] || are_null(&s, side, fmax(tolerance, 2 / (LEAST_LENGTH * limit)));
    return is_found && !failed(on);
}

void TYPED(unscale_null_space)(const scaled_matrix *m, null_space *found) {
    backend *on = found->memory.on;
    const int32_t n = m->a.n;
    for (int side = 0; side < 2; side++) {
        scalar *z = copy_array(&found->memory, found->basis[side][EQUILIBRATED], found->count,
                               n * sizeof *z);
        for (int64_t j = 0; j < found->count && !failed(on); j++)
            TYPED(multiply_rows)(on, n, z + j * n, 1, m->scale[side ? ROWS : COLUMNS]);
        TYPED(orthonormalize)(on, n, z, 0, found->count, NULL);
        found->basis[side][AS_GIVEN] = z;
    }
}

void *TYPED(null_vectors)(scope *owner, const null_space *found, int32_t n, unsigned operation) {
    void *basis = found->basis[operation != 0][AS_GIVEN];
    if (operation != MFS_ADJOINT)
        return basis;
    const null_work d = {.is_conjugated = true,
                         .from = basis,
                         .to = new_array(owner, found->count, n * sizeof(scalar))};
    mirror_element(owner->on, (int64_t)found->count * n, d);
    return d.to;
}

/* The right-hand side is projected in the equilibrated units, which spreads the part of it that
 * cannot be met evenly over the rows. */
void TYPED(deflate)(const factored_system *system, scalar *x, int32_t count, bool transposed,
                    bool is_solution) {
    const null_space *null = system->null;
    if (!is_deflated(system))
        return;
    void *const *vectors = null->basis[transposed == is_solution];
    basis from = {system->factored->a.n, null->count, vectors[EQUILIBRATED], !is_solution, NULL};
    if (is_solution && vectors[AS_GIVEN]) {
        from.column = vectors[AS_GIVEN];
        from.unit = system->factored->scale[transposed ? ROWS : COLUMNS];
    }
    TYPED(remove_components)(system->on, &from, x, count);
}

#endif
