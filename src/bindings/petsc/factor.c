/* PETSc's symbolic and numeric factorizations. */
#include "plugin.h"

/* PETSc tries again with new values only after a zero pivot, and counts NaN as one itself. */
static PetscErrorCode note_factorization(Mat factor, mfs_status status, PetscBool is_fatal) {
    PetscFunctionBegin;
    factor->factorerrortype = status == MFS_OK          ? MAT_FACTOR_NOERROR
                              : is_numeric(status)      ? MAT_FACTOR_NUMERIC_ZEROPIVOT
                              : status == MFS_NO_MEMORY ? MAT_FACTOR_OUTMEMORY
                                                        : MAT_FACTOR_OTHER;
    if (is_fatal || status == MFS_DEVICE_ERROR)
        PetscCall(require_success(factor, status));
    if (status != MFS_OK)
        PetscCall(PetscInfo(factor, "%s\n", mfs_last_error(solver_of(factor))));
    PetscFunctionReturn(0);
}

/* A new reference to the matrix in compressed rows. Block formats are copied. */
static PetscErrorCode as_rows(Mat a, Mat *rows) {
    PetscBool is_aij = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)a, MATSEQAIJ, &is_aij));
    if (is_aij)
        PetscCall(PetscObjectReference((PetscObject)(*rows = a)));
    else
        PetscCall(MatConvert(a, MATSEQAIJ, MAT_INITIAL_MATRIX, rows));
    PetscFunctionReturn(0);
}

/* PETSc's Cholesky may be given the upper triangle alone. A whole matrix speaks for itself. */
static unsigned matrix_flags(Mat factor, Mat a, const PetscInt *start, const PetscInt *column) {
    const unsigned scalar = PetscDefined(USE_COMPLEX) ? MFS_COMPLEX : 0;
    if (factor->factortype != MAT_FACTOR_CHOLESKY)
        return scalar;
    for (PetscInt row = 0; row < a->rmap->n; row++)
        if (start[row] < start[row + 1] && column[start[row]] < row)
            return scalar;
    return scalar | (a->hermitian == PETSC_BOOL3_TRUE ? MFS_HERMITIAN : MFS_SYMMETRIC);
}

static uint64_t fingerprint_of(const PetscInt *indices, PetscInt count, uint64_t hash) {
    for (PetscInt k = 0; k < count; k++)
        hash = ((hash ^ hash >> 29) + (uint64_t)indices[k]) * 0x9e3779b97f4a7c15U;
    return hash;
}

static PetscErrorCode analyse(Mat factor, Mat rows, const PetscInt *start, const PetscInt *column,
                              const double *values, mfs_status *status) {
    const int32_t n = (int32_t)rows->rmap->n;
    const unsigned flags = matrix_flags(factor, rows, start, column);
    PetscFunctionBegin;
#if defined(PETSC_USE_64BIT_INDICES)
    int32_t *narrow = NULL;
    PetscCall(PetscMalloc1(start[n], &narrow));
    for (PetscInt k = 0; k < start[n]; k++)
        narrow[k] = (int32_t)column[k];
    *status = mfs_analyse64(solver_of(factor), n, start, narrow, values, flags);
    PetscCall(PetscFree(narrow));
#else
    *status = mfs_analyse(solver_of(factor), n, start, column, values, flags);
#endif
    PetscFunctionReturn(0);
}

/* Analyses a, whose compressed rows these are, unless it has the analysed pattern. */
static PetscErrorCode follow_pattern(Mat factor, Mat a, Mat rows, const double *values,
                                     mfs_status *status) {
    factor_data *data = factor->data;
    const PetscInt *start = NULL, *column = NULL;
    PetscInt n = 0;
    PetscBool is_done = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(MatGetRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &n, &start, &column, &is_done));
    PetscCheck(is_done && n == rows->cmap->n && n == (int32_t)n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "mfsolve needs a square matrix of order below 2^31");
    const pattern_mark mark = {((PetscObject)a)->id, a->nonzerostate, start[n]}, last = data->mark;
    const uint64_t fingerprint =
        mark.id == last.id && mark.state == last.state && mark.entries == last.entries
            ? data->fingerprint
            : fingerprint_of(column, start[n], fingerprint_of(start, n + 1, 1));
    if (!data->is_analysed || fingerprint != data->fingerprint)
        PetscCall(analyse(factor, rows, start, column, values, status));
    data->is_analysed = *status == MFS_OK;
    data->mark = mark;
    data->fingerprint = fingerprint;
    PetscCall(MatRestoreRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &n, &start, &column, &is_done));
    PetscFunctionReturn(0);
}

/* The analysis waits for the first values, which let it see a weak diagonal. */
static PetscErrorCode factor_numeric(Mat factor, Mat a, const MatFactorInfo *info) {
    Mat rows = NULL;
    const PetscScalar *values = NULL;
    mfs_status status = MFS_OK;
    PetscFunctionBegin;
    (void)info;
    PetscCall(as_rows(a, &rows));
    PetscCall(MatSeqAIJGetArrayRead(rows, &values));
    PetscCall(follow_pattern(factor, a, rows, (const double *)values, &status));
    if (status == MFS_OK)
        status = mfs_factor(solver_of(factor), (const double *)values);
    PetscCall(MatSeqAIJRestoreArrayRead(rows, &values));
    PetscCall(MatDestroy(&rows));
    PetscCall(note_factorization(factor, status, a->erroriffailure));
    if (status == MFS_OK && factor->rmap->n > 0)
        PetscCall(PetscLogFlops(statistic(factor, "flops")));
    PetscFunctionReturn(0);
}

static PetscErrorCode cholesky_symbolic(Mat factor, Mat a, IS order, const MatFactorInfo *info) {
    PetscFunctionBegin;
    (void)order, (void)info;
    ((factor_data *)factor->data)->is_analysed = PETSC_FALSE;
    PetscCall(set_options(factor, a));
    PetscFunctionReturn(0);
}

static PetscErrorCode lu_symbolic(Mat factor, Mat a, IS rows, IS cols, const MatFactorInfo *info) {
    (void)cols;
    return cholesky_symbolic(factor, a, rows, info);
}

void offer_factorizations(Mat factor) {
    factor->ops->lufactorsymbolic = lu_symbolic;
    factor->ops->choleskyfactorsymbolic = cholesky_symbolic;
    factor->ops->lufactornumeric = factor->ops->choleskyfactornumeric = factor_numeric;
}
