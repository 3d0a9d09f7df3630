/* Lists the matrices on GPUs, and sends them home for yoke_trim, or for workspace. */
#include "residents.h"

#include "runtime/device/tile_data.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/sched/scheduler.h"
#include "runtime/task/submit.h"
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, grid) residents;

void residents_add(struct grid *grid)
{
    pthread_mutex_lock(&lock);
    if (!grid->among_residents.le_prev)
        LIST_INSERT_HEAD(&residents, grid, among_residents);
    pthread_mutex_unlock(&lock);
}

void grid_free(struct grid *grid)
{
    if (grid->among_residents.le_prev) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(grid, among_residents);
        pthread_mutex_unlock(&lock);
    }
    /* A prefetch that StarPU has cancelled holds its tile until the GPU's thread discards it. */
    if (grid->has_met_gpu)
        scheduler_need_gpu();
    for (int64_t i = 0; i < grid->count.rows * grid->count.cols; i++) {
        if (grid->tiles[i].handle)
            tile_data_unregister(&grid->tiles[i]);
        free(grid->tiles[i].sharers);
    }
    if (grid->has_met_gpu)
        scheduler_spare_gpu();
    storage_unref(grid->storage);
    free(grid);
}

static void evict_from(struct grid *grid, const struct gpu *gpu, int64_t bytes_to_stay)
{
    struct tile *end = grid->tiles + grid->count.rows * grid->count.cols;
    for (struct tile *tile = grid->tiles; tile < end && gpu_tile_bytes(gpu) > bytes_to_stay; tile++)
        if (tile->handle)
            tile_data_leave(tile, gpu);
}

/* Those that no operation is using go first. */
bool residents_evict(const struct gpu *gpu, int64_t bytes)
{
    submit_lock();
    pthread_mutex_lock(&lock);
    const int64_t before = gpu_tile_bytes(gpu);
    for (int round = 0; round < 2; round++)
        for (struct grid *grid = LIST_FIRST(&residents); grid;
             grid = LIST_NEXT(grid, among_residents))
            if (round > 0 || !storage_is_lent(grid->storage))
                evict_from(grid, gpu, before - bytes);
    bool has_evicted = gpu_tile_bytes(gpu) < before;
    pthread_mutex_unlock(&lock);
    submit_unlock();
    return has_evicted;
}

/* No task has its tiles, and none can be submitted while this thread is here. */
static void send_home(struct grid *grid)
{
    for (struct tile *tile = grid->tiles; tile < grid->tiles + grid->count.rows * grid->count.cols;
         tile++) {
        if (!tile->handle)
            continue;
        starpu_data_acquire(tile->handle, STARPU_RW);
        starpu_data_release(tile->handle);
        FOR_EACH_GPU (gpu, ALL_GPUS)
            tile_data_leave(tile, gpu);
        tile->expected_on = 0;
    }
    grid->mostly_on_gpu = grid->mostly_not_on_host = false;
}

void residents_send_home(void)
{
    if (why_no_gpu())
        return;
    scheduler_need_gpu();
    for (struct grid *grid = LIST_FIRST(&residents); grid; grid = LIST_NEXT(grid, among_residents))
        if (storage_is_resting(grid->storage, grid))
            send_home(grid);
    scheduler_spare_gpu();
    FOR_EACH_GPU (gpu, ALL_GPUS)
        gpu_memory_trim(gpu);
}
