/* When to start the GPU. That and leaving it take a third of a second, which the library's "auto"
 * expects refactorizations to repay; but the command usually solves once. */
#include "command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What one host thread gets done in that time: a whole solve of a 3D mesh, or dense work alone. */
static const double THREAD_ENTRIES = 1e5, THREAD_FLOPS = 5e9;

enum { ENTRY_BYTES = 30 }; /* in a Matrix Market file */

/* Solves a system of one unknown. Returns NULL if that fails; a real solve will say why. */
static void *warm_up(void *asked) {
    const int32_t index = 0;
    double value = 1;
    mfs_solver *solver;
    if (mfs_create(&solver))
        return NULL;
    bool works = !mfs_set(solver, "backend", "cuda") && !mfs_set(solver, "threads", "1") &&
                 !mfs_set(solver, "gpu", ((request *)asked)->gpu) &&
                 !mfs_analyse_coo(solver, 1, 1, &index, &index, &value, MFS_SYMMETRIC) &&
                 !mfs_factor(solver, &value) && !mfs_solve(solver, &value, &value);
    mfs_destroy(solver);
    return works ? asked : NULL;
}

static bool is_large(const request *asked, double entries) {
    return entries >= THREAD_ENTRIES * asked->threads;
}

void start_warm_up(job *j, pthread_t *thread) {
    /* Each of the driver's 8 work queues takes time to start, and a handle has 2 streams. */
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);
    request *asked = &j->asked;
    struct stat about;
    bool large = stat(asked->input[IN_MATRIX], &about) == 0 &&
                 is_large(asked, (double)about.st_size / ENTRY_BYTES);
    bool likely =
        strcmp(asked->backend, "cuda") == 0 || (strcmp(asked->backend, "auto") == 0 && large);
    j->is_warmed = likely && pthread_create(thread, NULL, warm_up, asked) == 0;
}

static bool is_undecided(const job *j) {
    return strcmp(j->asked.backend, "auto") == 0 && !j->is_warmed;
}

void warm_up_late(job *j) {
    if (is_undecided(j) && is_large(&j->asked, (double)j->a.count))
        j->is_warmed = warm_up(&j->asked);
}

bool tries_cpu_first(const job *j) {
    return is_undecided(j) && j->asked.repeat == 1;
}

bool starts_gpu_after_all(job *j) {
    double flops = number(j, "flops") + 4 * number(j, "factor_entries") * j->b.count;
    return flops >= THREAD_FLOPS * j->asked.threads && warm_up(&j->asked);
}
