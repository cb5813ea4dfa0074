/* The statistics: one list gives their table and their storage. */
#pragma once
#include "api/error.h"

#include <stdbool.h>

/* The call that gives a statistic its value. It forgets its own and those of later stages first. */
typedef enum { STAGE_ANALYSE, STAGE_FACTOR, STAGE_SOLVE } stage;

/* X(name, stage, type, range, meaning) */
#define STATISTICS(X)                                                                              \
    X(backend, STAGE_ANALYSE, MFS_TEXT, "cpu|cuda", "the back end in use")                         \
    X(device, STAGE_ANALYSE, MFS_TEXT, "", "the name of its processor")                            \
    X(threads, STAGE_ANALYSE, MFS_INTEGER, "", "host threads in use")                              \
    X(n, STAGE_ANALYSE, MFS_INTEGER, "", "unknowns")                                               \
    X(entries, STAGE_ANALYSE, MFS_INTEGER, "", "entries of the matrix as given")                   \
    X(kind, STAGE_ANALYSE, MFS_TEXT, "spd|symmetric|hpd|hermitian|complex-symmetric|general",      \
      "what the matrix was factored as; before that, what the predictions assume")                 \
    X(ordering, STAGE_ANALYSE, MFS_TEXT, "amd|nd|natural|given", "the ordering in use")            \
    X(matched, STAGE_ANALYSE, MFS_INTEGER, "0..1", "whether a weighted matching is in use")        \
    X(fronts, STAGE_ANALYSE, MFS_INTEGER, "", "fronts in the assembly tree")                       \
    X(waves, STAGE_ANALYSE, MFS_INTEGER, "", "levels of that tree")                                \
    X(column_entries, STAGE_ANALYSE, MFS_INTEGER, "",                                              \
      "sum of the column counts of L, before fronts merge")                                        \
    X(column_squares, STAGE_ANALYSE, MFS_REAL, "", "sum of their squares")                         \
    X(predicted_entries, STAGE_ANALYSE, MFS_INTEGER, "", "factor_entries if no pivot is delayed")  \
    X(predicted_flops, STAGE_ANALYSE, MFS_REAL, "", "flops if no pivot is delayed")                \
    X(predicted_peak_bytes, STAGE_ANALYSE, MFS_BYTES, "",                                          \
      "peak_bytes to expect from a factorization and one solve")                                   \
    X(factor_entries, STAGE_ANALYSE, MFS_INTEGER, "",                                              \
      "entries of the factor, with stored zeros; predicted until it exists")                       \
    X(flops, STAGE_ANALYSE, MFS_REAL, "", "real operations of the factorization, likewise")        \
    X(pool_bytes, STAGE_ANALYSE, MFS_BYTES, "", "size of the pool of fronts, likewise")            \
    X(peak_bytes, STAGE_ANALYSE, MFS_BYTES, "",                                                    \
      "most memory held in the back end since the analysis began, or memory_limit changed")        \
    X(host_bytes, STAGE_FACTOR, MFS_BYTES, "",                                                     \
      "the part of a GPU's pool that lies in host memory")                                         \
    X(factor_precision, STAGE_FACTOR, MFS_TEXT, "double|single", "how the factor is stored")       \
    X(delayed_pivots, STAGE_FACTOR, MFS_INTEGER, "",                                               \
      "pivots handed to a parent front, counted at each delay")                                    \
    X(pivot_pairs, STAGE_FACTOR, MFS_INTEGER, "", "2x2 pivots")                                    \
    X(negative_pivots, STAGE_FACTOR, MFS_INTEGER, "",                                              \
      "negative eigenvalues of a real symmetric or Hermitian matrix")                              \
    X(identity_rows, STAGE_FACTOR, MFS_INTEGER, "",                                                \
      "rows with only a diagonal entry that were set apart to make the matrix symmetric")          \
    X(rank, STAGE_FACTOR, MFS_INTEGER, "", "unknowns that are neither free nor kept")              \
    X(zero_pivots, STAGE_FACTOR, MFS_INTEGER, "", "free unknowns of a singular matrix, else 0")    \
    X(scaled_condition, STAGE_FACTOR, MFS_REAL, "",                                                \
      "condition estimate of the equilibrated matrix, if it was suspected of being singular")      \
    X(condition, STAGE_FACTOR, MFS_REAL, "",                                                       \
      "estimate of the 1-norm condition number of A, after mfs_condition")                         \
    X(factorizations, STAGE_FACTOR, MFS_INTEGER, "",                                               \
      "factorizations begun for the current values")                                               \
    X(members, STAGE_FACTOR, MFS_INTEGER, "", "sets of values in the batch")                       \
    X(members_alone, STAGE_SOLVE, MFS_INTEGER, "", "those that its last solve took one by one")    \
    X(backward_error, STAGE_SOLVE, MFS_REAL, "",                                                   \
      "largest backward error of the last solve, given or equilibrated")                           \
    X(forward_error, STAGE_SOLVE, MFS_REAL, "",                                                    \
      "estimated bound on the relative error of the last solve, after mfs_condition")              \
    X(refinement_steps, STAGE_SOLVE, MFS_INTEGER, "",                                              \
      "most corrections by the factor that a right-hand side took")                                \
    X(gmres_steps, STAGE_SOLVE, MFS_INTEGER, "", "FGMRES iterations within those corrections")     \
    X(time_order, STAGE_ANALYSE, MFS_REAL, "", "seconds for the graph and the ordering")           \
    X(time_tree, STAGE_ANALYSE, MFS_REAL, "", "seconds for the rest of the analysis")              \
    X(time_factor, STAGE_FACTOR, MFS_REAL, "", "seconds for the last call of mfs_factor")          \
    X(time_solve, STAGE_SOLVE, MFS_REAL, "", "seconds for the last solve, with its checks")        \
    X(profile, STAGE_FACTOR, MFS_TEXT, "", "a table of the time by wave, under the option profile")

#define STORED_MFS_TEXT const char *
#define STORED_MFS_INTEGER double
#define STORED_MFS_REAL double
#define STORED_MFS_BYTES double

typedef struct {
#define X(name, stage, type, ...) STORED_##type name;
    STATISTICS(X)
#undef X
} statistics;

void forget_statistics(statistics *known, stage from);

/* Copies a statistic to value: a const char * if is_text, else a double. */
void read_statistic(const statistics *known, const char *name, bool is_text, void *value,
                    failure *error);
