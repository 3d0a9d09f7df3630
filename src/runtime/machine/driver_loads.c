#include "driver_loads.h"

#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "threads.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* Nanoseconds in which a load is taken to have reached the loader's lock, even on a busy core. */
enum { TO_REACH_LOADER = 50000000 };

/* In nanoseconds. Each side waits only so long, since it may hold a lock that the other needs. */
enum { LOAD_PATIENCE = 1000000000 };
static const int64_t FORK_PATIENCE = INT64_C(10000000000);

static atomic_int forks;
static _Atomic int64_t latest_begun; /* 0 once all loads have ended */

IN_FORKED_CHILD(forget_loads)
{
    forks = 0;
    latest_begun = 0;
}

/* Nothing tells when a load ends. But it holds the loader's lock, which any dlopen waits for. */
static void *await_loads(void *unused)
{
    int64_t begun = latest_begun;
    do {
        while (nanoseconds_now() - begun < TO_REACH_LOADER)
            nap(5000);
        dlclose(dlopen(NULL, RTLD_LAZY));
    } while (!atomic_compare_exchange_strong(&latest_begun, &begun, 0));
    return unused;
}

static void begin_load(void)
{
    if (!is_engine_thread())
        return;
    const int64_t end = nanoseconds_now() + LOAD_PATIENCE;
    do {
        while (forks > 0 && nanoseconds_now() < end)
            nap(100);
        if (atomic_exchange(&latest_begun, nanoseconds_now()) == 0 &&
            !thread_start("yoke-loads", await_loads, NULL))
            latest_begun = 0;
    } while (forks > 0 && nanoseconds_now() < end);
}

/* dlopen follows the run path of the library that it returns to, so this must be a tail call. */
#ifndef __clang__
__attribute__((optimize("O2", "optimize-sibling-calls")))
#endif
__attribute__((no_sanitize("address", "thread"))) void *
driver_loads_open(const char *name, int flags)
{
    begin_load();
#if __clang_major__ >= 13
    __attribute__((musttail))
#endif
    return dlopen(name, flags);
}

int driver_loads_close(void *library)
{
    begin_load();
    return dlclose(library);
}

void driver_loads_hold(void)
{
    forks++;
    for (const int64_t end = nanoseconds_now() + FORK_PATIENCE;
         latest_begun && nanoseconds_now() < end;)
        nap(1000);
}

void driver_loads_allow(void)
{
    forks--;
}
