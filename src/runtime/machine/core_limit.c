/* Holds the limit on cores. The workers and staging threads beyond it sleep. */
#include "core_limit.h"

#include "runtime/base/fork.h"
#include "runtime/device/staging.h"
#include "runtime/engine/engine.h"
#include "runtime/sched/scheduler.h"

#include <limits.h>

static atomic_int limit = INT_MAX;

static int limit_for(int64_t cores)
{
    return cores > 0 && cores < engine.topology.hardware_threads ? (int)cores : INT_MAX;
}

bool core_limit_equals(int64_t cores)
{
    return limit_for(cores) == limit;
}

void core_limit_set(int64_t cores, bool may_lower)
{
    if (!may_lower && limit_for(cores) < limit)
        return;
    limit = limit_for(cores);
    if (!process_is_forked())
        scheduler_wake_all();
    staging_allow_threads(allowed_staging_threads());
}

int allowed_workers(void)
{
    return (int)smaller(engine.cpu_workers, limit);
}

int allowed_threads(void)
{
    return (int)smaller(engine.topology.hardware_threads, limit);
}

/* The thread that polls the GPU counts too. */
int allowed_staging_threads(void)
{
    return (int)larger(1, smaller(engine.staging_threads, limit - 1));
}
