/* The command line. Every option of the solver is a flag, spelled with - or with _. */
#include "command.h"

#include <getopt.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A flag with an argument sets a path in the request, and one without sets a bool. */
typedef struct {
    const char *name, *argument;
    size_t place;
    const char *meaning;
} own_flag;

#define AT(field) offsetof(request, field)
static const own_flag own_flags[] = {
    {"json", NULL, AT(json), "print the report as one JSON object"},
    {"report", "PAGE", AT(output[OUT_PAGE]), "write a report with pictures, as one HTML file"},
    {"transposed", NULL, AT(transposed), "solve with the transpose of A"},
    {"adjoint", NULL, AT(adjoint), "solve with the conjugate transpose of A"},
    {"condition", NULL, AT(condition), "estimate the condition number, and the solution's error"},
    {"determinant", NULL, AT(determinant), "report the determinant"},
    {"null-space", "Z", AT(output[OUT_NULL_SPACE]),
     "accept a singular A, and write a basis of its null space"},
    {"keep", "K", AT(input[IN_KEPT]), "eliminate all but the unknowns that this file lists"},
    {"schur", "S", AT(output[OUT_SCHUR]), "write the Schur complement on those unknowns"},
    {"condensed", "G", AT(output[OUT_CONDENSED]), "write the right-hand sides that go with it"},
    {"analyse-only", NULL, AT(analyse_only), "stop after predicting factor size, flops and memory"},
    {"analyze-only", NULL, AT(analyse_only), NULL},
    {"write-ordering", "P", AT(output[OUT_ORDERING]),
     "write the ordering: entry k is the unknown eliminated k-th"},
};

enum { OWN_FLAGS = sizeof own_flags / sizeof *own_flags, MOST_OPTIONS = 64 };
enum { REPEAT = 256, VERSION, FIRST_OWN, FIRST_OPTION = FIRST_OWN + OWN_FLAGS };
enum { NAME_BYTES = 32, MOST_REPEATS = 1000000 };

typedef struct {
    char text[NAME_BYTES];
} flag_name;

static flag_name hyphenated(const char *name) {
    flag_name flag;
    (void)snprintf(flag.text, sizeof flag.text, "%s", name);
    for (char *c = flag.text; (c = strchr(c, '_'));)
        *c = '-';
    return flag;
}

/* Such an option may stand alone, for "on". */
static bool is_switch(const mfs_field *option) {
    return strcmp(option->range, "off|on") == 0;
}

static void print_help(void) {
    (void)fputs(
        "Usage: mfsolve A [B] [-o X] [FLAG]...\n"
        "Solves the sparse system A X = B.\n\n"
        "A is a Matrix Market, Rutherford-Boeing or Harwell-Boeing file. B is a Matrix Market\n"
        "file or plain columns of numbers; without it, the right-hand side is the one in A's\n"
        "file, or else A times ones. Inputs may be gzipped, and - is standard input or output.\n\n"
        "  -o, --output X      write the solution, as a Matrix Market array\n"
        "  --repeat N          factor and solve N times, and report the median times\n",
        stdout);
    for (const own_flag *flag = own_flags; flag < own_flags + OWN_FLAGS; flag++)
        if (flag->meaning)
            printf("  --%s %-*s %s\n", flag->name, 16 - (int)strlen(flag->name),
                   flag->argument ? flag->argument : "", flag->meaning);
    (void)fputs("  --ordering P        take the ordering from such a file\n"
                "  -h, --help          print this text\n"
                "  --version           print the version\n\n"
                "Options of the solver:\n",
                stdout);
    for (int32_t i = 0; mfs_option(i); i++) {
        const mfs_field *option = mfs_option(i);
        printf(is_switch(option) ? "  --%s [%s] (default %s)\n        %s\n"
                                 : "  --%s %s (default %s)\n        %s\n",
               hyphenated(option->name).text, option->range, option->initial, option->meaning);
    }
    puts("\nExit status: 0 solved; 2 bad input or usage; 3 no trustworthy solution;\n"
         "4 memory, device or output failure.");
}

static int misuse(const char *subject, const char *message) {
    if (message)
        complain(subject, message);
    (void)fputs("Try 'mfsolve --help'.\n", stderr);
    return EXIT_BAD_INPUT;
}

static int take_option(mfs_solver *solver, const char *name, const char *value, request *asked) {
    bool accepted = mfs_set(solver, name, value) == MFS_OK;
    if (strcmp(name, "ordering") == 0) {
        asked->input[IN_ORDERING] = accepted ? NULL : value;
        if (accepted || strcmp(value, "-") == 0 || access(value, F_OK) == 0)
            return GO_ON;
        complain(value, "no such file, nor the name of an ordering");
    }
    if (!accepted)
        return misuse(NULL, mfs_last_error(solver));
    if (strcmp(name, "backend") == 0)
        asked->backend = value;
    if (strcmp(name, "gpu") == 0)
        asked->gpu = value;
    if (strcmp(name, "singular") == 0)
        asked->refuses_singular = strcmp(value, "refuse") == 0;
    if (strcmp(name, "threads") == 0)
        asked->threads = (int)strtod(value, NULL);
    return GO_ON;
}

static int take_repeat(const char *value, request *asked) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MOST_REPEATS)
        return misuse(value, "--repeat takes a whole number from 1 to a million");
    asked->repeat = (int)count;
    return GO_ON;
}

/* getopt_long leaves the word after a switch among the files. */
static const char *take_switch(const char *next) {
    if (!next || (strcmp(next, "on") != 0 && strcmp(next, "off") != 0))
        return "on";
    optind++;
    return next;
}

static int take_own_flag(const own_flag *flag, request *asked) {
    char *place = (char *)asked + flag->place;
    if (flag->argument)
        *(const char **)place = optarg;
    else
        *(bool *)place = true;
    return GO_ON;
}

static int take_flag(int flag, const char *next, mfs_solver *solver, request *asked) {
    switch (flag) {
    case 'o':
        asked->output[OUT_SOLUTION] = optarg;
        return GO_ON;
    case REPEAT:
        return take_repeat(optarg, asked);
    case 'h':
        print_help();
        return EXIT_SUCCESS;
    case VERSION:
        puts("mfsolve " MFS_VERSION);
        return EXIT_SUCCESS;
    case '?':
        return misuse(NULL, NULL); /* getopt_long has said why */
    default:
        if (flag < FIRST_OPTION)
            return take_own_flag(&own_flags[flag - FIRST_OWN], asked);
        return take_option(solver, mfs_option(flag - FIRST_OPTION)->name,
                           optarg ? optarg : take_switch(next), asked);
    }
}

static int take_files(int count, char **files, request *asked) {
    if (count < 1)
        return misuse(NULL, "name the file of a matrix");
    if (count > 2)
        return misuse(files[2], "one file too many: the solution's file follows -o");
    asked->input[IN_MATRIX] = files[0];
    asked->input[IN_SIDES] = count > 1 ? files[1] : NULL;
    int piped = 0;
    for (int i = 0; i < INPUTS; i++)
        piped += asked->input[i] && strcmp(asked->input[i], "-") == 0;
    if (piped > 1)
        return misuse(NULL, "only one file can come from standard input");
    return GO_ON;
}

/* What is wrong with these flags together, or NULL. */
static const char *clash_in(const request *asked) {
    const char *const *output = asked->output;
    bool keeps = asked->input[IN_KEPT], condenses = output[OUT_SCHUR] || output[OUT_CONDENSED];
    bool solves = output[OUT_SOLUTION] || output[OUT_NULL_SPACE];
    if (asked->analyse_only && (solves || condenses || asked->condition || asked->determinant))
        return "--analyse-only leaves no factor and no solution for the other flags";
    if (asked->transposed && asked->adjoint)
        return "choose one of --transposed and --adjoint";
    if (output[OUT_NULL_SPACE] && asked->refuses_singular)
        return "--null-space accepts a singular matrix, which --singular refuse forbids";
    if (keeps && solves)
        return "--keep leaves no solution or null space: write --schur and --condensed instead";
    if (keeps && operation_of(asked))
        return "--keep condenses A itself, not its transpose";
    return condenses && !keeps ? "--schur and --condensed need --keep" : NULL;
}

int parse_arguments(int count, char **arguments, mfs_solver *solver, request *asked) {
    struct option flags[4 + OWN_FLAGS + 2 * MOST_OPTIONS + 1] = {
        {"output", required_argument, NULL, 'o'},
        {"repeat", required_argument, NULL, REPEAT},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, VERSION}};
    struct option *next = flags + 4;
    for (int i = 0; i < OWN_FLAGS; i++)
        *next++ =
            (struct option){own_flags[i].name, own_flags[i].argument != NULL, NULL, FIRST_OWN + i};
    flag_name names[MOST_OPTIONS];
    for (int32_t i = 0; i < MOST_OPTIONS && mfs_option(i); i++) {
        names[i] = hyphenated(mfs_option(i)->name);
        int takes = is_switch(mfs_option(i)) ? optional_argument : required_argument;
        *next++ = (struct option){names[i].text, takes, NULL, FIRST_OPTION + i};
        *next++ = (struct option){mfs_option(i)->name, takes, NULL, FIRST_OPTION + i};
    }
    *asked = (request){.backend = "auto", .gpu = "-1", .repeat = 1};
    for (int flag; (flag = getopt_long(count, arguments, "o:h", flags, NULL)) != -1;) {
        int status = take_flag(flag, arguments[optind], solver, asked);
        if (status != GO_ON)
            return status;
    }
    if (asked->threads == 0)
        asked->threads = omp_get_max_threads();
    if (clash_in(asked))
        return misuse(NULL, clash_in(asked));
    if (asked->output[OUT_NULL_SPACE])
        mfs_set(solver, "singular", "allow");
    return take_files(count - optind, arguments + optind, asked);
}

unsigned operation_of(const request *asked) {
    return asked->transposed ? MFS_TRANSPOSED : asked->adjoint ? MFS_ADJOINT : 0;
}
