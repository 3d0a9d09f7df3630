/* The command line of yoke bench. */
#include "bench.h"

#include "kept.h"
#include "runtime/base/parse.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const contender_names[] = {
    "yoke",     "yoke-cpu", "yoke-gpu",          "traced",   "reproducible",
    "native",   "untuned",  "one-by-one",        "fp64",     "uncapped",
    "clblast",  "resident", "copy-compute-copy", "cublasxt", "nvblas",
    "openblas", "loop",     "copy-limit",        NULL};
const char *const memory_names[] = {"malloc", "page-locked", "device", NULL};
const char *const type_names[] = {"f32", "f64", "cf32", "cf64", NULL};

static const char *const commands[] = {"sweep", "small-chain",    "first-call",
                                       "cg",    "resident-chain", NULL};
static const int64_t default_orders[] = {
    [SWEEP] = 4096, [SMALL_CHAIN] = 32,      [FIRST_CALL] = 4096,
    [CG] = 8192,    [RESIDENT_CHAIN] = 1024, [ONE_JOB] = 4096};

static const char help[] =
    "usage: yoke bench OPERATION [N] [OPTION]...\n"
    "       yoke bench sweep [N] [--type T] [--json]\n"
    "       yoke bench small-chain [N] [--k K] [--repeats R] [--json]\n"
    "       yoke bench first-call [N] [--repeats R] [--json]\n"
    "       yoke bench cg [N] [--baselines none] [--repeats R] [--json]\n"
    "       yoke bench resident-chain [N] [--k K] [--baselines none] [--repeats R] [--json]\n"
    "       yoke bench list         a job on each line of standard input, and a line for each\n"
    "       yoke bench ranks ...    under mpirun; it has its own help\n"
    "\n"
    "Times an operation of order N (default 4096) from host memory to host memory, verifies every\n"
    "result, and times its baselines in the same run. The sweep compares the drop-in with\n"
    "OpenBLAS alone, for many routines and shapes at orders from 4 to N. The small chain is K\n"
    "(default 100,000) dependent products of order N (default 32, at most 128). first-call\n"
    "compares the extra time of a process's first gemm on the GPU with a bare CUDA program's.\n"
    "cg is 200 steps of conjugate gradients (default N 8192), and resident-chain is K (default\n"
    "1000) dependent products (default N 1024). Both are compared with cuBLAS on resident data.\n"
    "\n"
    "OPERATION is one of these:";

static const char help_after_jobs[] =
    "\nsygvx finds the lowest K eigenpairs (default N/5). gemqrt applies K reflectors.\n"
    "chain is gemm, potrf and potrs, waited for once. gemv and\n"
    "spmm are 100 products in a row with one kept matrix. The sparse one has 10 nonzeros in a\n"
    "row, and multiplies K columns (default 64).\n"
    "\n"
    "  --m M             rows of a rectangular matrix (default N); for the square systems and\n"
    "                    chain, the number of right-hand sides (default 256)\n"
    "  --k K             inner dimension (default N; for chain, N/8); for least squares, the\n"
    "                    number of right-hand sides (default 1)\n"
    "  --batch COUNT     a batch of that many items, or with auto, of 512 MiB an operand\n"
    "  --smallest S      the items' orders are mixed, from S to N\n"
    "  --precision P     what the mixed solvers factor in: tf32 (default) or fp32\n"
    "  --random          a random matrix for gesv and gesv-mixed, not a well-conditioned one;\n"
    "                    for spmm, columns at random and not a stencil\n"
    "  --graded          gemm's factors have opposed scales, which the INT8 units must refuse\n"
    "  --values          syev, geev and gesvd compute no vectors\n"
    "  --type T          f32, f64 (default), cf32 or cf64\n"
    "  --memory KIND     malloc (default), page-locked or device\n"
    "  --layout L        col (default) or row; the baselines always get col\n"
    "  --repeats R       timed runs of each contender, of which the best counts (default 3)\n"
    "  --baselines LIST  all (default), none, or some of these with commas between: one-by-one,\n"
    "                    fp64, resident, copy-compute-copy, cublasxt, nvblas, openblas, "
    "copy-limit;\n"
    "                    with YOKE_DEVICE_MEMORY set: uncapped;\n"
    "                    for a batch: yoke-cpu, yoke-gpu, copy-compute-copy, loop;\n"
    "                    and only by name: traced (with a timeline and a profile), untuned,\n"
    "                    native (without the INT8 units),\n"
    "                    reproducible, clblast (a real gemm, resident on OpenCL's first device)\n"
    "                    and sides (one run on the cores alone, and one on the GPU alone)\n"
    "  --slow-gpu FACTOR slow a CUDA GPU to FACTOR times the cores' rate of FP64 gemm. Yoke's\n"
    "                    first call counts, without the INT8 units. The only baseline is sides\n"
    "  --beside-loop     also time the call while an OpenMP loop computes on all the cores.\n"
    "                    Baselines run only by name. With either option, R is 1 unless given\n"
    "  --drop-in         call Yoke through libyoke_blas, and time NVBLAS too\n"
    "  --json            print JSON rather than a table\n";

static const char *const operations[] = {
#define JOB(ID, name, ...) name,
#include "routines/table.def"
    "chain", NULL};
static const enum routine_id routines[] = {
#define JOB(ID, ...) ID,
#include "routines/table.def"
    CHAIN};

/* Negative if it could not write. */
static int print_help(FILE *file)
{
    enum { IN_A_LINE = 12 };
    fputs(help, file);
    for (int i = 0; operations[i]; i++)
        fprintf(file, "%s%s", i % IN_A_LINE ? " " : "\n  ", operations[i]);
    return fputs(help_after_jobs, file);
}

static bool choose(const char *what, const char *text, const char *const *choices, int64_t *index)
{
    if (parse_choice(text, choices, index))
        return true;
    fprintf(stderr, "yoke: %s is \"%s\", but must be one of", what, text);
    for (int i = 0; choices[i]; i++)
        fprintf(stderr, "%s %s", i ? "," : "", choices[i]);
    fputc('\n', stderr);
    return false;
}

static bool count(const char *what, const char *text, int most, int64_t *number)
{
    if (parse_count(text, number) && *number <= most)
        return true;
    complain("%s is \"%s\", but must be a whole number from 1 to %d", what, text, most);
    return false;
}

static bool take_factor(const char *text, double *factor)
{
    char *end;
    *factor = strtod(text, &end);
    if (!*end && isfinite(*factor) && *factor >= 0.01)
        return true;
    complain("--slow-gpu is \"%s\", but must be a number of at least 0.01", text);
    return false;
}

static bool choose_baselines(char *list, struct options *options)
{
    const char *names[CONTENDERS + 1];
    memcpy(names, contender_names, sizeof names);
    names[YOKE] = "sides";
    bool all = options->all_baselines = strcasecmp(list, "all") == 0;
    options->sides = false;
    for (int i = YOKE + 1; i < CONTENDERS; i++)
        options->wanted[i] = all && (i < TRACED || i > UNTUNED) && i != CLBLAST;
    if (all || strcasecmp(list, "none") == 0)
        return true;
    for (char *name; (name = strsep(&list, ", "));) {
        int64_t index;
        if (*name && !choose("a baseline", name, names, &index))
            return false;
        if (*name && index == YOKE)
            options->sides = true;
        else if (*name)
            options->wanted[index] = true;
    }
    return true;
}

static bool take_option(int option, char *text, struct options *options)
{
    static const char *const layouts[] = {"col", "row", NULL};
    static const char *const precisions[] = {"fp32", "tf32", NULL};
    int64_t index = 0, number = 0;
    bool good = true;
    switch (option) {
    case 'm':
        return count("--m", text, INT_MAX, &options->job.m);
    case 'k':
        return count("--k", text, INT_MAX, &options->job.k);
    case 'B':
        options->batch = true;
        return strcasecmp(text, "auto") == 0 || count("--batch", text, INT_MAX, &options->count);
    case 's':
        return count("--smallest", text, INT_MAX, &options->job.smallest);
    case 'b':
        return choose_baselines(text, options);
    case 'S':
        return take_factor(text, &options->slow_gpu);
    case 'L':
        options->beside_loop = true;
        break;
    case 't':
        good = choose("--type", text, type_names, &index);
        options->job.type = YOKE_F32 + index;
        break;
    case 'M':
        good = choose("--memory", text, memory_names, &index);
        options->memory = index;
        break;
    case 'l':
        good = choose("--layout", text, layouts, &index);
        options->row_major = index;
        break;
    case 'r':
        good = count("--repeats", text, MAX_REPEATS, &number);
        options->repeats = (int)number;
        break;
    case 'p':
        good = choose("--precision", text, precisions, &index);
        options->job.precision = YOKE_FACTOR_IN_FP32 + index;
        break;
    case 'R':
        options->job.random_system = true;
        break;
    case 'G':
        options->job.is_graded = true;
        break;
    case 'V':
        options->job.values_alone = true;
        break;
    case 'd':
        options->through_dropin = true;
        break;
    case 'j':
        options->json = true;
        break;
    default: /* getopt has said why */
        good = false;
    }
    return good;
}

static bool shares_the_node(const struct options *options)
{
    return options->slow_gpu > 0 || options->beside_loop || options->sides;
}

static bool has_default_form(const struct options *options)
{
    return options->job.type == YOKE_F64 && !options->job.m && !options->batch &&
           !options->job.values_alone && !options->through_dropin && !options->row_major &&
           options->memory == MALLOC && !shares_the_node(options);
}

static bool wants_other_settings(const struct options *options)
{
    return options->wanted[TRACED] || options->wanted[REPRODUCIBLE] || options->wanted[NATIVE] ||
           options->wanted[UNTUNED];
}

static bool suits_device_memory(const struct options *options)
{
    return !options->through_dropin && options->command != SWEEP && !options->batch &&
           !is_kept(&options->job) && !is_mixed(&options->job) && !wants_other_settings(options);
}

/* These jobs are long, so they run only the baselines that their figures need. */
static const char *complaint_about_sharing(struct options *options)
{
    const struct job *job = &options->job;
    if (options->through_dropin || options->command == SWEEP || options->batch || is_kept(job) ||
        options->memory == DEVICE)
        return "--slow-gpu, --beside-loop and sides take no batch, sweep, --drop-in, gemv, spmm or "
               "--memory device";
    if (options->all_baselines) {
        memset(options->wanted, 0, sizeof options->wanted);
        options->sides = options->slow_gpu > 0;
    }
    if (options->slow_gpu == 0)
        return NULL;
    if (options->beside_loop || memchr(options->wanted, true, sizeof options->wanted))
        return "--slow-gpu takes neither --beside-loop nor any baseline but sides";
    return job->type != YOKE_F64 || is_mixed(job) || is_spectral(job->routine)
               ? "--slow-gpu takes only f64, and neither syev, sygvx, geev, gesvd nor a mixed "
                 "solver"
               : NULL;
}

static const char *complaint_about_batch(const struct options *options)
{
    const struct job *job = &options->job;
    if (job->smallest && (!options->batch || job->m || job->k))
        return "--smallest needs --batch, and takes neither --m nor --k";
    return options->batch && (job->values_alone || job->routine == HEGVX)
               ? "--batch takes neither --values nor sygvx"
               : NULL;
}

/* Returns NULL, or what is wrong with the options together. */
static const char *describe_job(struct options *options)
{
    struct job *job = &options->job;
    const char *complaint = shares_the_node(options) ? complaint_about_sharing(options) : NULL;
    complaint = complaint ? complaint : complaint_about_batch(options);
    if (complaint)
        return complaint;
    if (options->through_dropin && (options->row_major || is_mixed(job)))
        return "--drop-in takes neither --layout row nor a mixed solver";
    if ((options->through_dropin || options->command == SWEEP) && (options->batch || is_kept(job)))
        return "--drop-in and sweep take neither --batch, gemv nor spmm";
    if (wants_other_settings(options) && (options->through_dropin || is_kept(job)))
        return "the baselines traced, reproducible, native and untuned take neither --drop-in, "
               "gemv nor spmm";
    if (options->memory == DEVICE && !suits_device_memory(options))
        return "--memory device takes no batch, sweep, --drop-in, gemv, spmm, mixed solver, "
               "traced, reproducible, native or untuned";
    for (int who = YOKE + 1; options->memory == DEVICE && who < CONTENDERS; who++)
        options->wanted[who] &= who == RESIDENT;
    if (options->command == SWEEP && job->n < 4)
        return "the sweep starts at 4, so N must be at least that";
    complaint = job_describe(job);
    if (!complaint && options->batch)
        return job_make_batch(job, options->count);
    job->flops *= is_kept(job) ? PRODUCTS : 1;
    return complaint;
}

static const char *complaint_about_command(struct options *options)
{
    const struct job *job = &options->job;
    const bool is_plain = has_default_form(options);
    switch (options->command) {
    case FIRST_CALL:
        return is_plain && !job->k ? NULL : "first-call takes only N, --repeats and --json";
    case SMALL_CHAIN:
        return is_plain && job->n <= 128
                   ? NULL
                   : "small-chain takes an N of at most 128, and only --k, --repeats and --json";
    case CG:
        return is_plain && !job->k && job->n >= 100
                   ? NULL
                   : "cg takes an N of at least 100, and only --baselines, --repeats and --json";
    case RESIDENT_CHAIN:
        return is_plain ? NULL
                        : "resident-chain takes only N, --k, --baselines, --repeats and --json";
    default:
        return describe_job(options);
    }
}

int parse_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"m", required_argument, NULL, 'm'},
                                          {"k", required_argument, NULL, 'k'},
                                          {"batch", required_argument, NULL, 'B'},
                                          {"smallest", required_argument, NULL, 's'},
                                          {"type", required_argument, NULL, 't'},
                                          {"memory", required_argument, NULL, 'M'},
                                          {"layout", required_argument, NULL, 'l'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"baselines", required_argument, NULL, 'b'},
                                          {"precision", required_argument, NULL, 'p'},
                                          {"random", no_argument, NULL, 'R'},
                                          {"graded", no_argument, NULL, 'G'},
                                          {"values", no_argument, NULL, 'V'},
                                          {"drop-in", no_argument, NULL, 'd'},
                                          {"slow-gpu", required_argument, NULL, 'S'},
                                          {"beside-loop", no_argument, NULL, 'L'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    *options = (struct options){.job = {.type = YOKE_F64, .precision = YOKE_FACTOR_IN_TF32}};
    choose_baselines((char[]){"all"}, options);
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'h')
            return print_help(stdout) < 0;
        if (!take_option(option, optarg, options))
            return EXIT_USAGE;
    }
    int64_t chosen = 0;
    int words = argc - optind;
    if (words < 1 || words > 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    options->command = parse_choice(argv[optind], commands, &chosen) ? chosen : ONE_JOB;
    if (!options->repeats)
        options->repeats = options->slow_gpu > 0 || options->beside_loop ? 1 : 3;
    options->job.n = default_orders[options->command];
    chosen = 0;
    if ((options->command == ONE_JOB &&
         !choose("the operation", argv[optind], operations, &chosen)) ||
        (words == 2 && !count("N", argv[optind + 1], INT_MAX, &options->job.n)))
        return EXIT_USAGE;
    options->job.routine = routines[chosen];
    const char *complaint = complaint_about_command(options);
    if (complaint)
        complain("%s", complaint);
    return complaint ? EXIT_USAGE : -1;
}
