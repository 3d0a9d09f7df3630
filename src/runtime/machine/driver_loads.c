#include "driver_loads.h"

#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "threads.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum {
    TO_REACH_LOADER = 50000000, /* nanoseconds, also for a thread that has lost its core */
    PATIENCE = 1000000000,      /* the fork may be waiting for a load that this one is a part of */
};

static atomic_int forks;
static _Atomic int64_t latest_begun, latest_awaited;

IN_FORKED_CHILD(forget_loads)
{
    forks = 0;
    latest_begun = latest_awaited = 0;
}

static void let_forks_pass(void)
{
    if (!is_engine_thread())
        return;
    for (const int64_t start = nanoseconds_now();; nap(100)) {
        const int64_t now = latest_begun = nanoseconds_now();
        if (forks == 0 || now - start > PATIENCE)
            return;
    }
}

/* dlopen follows the run path of the library that it returns to, so this must be a tail call. */
__attribute__((optimize("O2"), no_sanitize("address", "thread"))) void *
driver_loads_open(const char *name, int flags)
{
    let_forks_pass();
    return dlopen(name, flags);
}

int driver_loads_close(void *library)
{
    let_forks_pass();
    return dlclose(library);
}

/* So nothing tells when a load ends. But it holds the loader's lock, which any dlopen waits for. */
void driver_loads_hold(void)
{
    forks++;
    const int64_t begun = latest_begun;
    if (begun == latest_awaited)
        return;
    while (nanoseconds_now() - begun < TO_REACH_LOADER)
        nap(1000);
    dlclose(dlopen(NULL, RTLD_LAZY));
    latest_awaited = begun;
}

void driver_loads_allow(void)
{
    forks--;
}
