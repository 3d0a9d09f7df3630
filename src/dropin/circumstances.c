/* Estimates the rates of the cores and the bus, erring on the side of the program's own BLAS. */
#include "circumstances.h"

#include "dropin/binding/program_blas.h"
#include "loader.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_ORDER = 128, LAST_ORDER = 512 };

static int64_t loaded_at;
static _Atomic double own_rate_limit = INFINITY;
static atomic_int threads_when_timed;
static atomic_int next_order = FIRST_ORDER;

__attribute__((constructor)) static void note_time(void)
{
    loaded_at = nanoseconds_now();
}

static int all_processors(void)
{
    static atomic_int count;
    if (!count)
        count = (int)larger(1, sysconf(_SC_NPROCESSORS_ONLN));
    return count;
}

/* The process may have more than this thread, and then the engine's times soon show it. */
static int processors_allowed(void)
{
    static atomic_int count;
    cpu_set_t set;
    if (!count)
        count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : all_processors();
    return count;
}

/* The better of two runs; 0 if they could not be made. */
static double time_own_product(const struct call *call, int64_t order)
{
    any_routine *own = program_sibling(call->blas, "dgemm");
    double *x = own ? calloc(2 * order * order, sizeof *x) : NULL, best = x ? INFINITY : 0;
    double one = 1;
    for (int64_t i = 0; x && i < order * order; i++)
        x[i] = 1; /* the reference may skip zeros */
    for (int run = 0; x && run < 2; run++) {
        int64_t start = nanoseconds_now();
        call_with_frame(own, &(struct frame){.words = {"N", "N", &order, &order, &order, &one, x,
                                                       &order, x, &order, &one, x + order * order,
                                                       &order, (void *)1, (void *)1}});
        best = fmin(best, 1e-9 * (double)(nanoseconds_now() - start));
    }
    free(x);
    return best;
}

/* The orders grow until a run is long enough to mean something, but stay a trifle of the call. */
static void bound_own_rate(const struct call *call)
{
    const double long_enough = 4e-3, trifle = 1.0 / 256, gain_with_size = 4;
    for (int order; (order = next_order) <= LAST_ORDER;) {
        double work = pow(order, 3);
        if (work > trifle * call->multiply_adds ||
            !atomic_compare_exchange_strong(&next_order, &order, 2 * order))
            return;
        double seconds = time_own_product(call, order);
        if (seconds > long_enough || (order == LAST_ORDER && seconds > 0)) {
            threads_when_timed = call->blas_threads;
            own_rate_limit = gain_with_size * 2 * work / seconds;
            next_order = 2 * LAST_ORDER;
        }
    }
}

/* With more threads than when it was timed, it may be that much faster. */
static double own_rate_bound(const struct call *call)
{
    int then = threads_when_timed;
    return own_rate_limit * (then ? fmax(1, (double)call->blas_threads / then) : 1);
}

static void correct_by(const struct tune_file *cache, const struct call *call,
                       struct circumstances *now)
{
    if (!tune_value(cache, "flops.gpu.f64")) /* then it was measured without one */
        return;
    /* Crossovers are OpenBLAS's on all the cores. They say nothing of fewer, or of a BLAS that has
     * been found much slower. */
    double cores_rate = (double)tune_value(cache, "flops.cpu.f64");
    if (own_rate_bound(call) >= cores_rate && !now->own_threads && !now->engine_cores)
        now->crossover = tune_value(cache, "crossover.%s", call->symbol->stem);
    now->gpu_rate = (double)tune_value(cache, "flops.gpu.%s", type_name(real_type(call->type)));
    double bus_rate = (double)tune_value(cache, "bus.staged");
    now->bus_rate = bus_rate > 0 ? bus_rate : now->bus_rate;
}

static int if_fewer_than_all(int64_t count)
{
    return count < processors_allowed() ? (int)count : 0;
}

struct circumstances circumstances_of(const struct call *call, const struct minimums *settings)
{
    bound_own_rate(call);
    struct circumstances now = {
        .own_rate = fmin(costs_rate_of_cores(all_processors()), own_rate_bound(call)),
        .bus_rate = costs_rate_of_bus(processors_allowed()),
        .own_threads = if_fewer_than_all(call->blas_threads),
        .engine_cores = if_fewer_than_all(settings->cores ? settings->cores : call->blas_threads),
        .seconds_running = loaded_at ? 1e-9 * (double)(nanoseconds_now() - loaded_at) : 0,
        .engine_started = loader_has_started(),
        .start_is_free = settings->devices == DEVICES_GPU};
    if (settings->tuning)
        correct_by(latest_tuning(), call, &now);
    return now;
}
