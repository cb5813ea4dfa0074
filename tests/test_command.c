/* The mfsolve command, run by a shell as its users run it. */
#include "../apps/command/interrupt.h"
#include "../apps/command/output.h"
#include "support/files.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define COORDINATE "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "
#define SYMMETRIC_3 COORDINATE "real symmetric\n3 3 5\n"
#define MFSOLVE "'" BUILD_DIR "/mfsolve' "

/* The files "out" and "err" then hold what was printed. */
static void run(const char *line, int expected) {
    char command[2048];
    (void)snprintf(command, sizeof command, "{ %s; } >out 2>err", line);
    int status = system(command); /* NOLINT(cert-env33-c): the test's own text */
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected)
        fail_msg("%s\nended with %d, not %d: %s", line, WEXITSTATUS(status), expected,
                 get_text("err"));
}

static void run_refused(const char *line, int expected, const char *message) {
    run(line, expected);
    assert_contains(get_text("err"), message);
}

static void assert_solution(const char *path, vectors expected) {
    vectors x;
    assert_int_equal(read_vectors((input){path, .threads = 1}, &(triplets){.rows = expected.n}, &x,
                                  &(failure){0}),
                     MFS_OK);
    assert_true(x.count == expected.count && x.width == expected.width);
    for (int k = 0; k < x.n * x.count * x.width; k++)
        assert_true(fabs(x.values[k] - expected.values[k]) < 1e-13);
    free(x.values);
}

static const vectors one_two_three = {3, 1, 1, (double[]){1, 2, 3}};

static int put_system(void **state) {
    (void)state;
    put_text("a", SYMMETRIC_3 "1 1 4\n2 1 -1\n2 2 5\n3 2 0.1\n3 3 3\n");
    put_text("b", "2\n9.3\n9.2\n");
    put_text("x", "earlier");
    return 0;
}

static void solves_and_reports(void **state) {
    (void)state;
    run(MFSOLVE "a b -o x --repeat 3", 0);
    assert_solution("x", one_two_three);
    assert_contains(get_text("out"), "a: 3 unknowns, 5 entries, spd");
    run(MFSOLVE "a -o x", 0);
    assert_solution("x", (vectors){3, 1, 1, (double[]){1, 1, 1}});
    assert_contains(get_text("out"), "A times ones");
    run(MFSOLVE "--json a b --backend cpu --threads=2 --condition-limit 1e9 --pool_size 1M", 0);
    const char *keys[] = {
        "{\"status\": \"ok\"",     "\"backend\": \"cpu\"", "\"n\": 3,",      "\"threads\": 2,",
        "\"negative_pivots\": 0,", "\"backward_error\": ", "\"time_read\": "};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        assert_contains(get_text("out"), keys[i]);
}

/* An arrow has few entries, but a dense factor if its long column comes first. */
static void starts_the_gpu_only_for_much_work(void **state) {
    (void)state;
    put_text("arrow", COORDINATE "pattern symmetric\n3000 3000 6000\n");
    run("seq 3000 | sed 's/.*/& 1\\n& &/' >>arrow", 0);
    run(MFSOLVE "arrow --analyse-only --threads 1 --ordering amd | grep 'back end *cpu'", 0);
    run(MFSOLVE "a --backend cuda && best=cuda || best=cpu; " MFSOLVE
                "arrow --analyse-only --threads 1 --ordering natural | grep \"back end *$best\"",
        0);
}

/* A pipe has no size. Its entries all add up in one place, which keeps the work small. */
static void counts_the_entries_of_a_pipe(void **state) {
    (void)state;
    put_text("header", COORDINATE "pattern general\n1 1 100000\n");
    run(MFSOLVE "a --backend cuda && best=cuda || best=cpu; "
                "yes 1 1 | head -100000 | cat header - | " MFSOLVE
                "- --analyse-only --threads 1 | grep \"back end *$best\"",
        0);
}

static void sums_ones_on_any_number_of_threads(void **state) {
    (void)state;
    run("zcat '" SOURCE_DIR "/data/cantilever.mtx.gz' >big; " MFSOLVE
        "big --backend cpu --threads 1 -o x && " MFSOLVE
        "big --backend cpu --threads 3 -o y && cmp x y",
        0);
    run("sed 1,2d x | awk '$1 < 0.999999 || $1 > 1.000001 { bad = 1 } END { exit bad || !NR }'", 0);
}

static void a_switch_may_stand_alone(void **state) {
    (void)state;
    run(MFSOLVE "--profile a --json | grep '\"profile\":'", 0);
    run(MFSOLVE "a --profile on b --json | grep '\"profile\":'", 0);
    run(MFSOLVE "a --profile off --json", 0);
    assert_null(strstr(get_text("out"), "\"profile\":"));
}

static void untidy_files_give_the_same_bits(void **state) {
    (void)state;
    put_text("upper", SYMMETRIC_3 "3 3 3\n2 3 .1\n2 2 5\n1 2 -1\n1 1 4\n");
    put_gzipped("boeing",
                "t\n3 1 1 1\nrsa 3 3 5 0\n(4I1)(5I1)(5F3.1)\n1356\n12233\n4.0-1.5.00.13.0\n");
    run(MFSOLVE "a b -o x && " MFSOLVE "upper b -o y && cmp x y", 0);
    run("cat boeing | " MFSOLVE "- b -o - | cmp x -", 0);
    assert_contains(get_text("err"), "standard input: 3 unknowns");
    run(MFSOLVE "a - -o /dev/stdout <b >y && cmp x y", 0);
}

static void uses_the_right_hand_side_in_the_file(void **state) {
    (void)state;
    put_text("own",
             "t\n4 1 1 1 1\nRSA 1 1 1 0\n(2I2)(1I2)(1F4.1)(1F4.1)\nF 1 0\n 1 2\n 1\n 4.0\n 2.0\n");
    run(MFSOLVE "own -o x", 0);
    assert_contains(get_text("out"), "from the matrix file");
    assert_solution("x", (vectors){1, 1, 1, (double[]){0.5}});
}

static void mixes_real_and_complex(void **state) {
    (void)state;
    put_text("c", ARRAY "complex general\n3 2\n2 4\n9.3 -1\n9.2 0\n0 2\n0 9.3\n0 9.2\n");
    run(MFSOLVE "a c -o x", 0);
    assert_solution("x", (vectors){3, 2, 2, (double[]){1, 1, 2, 0, 3, 0, 0, 1, 0, 2, 0, 3}});
    put_text("h", COORDINATE "complex hermitian\n2 2 3\n1 1 2 0\n2 1 0 1\n2 2 1 0\n");
    run(MFSOLVE "h -o x", 0);
    assert_solution("x", (vectors){2, 1, 2, (double[]){1, 0, 1, 0}});
    run("echo 1 0 | tr ' ' '\\n' | " MFSOLVE "h - -o x", 0);
    assert_solution("x", (vectors){2, 1, 2, (double[]){1, 0, 0, -1}});
}

static void solves_transposed_systems(void **state) {
    (void)state;
    put_text("u", COORDINATE "complex general\n2 2 3\n1 1 1 0\n1 2 0 2\n2 2 1 0\n");
    put_text("e", "1\n0\n");
    run(MFSOLVE "u e --transposed -o x", 0);
    assert_solution("x", (vectors){2, 1, 2, (double[]){1, 0, 0, -2}});
    run(MFSOLVE "u e --adjoint -o x", 0);
    assert_solution("x", (vectors){2, 1, 2, (double[]){1, 0, 0, 2}});
    run(MFSOLVE "u --transposed -o x && " MFSOLVE "u --adjoint -o y", 0);
    assert_solution("x", (vectors){2, 1, 2, (double[]){1, 0, 1, 0}});
    assert_solution("y", (vectors){2, 1, 2, (double[]){1, 0, 1, 0}});
    run_refused(MFSOLVE "u --transposed --adjoint", 2, "choose one");
}

static void reports_condition_and_determinant(void **state) {
    (void)state;
    put_text("d", SYMMETRIC_3 "1 1 -2e200\n2 1 0\n2 2 4e200\n3 2 0\n3 3 5e202\n");
    run(MFSOLVE "d --condition --determinant", 0);
    assert_contains(get_text("out"), "about 2.5e+02");
    assert_contains(get_text("out"), " -4.000000e+603\n");
    run(MFSOLVE "d --condition --determinant --json", 0);
    assert_contains(get_text("out"), "\"condition\": ");
    assert_float_equal(strtod(strchr(strstr(get_text("out"), "\"condition\""), ' '), NULL), 250, 1);
    assert_contains(get_text("out"),
                    "\"determinant_sign\": -1, \"determinant_logarithm\": 1389.8451");
    put_text("z", ARRAY "complex general\n1 1\n30 -40\n");
    run(MFSOLVE "z --determinant", 0);
    assert_contains(get_text("out"), "(3.000000-4.000000i)e+01");
    run_refused(MFSOLVE "d --condition --analyse-only", 2, "no factor");
}

static void condenses_onto_kept_unknowns(void **state) {
    (void)state;
    run("echo 3 2 | " MFSOLVE "a b --keep - --schur x --condensed y --condition", 0);
    assert_solution("x", (vectors){2, 2, 1, (double[]){3, 0.1, 0.1, 4.75}});
    assert_solution("y", (vectors){2, 1, 1, (double[]){9.2, 9.8}});
    put_text("k", ARRAY "integer general\n1 1\n2\n");
    put_text("c", ARRAY "complex general\n3 1\n4 0\n0 0\n0 30\n");
    run(MFSOLVE "a c --keep k --condensed y", 0);
    assert_solution("y", (vectors){1, 1, 2, (double[]){1, -1}});
    run_refused("echo 2 2 | " MFSOLVE "a --keep -", 2, "entries 1 and 2 are both 2");
    run_refused("echo 4 | " MFSOLVE "a --keep -", 2, "line 1: the index 4 is outside 1 to 3");
    run_refused("seq 3 | " MFSOLVE "a --keep -", 2, "every unknown is kept");
    run_refused(MFSOLVE "a --keep k -o x", 2, "no solution");
    run_refused(MFSOLVE "a --schur x", 2, "need --keep");
    run_refused(MFSOLVE "a --keep k --schur k", 2, "also an input");
}

static void writes_a_null_space(void **state) {
    (void)state;
    put_text("floating", SYMMETRIC_3 "1 1 1\n2 1 -1\n2 2 1\n3 2 0\n3 3 3\n");
    run("echo 2 -2 3 | " MFSOLVE "floating - --null-space z -o x --determinant", 0);
    assert_contains(get_text("out"), "2, so the null space has dimension 1");
    assert_contains(get_text("out"), "0.000000e+00");
    assert_solution("x", (vectors){3, 1, 1, (double[]){1, -1, 1}});
    const double entry = strstr(get_text("z"), "1\n-") ? -M_SQRT1_2 : M_SQRT1_2;
    assert_solution("z", (vectors){3, 1, 1, (double[]){entry, entry, 0}});
    run_refused(MFSOLVE "floating b --null-space z", 3, "consistent");
    run_refused(MFSOLVE "floating --singular refuse --null-space z", 2, "--singular refuse");
    run(MFSOLVE "a --null-space z --singular allow", 0);
    assert_string_equal(get_text("z"), ARRAY "real general\n3 0\n");
}

/* The second row adds up to a rounding error. */
static void finds_a_null_space_without_a_load(void **state) {
    (void)state;
    put_text("rod", SYMMETRIC_3 "1 1 0.1\n2 1 -0.1\n2 2 0.3\n3 2 -0.2\n3 3 0.2\n");
    run(MFSOLVE "rod --null-space z", 0);
    assert_contains(get_text("out"), "A times a fixed random vector");
    assert_contains(get_text("out"), "dimension 1");
}

static void writes_an_ordering_that_it_reads_back(void **state) {
    (void)state;
    put_text("pattern", COORDINATE "pattern symmetric\n3 3 2\n2 1\n3 2\n");
    run(MFSOLVE "pattern --analyse-only --write-ordering p", 0);
    assert_contains(get_text("out"), "predicted factor");
    run(MFSOLVE "a b --ordering p --json -o x", 0);
    assert_contains(get_text("out"), "\"ordering\": \"given\"");
    assert_solution("x", one_two_three);
    run_refused(MFSOLVE "pattern", 2, "pattern with no values");
    run_refused("echo 1 1 2 | " MFSOLVE "a --ordering -", 2, "no permutation");
}

static void refuses_bad_usage(void **state) {
    (void)state;
    run_refused(MFSOLVE, 2, "name the file of a matrix");
    run_refused(MFSOLVE "a b x", 2, "x: one file too many");
    run_refused(MFSOLVE "a --colour", 2, "--colour");
    run_refused(MFSOLVE "a --threads many", 2, "threads");
    run_refused(MFSOLVE "a --repeat 0", 2, "--repeat");
    run_refused(MFSOLVE "a --ordering metis", 2, "metis: no such file");
    run_refused(MFSOLVE "- -", 2, "only one file");
    run_refused(MFSOLVE "a --analyse-only -o x", 2, "no solution");
    run(MFSOLVE "--version", 0);
    assert_string_equal(get_text("out"), "mfsolve " MFS_VERSION "\n");
    run(MFSOLVE "--help", 0);
    for (int32_t i = 0; mfs_option(i); i++)
        assert_contains(get_text("out"), mfs_option(i)->meaning);
}

static void failures_leave_the_earlier_file(void **state) {
    (void)state;
    put_text("singular", SYMMETRIC_3 "1 1 1\n2 1 -1\n2 2 1\n3 2 0\n3 3 3\n");
    run_refused(MFSOLVE "singular b -o x --json", 3, "singular");
    assert_contains(get_text("out"), "\"status\": \"singular\"");
    put_text("short", "1\n2\n");
    run_refused(MFSOLVE "a short -o x", 2, "mfsolve: short: line 2: wrong length");
    run_refused(
        "seq 300 | tr '\\n' ' ' >row; echo >>row; cat row row row >wide; ulimit -f 8; " MFSOLVE
        "a wide -o x",
        4, "x: cannot write: File too large");
    run_refused(MFSOLVE "a -o /dev/full", 4, "No space left");
    run_refused(MFSOLVE "a >/dev/full", 4, "standard output: No space left");
    run_refused(MFSOLVE "a -o - >&-", 4, "-: cannot write: Bad file descriptor");
    assert_string_equal(get_text("x"), "earlier");
    run("! ls -a | grep mfsolve-", 0);
}

static void a_kill_during_output_leaves_the_earlier_file(void **state) {
    (void)state;
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR2, SIGKILL};
    for (int i = 0; i < 5; i++) {
        const pid_t child = fork();
        if (child == 0) {
            output out;
            (void)signal(signals[i], SIG_DFL);
            catch_interrupts();
            if (open_output(&out, "x") && fputs("half", out.file) >= 0 && fflush(out.file) == 0)
                (void)raise(signals[i]);
            _exit(1);
        }
        int status;
        assert_true(waitpid(child, &status, 0) == child && WTERMSIG(status) == signals[i]);
        assert_string_equal(get_text("x"), "earlier");
        run("rm .mfsolve-*", signals[i] == SIGKILL ? 0 : 1);
    }
}

/* script gives the command a terminal. The matrix takes a second to come, and the ordering never
 * does: once the command asks for it, the user presses Ctrl-C. */
static void a_terminal_shows_progress_until_ctrl_c(void **state) {
    (void)state;
    run("script -qec \"" MFSOLVE "a b\" /dev/null </dev/null", 0);
    assert_null(strchr(get_text("out"), '%'));
    put_text("user", "exec 3>slow\nsleep 1.1\ncat a >&3\nexec 3>&-\n"
                     "exec 3>never\nexec 4<>over\nprintf '\\3'\nread word <&4\n");
    run("mkfifo slow never over; timeout 30 sh user | { timeout 30 script -qec \"exec " MFSOLVE
        "slow b --ordering never -o x\" /dev/null; status=$?; echo 1<>over; exit $status; }",
        128 + SIGINT);
    assert_contains(get_text("out"), "\rread    [####################] 100%");
    assert_contains(get_text("out"), "\r\033[K");
    assert_string_equal(get_text("x"), "earlier");
}

static void checks_outputs_before_the_work(void **state) {
    (void)state;
    run_refused(MFSOLVE "absent -o nowhere/x", 4, "nowhere/x: cannot write");
    run_refused(MFSOLVE "absent --write-ordering .", 4, "Is a directory");
    run_refused(MFSOLVE "a b -o ./b", 2, "also an input");
    run_refused("ln -s a alias; " MFSOLVE "a -o alias", 2, "also an input");
    run_refused(MFSOLVE "- -o a <a", 2, "also an input");
    run_refused(MFSOLVE "a -o new --write-ordering ./new", 2, "a file each");
    run_refused(MFSOLVE "a --report a", 2, "also an input");
}

static void keeps_links_permissions_and_pipes(void **state) {
    (void)state;
    struct stat about;
    run("chmod 640 x; ln -s x link; " MFSOLVE "a b -o link && test -L link", 0);
    assert_solution("x", one_two_three);
    assert_true(stat("x", &about) == 0 && (about.st_mode & 0777) == 0640);
    run("ln -s \"$PWD/later\" dangling; " MFSOLVE "a b -o dangling && cmp x later", 0);
    run("mkfifo pipe; " MFSOLVE "a b -o pipe & cmp pipe x && wait $!", 0);
}

static void appends_to_open_descriptors(void **state) {
    (void)state;
    run(MFSOLVE "a b -o y && cat x y y >z && " MFSOLVE "a b -o /dev/fd/3 3>>x && " MFSOLVE
                "a b -o /dev/stderr 2>>x && cmp x z",
        0);
    run("exec 3<>gone; rm gone; " MFSOLVE "a b -o /dev/fd/3 && cmp y - <&3 && ! ls gone*", 0);
}

/* The list lets user 12 read and write, and neither the group nor others. */
static void keeps_access_lists(void **state) {
    (void)state;
    const uint32_t any = UINT32_MAX, rw = 6 << 16;
    const uint32_t list[] = {2, rw | 1, any, rw | 2, 12, 4, any, rw | 16, any, 32, any};
    run("mkdir team; touch listed", 0);
    if (setxattr("listed", "system.posix_acl_access", list, sizeof list, 0) != 0)
        skip(); /* this file system has none */
    assert_int_equal(setxattr("team", "system.posix_acl_default", list, sizeof list, 0), 0);
    run("umask 22; " MFSOLVE "a -o listed --write-ordering team/new", 0);
    for (int i = 0; i < 2; i++) {
        uint32_t kept[11] = {0};
        getxattr(i ? "listed" : "team/new", "system.posix_acl_access", kept, sizeof kept);
        assert_memory_equal(kept, list, sizeof list);
    }
}

static void respects_other_users(void **state) {
    (void)state;
    if (chown("x", 12, 34) != 0)
        skip(); /* only root can make their files */
    run(MFSOLVE "a -o x && test $(stat -c %u:%g x) = 12:34 && chmod 666 x && chmod 1777 .", 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(setuid(56) != 0 || !can_write("another") || can_write("x"));
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static void names_stay_text(void **state) {
    (void)state;
    put_text("n\"\\\n\x1B\xFF\xC3\xA9%s", get_text("a"));
    run(MFSOLVE "n?*%s --json", 0);
    assert_contains(get_text("out"), "\"matrix\": \"n\\\"\\\\\\u000a\\u001b\\ufffd\xC3\xA9%s\"");
    run(MFSOLVE "n?*%s", 0);
    assert_null(strchr(get_text("out"), '\x1B'));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(solves_and_reports, put_system),
        cmocka_unit_test_setup(starts_the_gpu_only_for_much_work, put_system),
        cmocka_unit_test_setup(counts_the_entries_of_a_pipe, put_system),
        cmocka_unit_test(sums_ones_on_any_number_of_threads),
        cmocka_unit_test_setup(a_switch_may_stand_alone, put_system),
        cmocka_unit_test_setup(untidy_files_give_the_same_bits, put_system),
        cmocka_unit_test_setup(uses_the_right_hand_side_in_the_file, put_system),
        cmocka_unit_test_setup(mixes_real_and_complex, put_system),
        cmocka_unit_test_setup(condenses_onto_kept_unknowns, put_system),
        cmocka_unit_test_setup(writes_a_null_space, put_system),
        cmocka_unit_test(finds_a_null_space_without_a_load),
        cmocka_unit_test_setup(writes_an_ordering_that_it_reads_back, put_system),
        cmocka_unit_test_setup(refuses_bad_usage, put_system),
        cmocka_unit_test_setup(failures_leave_the_earlier_file, put_system),
        cmocka_unit_test_setup(solves_transposed_systems, put_system),
        cmocka_unit_test_setup(reports_condition_and_determinant, put_system),
        cmocka_unit_test_setup(a_kill_during_output_leaves_the_earlier_file, put_system),
        cmocka_unit_test_setup(a_terminal_shows_progress_until_ctrl_c, put_system),
        cmocka_unit_test_setup(checks_outputs_before_the_work, put_system),
        cmocka_unit_test_setup(keeps_links_permissions_and_pipes, put_system),
        cmocka_unit_test_setup(appends_to_open_descriptors, put_system),
        cmocka_unit_test_setup(keeps_access_lists, put_system),
        cmocka_unit_test_setup(respects_other_users, put_system),
        cmocka_unit_test_setup(names_stay_text, put_system),
    };
    return run_in_scratch_folder(tests);
}
