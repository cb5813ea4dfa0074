/* Reads the input files. */
#include "command.h"
#include "progress.h"

#include <omp.h>
#include <stdlib.h>

static void show_reading(double fraction) {
    show_progress("read", fraction);
}

/* A reader that shared its core with the starting GPU would hold up all others at each block. */
static int reading_threads(const job *j) {
    return j->asked.threads - (j->is_warmed && j->asked.threads > 1);
}

static input from(const job *j, input_role what) {
    return (input){
        .path = j->asked.input[what], .threads = reading_threads(j), .report = show_reading};
}

static bool read_sides(job *j) {
    const char *path = j->asked.input[IN_SIDES];
    if (j->a.width == 0)
        return give_up(
            j, j->matrix, MFS_BAD_INPUT,
            "the file holds a pattern with no values, which only --analyse-only can use");
    j->sides = path ? shown(path) : "from the matrix file";
    if (path)
        return passed(j, j->sides, read_vectors(from(j, IN_SIDES), &j->a, &j->b, &j->error));
    return j->b.values || make_side(j, ONES, reading_threads(j));
}

static bool read_order(job *j) {
    const char *path = j->asked.input[IN_ORDERING];
    j->order = calloc((size_t)j->a.rows, sizeof *j->order);
    if (!j->order)
        return give_up(j, NULL, MFS_NO_MEMORY, "out of memory for the ordering");
    return !path ||
           (passed(j, shown(path),
                   read_ordering(from(j, IN_ORDERING), j->a.rows, j->order, &j->error)) &&
            solver_passed(j, shown(path),
                          mfs_set_ordering(j->solver, j->a.rows, j->order, MFS_ONE_BASED)));
}

/* Borrows the array of the order, which the solver has copied by now. */
static bool read_kept(job *j) {
    const char *path = j->asked.input[IN_KEPT];
    if (!path)
        return true;
    if (!passed(j, shown(path),
                read_unknowns(from(j, IN_KEPT), j->a.rows, j->order, &j->kept, &j->error)))
        return false;
    if (j->kept == j->a.rows)
        return give_up(j, shown(path), MFS_BAD_INPUT,
                       "every unknown is kept, so none is left to eliminate");
    return solver_passed(j, shown(path),
                         mfs_set_schur(j->solver, j->kept, j->order, MFS_ONE_BASED));
}

bool read_inputs(job *j) {
    const request *asked = &j->asked;
    pthread_t thread;
    start_warm_up(j, &thread);
    double start = omp_get_wtime();
    vectors *own = asked->input[IN_SIDES] || asked->analyse_only ? NULL : &j->b;
    bool read = passed(j, j->matrix, read_matrix(from(j, IN_MATRIX), &j->a, own, &j->error)) &&
                (asked->analyse_only || read_sides(j)) && read_order(j) && read_kept(j);
    j->time_read = omp_get_wtime() - start;
    if (j->is_warmed)
        pthread_join(thread, NULL);
    return read;
}
