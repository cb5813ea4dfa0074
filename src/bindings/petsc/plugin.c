/* The solver type "mfsolve" for PETSc's sequential matrices, loaded with -dll_append. */
#include <petsc/private/matimpl.h>

#include "mfsolve.h"

#include <omp.h>
#include <unistd.h>

#if !defined(PETSC_USE_REAL_DOUBLE)
#error "mfsolve needs a PETSc in double precision"
#endif

#define SOLVER_TYPE "mfsolve"

/* An inconsistency below this share of the largest right-hand side is taken for rounding. */
#define NOISE_SHARE 1e-8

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

/* Among the ranks that share this node. Found on loading, the only time that all take part. */
static PetscMPIInt node_rank, node_size = 1;

static mfs_solver *solver_of(Mat factor) {
    return ((factor_data *)factor->data)->solver;
}

static double statistic(Mat factor, const char *name) {
    double value = NAN;
    mfs_stat(solver_of(factor), name, &value);
    return value;
}

static PetscErrorCode set_option(Mat factor, const char *name, const char *value) {
    PetscFunctionBegin;
    PetscCheck(mfs_set(solver_of(factor), name, value) == MFS_OK, PETSC_COMM_SELF,
               PETSC_ERR_ARG_WRONG, "mfsolve: %s", mfs_last_error(solver_of(factor)));
    PetscFunctionReturn(0);
}

/* Ranks take the node's GPUs in turn, and an equal share of its cores. */
static PetscErrorCode share_node(Mat factor) {
    const int cores = (int)sysconf(_SC_NPROCESSORS_ONLN) / node_size;
    char gpu[16], threads[16];
    PetscFunctionBegin;
    PetscCall(PetscSNPrintf(gpu, sizeof gpu, "%d", node_rank));
    PetscCall(PetscSNPrintf(threads, sizeof threads, "%d",
                            PetscClipInterval(cores, 1, omp_get_max_threads())));
    PetscCall(set_option(factor, "gpu", gpu));
    PetscCall(set_option(factor, "threads", threads));
    PetscFunctionReturn(0);
}

/* Each option of the library is -mat_mfsolve_NAME. */
static PetscErrorCode read_options(Mat factor) {
    PetscBool *passes_infinity = &((factor_data *)factor->data)->passes_infinity;
    PetscFunctionBegin;
    PetscOptionsBegin(PetscObjectComm((PetscObject)factor), ((PetscObject)factor)->prefix,
                      "mfsolve options", "Mat");
    for (int32_t k = 0; mfs_option(k); k++) {
        const mfs_field *option = mfs_option(k);
        char flag[64], value[64];
        PetscBool is_given = PETSC_FALSE;
        PetscCall(PetscSNPrintf(flag, sizeof flag, "-mat_mfsolve_%s", option->name));
        PetscCall(PetscOptionsString(flag, option->meaning, "None", option->initial, value,
                                     sizeof value, &is_given));
        if (is_given)
            PetscCall(set_option(factor, option->name, value));
    }
    PetscCall(PetscOptionsBool("-mat_mfsolve_pass_infinity",
                               "a right-hand side that is not finite gives infinity, not an error",
                               "None", *passes_infinity, passes_infinity, NULL));
    PetscOptionsEnd();
    PetscFunctionReturn(0);
}

static PetscBool is_numeric(mfs_status status) {
    return status != MFS_NO_MEMORY && status != MFS_DEVICE_ERROR;
}

static PetscErrorCode require_success(Mat factor, mfs_status status) {
    PetscFunctionBegin;
    PetscCheck(status == MFS_OK, PETSC_COMM_SELF,
               is_numeric(status) ? PETSC_ERR_MAT_LU_ZRPVT : PETSC_ERR_LIB, "mfsolve: %s",
               mfs_last_error(solver_of(factor)));
    PetscFunctionReturn(0);
}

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
    MatNullSpace null_space = NULL;
    PetscFunctionBegin;
    (void)order, (void)info;
    ((factor_data *)factor->data)->is_analysed = PETSC_FALSE;
    if (node_size > 1)
        PetscCall(share_node(factor));
    PetscCall(MatGetNullSpace(a, &null_space));
    PetscCall(set_option(factor, "singular", null_space ? "allow" : "refuse"));
    PetscCall(read_options(factor));
    PetscFunctionReturn(0);
}

static PetscErrorCode lu_symbolic(Mat factor, Mat a, IS rows, IS cols, const MatFactorInfo *info) {
    (void)cols;
    return cholesky_symbolic(factor, a, rows, info);
}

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

static PetscErrorCode get_inertia(Mat factor, PetscInt *below, PetscInt *at, PetscInt *above) {
    const double negative = statistic(factor, "negative_pivots");
    const double zero = statistic(factor, "zero_pivots");
    PetscFunctionBegin;
    PetscCheck(!factor->factorerrortype && !isnan(negative), PETSC_COMM_SELF,
               PETSC_ERR_ARG_WRONGSTATE,
               "mfsolve: the inertia needs a factor of a real symmetric or Hermitian matrix");
    if (below)
        *below = (PetscInt)negative;
    if (at)
        *at = (PetscInt)zero;
    if (above)
        *above = factor->rmap->n - (PetscInt)(negative + zero);
    PetscFunctionReturn(0);
}

static PetscErrorCode get_info(Mat factor, MatInfoType scope, MatInfo *info) {
    const factor_data *data = factor->data;
    PetscFunctionBegin;
    (void)scope;
    *info = (MatInfo){.block_size = 1};
    if (data->is_analysed && data->mark.entries > 0) {
        info->nz_used = info->nz_allocated = statistic(factor, "factor_entries");
        info->fill_ratio_needed = info->nz_used / (PetscLogDouble)data->mark.entries;
        info->memory = statistic(factor, "peak_bytes");
    }
    PetscFunctionReturn(0);
}

/* For -ksp_view: every statistic that has a value. */
static PetscErrorCode view(Mat factor, PetscViewer viewer) {
    PetscBool is_text = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    for (int32_t k = 0; is_text && mfs_statistic(k); k++) {
        const char *name = mfs_statistic(k)->name, *text = "";
        const double number = statistic(factor, name);
        mfs_stat_text(solver_of(factor), name, &text);
        if (*text)
            PetscCall(PetscViewerASCIIPrintf(viewer, "mfsolve %s: %s\n", name, text));
        else if (!isnan(number))
            PetscCall(PetscViewerASCIIPrintf(viewer, "mfsolve %s: %.12g\n", name, number));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode get_solver_type(Mat factor, MatSolverType *type) {
    (void)factor;
    *type = SOLVER_TYPE;
    return 0;
}

static PetscErrorCode destroy(Mat factor) {
    PetscFunctionBegin;
    mfs_destroy(solver_of(factor));
    PetscCall(PetscFree(factor->data));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorGetSolverType_C", NULL));
    PetscFunctionReturn(0);
}

static PetscErrorCode get_factor(Mat a, MatFactorType type, Mat *result) {
    factor_data *data = NULL;
    PetscFunctionBegin;
    PetscCall(MatCreate(PetscObjectComm((PetscObject)a), result));
    Mat factor = *result;
    PetscCall(MatSetSizes(factor, a->rmap->n, a->cmap->n, a->rmap->N, a->cmap->N));
    PetscCall(PetscObjectChangeTypeName((PetscObject)factor, SOLVER_TYPE));
    PetscCall(MatSetUp(factor));
    PetscCall(PetscNew(&data));
    factor->data = data;
    factor->factortype = type;
    factor->canuseordering = PETSC_FALSE;
    factor->ops->lufactorsymbolic = lu_symbolic;
    factor->ops->choleskyfactorsymbolic = cholesky_symbolic;
    factor->ops->lufactornumeric = factor->ops->choleskyfactornumeric = factor_numeric;
    factor->ops->solve = solve;
    factor->ops->solvetranspose = solve_transposed;
    factor->ops->matsolve = solve_many;
    factor->ops->matsolvetranspose = solve_many_transposed;
    factor->ops->getinertia = get_inertia;
    factor->ops->getinfo = get_info;
    factor->ops->view = view;
    factor->ops->destroy = destroy;
    factor->assembled = PETSC_TRUE; /* so that a factor can be viewed before its values come */
    PetscCall(PetscFree(factor->solvertype));
    PetscCall(PetscStrallocpy(SOLVER_TYPE, &factor->solvertype));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorGetSolverType_C",
                                         get_solver_type));
    PetscCheck(mfs_create(&data->solver) == MFS_OK, PETSC_COMM_SELF, PETSC_ERR_MEM,
               "mfsolve: out of host memory");
    PetscFunctionReturn(0);
}

/* PETSc derives this name from that of the file, libmfsolve_petsc.so. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_mfsolve_petsc(void) {
    static const char *const types[] = {MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ};
    MPI_Comm node = MPI_COMM_NULL;
    PetscFunctionBegin;
    PetscCallMPI(
        MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    PetscCallMPI(MPI_Comm_rank(node, &node_rank));
    PetscCallMPI(MPI_Comm_size(node, &node_size));
    PetscCallMPI(MPI_Comm_free(&node));
    PetscCall(MatInitializePackage()); /* first, so that PETSc's own solvers stay the default */
    for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_LU, get_factor));
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_CHOLESKY, get_factor));
    }
    PetscFunctionReturn(0);
}
