/* Plans an out-of-core operation's evictions. StarPU by itself evicts only when an allocation
 * fails, blocks while it does, and takes tiles that were just fetched for a coming task. So this
 * simulates an LRU cache of each GPU's memory, at submission. The least recently used tile leaves
 * as soon as its last task has ended, and the upload that needs its place waits for nothing
 * else. */
#include "eviction.h"

#include "runtime/base/reserve.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/plan.h"
#include "scratch.h"
#include "transfers.h"

#include <stdlib.h>

enum list { UNPINNED, PINNED, LISTS };

struct resident {
    struct tile *tile;
    const struct grid *grid;
    struct lru *lru;
    int64_t bytes;
    uint64_t last_used;
    enum list list;
    TAILQ_ENTRY(resident) in_list;
    struct resident *next_of_tile;
};
TAILQ_HEAD(resident_list, resident);

struct eviction_plan {
    struct lru {
        struct resident_list lists[LISTS]; /* each in the order of use */
        int64_t bytes, workspace;
        uint64_t workspace_used, task; /* task numbers */
        struct tile *last_evicted;
        bool has_evicted;
    } of[MAX_GPUS];
    struct rectangle {
        const struct grid *grid;
        struct shape first, extent;
    } pinned[2];
};

void eviction_open(struct dag *dag)
{
    struct eviction_plan *eviction = dag->eviction = scratch_memory(dag, sizeof *eviction);
    for (int i = 0; eviction && i < MAX_GPUS; i++)
        for (enum list list = UNPINNED; list < LISTS; list++)
            TAILQ_INIT(&eviction->of[i].lists[list]);
}

static struct resident **place_of(struct tile *tile, const struct lru *lru)
{
    struct resident **place = &tile->residents;
    while (*place && (*place)->lru != lru)
        place = &(*place)->next_of_tile;
    return place;
}

static void forget_resident(struct resident *resident)
{
    TAILQ_REMOVE(&resident->lru->lists[resident->list], resident, in_list);
    *place_of(resident->tile, resident->lru) = resident->next_of_tile;
    resident->lru->bytes -= resident->bytes;
    free(resident);
}

/* Evicts what is left, which would be in the way of the next operation's plan. */
void eviction_close(struct dag *dag)
{
    FOR_EACH_GPU (gpu, dag->eviction ? dag->plan->devices.members : 0) {
        struct lru *lru = &dag->eviction->of[gpu->index];
        for (enum list list = UNPINNED; list < LISTS; list++)
            for (struct resident *resident = TAILQ_FIRST(&lru->lists[list]), *next; resident;
                 resident = next) {
                next = TAILQ_NEXT(resident, in_list);
                if (lru->has_evicted)
                    transfers_evict(dag, resident->tile, gpu);
                forget_resident(resident);
            }
    }
}

static struct rectangle tiles_under(struct view view)
{
    if (!view.storage || is_empty(view))
        return (struct rectangle){0};
    const struct grid *grid = view.storage->grid;
    return (struct rectangle){
        grid,
        {view.stored_row / grid->tile.rows, view.stored_col / grid->tile.cols},
        grid_extent(view)};
}

static enum list list_for(const struct eviction_plan *eviction, const struct resident *resident)
{
    for (int i = 0; i < COUNT_OF(eviction->pinned); i++) {
        const struct rectangle *pinned = &eviction->pinned[i];
        if (pinned->grid != resident->grid)
            continue;
        struct shape at = grid_position(resident->grid, resident->tile);
        if ((uint64_t)(at.rows - pinned->first.rows) < (uint64_t)pinned->extent.rows &&
            (uint64_t)(at.cols - pinned->first.cols) < (uint64_t)pinned->extent.cols)
            return PINNED;
    }
    return UNPINNED;
}

static void join_list(const struct eviction_plan *eviction, struct resident *resident)
{
    resident->list = list_for(eviction, resident);
    TAILQ_INSERT_TAIL(&resident->lru->lists[resident->list], resident, in_list);
}

static void sort_into_lists(const struct eviction_plan *eviction, struct lru *lru)
{
    struct resident_list before[LISTS];
    for (enum list list = UNPINNED; list < LISTS; list++) {
        TAILQ_INIT(&before[list]);
        TAILQ_CONCAT(&before[list], &lru->lists[list], in_list);
    }
    for (;;) {
        struct resident *passing = TAILQ_FIRST(&before[UNPINNED]),
                        *pinned = TAILQ_FIRST(&before[PINNED]);
        struct resident *older =
            !pinned || (passing && passing->last_used <= pinned->last_used) ? passing : pinned;
        if (!older)
            return;
        TAILQ_REMOVE(&before[older->list], older, in_list);
        join_list(eviction, older);
    }
}

void eviction_pin(struct dag *dag, struct view one, struct view other)
{
    struct eviction_plan *eviction = dag->eviction;
    if (!eviction)
        return;
    eviction->pinned[0] = tiles_under(one);
    eviction->pinned[1] = tiles_under(other);
    FOR_EACH_GPU (gpu, dag->plan->devices.members)
        sort_into_lists(eviction, &eviction->of[gpu->index]);
}

/* The current task's tiles are at the ends of the lists, and are never chosen. */
static struct resident *next_to_leave(const struct lru *lru)
{
    for (enum list list = UNPINNED; list < LISTS; list++) {
        struct resident *first = TAILQ_FIRST(&lru->lists[list]);
        if (first && first->last_used != lru->task)
            return first;
    }
    return NULL;
}

static void make_room(struct dag *dag, const struct gpu *gpu, int64_t bytes)
{
    struct lru *lru = &dag->eviction->of[gpu->index];
    while (lru->bytes + lru->workspace + bytes > dag->plan->capacity) {
        struct resident *resident = next_to_leave(lru);
        bool workspace_is_older =
            lru->workspace > 0 && lru->workspace_used != lru->task &&
            (!resident || resident->list == PINNED || resident->last_used > lru->workspace_used);
        if (workspace_is_older) {
            lru->workspace = 0;
            continue;
        }
        if (!resident)
            return;
        transfers_evict(dag, resident->tile, gpu);
        lru->last_evicted = resident->tile;
        lru->has_evicted = true;
        forget_resident(resident);
    }
}

void eviction_prepare(struct dag *dag, const struct gpu *gpu, const struct buffers *buffers,
                      int64_t workspace)
{
    if (!dag->eviction)
        return;
    struct lru *lru = &dag->eviction->of[gpu->index];
    lru->task = buffers->task_number;
    for (int i = 0; i < buffers->count; i++) {
        struct resident *resident = *place_of(buffers->of[i].tile, lru);
        if (!resident)
            continue;
        TAILQ_REMOVE(&lru->lists[resident->list], resident, in_list);
        TAILQ_INSERT_TAIL(&lru->lists[resident->list], resident, in_list);
        resident->last_used = lru->task;
    }
    if (workspace == 0)
        return;
    lru->workspace = workspace;
    lru->workspace_used = lru->task;
    make_room(dag, gpu, 0);
}

struct tile *eviction_admit(struct dag *dag, const struct gpu *gpu, const struct buffer *buffer)
{
    struct tile *tile = buffer->tile;
    struct lru *lru = dag->eviction ? &dag->eviction->of[gpu->index] : NULL;
    if (!lru || tile->at_home_on_gpu || *place_of(tile, lru))
        return NULL;
    make_room(dag, gpu, buffer->bytes);
    struct resident *resident = reserve_malloc(sizeof *resident);
    if (!resident) {
        dag_fail_for_memory(dag);
        return NULL;
    }
    *resident = (struct resident){tile,          buffer->grid, lru,
                                  buffer->bytes, lru->task,    .next_of_tile = tile->residents};
    tile->residents = resident;
    lru->bytes += resident->bytes;
    join_list(dag->eviction, resident);
    if (lru->last_evicted == tile)
        lru->last_evicted = NULL;
    return lru->last_evicted;
}
