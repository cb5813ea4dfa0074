/* The PETSc plug-in, from a program that links PETSc alone. Run it with -dll_append. */
#include <petscksp.h>

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, #condition)

enum { N = 120 };

/* A chain, whose eigenvalues are diagonal - 2 cos(k pi / (N + 1)) if skew is 0. */
static PetscErrorCode fill_chain(Mat a, PetscScalar diagonal, PetscScalar skew) {
    PetscInt first, end;
    PetscCall(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt i = first; i < end; i++) {
        const PetscInt columns[] = {i - 1, i, i + 1 < N ? i + 1 : -1};
        const PetscScalar values[] = {-1 - skew, diagonal, -1 + skew};
        PetscCall(MatSetValues(a, 1, &i, 3, columns, values, INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

/* Makes a chain and a solver with these options in place of the last ones. */
static PetscErrorCode open_case(MPI_Comm comm, const char *options, PetscScalar diagonal,
                                PetscScalar skew, Mat *a, KSP *ksp) {
    PetscCall(PetscOptionsClear(NULL));
    PetscCall(PetscOptionsInsertString(NULL, options));
    PetscCall(MatCreate(comm, a));
    PetscCall(MatSetSizes(*a, PETSC_DECIDE, PETSC_DECIDE, N, N));
    PetscCall(MatSetFromOptions(*a));
    PetscCall(MatSetUp(*a));
    PetscCall(fill_chain(*a, diagonal, skew));
    PetscCall(KSPCreate(comm, ksp));
    PetscCall(KSPSetOperators(*ksp, *a, *a));
    return KSPSetFromOptions(*ksp);
}

static PetscErrorCode close_case(Mat *a, KSP *ksp) {
    PetscCall(KSPDestroy(ksp));
    return MatDestroy(a);
}

/* Solves for a known vector of mean 0, and gives the error. */
static PetscErrorCode solve(Mat a, KSP ksp, PetscBool transposed, PetscReal *error) {
    Vec exact, b, x;
    PetscScalar sum;
    PetscCall(MatCreateVecs(a, &exact, &b));
    PetscCall(VecDuplicate(b, &x));
    PetscCall(VecSetRandom(exact, NULL));
    PetscCall(VecSum(exact, &sum));
    PetscCall(VecShift(exact, -sum / N));
    PetscCall((transposed ? MatMultTranspose : MatMult)(a, exact, b));
    PetscCall((transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, x));
    PetscCall(VecAXPY(x, -1, exact));
    PetscCall(VecNorm(x, NORM_2, error));
    PetscCall(VecDestroy(&exact));
    PetscCall(VecDestroy(&b));
    return VecDestroy(&x);
}

static PetscErrorCode expect_solution(Mat a, KSP ksp, PetscBool transposed) {
    PetscReal error;
    PetscCall(solve(a, ksp, transposed, &error));
    EXPECT(error < 1e-9);
    return 0;
}

static PetscErrorCode factor_of(KSP ksp, const char *wanted, Mat *factor) {
    PC pc;
    MatSolverType type;
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCFactorGetMatrix(pc, factor));
    PetscCall(MatFactorGetSolverType(*factor, &type));
    EXPECT(strcmp(type, wanted) == 0);
    return 0;
}

#define DIRECT "-ksp_type preonly -pc_factor_mat_solver_type mfsolve "

static PetscErrorCode expect_many_solutions(Mat a, Mat factor) {
    Mat exact, b, x;
    PetscReal error;
    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, N, 3, NULL, &exact));
    PetscCall(MatSetRandom(exact, NULL));
    PetscCall(MatMatMult(a, exact, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &b));
    PetscCall(MatDuplicate(b, MAT_DO_NOT_COPY_VALUES, &x));
    PetscCall(MatMatSolve(factor, b, x));
    PetscCall(MatAXPY(x, -1, exact, SAME_NONZERO_PATTERN));
    PetscCall(MatNorm(x, NORM_FROBENIUS, &error));
    EXPECT(error < 1e-9);
    PetscCall(MatDestroy(&exact));
    PetscCall(MatDestroy(&b));
    return MatDestroy(&x);
}

static PetscErrorCode lu_solves_and_refactors(const char *options) {
    Mat a, factor;
    KSP ksp;
    PetscCall(open_case(PETSC_COMM_SELF, options, 3, 0.5, &a, &ksp));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    PetscCall(expect_solution(a, ksp, PETSC_TRUE));
    PetscCall(fill_chain(a, 0, PetscDefined(USE_COMPLEX) ? PetscSqrtScalar(-1e-4) : 0.01));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    PetscCall(factor_of(ksp, "mfsolve", &factor));
    PetscCall(expect_many_solutions(a, factor));
    return close_case(&a, &ksp);
}

static PetscErrorCode cholesky_gives_the_inertia(const char *options) {
    Mat a, factor;
    KSP ksp;
    PetscInt negative, zero, positive;
    PetscCall(open_case(PETSC_COMM_SELF, options, 1, 0, &a, &ksp));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    PetscCall(factor_of(ksp, "mfsolve", &factor));
    PetscCall(MatGetInertia(factor, &negative, &zero, &positive));
    EXPECT(negative == (N + 1) / 3 && zero == 0 && positive == N - negative);
    return close_case(&a, &ksp);
}

/* With 1, the ends are free. */
static PetscErrorCode set_ends(Mat a, PetscScalar diagonal, PetscScalar skew) {
    PetscCall(MatSetValue(a, 0, 0, diagonal - skew, INSERT_VALUES));
    PetscCall(MatSetValue(a, N - 1, N - 1, diagonal + skew, INSERT_VALUES));
    PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode a_failure_has_a_reason_and_passes(PetscScalar end) {
    Mat a;
    KSP ksp;
    PC pc;
    PetscReal error;
    KSPConvergedReason reason;
    PCFailedReason cause;
    PetscCall(open_case(PETSC_COMM_SELF, DIRECT "-pc_type lu", 2, 0, &a, &ksp));
    PetscCall(set_ends(a, end, 0));
    PetscCall(solve(a, ksp, PETSC_FALSE, &error));
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCGetFailedReason(pc, &cause));
    EXPECT(reason == KSP_DIVERGED_PC_FAILED && cause == PC_FACTOR_NUMERIC_ZEROPIVOT);
    PetscCall(fill_chain(a, 3, 0));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    return close_case(&a, &ksp);
}

/* Solves for a constant load. An error must leave the factor as good as it was. */
static PetscErrorCode expect_load_refused(Mat a, KSP ksp, PetscScalar load) {
    Mat factor;
    Vec b, x;
    PetscCall(factor_of(ksp, "mfsolve", &factor));
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(VecScale(b, load));
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    const PetscErrorCode code = MatSolve(factor, b, x);
    PetscCall(PetscPopErrorHandler());
    EXPECT(code == PETSC_ERR_MAT_LU_ZRPVT);
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    return expect_solution(a, ksp, PETSC_FALSE);
}

static PetscErrorCode a_load_that_is_not_finite_is_refused(void) {
    Mat a;
    KSP ksp;
    PetscCall(open_case(PETSC_COMM_SELF, DIRECT "-pc_type lu", 3, 0, &a, &ksp));
    PetscCall(KSPSetUp(ksp));
    PetscCall(expect_load_refused(a, ksp, INFINITY));
    return close_case(&a, &ksp);
}

static PetscErrorCode on_request_a_krylov_method_sees_infinity(void) {
    Mat a;
    KSP ksp;
    Vec b, x;
    KSPConvergedReason reason;
    PetscCall(open_case(PETSC_COMM_SELF,
                        DIRECT "-pc_type lu -ksp_type gmres -mat_mfsolve_pass_infinity", 3, 0, &a,
                        &ksp));
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, INFINITY));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    EXPECT(reason < 0);
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    return close_case(&a, &ksp);
}

/* Each row has the diagonal and the entry that many places on, round the end. */
static PetscErrorCode make_ring(PetscInt step, Mat *a) {
    PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, N, N, 2, NULL, a));
    for (PetscInt i = 0; i < N; i++)
        PetscCall(MatSetValues(*a, 1, &i, 2, (PetscInt[]){i, (i + step) % N}, (PetscScalar[]){3, 1},
                               INSERT_VALUES));
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode follows_entries_that_have_moved(void) {
    Mat a, other;
    KSP ksp;
    PetscCall(open_case(PETSC_COMM_SELF, DIRECT "-pc_type lu", 3, 0, &a, &ksp));
    for (PetscInt step = 1; step < 4; step++) {
        PetscCall(make_ring(step, &other));
        PetscCall(MatHeaderReplace(a, &other));
        PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    }
    for (int turn = 0; turn < 2; turn++) {
        PetscCall(MatTranspose(a, MAT_INPLACE_MATRIX, &a));
        PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    }
    return close_case(&a, &ksp);
}

static PetscErrorCode a_declared_null_space_is_allowed(const char *options, PetscScalar skew) {
    Mat a;
    KSP ksp;
    MatNullSpace constants;
    PetscCall(open_case(PETSC_COMM_SELF, options, 2, skew, &a, &ksp));
    PetscCall(set_ends(a, 1, skew));
    PetscCall(MatNullSpaceCreate(PETSC_COMM_SELF, PETSC_TRUE, 0, NULL, &constants));
    PetscCall(MatSetNullSpace(a, constants));
    PetscCall(MatNullSpaceDestroy(&constants));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    PetscCall(expect_load_refused(a, ksp, 1e-3));
    return close_case(&a, &ksp);
}

/* Whether -ksp_view shows these words for the factor. */
static PetscErrorCode expect_in_view(Mat factor, const char *words) {
    PetscViewer viewer;
    char text[8192] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    PetscCall(PetscViewerASCIIOpenWithFILE(PETSC_COMM_SELF, file, &viewer));
    PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
    PetscCall(MatView(factor, viewer));
    PetscCall(PetscViewerDestroy(&viewer));
    EXPECT(fclose(file) == 0 && strstr(text, words));
    return 0;
}

static PetscErrorCode petsc_stays_the_default(void) {
    Mat a, factor;
    KSP ksp;
    PetscCall(open_case(PETSC_COMM_SELF, "-pc_type lu", 3, 0, &a, &ksp));
    PetscCall(KSPSetUp(ksp));
    PetscCall(factor_of(ksp, MATSOLVERPETSC, &factor));
    return close_case(&a, &ksp);
}

/* Across ranks, with mfsolve inside; it gets its options under the inner solver's prefix. */
static PetscErrorCode solves_inside(PetscBool is_schwarz) {
    const char *schwarz =
        "-ksp_rtol 1e-13 -pc_type asm -sub_pc_type lu "
        "-sub_pc_factor_mat_solver_type mfsolve -sub_mat_mfsolve_ordering natural";
    const char *multigrid = "-ksp_rtol 1e-13 -pc_type gamg -mg_coarse_pc_type redundant "
                            "-mg_coarse_redundant_pc_type lu "
                            "-mg_coarse_redundant_pc_factor_mat_solver_type mfsolve "
                            "-mg_coarse_redundant_mat_mfsolve_ordering natural";
    Mat a, factor;
    KSP ksp, inner, *blocks;
    PC pc;
    PetscCall(open_case(PETSC_COMM_WORLD, is_schwarz ? schwarz : multigrid, 2.1, 0, &a, &ksp));
    PetscCall(expect_solution(a, ksp, PETSC_FALSE));
    PetscCall(KSPGetPC(ksp, &pc));
    if (is_schwarz) {
        PetscCall(PCASMGetSubKSP(pc, NULL, NULL, &blocks));
        inner = blocks[0];
    } else {
        PetscCall(PCMGGetCoarseSolve(pc, &inner));
        PetscCall(KSPGetPC(inner, &pc));
        PetscCall(PCRedundantGetKSP(pc, &inner));
    }
    PetscCall(factor_of(inner, "mfsolve", &factor));
    PetscCall(expect_in_view(factor, "mfsolve ordering: natural"));
    return close_case(&a, &ksp);
}

int main(int argc, char **argv) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(lu_solves_and_refactors(DIRECT "-pc_type lu"));
    PetscCall(lu_solves_and_refactors(DIRECT "-pc_type lu -mat_type baij -mat_block_size 2"));
    PetscCall(cholesky_gives_the_inertia(DIRECT "-pc_type cholesky"));
    PetscCall(cholesky_gives_the_inertia(DIRECT "-pc_type cholesky -mat_type sbaij"));
    PetscCall(a_failure_has_a_reason_and_passes(1));
    PetscCall(a_failure_has_a_reason_and_passes(NAN));
    PetscCall(a_declared_null_space_is_allowed(DIRECT "-pc_type cholesky", 0));
    PetscCall(a_declared_null_space_is_allowed(DIRECT "-pc_type lu -ksp_type cg", 0));
    PetscCall(
        a_declared_null_space_is_allowed(DIRECT "-pc_type lu -ksp_type richardson", 0.0078125));
    PetscCall(a_load_that_is_not_finite_is_refused());
    PetscCall(on_request_a_krylov_method_sees_infinity());
    PetscCall(follows_entries_that_have_moved());
    PetscCall(petsc_stays_the_default());
    PetscCall(solves_inside(PETSC_TRUE));
    PetscCall(solves_inside(PETSC_FALSE));
    return PetscFinalize();
}
