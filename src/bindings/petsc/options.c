/* A factor's options: from the node that it runs on, from its matrix, and from the program. */
#include "plugin.h"

#include <omp.h>
#include <unistd.h>

/* Among the ranks that share this node. Found on loading, the only time that all take part. */
static PetscMPIInt node_rank, node_size = 1;

PetscErrorCode survey_node(void) {
    MPI_Comm node = MPI_COMM_NULL;
    PetscFunctionBegin;
    PetscCallMPI(
        MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    PetscCallMPI(MPI_Comm_rank(node, &node_rank));
    PetscCallMPI(MPI_Comm_size(node, &node_size));
    PetscCallMPI(MPI_Comm_free(&node));
    PetscFunctionReturn(0);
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

PetscErrorCode set_options(Mat factor, Mat a) {
    MatNullSpace null_space = NULL;
    PetscFunctionBegin;
    if (node_size > 1)
        PetscCall(share_node(factor));
    PetscCall(MatGetNullSpace(a, &null_space));
    PetscCall(set_option(factor, "singular", null_space ? "allow" : "refuse"));
    PetscCall(read_options(factor));
    PetscFunctionReturn(0);
}
