/* Describes a call to the cost model, with rates that are known before the engine is loaded, and
 * decides whether the engine's start would pay. */
#include "costs.h"

#include "routines.h"
#include "runtime/base/fork.h"
#include "runtime/model/history.h"

#include <math.h>

/* From an H100. A weaker GPU is judged by yoke tune's figures, or else by its calls' times. */
static const double GPU_RATE = 45e12, TRIP_SECONDS = 300e-6;
static const double START_SECONDS = 0.6, FIRST_USE_SECONDS = 0.1; /* CUDA loads kernels lazily */

static const double SLOWEST_OWN_RATE = 1e9, OWN_MEMORY_RATE = 100e9;
static const double MARGIN = 1.25;          /* by which the engine must win */
static const double TRUSTED_AT_ONCE = 0.25; /* seconds: then no cold start explains the time */
static const double SHARE_FOR_STARTS = 0.1; /* of the running time, the most that they may add */

enum { KINDS = 128 };

static struct kind {
    const struct routine *routine;
    yoke_type type;
} kinds_used[KINDS];
static int kind_count;
static double savings_forgone, seconds_risked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
HELD_ACROSS_FORK(lock);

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

static struct work work_of(const struct call *call, double efficiency)
{
    return (struct work){call->type, flops_of(call->type, call->multiply_adds), .tasks = 1, 1,
                         efficiency};
}

static double rate_of_own(const struct call *call, const struct circumstances *now)
{
    const int most = call->symbol->routine->own_threads_of_use;
    const int threads =
        most && (!now->own_threads || most < now->own_threads) ? most : now->own_threads;
    return fmin(now->own_rate, threads ? costs_rate_of_cores(threads) : INFINITY);
}

static double estimate_for_engine(const struct call *call, const struct circumstances *now)
{
    const struct pace *pace = &call->symbol->routine->pace;
    double rate = now->gpu_rate > 0 ? now->gpu_rate : GPU_RATE;
    struct rates rates = {
        .of[GPU] = {rate, rate, .memory_rate = INFINITY, .task_latency = TRIP_SECONDS},
        .bus_rate = fmin(now->bus_rate,
                         now->engine_cores ? costs_rate_of_bus(now->engine_cores) : INFINITY)};
    struct work work = work_of(call, pace->gpu_share);
    work.serial_seconds = (double)call->k * pace->column_seconds;
    work.copied_bytes = bytes_moved(call);
    /* What the engine does on the cores is taken to be no faster there. */
    const double on_cores = flops_of(call->type, call->multiply_adds_on_cores) / pace->own_share /
                            rate_of_own(call, now) / (is_single(call->type) ? 2 : 1);
    return estimate_seconds(&rates, GPU, &work) + on_cores;
}

/* A measured crossover settles the first calls that are wholly on one side of it. */
static double estimate_for_own(const struct call *call, const struct circumstances *now)
{
    const double rate = rate_of_own(call, now);
    struct rates rates = {.of[CPU] = {rate, 2 * rate, .memory_rate = OWN_MEMORY_RATE}};
    struct work work = work_of(call, call->symbol->routine->pace.own_share);
    work.bytes = bytes_moved(call);
    double seconds = estimate_seconds(&rates, CPU, &work);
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

/* Calls of one routine, type, job and count of threads, with sizes within a factor of two. */
static uint64_t kind_of(const struct call *call, const struct circumstances *now)
{
    const int64_t sizes[] = {call->m, call->n, call->k, (int64_t)call->multiply_adds};
    uint64_t kind = call->type << 16 | call->left_job << 8 | call->right_job;
    for (int i = 0; i < COUNT_OF(sizes); i++)
        kind = kind << 8 | __builtin_clzll(sizes[i] | 1);
    const uint64_t prime = UINT64_C(0x100000001b3);
    kind = ((kind * prime + now->own_threads) * prime + now->engine_cores) * prime;
    return (kind + (uintptr_t)call->symbol->routine) | UINT64_C(1) << 63;
}

static enum route route_of(enum side side)
{
    return side == OWN ? ON_CPU : ON_GPU;
}

/* Unlike a batch's routes, the losing side is never tried: its call might take minutes. */
static double expected(const struct call *call, const struct circumstances *now, enum side side)
{
    return estimate(call, now, side) * history_ratio(kind_of(call, now), route_of(side), 1);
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
    double own = expected(call, now, OWN), engine = expected(call, now, ENGINE);
    pthread_mutex_lock(&lock);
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
    for (int times = side == OWN && seconds > TRUSTED_AT_ONCE ? 2 : 1; times > 0; times--)
        history_note(kind_of(call, now), route_of(side), seconds / estimate(call, now, side));
}
