/* The parts of the mfsolve command. It reaches the solver through the public header alone. */
#pragma once
#include "io/io.h"
#include "mfsolve.h"
#include "text.h"

#include <pthread.h>

enum { GO_ON = -1, EXIT_BAD_INPUT = 2, EXIT_NO_SOLUTION = 3, EXIT_RESOURCE = 4 };

typedef enum { IN_MATRIX, IN_SIDES, IN_ORDERING, IN_KEPT, INPUTS } input_role;
typedef enum {
    OUT_SOLUTION,
    OUT_CONDENSED,
    OUT_SCHUR,
    OUT_NULL_SPACE,
    OUT_ORDERING,
    OUT_PAGE,
    OUTPUTS
} output_role;

/* What the arguments ask for, besides the options of the solver. */
typedef struct {
    const char *input[INPUTS], *output[OUTPUTS]; /* paths, or NULL */
    const char *backend, *gpu;
    bool json, analyse_only, transposed, adjoint, condition, determinant;
    bool refuses_singular; /* in so many words */
    int repeat, threads;
} request;

/* Hands the options to the solver. Returns GO_ON, or the status to exit with. */
int parse_arguments(int count, char **arguments, mfs_solver *solver, request *asked);

typedef enum { ANALYSED, FACTORED, SOLVED, STAGES } stage;

/* One run of the command. NaN is no value. */
typedef struct {
    request asked;
    mfs_solver *solver;
    triplets a;
    vectors b, x; /* with kept unknowns, x is the condensed b */
    vectors schur, null_space;
    int32_t kept;
    bool is_warmed;    /* the GPU starts while the files are read */
    int32_t *order;    /* [rank] the unknown, from 1 */
    mfs_front *fronts; /* for the page */

    const char *matrix;
    const char *sides; /* a path, or what stood in for one */
    int32_t side_count;
    bool from_ones;
    double error_from_ones;
    double sign[2], logarithm; /* of the determinant */
    double time_read, time_write;
    double time_factor, time_solve; /* medians over the repeats */
    double peak_bytes[STAGES];

    failure error;
    bool output_failed;
    const char *culprit; /* the file that the error is about, if any */
} job;

/* The steps of a run. Each returns false once it has recorded a failure. */
bool check_outputs(job *j);
bool read_inputs(job *j);
bool analyse(job *j);
bool solve(job *j);
bool inspect(job *j); /* takes from the factor what else was asked for */
bool save(job *j, output_role what);

/* Each says whether the status is MFS_OK, and else blames the file, which may be NULL. */
bool passed(job *j, const char *file, mfs_status status);
bool solver_passed(job *j, const char *file, mfs_status status);
bool give_up(job *j, const char *file, mfs_status status, const char *message);

/* The solver's statistics; under --repeat, with the median times. */
double number(const job *j, const char *name);
const char *text(const job *j, const char *name);

void print_json(FILE *to, const job *j);
void print_summary(FILE *to, const job *j, medium where);

/* The flags of the solves. */
unsigned operation_of(const request *asked);

/* Makes b = A x, or the like for the transposed or adjoint operation. */
typedef enum { ONES, SCATTERED } stand_in;
bool make_side(job *j, stand_in x, int threads);
double distance_from_ones(const vectors *x);

/* For right-hand sides whose field is not the matrix's. */
typedef enum {
    WIDEN, /* each real vector becomes a complex one */
    SPLIT, /* each complex vector becomes two real ones */
    JOIN   /* and back */
} conversion;
mfs_status convert_vectors(vectors *b, conversion how, failure *error);

/* Starts the GPU on a second thread if the request is likely to use it. */
void start_warm_up(job *j, pthread_t *thread);

/* Starts it for a large matrix whose file did not look so, such as a pipe. */
void warm_up_late(job *j);

/* Whether the matrix looks too small to start the GPU for; and, after its analysis on the CPU,
 * whether the work is large all the same and the GPU has started. */
bool tries_cpu_first(const job *j);
bool starts_gpu_after_all(job *j);
