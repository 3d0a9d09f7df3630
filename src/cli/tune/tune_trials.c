/* Times the benchmark's jobs at growing sizes. */
#include "tune_trials.h"

#include "cli/bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUNS = 3 };
static const double LEAST_GAIN = 1.05;

PRINTF_LIKE(3, 4) static void record(struct tune_file *results, double value, const char *name, ...)
{
    struct tune_entry entry = {.value = llround(value)};
    va_list values;
    va_start(values, name);
    vsnprintf(entry.name, sizeof entry.name, name, values);
    va_end(values);
    if (tune_entry_is_valid(&entry) && results->count < TUNE_ENTRIES)
        results->entries[results->count++] = entry;
}

/* The deadline for the next turn, if the time left is split evenly. */
static double turn_until(double deadline, int turns_left)
{
    return seconds_now() + (deadline - seconds_now()) / turns_left;
}

static void close_job(struct job *job)
{
    for (int i = 0; i < MATRICES; i++)
        free(job->matrices[i].data);
}

/* False if it would take too much of the memory. */
static bool open_job(struct job *job, enum routine_id routine, yoke_type type, int64_t order)
{
    *job = (struct job){routine, type, .n = order};
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bool good = !job_describe(job) && job_bytes(job, false) < memory / 8;
    for (int i = 0; i < MATRICES && good; i++)
        good = (job->matrices[i].data = malloc(matrix_size(job, i) + 1));
    if (good)
        job_fill(job, false, true);
    else
        close_job(job);
    return good;
}

static const char *time_job(struct job *job, runner *go, bool verify, double *seconds)
{
    struct run run = {.job = job};
    job_fill(job, false, false);
    usleep(UNTIL_OPENMP_RESTS);
    const char *error = go(&run);
    *seconds = run.seconds;
    if (!error && verify && !(job_residual(job) < RESIDUAL_LIMIT))
        return "a result was wrong";
    return error;
}

/* On matrices from yoke_new, which stay on the device that computes them. */
static const char *time_resident_product(const struct job *job, double *best)
{
    yoke_matrix *from = wrap_matrix(job, A), *a = yoke_new(job->type, job->n, job->n);
    yoke_matrix *c = yoke_new(job->type, job->n, job->n);
    const char *error = await(yoke_lacpy(YOKE_ALL, from, a));
    *best = INFINITY;
    for (int run = 0; run < RUNS && !error; run++) {
        double start = seconds_now();
        error = await(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, a, a, 0, c));
        *best = fmin(*best, seconds_now() - start);
    }
    yoke_unwrap(from), yoke_unwrap(a), yoke_unwrap(c);
    return error;
}

static const char *tune_rate(struct tune_file *results, const char *side, yoke_type type,
                             double deadline)
{
    const double long_enough = 0.1;
    double rate = 0, seconds = 0;
    const char *error = NULL;
    struct job job;
    yoke_set("devices", side);
    for (int64_t order = 512; order <= 8192 && seconds < long_enough && !error; order *= 2) {
        bool may_stop = rate > 0 && strcmp(side, "cpu") == 0; /* a GPU needs large orders */
        if ((may_stop && seconds_now() + 8 * RUNS * seconds > deadline) ||
            !open_job(&job, GEMM, type, order))
            break;
        error = time_resident_product(&job, &seconds);
        rate = error ? rate : fmax(rate, job.flops / seconds);
        close_job(&job);
    }
    yoke_set("devices", NULL);
    printf("  gemm %s on the %s: %.1f Gflop/s\n", type_names[type - YOKE_F32], side, rate / 1e9);
    record(results, rate, "flops.%s.%s", side, type_names[type - YOKE_F32]);
    return rate > 0 ? NULL : error;
}

const char *tune_kernels(struct tune_file *results, double deadline)
{
    const char *error = NULL;
    for (int i = 0, count = yoke_gpu_count() > 0 ? 4 : 2; i < count && !error; i++)
        error = tune_rate(results, i < 2 ? "cpu" : "gpu", i % 2 ? YOKE_F32 : YOKE_F64,
                          turn_until(deadline, count - i));
    return error;
}

#ifdef YOKE_WITH_CUDA
static const char *tune_copy(struct tune_file *results, const char *kind, void *buffer,
                             size_t bytes, __typeof__(measure_cuda_copies) *measure)
{
    double rates[COPY_KINDS] = {0};
    if (!buffer)
        return "there is not enough host memory";
    memset(buffer, 1, bytes);
    const char *error = measure(buffer, bytes, rates);
    printf("  %s: %.1f GB/s up, %.1f down\n", kind, rates[COPY_UP] / 1e9, rates[COPY_DOWN] / 1e9);
    record(results, rates[COPY_UP], "bus.%s", kind);
    return error;
}
#endif

const char *tune_copies(struct tune_file *results, double deadline)
{
    const char *error = NULL;
    (void)results, (void)deadline; /* it takes a second at most */
    if (yoke_gpu_count() == 0) {
        puts("  none, since no GPU is in use");
        return NULL;
    }
#ifdef YOKE_WITH_CUDA
    const size_t bytes = 512 * MIB;
    void *pageable = malloc(bytes), *locked = yoke_malloc(bytes);
    error = tune_copy(results, "staged", pageable, bytes, measure_yoke_copies);
    error = error ? error : tune_copy(results, "direct", locked, bytes, measure_cuda_copies);
    free(pageable);
    yoke_free(locked);
#endif
    return error;
}

/* 0 leaves it to Yoke. */
static void set_tile(int64_t order)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, order);
    yoke_set("tile", order ? text : NULL);
}

/* A matrix keeps its tiles through a chain, so a product's must suit a factorization too. */
static bool suits_a_chain(int64_t order, int64_t tile)
{
    double best[2] = {INFINITY, INFINITY}, seconds;
    struct job job;
    if (!open_job(&job, CHAIN, YOKE_F64, order))
        return false;
    bool good = true;
    for (int i = 0; i < 2 * RUNS && good; i++) {
        set_tile(i % 2 ? tile : 0);
        good = !time_job(&job, run_yoke, false, &seconds);
        best[i % 2] = fmin(best[i % 2], seconds);
    }
    set_tile(0);
    close_job(&job);
    return good && best[1] < LEAST_GAIN * best[0];
}

/* A tile size replaces the default only if its median time beats the default's best. */
static const char *compare_tiles(struct tune_file *results, struct job *job, const char *side)
{
    enum { CHOICES = 5 }; /* the default, and a half to a sixteenth of the order */
    double seconds[CHOICES][RUNS] = {{0}};
    const char *error = NULL;
    for (int i = 0; i < RUNS * CHOICES && !error; i++) {
        int choice = i % CHOICES, run = i / CHOICES;
        set_tile(choice ? job->n >> choice : 0);
        seconds[choice][run] = INFINITY;
        bool hopeless = run > 0 && seconds[choice][0] > 1.5 * seconds[0][0];
        if (!hopeless && (choice == 0 || (job->n >> choice >= 128 && job->n >> choice <= 4096)))
            error = time_job(job, run_yoke, i == 0, &seconds[choice][run]);
    }
    set_tile(0);
    double usual[CHOICES];
    int best = 1;
    for (int choice = 0; choice < CHOICES; choice++) {
        usual[choice] = median_of(seconds[choice], RUNS);
        best = choice > 0 && usual[choice] < usual[best] ? choice : best;
    }
    double gain = seconds[0][0] / usual[best];
    printf("  %s %" PRId64 " on the %s: ", job_names[job->routine], job->n, side);
    if (error || gain < LEAST_GAIN) {
        puts("Yoke's own choice stands");
        return error;
    }
    bool is_kept = job->routine != GEMM || suits_a_chain(job->n, job->n >> best);
    printf("tiles of %" PRId64 " gain %.0f%%%s\n", job->n >> best, 100 * (gain - 1),
           is_kept ? "" : ", but slow a chain, so Yoke's own choice stands");
    if (is_kept)
        record(results, (double)(job->n >> best), "tile.%s.%s.%" PRId64, side,
               job_names[job->routine], job->n);
    return NULL;
}

/* With a GPU in use, matrices have its tiles wherever they are computed. */
const char *tune_tiles(struct tune_file *results, double deadline)
{
    bool has_gpu = yoke_gpu_count() > 0;
    const char *error = NULL;
    for (int i = 0; i < 2; i++) {
        double until = turn_until(deadline, 2 - i), expected = 0;
        struct job job;
        for (int64_t order = has_gpu ? 2048 : 1024; order <= 16384 && !error; order *= 2) {
            double start = seconds_now();
            if (start + expected > until || !open_job(&job, i ? GEMM : POTRF, YOKE_F64, order))
                break;
            error = compare_tiles(results, &job, has_gpu ? "gpu" : "cpu");
            close_job(&job);
            expected = (has_gpu ? 5 : 8) * (seconds_now() - start);
        }
    }
    return error;
}

static const char *time_both_sides(struct job *job, double *speedup)
{
    double best[2] = {INFINITY, INFINITY}, seconds;
    const char *error = NULL;
    for (int i = 0; i < 2 * RUNS && !error; i++) {
        error = time_job(job, i < RUNS ? run_yoke : run_openblas, i == 0, &seconds);
        best[i / RUNS] = fmin(best[i / RUNS], seconds);
    }
    usleep(UNTIL_OPENBLAS_RESTS);
    *speedup = best[1] / best[0];
    return error;
}

/* The first of two orders in a row at which the engine wins by the drop-in's margin. */
static const char *find_crossover(struct tune_file *results, enum routine_id routine,
                                  double deadline)
{
    static const int64_t orders[] = {256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144};
    const double margin = 1.25;
    const char *error = NULL, *name = routine == HEEV ? "syevd" : job_names[routine];
    double expected = 0, speedup;
    int tried = 0, wins = 0;
    struct job job;
    for (; tried < COUNT_OF(orders) && wins < 2 && !error; tried++) {
        double start = seconds_now();
        if ((tried > 0 && start + expected > deadline) ||
            !open_job(&job, routine, YOKE_F64, orders[tried]))
            break;
        error = time_both_sides(&job, &speedup);
        close_job(&job);
        wins = !error && speedup > margin ? wins + 1 : 0;
        expected = 3 * (seconds_now() - start);
    }
    if (wins == 2) {
        printf("  d%s: the engine beats OpenBLAS from %" PRId64 "\n", name, orders[tried - 2]);
        record(results, (double)orders[tried - 2], "crossover.d%s", name);
    } else if (tried > 0) {
        printf("  d%s: none found up to %" PRId64 "\n", name, orders[tried - 1]);
    }
    return error;
}

const char *tune_crossovers(struct tune_file *results, double deadline)
{
    static const enum routine_id routines[] = {GEMM, SYRK, TRSM, POTRF, GETRF, GEQRF, HEEV};
    const char *error = NULL;
    if (!open_openblas()) {
        puts("  none, since there is no libopenblas.so.0 to compare with");
        return NULL;
    }
    for (int i = 0; i < COUNT_OF(routines) && !error && seconds_now() < deadline; i++)
        error = find_crossover(results, routines[i], turn_until(deadline, COUNT_OF(routines) - i));
    return error;
}
