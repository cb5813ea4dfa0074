/* PETSc's solves, for vectors and dense matrices. */
#include "plugin.h"

/* An inconsistency below this share of the largest right-hand side is taken for rounding. */
#define NOISE_SHARE 1e-8

/* v -= conj(z) z^T v, for a unit vector z. */
static void remove_component(PetscInt n, const PetscScalar *z, PetscScalar *v) {
    PetscScalar product = 0;
    for (PetscInt row = 0; row < n; row++)
        product += z[row] * v[row];
    for (PetscInt row = 0; row < n; row++)
        v[row] -= PetscConj(z[row]) * product;
}

/* Makes x the part of b in the range, unless the rest is more than rounding. A preconditioner is
 * given residuals, whose errors are small only beside earlier ones. A second pass removes those of
 * the first. */
static void remove_noise(factor_data *data, PetscInt n, size_t nullity, const PetscScalar *basis,
                         const PetscScalar *b, PetscScalar *x) {
    PetscReal removed = 0;
    memcpy(x, b, n * sizeof *x);
    for (size_t j = 0; j < 2 * nullity; j++)
        remove_component(n, basis + j % nullity * n, x);
    for (PetscInt row = 0; row < n; row++) {
        removed = PetscMax(removed, PetscAbsScalar(b[row] - x[row]));
        if (!PetscIsInfOrNanScalar(b[row]))
            data->largest_rhs = PetscMax(data->largest_rhs, PetscAbsScalar(b[row]));
    }
    if (removed > NOISE_SHARE * data->largest_rhs)
        memcpy(x, b, n * sizeof *x);
}

static PetscErrorCode project_on_range(Mat factor, PetscInt count, const PetscScalar *b,
                                       PetscInt ldb, PetscScalar *x, PetscInt ldx, unsigned flags) {
    const PetscInt n = factor->rmap->n, nullity = (PetscInt)statistic(factor, "zero_pivots");
    PetscScalar *basis = NULL;
    PetscFunctionBegin;
    PetscCall(PetscMalloc1((size_t)n * nullity, &basis));
    const mfs_status status =
        mfs_null_space(solver_of(factor), (double *)basis, n, flags ^ MFS_TRANSPOSED);
    for (size_t k = 0; status == MFS_OK && k < (size_t)count; k++)
        remove_noise(factor->data, n, nullity, basis, b + k * ldb, x + k * ldx);
    PetscCall(PetscFree(basis));
    PetscCall(require_success(factor, status));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_columns(Mat factor, PetscInt count, const PetscScalar *b, PetscInt ldb,
                                    PetscScalar *x, PetscInt ldx, unsigned flags,
                                    mfs_status *status) {
    PetscFunctionBegin;
    if (!factor->factorerrortype && statistic(factor, "zero_pivots") > 0) {
        PetscCall(project_on_range(factor, count, b, ldb, x, ldx, flags));
        b = x, ldb = ldx;
    }
    *status = mfs_solve_many(solver_of(factor), (int32_t)count, (const double *)b, ldb, (double *)x,
                             ldx, flags);
    for (PetscInt k = 0; *status != MFS_OK && k < count; k++)
        for (PetscInt row = 0; row < factor->rmap->n; row++)
            x[(size_t)k * ldx + row] = INFINITY;
    PetscFunctionReturn(0);
}

/* PETSc has seen a failed factorization. A failed solve must raise an error, or -ksp_type preonly
 * would report convergence; and it must not mark the factor, or that would do so from then on. */
static PetscErrorCode note_solve(Mat factor, mfs_status status) {
    const factor_data *data = factor->data;
    PetscFunctionBegin;
    if (!factor->factorerrortype && !(status == MFS_BAD_INPUT && data->passes_infinity))
        PetscCall(require_success(factor, status));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_vector(Mat factor, Vec b, Vec x, unsigned flags) {
    const PetscScalar *from = NULL;
    PetscScalar *to = NULL;
    mfs_status status = MFS_OK;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(b, &from));
    PetscCall(VecGetArrayWrite(x, &to));
    PetscCall(solve_columns(factor, 1, from, factor->rmap->n, to, factor->rmap->n, flags, &status));
    PetscCall(VecRestoreArrayWrite(x, &to));
    PetscCall(VecRestoreArrayRead(b, &from));
    PetscCall(note_solve(factor, status));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_dense(Mat factor, Mat b, Mat x, unsigned flags) {
    const PetscScalar *from = NULL;
    PetscScalar *to = NULL;
    PetscInt ldb = 0, ldx = 0;
    mfs_status status = MFS_OK;
    PetscFunctionBegin;
    PetscCall(MatDenseGetLDA(b, &ldb));
    PetscCall(MatDenseGetLDA(x, &ldx));
    PetscCall(MatDenseGetArrayRead(b, &from));
    PetscCall(MatDenseGetArrayWrite(x, &to));
    PetscCall(solve_columns(factor, b->cmap->n, from, ldb, to, ldx, flags, &status));
    PetscCall(MatDenseRestoreArrayWrite(x, &to));
    PetscCall(MatDenseRestoreArrayRead(b, &from));
    PetscCall(note_solve(factor, status));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(Mat factor, Vec b, Vec x) {
    return solve_vector(factor, b, x, 0);
}

static PetscErrorCode solve_transposed(Mat factor, Vec b, Vec x) {
    return solve_vector(factor, b, x, MFS_TRANSPOSED);
}

static PetscErrorCode solve_many(Mat factor, Mat b, Mat x) {
    return solve_dense(factor, b, x, 0);
}

static PetscErrorCode solve_many_transposed(Mat factor, Mat b, Mat x) {
    return solve_dense(factor, b, x, MFS_TRANSPOSED);
}

void offer_solves(Mat factor) {
    factor->ops->solve = solve;
    factor->ops->solvetranspose = solve_transposed;
    factor->ops->matsolve = solve_many;
    factor->ops->matsolvetranspose = solve_many_transposed;
}
