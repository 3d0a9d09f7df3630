/* The drop-in's cost model. It has to decide before the engine is loaded, so it has its own. */
#include "costs.h"

#include "routines.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* From an H100. A weaker GPU is judged by yoke tune's figures, or else by its calls' times. */
static const double GPU_RATE = 45e12, TRIP_SECONDS = 300e-6;
static const double START_SECONDS = 0.6, FIRST_USE_SECONDS = 0.1; /* CUDA loads kernels lazily */

static const double SLOWEST_OWN_RATE = 1e9, OWN_MEMORY_RATE = 100e9;
static const double MARGIN = 1.25;          /* by which the engine must win */
static const double TRUSTED_AT_ONCE = 0.25; /* seconds: then no cold start explains the time */
static const double SHARE_FOR_STARTS = 0.1; /* of the running time, the most that they may add */

enum { RECORDS = 1024, RUNS_TO_TRUST = 3, RUNS_KEPT = 5, KINDS = 128 };

/* Calls of one routine, type, job and count of threads, with sizes within a factor of two. */
static struct record {
    const struct routine *routine;
    uint64_t class, threads;
    int runs[SIDES];
    double corrections[SIDES][RUNS_KEPT]; /* measured over estimated, latest first */
} records[RECORDS];

static struct kind {
    const struct routine *routine;
    yoke_type type;
} kinds_used[KINDS];
static int kind_count;
static double savings_forgone, seconds_risked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

double costs_rate_of_cores(int cores)
{
    return 40e9 * cores;
}

double costs_rate_of_bus(int cores)
{
    const double staging_by_each = 1.5e9, unstaged = 6e9, most_staging = 25e9;
    return fmin(fmax(staging_by_each * cores, unstaged), most_staging);
}

static double bytes_moved(const struct call *call)
{
    double bytes = 0;
    for (const struct array *x = call->arrays; x < call->arrays + call->array_count; x++)
        bytes += volume(x->rows, x->cols, element_bytes(x->type)) * (x->use & TRIANGLE ? 0.6 : 1) *
                 ((x->use & UPDATES) == UPDATES ? 2 : 1);
    return bytes;
}

static double estimate_for_engine(const struct call *call, const struct circumstances *now)
{
    const struct pace *pace = &call->symbol->routine->pace;
    double rate = (now->gpu_rate > 0 ? now->gpu_rate : GPU_RATE) * pace->gpu_share;
    double bus_rate =
        fmin(now->bus_rate, now->engine_cores ? costs_rate_of_bus(now->engine_cores) : INFINITY);
    return TRIP_SECONDS + bytes_moved(call) / bus_rate +
           flops_of(call->type, call->multiply_adds) / rate +
           (double)call->k * pace->column_seconds;
}

/* A measured crossover settles the first calls that are wholly on one side of it. */
static double estimate_for_own(const struct call *call, const struct circumstances *now)
{
    double peak =
        fmin(now->own_rate, now->own_threads ? costs_rate_of_cores(now->own_threads) : INFINITY);
    double rate = peak * call->symbol->routine->pace.own_share * (is_single(call->type) ? 2 : 1);
    double seconds =
        fmax(flops_of(call->type, call->multiply_adds) / rate, bytes_moved(call) / OWN_MEMORY_RATE);
    if (now->crossover == 0)
        return seconds;
    double engine = estimate_for_engine(call, now);
    if (smaller(call->m, smaller(call->n, call->k)) >= now->crossover)
        return fmax(seconds, MARGIN * MARGIN * engine);
    return larger(call->m, larger(call->n, call->k)) < now->crossover ? fmin(seconds, engine)
                                                                      : seconds;
}

static double estimate(const struct call *call, const struct circumstances *now, enum side side)
{
    return side == OWN ? estimate_for_own(call, now) : estimate_for_engine(call, now);
}

bool costs_could_matter(const struct call *call, const struct circumstances *now)
{
    double share = call->symbol->routine->pace.own_share;
    return flops_of(call->type, call->multiply_adds) / (SLOWEST_OWN_RATE * share) >
           MARGIN * estimate(call, now, ENGINE);
}

static struct record *record_of(const struct call *call, const struct circumstances *now)
{
    const struct routine *routine = call->symbol->routine;
    const int64_t sizes[] = {call->m, call->n, call->k, (int64_t)call->multiply_adds};
    uint64_t class = call->type << 16 | call->left_job << 8 | call->right_job;
    for (int i = 0; i < COUNT_OF(sizes); i++)
        class = class << 8 | __builtin_clzll(sizes[i] | 1);
    uint64_t threads = (uint64_t)now->own_threads << 16 | now->engine_cores;
    uint64_t hash =
        ((class * 31 + threads) * 31 + (uintptr_t)routine) * UINT64_C(0x9e3779b97f4a7c15);
    struct record *record = &records[(hash >> 32) % RECORDS];
    if (record->routine != routine || record->class != class || record->threads != threads)
        *record = (struct record){.routine = routine, .class = class, .threads = threads};
    return record;
}

/* The lower one: a single slow run moves it no more than a single quick one. */
static double median(const double values[], int count)
{
    for (int i = 0; i < count; i++) {
        int below = 0;
        for (int j = 0; j < count; j++)
            below += values[j] < values[i] || (values[j] == values[i] && j < i);
        if (below == (count - 1) / 2)
            return values[i];
    }
    return 0;
}

/* First runs include the start of threads and the loading of kernels, and can only overstate. */
static double expected(const struct record *record, enum side side, double estimated)
{
    int runs = record->runs[side];
    double measured = median(record->corrections[side], runs) * estimated;
    bool trusted = runs >= RUNS_TO_TRUST || (runs > 0 && measured < estimated) ||
                   (side == OWN && measured > TRUSTED_AT_ONCE) ||
                   (runs > 1 && measured > TRUSTED_AT_ONCE);
    return trusted ? measured : estimated;
}

static bool has_been_used(const struct call *call)
{
    for (int i = 0; i < kind_count; i++)
        if (kinds_used[i].routine == call->symbol->routine && kinds_used[i].type == call->type)
            return true;
    return false;
}

/* A start is paid for when this call repays it. Otherwise earlier ones must show that it would have
 * been repaid by now, and the program must have run too long to notice a wrong bet. */
static bool start_pays(double cost, double saving, double seconds_running)
{
    if (saving >= cost)
        return true;
    savings_forgone += saving;
    if (savings_forgone < cost ||
        seconds_risked + cost - saving > SHARE_FOR_STARTS * seconds_running)
        return false;
    savings_forgone -= cost;
    seconds_risked += cost - saving;
    return true;
}

enum side costs_choose(const struct call *call, const struct circumstances *now,
                       enum reason *reason)
{
    pthread_mutex_lock(&lock);
    const struct record *record = record_of(call, now);
    double own = expected(record, OWN, estimate(call, now, OWN));
    double engine = expected(record, ENGINE, estimate(call, now, ENGINE));
    bool wins = own > MARGIN * engine;
    *reason = wins ? START_UNPAID : OWN_IS_FASTER;
    if (wins && !has_been_used(call)) {
        double cost = FIRST_USE_SECONDS + (now->engine_started ? 0 : START_SECONDS);
        wins = now->start_is_free || start_pays(cost, own - engine, now->seconds_running);
        if (wins && kind_count < KINDS)
            kinds_used[kind_count++] = (struct kind){call->symbol->routine, call->type};
    }
    pthread_mutex_unlock(&lock);
    return wins ? ENGINE : OWN;
}

void costs_note(const struct call *call, const struct circumstances *now, enum side side,
                double seconds)
{
    pthread_mutex_lock(&lock);
    struct record *record = record_of(call, now);
    double *corrections = record->corrections[side];
    memmove(corrections + 1, corrections, (RUNS_KEPT - 1) * sizeof *corrections);
    corrections[0] = seconds / estimate(call, now, side);
    record->runs[side] += record->runs[side] < RUNS_KEPT;
    pthread_mutex_unlock(&lock);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
}
