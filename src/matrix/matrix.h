/* The matrix with its values. They are kept once, equilibrated as R A C. The diagonal scalings hold
 * powers of two, so nothing is rounded and the one array also stands for the matrix as given. */
#pragma once
#include "matrix/pattern.h"

/* A real symmetric matrix counts as Hermitian. */
typedef enum { UNSYMMETRIC, COMPLEX_SYMMETRIC, HERMITIAN } matrix_symmetry;

enum { ROWS, COLUMNS };
enum { EQUILIBRATED, AS_GIVEN };

typedef struct {
    pattern a;
    value_map map;
    kept_unknowns kept;
    bool is_complex;
    void *values;     /* [entry] scalars */
    bool is_scaled;   /* whether values has been multiplied by R and C yet */
    double *scale[2]; /* [ROWS or COLUMNS][unknown] R and C; equal unless UNSYMMETRIC, and one array
                         if the caller flagged the symmetry */
    double *row_norm[2];      /* [EQUILIBRATED or AS_GIVEN][unknown] of R A C and of R A */
    float *weight;            /* [unknown] at most 1; see scaled.c */
    matrix_symmetry symmetry; /* up to rounding */
    bool is_exact;            /* and also beyond it */
    int32_t fixed_count;      /* unless 0, the symmetry leaves out so many rows and their columns */
    uint8_t *is_fixed, *is_beside_fixed; /* [unknown] if there are any; see apart.h */
} scaled_matrix;

/* All that scaling and matching need to know of the unscaled values. Readers drop the signs. */
typedef struct {
    pattern a;
    const double *size[2]; /* [ROWS or COLUMNS][entry (u, v)] |A(u, v)| and |A(v, u)| */
    const double *root;    /* [unknown] sqrt|A(u, u)|, negative unless its real part is positive */
    bool is_symmetric;     /* then the two sizes are one array */
} entry_sizes;

/* The matrix as a factorization takes it; see factor_request. */
typedef struct {
    const void *by_row, *by_column;
} factor_values;

/* The pattern of a matrix whose row u is row source[u] of another; source NULL leaves rows alone.
 */
typedef struct {
    pattern a;
    const int32_t *source;
} row_exchange;

static inline int64_t value_bytes(const scaled_matrix *m) {
    return (m->is_complex ? 2 : 1) * (int64_t)sizeof(double);
}

static inline void *copy_array(scope *owner, const void *array, int64_t count, size_t size) {
    void *copy = new_array(owner, count, size);
    copy_bytes(owner->on, copy, array, count * size);
    return copy;
}

#define BY_TYPE(is_complex, name) ((is_complex) ? name##_complex : name##_real)
#define DECLARE_TYPED(result, name, ...)                                                           \
    result name##_real(__VA_ARGS__);                                                               \
    result name##_complex(__VA_ARGS__)

/* Sets the symmetry of the unscaled values. A matrix that belies its flag is bad input. */
DECLARE_TYPED(entry_sizes, examine_values, scope *owner, scaled_matrix *m);

/* Multiplies the values by the scalings and finds norms and weights; and the way back. */
DECLARE_TYPED(void, scale_values, backend *on, scaled_matrix *m);
DECLARE_TYPED(void, unscale_values, backend *on, scaled_matrix *m);

/* The symmetric or Hermitian part, without the ties to fixed unknowns. It copies only if the
 * symmetry is not exact. */
DECLARE_TYPED(factor_values, symmetric_values, scope *owner, const scaled_matrix *m);

/* The values on a pattern with exchanged rows, and those of its transpose. */
DECLARE_TYPED(factor_values, general_values, scope *owner, const scaled_matrix *m,
              const row_exchange *rows);

/* Builds that pattern from the entries that the caller gave. It refers to source. */
row_exchange exchange_rows(scope *owner, const scaled_matrix *m, const int32_t *source);
