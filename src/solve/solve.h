/* Solves with a factor: refined to a tolerance, and watched for singularity. */
#pragma once
#include "matrix/matrix.h"
#include "solve/sweeps.h"

/* The worst of one member of a batch, over all right-hand sides. */
typedef struct {
    double backward_error, probe_growth;
} member_report;

/* Orthonormal bases of the solutions of A z = 0 and of A^T z = 0. */
typedef struct {
    scope memory;
    int32_t count;
    void *basis[2][2]; /* [is transposed][EQUILIBRATED or AS_GIVEN], by columns */
} null_space;

typedef struct {
    backend *on;
    const scaled_matrix *m; /* the factored matrix under the operation; see view_matrix */
    unsigned operation;
    const scaled_matrix *factored; /* that matrix itself */
    const factorization *f;        /* of R A C, with its rows exchanged if there is a source */
    const int32_t *source;         /* as in row_exchange */
    sweep_plan **plan;
    const null_space *null; /* of the factored matrix; solves project onto its complements */
    bool is_rescaled;       /* m is from rescale_plainly, and f the factor of its original */
    member_report *member; /* [member] on the host: takes a batch's errors, in the report's stead */
} factored_system;

static inline bool is_deflated(const factored_system *system) {
    return system->null && system->null->count > 0;
}

/* The caller's arrays, wherever they lie. */
typedef struct {
    int32_t count;
    const double *b;
    double *x;
    int64_t ldb, ldx;
    unsigned operation;
} solve_request;

/* The worst over all right-hand sides. */
typedef struct {
    double backward_error;
    int32_t refinement_steps, gmres_steps;
    double probe_growth; /* the largest entry of the probe's solution, or 0 */
} solve_report;

/* Solutions in the making. They reach the caller only when all of them are good. */
typedef struct {
    scope memory;
    int32_t group; /* columns solved at a time */
    void *last;    /* the last group's solutions, in the back end's memory */
    void *earlier; /* those of the groups before, where x lies, or under a limit on the host */
} solutions;

/* Stops at the first group that misses the tolerance. A b that is not finite is bad input. */
DECLARE_TYPED(solve_report, solve_refined, const factored_system *system,
              const solve_request *request, double tolerance, bool with_probe, solutions *found);
DECLARE_TYPED(void, deliver_solutions, const factored_system *system, const solve_request *request,
              const solutions *found);

typedef struct {
    double condition; /* a lower bound, in the infinity norm, and usually within a factor of 3 */
    int32_t loosest;  /* the unknown that moves most in the matrix's softest mode */
    bool is_feigned;  /* by growth in the factor: the matrix does not find that mode soft at all */
} condition_estimate;

/* A single factor is proven once the probe refines to this backward error. A lone right-hand side
 * takes the probe along through its refinement, and probe_growth is infinite if that stalls. */
#define PROOF_TOLERANCE 1e-14
DECLARE_TYPED(bool, probe_refines, const factored_system *system);

/* The backward error of one unrefined solve with R A C: large only if the factor's entries grew. */
DECLARE_TYPED(double, estimate_factor_error, const factored_system *system);

/* Of R A C. It takes only the solves needed to tell on which side of the limit that lies. */
DECLARE_TYPED(condition_estimate, estimate_condition, const factored_system *system, double limit);

/* For each member of a batch whose ceiling[member] is finite: a condition number that it is sure to
 * stay below, from three solves. The array lies on the host. */
DECLARE_TYPED(void, estimate_ceilings, const factored_system *system, double *ceiling);

/* Of the matrix as given, in the infinity norm; by_rows divides each row by its norm first. */
DECLARE_TYPED(double, estimate_given_condition, const factored_system *system, bool by_rows);

/* system[1] is the transpose of system[0], and found their empty null space. This fills in its
 * EQUILIBRATED bases with the directions beyond the condition limit, and returns whether there are
 * any and all are accurate. It first looks for the expected number, and then for as many as there
 * are tiny pivots. */
DECLARE_TYPED(bool, find_null_space, const factored_system system[2], int32_t expected,
              int32_t tiny, double limit, double tolerance, null_space *found);

/* Adds the bases AS_GIVEN. From then on, solutions have the least norm in the caller's units. */
DECLARE_TYPED(void, unscale_null_space, const scaled_matrix *m, null_space *found);

/* The basis AS_GIVEN for the matrix under an operation. */
DECLARE_TYPED(void *, null_vectors, scope *owner, const null_space *found, int32_t n,
              unsigned operation);
