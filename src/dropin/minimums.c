/* Reads the drop-in's settings from the environment, without loading the engine. Only a program
 * that uses yoke_set on them pays for asking the engine at each call. */
#include "minimums.h"

#include "ending.h"
#include "loader.h"
#include "runtime/base/base.h"
#include "runtime/base/private_symbols.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

_Atomic uint64_t always_forwarded_below;

static struct minimums at_first_call;
static _Atomic uint64_t lowest_limit = NEVER_WORTH_A_TRIP;
static __typeof__(yoke_get) *_Atomic ask_engine;

/* Asking where an array is would double the time of a tiny call. So tiny calls are looked at only
 * at first, and in a program that has been seen to pass device memory. */
enum { FIRST_CALLS = 4096 };
static atomic_int calls_seen;
static atomic_bool device_memory_seen;

static uint64_t limit_now(void)
{
    bool wary = device_memory_seen || (calls_seen < FIRST_CALLS && loader_may_have_gpu());
    return wary ? 0 : lowest_limit;
}

/* One less than the product, so that with minimums of 1 even empty calls have their arguments
 * checked here. */
static void lower_limit_for(struct minimums minimums)
{
    double product = (double)minimums.m * (double)minimums.n * (double)minimums.k;
    uint64_t limit = lowest_limit;
    while (minimums.m && product - 1 < (double)limit &&
           !atomic_compare_exchange_weak(&lowest_limit, &limit, (uint64_t)product - 1))
        continue;
    do {
        limit = limit_now();
        always_forwarded_below = minimums.profile || minimums.verbose ? 0 : limit;
    } while (limit != limit_now());
}

void minimums_note_call(void)
{
    if (calls_seen < FIRST_CALLS && ++calls_seen == FIRST_CALLS)
        lower_limit_for(minimums_now());
}

void minimums_note_device_memory(void)
{
    if (!atomic_exchange(&device_memory_seen, true))
        lower_limit_for(minimums_now());
}

static void read_environment(void)
{
    at_first_call = minimums_from_environment();
}

/* The program may have used yoke_set before it loaded this library. */
static void catch_up(void)
{
    __typeof__(yoke_get) *get = loader_peek("yoke_get");
    struct minimums set = get && !loader_is_closed() ? minimums_read(get) : at_first_call;
    if (memcmp(&set, &at_first_call, sizeof set) != 0)
        ask_engine = get;
    lower_limit_for(set);
}

struct minimums minimums_now(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool caught_up;
    if (!caught_up) {
        pthread_once(&once, read_environment);
        catch_up(); /* outside pthread_once, since it takes the dynamic loader's lock */
        caught_up = true;
    }
    /* In a forked child, the engine's lock may be held by a thread that is gone. */
    return ask_engine && !loader_is_closed() ? minimums_read(ask_engine) : at_first_call;
}

__attribute__((visibility("default"))) void yoke_private_settings_changed(__typeof__(yoke_get) *get)
{
    if (ending_is_inside_call()) /* the drop-in itself is overriding the cores */
        return;
    ask_engine = get;
    lower_limit_for(minimums_now());
}
