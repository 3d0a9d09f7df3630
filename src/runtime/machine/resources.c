/* The engine's resources, and the limit on cores. Workers and staging threads beyond it sleep. */
#include "resources.h"

#include "binding.h"
#include "gpus.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"

#include <limits.h>

struct resources resources;

const char *why_no_gpu(void)
{
    if (exit_state.has_begun)
        return "the process is exiting";
    return gpus_why_none() ? gpus_why_none() : gpus_fault();
}

static atomic_int limit = INT_MAX;

static int limit_for(int64_t cores)
{
    return cores > 0 && cores < resources.topology.hardware_threads ? (int)cores : INT_MAX;
}

bool core_limit_equals(int64_t cores)
{
    return limit_for(cores) == limit;
}

bool core_limit_set(int64_t cores, bool may_lower)
{
    if (!may_lower && limit_for(cores) < limit)
        return false;
    limit = limit_for(cores);
    return true;
}

int allowed_workers(void)
{
    return (int)smaller(resources.cpu_workers, limit);
}

int allowed_threads(void)
{
    return (int)smaller(resources.topology.hardware_threads, limit);
}

static atomic_int shared_calls;

IN_FORKED_CHILD(forget_shared_calls)
{
    shared_calls = 0;
}

void cores_note_shared_call(int change)
{
    shared_calls += change;
}

bool cores_are_scarce(void)
{
    return allowed_threads() <= FEW_CORES || shared_calls > 0 || binding_program_computes();
}

int cores_beside_staging(int staging_threads)
{
    return (int)larger(1, allowed_threads() - 1 - staging_threads);
}

/* The thread that polls the GPU counts too. */
int allowed_staging_threads(void)
{
    return (int)larger(1, smaller(resources.staging_threads, limit - 1));
}
