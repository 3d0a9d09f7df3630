/* yoke_malloc, yoke_free and yoke_trim. */
#include "runtime/base/failure.h"
#include "runtime/base/fork.h"
#include "runtime/device/cuda_api.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/planner.h"
#include "runtime/engine/settings.h"
#include "runtime/future/task_context.h"
#include "runtime/machine/huge_pages.h"
#include "runtime/matrix/storage.h"
#include "runtime/trace/profile.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct allocation {
    void *memory;
    size_t bytes;
    bool page_locked;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
HELD_ACROSS_FORK(lock);
static void *allocations; /* a tsearch tree */

static int by_address(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct allocation *)a)->memory;
    uintptr_t second = (uintptr_t)((const struct allocation *)b)->memory;
    return (first > second) - (first < second);
}

static void destroy(struct allocation *allocation)
{
    if (allocation->page_locked)
        cuda_unlock_pages(allocation->memory);
    huge_pages_unmap(allocation->memory, allocation->bytes);
    free(allocation);
}

static int allowed_cores(void)
{
    struct settings settings;
    failure_unref(settings_take(&settings, "yoke_malloc"));
    return (int)(settings.cores ? smaller(settings.cores, resources.cpu_workers)
                                : resources.cpu_workers);
}

void *yoke_malloc(size_t bytes)
{
    bool for_gpu = yoke_gpu_count() > 0 && gpus_of(CUDA_BACK_END);
    int64_t start = profile_clock();
    size_t length = bytes ? bytes : 1;
    struct allocation *allocation = malloc(sizeof *allocation);
    void *memory = allocation ? huge_pages_map(length, for_gpu ? allowed_cores() : 0) : NULL;
    if (memory) {
        *allocation =
            (struct allocation){memory, length, for_gpu && cuda_lock_pages(memory, length)};
        profile_add_cost(ALLOCATION, start, (double)length);
        pthread_mutex_lock(&lock);
        bool recorded = tsearch(allocation, &allocations, by_address);
        pthread_mutex_unlock(&lock);
        if (recorded)
            return memory;
        destroy(allocation);
    } else {
        free(allocation);
    }
    report(YOKE_OUT_OF_MEMORY, "%s: there are not %zu bytes of host memory", __func__, bytes);
    return NULL;
}

/* 0 if it is no allocation. */
static size_t bytes_at(void *memory)
{
    pthread_mutex_lock(&lock);
    struct allocation **found =
        tfind(&(struct allocation){.memory = memory}, &allocations, by_address);
    size_t bytes = found ? (*found)->bytes : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}

yoke_status yoke_free(void *memory)
{
    if (!memory)
        return YOKE_OK;
    if (!storage_reclaim(memory, (int64_t)bytes_at(memory)))
        return user_task_refuse_wait(__func__);
    struct allocation key = {.memory = memory};
    pthread_mutex_lock(&lock);
    struct allocation **found = tfind(&key, &allocations, by_address);
    struct allocation *allocation = found ? *found : NULL;
    tdelete(&key, &allocations, by_address);
    pthread_mutex_unlock(&lock);
    if (!allocation)
        return report(YOKE_INVALID_ARGUMENT, "%s: %p is not from yoke_malloc, or is freed already",
                      __func__, memory);
    destroy(allocation);
    return YOKE_OK;
}

yoke_status yoke_trim(void)
{
    if (yoke_in_task())
        return user_task_refuse_wait(__func__);
    if (engine_has_started())
        planner_trim();
    return YOKE_OK;
}
