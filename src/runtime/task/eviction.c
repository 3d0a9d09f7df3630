/* Plans an operation's evictions. Left to itself StarPU evicts only when an allocation fails,
 * blocks while it does, and takes tiles that were fetched a moment ago for a task to come. So each
 * GPU's memory is played through here, in the order of submission. The tile that was used longest
 * ago leaves as soon as its last task has ended, and the upload that needs its place waits for
 * nothing else. */
#include "eviction.h"

#include "runtime/base/reserve.h"
#include "runtime/machine/gpus.h"
#include "scratch.h"
#include "transfers.h"

#include <stdlib.h>

enum line { PASSING, HELD, LINES };

struct stay {
    struct tile *tile;
    const struct grid *grid;
    struct shelf *shelf;
    int64_t bytes;
    uint64_t last_used;
    enum line line;
    TAILQ_ENTRY(stay) in_line;
    struct stay *next_of_tile;
};
TAILQ_HEAD(stays, stay);

struct shelves {
    struct shelf {
        struct stays lines[LINES]; /* each in the order of use */
        int64_t bytes, workspace;
        uint64_t workspace_used, task; /* task numbers */
        struct tile *last_evicted;
        bool has_evicted;
    } of[MAX_GPUS];
    struct rectangle {
        const struct grid *grid;
        struct shape first, extent;
    } held[2];
};

bool shelves_open(struct operation *op)
{
    struct shelves *shelves = op->plan.shelves = scratch_memory(op, sizeof *shelves);
    for (int i = 0; shelves && i < MAX_GPUS; i++)
        for (enum line line = PASSING; line < LINES; line++)
            TAILQ_INIT(&shelves->of[i].lines[line]);
    return shelves;
}

static struct stay **place_of(struct tile *tile, const struct shelf *shelf)
{
    struct stay **place = &tile->stays;
    while (*place && (*place)->shelf != shelf)
        place = &(*place)->next_of_tile;
    return place;
}

static void end_stay(struct stay *stay)
{
    TAILQ_REMOVE(&stay->shelf->lines[stay->line], stay, in_line);
    *place_of(stay->tile, stay->shelf) = stay->next_of_tile;
    stay->shelf->bytes -= stay->bytes;
    free(stay);
}

/* What is left would be in the way of the next operation, which knows nothing of it. */
void shelves_close(struct operation *op)
{
    FOR_EACH_GPU (gpu, op->plan.shelves ? op->plan.fleet.members : 0) {
        struct shelf *shelf = &op->plan.shelves->of[gpu->index];
        for (enum line line = PASSING; line < LINES; line++)
            for (struct stay *stay = TAILQ_FIRST(&shelf->lines[line]), *next; stay; stay = next) {
                next = TAILQ_NEXT(stay, in_line);
                if (shelf->has_evicted)
                    transfers_evict(op, stay->tile, gpu);
                end_stay(stay);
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

static enum line line_for(const struct shelves *shelves, const struct stay *stay)
{
    for (int i = 0; i < COUNT_OF(shelves->held); i++) {
        const struct rectangle *held = &shelves->held[i];
        if (held->grid != stay->grid)
            continue;
        struct shape at = grid_position(stay->grid, stay->tile);
        if ((uint64_t)(at.rows - held->first.rows) < (uint64_t)held->extent.rows &&
            (uint64_t)(at.cols - held->first.cols) < (uint64_t)held->extent.cols)
            return HELD;
    }
    return PASSING;
}

static void join_line(const struct shelves *shelves, struct stay *stay)
{
    stay->line = line_for(shelves, stay);
    TAILQ_INSERT_TAIL(&stay->shelf->lines[stay->line], stay, in_line);
}

static void sort_into_lines(const struct shelves *shelves, struct shelf *shelf)
{
    struct stays before[LINES];
    for (enum line line = PASSING; line < LINES; line++) {
        TAILQ_INIT(&before[line]);
        TAILQ_CONCAT(&before[line], &shelf->lines[line], in_line);
    }
    for (;;) {
        struct stay *passing = TAILQ_FIRST(&before[PASSING]), *held = TAILQ_FIRST(&before[HELD]);
        struct stay *older =
            !held || (passing && passing->last_used <= held->last_used) ? passing : held;
        if (!older)
            return;
        TAILQ_REMOVE(&before[older->line], older, in_line);
        join_line(shelves, older);
    }
}

void shelves_hold(struct operation *op, struct view one, struct view other)
{
    struct shelves *shelves = op->plan.shelves;
    if (!shelves)
        return;
    shelves->held[0] = tiles_under(one);
    shelves->held[1] = tiles_under(other);
    FOR_EACH_GPU (gpu, op->plan.fleet.members)
        sort_into_lines(shelves, &shelves->of[gpu->index]);
}

/* The task's own tiles are at the ends of the lines, and stay. */
static struct stay *next_to_leave(const struct shelf *shelf)
{
    for (enum line line = PASSING; line < LINES; line++) {
        struct stay *first = TAILQ_FIRST(&shelf->lines[line]);
        if (first && first->last_used != shelf->task)
            return first;
    }
    return NULL;
}

static void make_room(struct operation *op, const struct gpu *gpu, int64_t bytes)
{
    struct shelf *shelf = &op->plan.shelves->of[gpu->index];
    while (shelf->bytes + shelf->workspace + bytes > op->plan.capacity) {
        struct stay *stay = next_to_leave(shelf);
        bool workspace_is_older =
            shelf->workspace > 0 && shelf->workspace_used != shelf->task &&
            (!stay || stay->line == HELD || stay->last_used > shelf->workspace_used);
        if (workspace_is_older) {
            shelf->workspace = 0;
            continue;
        }
        if (!stay)
            return;
        transfers_evict(op, stay->tile, gpu);
        shelf->last_evicted = stay->tile;
        shelf->has_evicted = true;
        end_stay(stay);
    }
}

void shelves_prepare(struct operation *op, const struct gpu *gpu, const struct buffers *buffers,
                     int64_t workspace)
{
    if (!op->plan.shelves)
        return;
    struct shelf *shelf = &op->plan.shelves->of[gpu->index];
    shelf->task = buffers->task_number;
    for (int i = 0; i < buffers->count; i++) {
        struct stay *stay = *place_of(buffers->of[i].tile, shelf);
        if (!stay)
            continue;
        TAILQ_REMOVE(&shelf->lines[stay->line], stay, in_line);
        TAILQ_INSERT_TAIL(&shelf->lines[stay->line], stay, in_line);
        stay->last_used = shelf->task;
    }
    if (workspace == 0)
        return;
    shelf->workspace = workspace;
    shelf->workspace_used = shelf->task;
    make_room(op, gpu, 0);
}

struct tile *shelves_admit(struct operation *op, const struct gpu *gpu, const struct buffer *buffer)
{
    struct tile *tile = buffer->tile;
    struct shelf *shelf = op->plan.shelves ? &op->plan.shelves->of[gpu->index] : NULL;
    if (!shelf || tile->at_home_on_gpu || *place_of(tile, shelf))
        return NULL;
    make_room(op, gpu, buffer->bytes);
    struct stay *stay = reserve_malloc(sizeof *stay);
    if (!stay) {
        operation_fail(op, failure_out_of_memory());
        return NULL;
    }
    *stay = (struct stay){tile,          buffer->grid, shelf,
                          buffer->bytes, shelf->task,  .next_of_tile = tile->stays};
    tile->stays = stay;
    shelf->bytes += stay->bytes;
    join_line(op->plan.shelves, stay);
    if (shelf->last_evicted == tile)
        shelf->last_evicted = NULL;
    return shelf->last_evicted;
}
