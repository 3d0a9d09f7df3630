/* Plans an operation's evictions. Left to itself StarPU evicts only when an allocation fails,
 * blocks while it does, and takes tiles that were fetched a moment ago for a task to come. So each
 * GPU's memory is played through here, in the order of submission. The tile that was used longest
 * ago leaves as soon as its last task has ended, and the upload that needs its place waits for
 * nothing else. */
#include "eviction.h"

#include "runtime/base/reserve.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/plan.h"
#include "scratch.h"
#include "transfers.h"

#include <stdlib.h>

enum line { UNPINNED, PINNED, LINES };

struct resident {
    struct tile *tile;
    const struct grid *grid;
    struct lru *lru;
    int64_t bytes;
    uint64_t last_used;
    enum line line;
    TAILQ_ENTRY(resident) in_line;
    struct resident *next_of_tile;
};
TAILQ_HEAD(resident_list, resident);

struct eviction_plan {
    struct lru {
        struct resident_list lines[LINES]; /* each in the order of use */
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
        for (enum line line = UNPINNED; line < LINES; line++)
            TAILQ_INIT(&eviction->of[i].lines[line]);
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
    TAILQ_REMOVE(&resident->lru->lines[resident->line], resident, in_line);
    *place_of(resident->tile, resident->lru) = resident->next_of_tile;
    resident->lru->bytes -= resident->bytes;
    free(resident);
}

/* What is left would be in the way of the next operation, which knows nothing of it. */
void eviction_close(struct dag *dag)
{
    FOR_EACH_GPU (gpu, dag->eviction ? dag->plan->devices.members : 0) {
        struct lru *lru = &dag->eviction->of[gpu->index];
        for (enum line line = UNPINNED; line < LINES; line++)
            for (struct resident *resident = TAILQ_FIRST(&lru->lines[line]), *next; resident;
                 resident = next) {
                next = TAILQ_NEXT(resident, in_line);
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

static enum line line_for(const struct eviction_plan *eviction, const struct resident *resident)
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

static void join_line(const struct eviction_plan *eviction, struct resident *resident)
{
    resident->line = line_for(eviction, resident);
    TAILQ_INSERT_TAIL(&resident->lru->lines[resident->line], resident, in_line);
}

static void sort_into_lines(const struct eviction_plan *eviction, struct lru *lru)
{
    struct resident_list before[LINES];
    for (enum line line = UNPINNED; line < LINES; line++) {
        TAILQ_INIT(&before[line]);
        TAILQ_CONCAT(&before[line], &lru->lines[line], in_line);
    }
    for (;;) {
        struct resident *passing = TAILQ_FIRST(&before[UNPINNED]),
                        *pinned = TAILQ_FIRST(&before[PINNED]);
        struct resident *older =
            !pinned || (passing && passing->last_used <= pinned->last_used) ? passing : pinned;
        if (!older)
            return;
        TAILQ_REMOVE(&before[older->line], older, in_line);
        join_line(eviction, older);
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
        sort_into_lines(eviction, &eviction->of[gpu->index]);
}

/* The task's own tiles are at the ends of the lines, and stay. */
static struct resident *next_to_leave(const struct lru *lru)
{
    for (enum line line = UNPINNED; line < LINES; line++) {
        struct resident *first = TAILQ_FIRST(&lru->lines[line]);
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
            (!resident || resident->line == PINNED || resident->last_used > lru->workspace_used);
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
        TAILQ_REMOVE(&lru->lines[resident->line], resident, in_line);
        TAILQ_INSERT_TAIL(&lru->lines[resident->line], resident, in_line);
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
    join_line(dag->eviction, resident);
    if (lru->last_evicted == tile)
        lru->last_evicted = NULL;
    return lru->last_evicted;
}
