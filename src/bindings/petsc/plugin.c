/* The solver type "mfsolve" for PETSc's sequential matrices, loaded with -dll_append. */
#include "plugin.h"

#define SOLVER_TYPE "mfsolve"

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
    offer_factorizations(factor);
    offer_solves(factor);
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
    PetscFunctionBegin;
    PetscCall(survey_node());
    PetscCall(MatInitializePackage()); /* first, so that PETSc's own solvers stay the default */
    for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_LU, get_factor));
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_CHOLESKY, get_factor));
    }
    PetscFunctionReturn(0);
}
