/* Small problems for the tests of the public API, and shorthands for its calls. */
#pragma once
#include "support/backends.h"
#include "support/random.h"

#include <complex.h>

/* Triplets from 0, with both triangles; repeats add up. All arrays live as long as the bench. */
typedef struct {
    int32_t n, count, room;
    int32_t *row, *column;
    double *values; /* pairs if flags has MFS_COMPLEX */
    unsigned flags;
} problem;

/* A handle on the back end under test, and host memory for the test. */
typedef struct {
    mfs_solver *solver;
    scope memory;
    random_state random;
} bench;

bench open_bench(void **state);
void close_bench(bench *t);
void renew_solver(bench *t);

int parts_of(const problem *p);
double complex value_at(const problem *p, const double *values, int64_t k);
problem new_problem(bench *t, int32_t n, int32_t room, unsigned flags);
void add_entry(problem *p, int32_t row, int32_t column, double complex value);

/* A tridiagonal matrix on all unknowns. */
void add_chain(problem *p, double complex below, double complex diagonal, double complex above);

/* A five-point grid whose couplings are random, at most 1 in each part. Its pattern depends on side
 * alone. */
typedef enum { GRID_HERMITIAN, GRID_SYMMETRIC, GRID_GENERAL } grid_kind;
problem grid_problem(bench *t, int32_t side, grid_kind kind, double diagonal, unsigned flags);

/* A braced plane lattice of bars, without supports; node (x, y) has the unknowns 2 (x side + y) and
 * the next. It has room for `spare` more entries. */
problem truss_problem(bench *t, int32_t side, double stiffness, int32_t spare);

/* Adds a multiplier for u = v, or for u = 0 if v is negative. */
void add_tie(problem *p, int32_t u, int32_t v);

double *random_vectors(bench *t, const problem *p, int32_t count);

/* The header's backward error, for the system as given, in extended precision. */
double backward_error(bench *t, const problem *p, const double *b, const double *x);

mfs_status analyse_problem(bench *t, const problem *p, bool with_values);

/* Analysis with values, factorization and solve; returns the first status that is not MFS_OK. */
mfs_status solve_problem(bench *t, const problem *p, const double *b, double *x);

/* Factors on the present analysis, and asserts a good solution for a fixed b. Returns it. */
double *assert_refactors(bench *t, const problem *p);

/* Analysis with values, and factorization. */
void assert_factors(bench *t, const problem *p);

/* As assert_refactors, after an analysis with values. */
double *assert_solves(bench *t, const problem *p);

double stat_of(bench *t, const char *name);
const char *text_of(bench *t, const char *name);

#define assert_ok(t, call) assert_outcome(t, call, MFS_OK, "")
#define assert_outcome(t, call, status, words) check_outcome(t, call, status, words, #call)
void check_outcome(bench *t, mfs_status got, mfs_status wanted, const char *words,
                   const char *call);
