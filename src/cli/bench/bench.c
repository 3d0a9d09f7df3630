/* Runs Yoke and its baselines on one job, and verifies every run. */
#include "bench.h"

#include "kept.h"
#include "runtime/base/base.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGEST_FOR_OPENBLAS = 8192 };
enum { RUNS_TO_LEARN = 5 }; /* so that the timing history has seen each route twice */

double seconds_now(void)
{
    return 1e-9 * (double)nanoseconds_now();
}

double cpu_seconds_now(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

int core_count(void)
{
    cpu_set_t allowed[8]; /* as many as Linux supports */
    return sched_getaffinity(0, sizeof allowed, allowed) == 0 ? CPU_COUNT_S(sizeof allowed, allowed)
                                                              : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, int count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}

static void *allocate(const struct options *options, size_t bytes)
{
    return options->memory == PAGE_LOCKED ? yoke_malloc(bytes) : malloc(bytes ? bytes : 1);
}

static void release(const struct options *options, void *memory)
{
    if (options->memory == PAGE_LOCKED)
        yoke_free(memory);
    else
        free(memory);
}

/* Waits until the idle threads of OpenMP and OpenBLAS stop spinning, since they would slow any
 * contender but OpenBLAS. */
static void wait_for_quiet(const struct options *options, enum contender who)
{
    static bool openblas_spins;
    if (openblas_spins && who != OPENBLAS)
        usleep(UNTIL_OPENBLAS_RESTS);
    else if (options->job.flops > 1e7 || options->batch)
        usleep(UNTIL_OPENMP_RESTS);
    openblas_spins = who == OPENBLAS || options->through_dropin;
}

/* Keeps the best time and the worst residual. */
static bool run_once(struct options *options, enum contender who, runner *go, struct run *run,
                     struct result *result)
{
    run->job = &options->job;
    job_fill(&options->job, options->row_major && who <= UNCAPPED, false);
    wait_for_quiet(options, who);
    if (who == YOKE) /* so that yoke draw can find the run */
        yoke_region_begin(job_names[options->job.routine]);
    result->error = go(run);
    if (who == YOKE)
        yoke_region_end();
    if (result->error)
        return false;
    double residual = job_residual(&options->job);
    if (!(residual <= result->residual) && !isnan(result->residual))
        result->residual = residual;
    if (!result->ran || run->seconds < result->seconds) {
        result->seconds = run->seconds;
        result->cpu_seconds = run->cpu_seconds;
        result->sweep_rate = run->sweep_rate;
        result->tile = run->tile;
    }
    result->ran = true;
    return true;
}

const char *time_auxiliary(enum routine_id routine, int64_t order, enum contender who, runner *go,
                           int count, double seconds[])
{
    struct options options = {.job = {.routine = routine, .type = YOKE_F64, .n = order}};
    struct matrix *matrices = options.job.matrices;
    struct result result = {.error = job_describe(&options.job)};
    for (int i = 0; i < MATRICES && !result.error; i++)
        if (!(matrices[i].data = allocate(&options, matrix_size(&options.job, i))))
            result.error = "there is not enough memory";
    if (!result.error)
        job_fill(&options.job, false, true);
    struct run run = {0};
    for (int i = 0; i < count && !result.error; i++) {
        run_once(&options, who, go, &run, &result);
        seconds[i] = run.seconds;
    }
    for (int i = 0; i < MATRICES; i++)
        release(&options, matrices[i].data);
    return result.error || result.residual < RESIDUAL_LIMIT ? result.error : "a result is wrong";
}

/* These take turns with Yoke's own runs, since a host's load drifts by more than they differ. Their
 * order alternates, so that none always follows the same other. */
static void time_other_settings(struct options *options, struct results *results, int round)
{
    static runner *const runners[] = {
        [CORES_ALONE] = run_on_cores,      [GPU_ALONE] = run_on_gpu, [TRACED] = run_traced,
        [REPRODUCIBLE] = run_reproducible, [NATIVE] = run_native,    [UNTUNED] = run_untuned};
    for (int turn = CORES_ALONE; turn <= UNTUNED; turn++) {
        enum contender who = round % 2 ? CORES_ALONE + UNTUNED - turn : turn;
        bool applies = who >= TRACED || (options->batch && yoke_gpu_count() > 0);
        if (applies && options->wanted[who] && !results->of[who].error)
            run_once(options, who, runners[who], &(struct run){0}, &results->of[who]);
    }
}

static runner *runner_for(const struct options *options)
{
#ifdef YOKE_WITH_CUDA
    if (options->memory == DEVICE)
        return run_in_device_memory;
#endif
    return options->through_dropin ? run_dropin : is_kept(&options->job) ? run_kept : run_yoke;
}

/* The loop runs alone just before, for about as long, since a host's load drifts. */
static void time_beside_loop(struct options *options, struct results *results)
{
    const double longest = 0.5; /* seconds */
    double alone = loop_alone(fmin(results->of[YOKE].seconds, longest));
    results->sweep_rate_alone = fmax(results->sweep_rate_alone, alone);
    if (!run_once(options, YOKE, run_yoke, &(struct run){.beside_loop = true}, &results->beside))
        results->of[YOKE].error = results->beside.error;
}

/* The first call is reported by itself, and a batch's next few choose its route. */
static bool warm_up(struct options *options, struct results *results, runner *go)
{
    struct run run = {0};
    if (!run_once(options, YOKE, go, &run, &results->of[YOKE]))
        return false;
    results->first_call = run.seconds;
    results->of[YOKE].ran = false;
    for (int i = 0; options->batch && yoke_gpu_count() > 0 && i < RUNS_TO_LEARN; i++) {
        job_fill(&options->job, options->row_major, false);
        usleep(UNTIL_OPENMP_RESTS);
        go(&run);
    }
    return true;
}

static void time_yoke(struct options *options, struct results *results, int repeats)
{
    struct result *result = &results->of[YOKE];
    struct run run = {0};
    static double times[MAX_REPEATS];
    for (int i = 0; i < repeats && !result->error; i++) {
        double on_cpu = yoke_counter("cpu_flops"), on_gpu = yoke_counter("gpu_flops");
        double up = yoke_counter("uploaded_bytes"), down = yoke_counter("downloaded_bytes");
        if (!run_once(options, YOKE, runner_for(options), &run, result))
            return;
        on_cpu = yoke_counter("cpu_flops") - on_cpu;
        on_gpu = yoke_counter("gpu_flops") - on_gpu;
        results->gpu_share = on_gpu > 0 ? on_gpu / (on_cpu + on_gpu) : 0;
        results->uploaded = yoke_counter("uploaded_bytes") - up;
        results->downloaded = yoke_counter("downloaded_bytes") - down;
        results->iterations = run.iterations;
        results->slowest_submit = fmax(results->slowest_submit, run.slowest_submit);
        times[i] = run.seconds;
        time_other_settings(options, results, i);
        if (options->beside_loop)
            time_beside_loop(options, results);
    }
    results->median = median_of(times, repeats);
    results->slowest = times[repeats - 1];
}

/* Yoke must find the GPU's rate within one call, so the first is the one that counts. */
static void time_with_slow_gpu(struct options *options, struct results *results)
{
    const char **error = &results->of[YOKE].error;
#ifdef YOKE_WITH_CUDA
    *error = slow_the_gpu(options, &results->gemm_rates);
#else
    *error = "--slow-gpu needs a build of Yoke with CUDA";
#endif
    time_yoke(options, results, 1);
    results->first_call = results->of[YOKE].seconds;
    for (int i = 1; i < options->repeats && !*error; i++)
        if (!run_once(options, YOKE, run_yoke, &(struct run){0}, &results->later))
            *error = results->later.error;
}

/* One run more than Yoke's timed ones, as the first of each is a warm-up. A long one needs none. */
static void time_baseline(struct options *options, struct results *results, enum contender who,
                          runner *go, int tile)
{
    const double long_seconds = 6;
    struct run run = {.tile = tile};
    for (int i = 0; options->wanted[who] && i <= options->repeats; i++) {
        if (!run_once(options, who, go, &run, &results->of[who]) ||
            results->of[who].seconds > long_seconds)
            return;
        /* Only a batch's best baseline matters, so stop repeating one that is far slower. */
        if (options->batch && i > 0 && results->of[who].seconds > 4 * results->of[YOKE].seconds)
            return;
    }
}

#ifdef YOKE_WITH_CUDA
/* No schedule can beat the bytes that must move, at the best rates that any method reaches. */
static void find_copy_limit(const struct options *options, struct results *results)
{
    const size_t bytes = (size_t)2 << 30;
    struct result *limit = &results->of[COPY_LIMIT];
    double *rates = results->copy_rates;
    void *buffer = allocate(options, bytes);
    if (buffer)
        memset(buffer, 1, bytes);
    limit->error = buffer ? measure_yoke_copies(buffer, bytes, rates) : "not enough host memory";
    if (!limit->error)
        limit->error = measure_cuda_copies(buffer, bytes, rates);
    release(options, buffer);
    double up = job_bytes(&options->job, false), down = job_bytes(&options->job, true);
    rates[COPY_BOTH] = fmax(rates[COPY_BOTH], fmax(rates[COPY_UP], rates[COPY_DOWN]));
    limit->seconds =
        fmax(fmax(up / rates[COPY_UP], down / rates[COPY_DOWN]), (up + down) / rates[COPY_BOTH]);
    limit->ran = !limit->error;
}

static void time_gpu_baselines(struct options *options, struct results *results)
{
    const struct job *job = &options->job;
    if (is_kept(job)) {
        time_baseline(options, results, RESIDENT, run_kept_resident, 0);
        return;
    }
    if (options->wanted[COPY_LIMIT])
        find_copy_limit(options, results);
    if (!cuda_has_job(job))
        return;
    time_baseline(options, results, RESIDENT, run_resident, 0);
    time_baseline(options, results, COPY_COMPUTE_COPY, run_copy_compute_copy, 0);
    int64_t longest = job->m > job->n ? job->m : job->n;
    for (int tile = 2048; is_level3(job->routine) && tile <= 8192; tile *= 2)
        if (tile == 2048 || tile / 2 < longest ||
            tile / 2 < job->k) /* or the last tile already covered it all */
            time_baseline(options, results, CUBLASXT, run_cublasxt, tile);
    if (options->through_dropin && is_level3(job->routine))
        time_baseline(options, results, NVBLAS, run_nvblas, 8192);
}
#endif

static void time_batch_baselines(struct options *options, struct results *results)
{
#ifdef YOKE_WITH_CUDA
    const struct job *job = &options->job;
    bool vendor_has_it = job->routine == GEMM || job->routine == POTRF ||
                         (job->routine == GETRF && job->m == job->n);
    if (yoke_gpu_count() > 0 && vendor_has_it && !job->offsets)
        time_baseline(options, results, COPY_COMPUTE_COPY, run_copy_compute_copy, 0);
#endif
    time_baseline(options, results, LOOP, run_loop, 0);
}

static void time_baselines(struct options *options, struct results *results)
{
    const struct job *job = &options->job;
    if (yoke_gpu_count() > 0 && strcasecmp(yoke_get("device_memory"), "auto") != 0 &&
        !is_kept(job) && !options->through_dropin)
        time_baseline(options, results, UNCAPPED, run_uncapped, 0);
    if (options->sides && !options->batch) {
        run_once(options, CORES_ALONE, run_on_cores, &(struct run){0}, &results->of[CORES_ALONE]);
        run_once(options, GPU_ALONE, run_on_gpu, &(struct run){0}, &results->of[GPU_ALONE]);
    }
    time_baseline(options, results, CLBLAST, run_clblast, 0);
    if (job->count) {
        time_batch_baselines(options, results);
        return;
    }
    if (is_mixed(job))
        time_baseline(options, results, FP64, run_fp64, 0);
    else if (job->step_count > 1)
        time_baseline(options, results, ONE_BY_ONE, run_one_by_one, 0);
#ifdef YOKE_WITH_CUDA
    if (yoke_gpu_count() > 0)
        time_gpu_baselines(options, results);
#endif
    const bool is_quick = job->flops <= flops_of(job->type, pow(LARGEST_FOR_OPENBLAS, 3));
    if (!is_kept(job) && (is_quick || !options->all_baselines))
        time_baseline(options, results, OPENBLAS, run_openblas, 0);
}

static int check_residual(const char *name, const struct result *result)
{
    return result->residual < RESIDUAL_LIMIT
               ? EXIT_SUCCESS
               : complain("the result of %s is wrong: its scaled residual is %g", name,
                          result->residual);
}

static int check_residuals(const struct results *results)
{
    int status = check_residual("a later call", &results->later);
    status |= check_residual("the call beside the loop", &results->beside);
    for (int who = 0; who < CONTENDERS; who++)
        status |= check_residual(contender_names[who], &results->of[who]);
    return status;
}

static int compare(struct options *options, printer *print)
{
    struct results results = {0};
    job_fill(&options->job, options->row_major, true);
    if (options->slow_gpu > 0)
        time_with_slow_gpu(options, &results);
    else if (warm_up(options, &results, runner_for(options)))
        time_yoke(options, &results, options->repeats);
    if (results.of[YOKE].error)
        return complain("%s", results.of[YOKE].error);
    time_baselines(options, &results);
    if (!print(options, &results))
        return complain("the results could not be written");
    return check_residuals(&results);
}

int bench_job(struct options *options, printer *print)
{
    if (options->memory == DEVICE && yoke_gpu_count() == 0)
        return complain("--memory device needs a GPU, and yoke info says why none is in use");
    struct matrix *matrices = options->job.matrices;
    double needed = 0, present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < MATRICES; i++)
        needed += options->job.offsets ? (double)matrix_size(&options->job, i)
                                       : (double)matrices[i].rows * (double)matrices[i].cols *
                                             (double)element_bytes(matrices[i].type) *
                                             fmax(1, (double)options->job.count);
    bool allocated = needed < present;
    for (int i = 0; i < MATRICES && allocated; i++)
        allocated = (matrices[i].data = allocate(options, matrix_size(&options->job, i)));
    int status = allocated ? compare(options, print)
                           : complain("the matrices take %.1f GiB, and this machine has %.1f GiB",
                                      needed / 0x1p30, present / 0x1p30);
    for (int i = 0; i < MATRICES; i++)
        release(options, matrices[i].data);
    free(options->job.offsets);
    kept_forget();
    return status;
}

int bench(int argc, char **argv)
{
    if (argc == 2 && strcasecmp(argv[1], "list") == 0)
        return bench_list();
    struct options options;
    int status = parse_options(argc, argv, &options);
    if (status >= 0)
        return status;
    static int (*const mains[ONE_JOB])(const struct options *options) = {
        [SWEEP] = sweep,
        [SMALL_CHAIN] = small_chain,
        [FIRST_CALL] = first_call,
        [CG] = iterations,
        [RESIDENT_CHAIN] = iterations};
    if (options.command != ONE_JOB)
        return mains[options.command](&options);
    return bench_job(&options, options.json ? print_json : print_table);
}
