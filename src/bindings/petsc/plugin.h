/* What the plug-in's parts share. A factor is a Mat whose data is a factor_data. */
#pragma once
#include <petsc/private/matimpl.h>

#include "mfsolve.h"

#if !defined(PETSC_USE_REAL_DOUBLE)
#error "mfsolve needs a PETSc in double precision"
#endif

/* While these stay, so does the pattern. PETSc itself watches only the state, which a matrix takes
 * over from another in MatHeaderReplace or an in-place MatTranspose. */
typedef struct {
    PetscObjectId id;
    PetscObjectState state;
    PetscInt entries;
} pattern_mark;

typedef struct {
    mfs_solver *solver;
    PetscBool is_analysed, passes_infinity;
    pattern_mark mark;     /* of the last matrix */
    uint64_t fingerprint;  /* of its pattern */
    PetscReal largest_rhs; /* entry of all right-hand sides so far, if the matrix is singular */
} factor_data;

static inline mfs_solver *solver_of(Mat factor) {
    return ((factor_data *)factor->data)->solver;
}

static inline double statistic(Mat factor, const char *name) {
    double value = NAN;
    mfs_stat(solver_of(factor), name, &value);
    return value;
}

static inline PetscBool is_numeric(mfs_status status) {
    return status != MFS_NO_MEMORY && status != MFS_DEVICE_ERROR;
}

static inline PetscErrorCode require_success(Mat factor, mfs_status status) {
    PetscFunctionBegin;
    PetscCheck(status == MFS_OK, PETSC_COMM_SELF,
               is_numeric(status) ? PETSC_ERR_MAT_LU_ZRPVT : PETSC_ERR_LIB, "mfsolve: %s",
               mfs_last_error(solver_of(factor)));
    PetscFunctionReturn(0);
}

/* PETSc loads a plug-in's symbols into the program's own scope. */
#pragma GCC visibility push(hidden)

/* Finds this rank's place in its node. All ranks must take part. */
PetscErrorCode survey_node(void);

/* Gives the factor of a its share of the node, and then the program's options. */
PetscErrorCode set_options(Mat factor, Mat a);

/* Each enters its operations in the factor's table. */
void offer_factorizations(Mat factor);
void offer_solves(Mat factor);

#pragma GCC visibility pop
