/* Makes a task: finds the tiles under its operands, and how it uses each. */
#include "task.h"

#include "chunks.h"
#include "runtime/base/types.h"
#include "runtime/cost/memory_needs.h"
#include "runtime/device/tile_data.h"
#include "runtime/matrix/storage.h"

#include <math.h>

static int add_tile(struct buffers *buffers, struct view view, struct placement place,
                    enum starpu_data_access_mode mode)
{
    struct tile *tile = place.tile;
    if (tile->last_task != buffers->task_number) {
        tile->last_task = buffers->task_number;
        tile->buffer = buffers->count++;
        buffers->of[tile->buffer] =
            (struct buffer){tile,        view.storage->grid,  place.bytes,
                            STARPU_NONE, view.storage->owned, .is_partial = true};
        buffers->has_fp64 |= view.storage->type == YOKE_F64 || view.storage->type == YOKE_CF64;
        buffers->bytes += (double)place.bytes;
    }
    /* Should this task be dropped, what an earlier one wrote must still reach the caller. */
    if (!place.covers_tile || tile->writes > 0)
        mode |= STARPU_R;
    if ((mode & STARPU_W) && tile->writes == 0 && view.storage->grid->blank)
        mode = STARPU_W;
    buffers->of[tile->buffer].mode |= mode;
    buffers->of[tile->buffer].is_partial &= !place.covers_tile;
    if ((mode & STARPU_W) && !buffers->first_output)
        buffers->first_output = &buffers->of[tile->buffer];
    return tile->buffer;
}

/* `span` is of items, or of a sparse matrix's rows. multi.row is where their chunk starts. */
static struct task_operand add_chunk(struct buffers *buffers, struct view view, struct span span,
                                     enum starpu_data_access_mode mode, int *buffer_of)
{
    const struct storage *storage = view.storage;
    int64_t chunk = chunk_holding(storage->grid, span.first);
    struct span all = span_at(storage->grid->chunks, chunk);
    struct placement place = chunk_place(storage, chunk);
    place.covers_tile = length_of(span) == length_of(all) &&
                        element_count(view) == element_count(whole(view.storage));
    *buffer_of = add_tile(buffers, view, place, mode);
    buffers->largest_operand = fmax(buffers->largest_operand, (double)place.bytes);
    return (struct task_operand){
        block_like(view), {.buffer_of = buffer_of, .row = all.first}, 1, .in_chunks = true};
}

static struct task_operand add_all_chunks(struct buffers *buffers, struct view view,
                                          enum starpu_data_access_mode mode, int *buffer_of)
{
    struct cuts chunks = view.storage->grid->chunks;
    for (int64_t i = 0; i < chunks.count; i++)
        add_chunk(buffers, view, span_at(chunks, i), mode, &buffer_of[i]);
    return (struct task_operand){
        block_like(view),
        {.buffer_of = buffer_of, .row = view.stored_row, .col = view.stored_col},
        chunks.count,
        .in_chunks = true};
}

static struct task_operand add_operand(struct buffers *buffers, struct view view,
                                       enum starpu_data_access_mode mode, int *buffer_of)
{
    if (!view.storage)
        return (struct task_operand){0};
    const struct storage *storage = view.storage;
    if (storage->form == BATCH)
        return add_all_chunks(buffers, view, mode, buffer_of);
    if (storage->form == SPARSE)
        return add_chunk(buffers, view, (struct span){view.stored_row, view.stored_row}, mode,
                         buffer_of);
    struct shape extent = grid_extent(view), tile = storage->grid->tile;
    for (int64_t j = 0; j < extent.cols; j++)
        for (int64_t i = 0; i < extent.rows; i++)
            buffer_of[i + j * extent.rows] = add_tile(buffers, view, grid_place(view, i, j), mode);
    buffers->largest_operand =
        fmax(buffers->largest_operand, element_count(view) * (double)element_bytes(storage->type));
    return (struct task_operand){block_like(view),
                                 {.buffer_of = buffer_of,
                                  .tiles_down = extent.rows,
                                  .tile = tile,
                                  .row = view.stored_row % tile.rows,
                                  .col = view.stored_col % tile.cols},
                                 .tiles = extent.rows * extent.cols};
}

/* b is whole tiles high, as are c's but the last, and its numbers come just before c's. */
static void stack_b_on_c(struct task *task)
{
    struct task_operand *b = &task->operands[B], *c = &task->operands[C];
    b->block.rows += c->block.rows;
    b->tiles += c->tiles;
    b->multi.tiles_down = b->tiles;
    b->in_pieces = true;
    *c = *b;
    *b = (struct task_operand){0};
}

static int *add_blocks(struct task *task, const struct view views[], bool replaces,
                       struct view gate, struct buffers *buffers)
{
    int *numbers = task->numbers;
    for (int i = 0; i < OPERANDS; i++) {
        /* If it is dropped at the gate, its outputs must keep their values. */
        bool only_written = i >= C && (i > C || replaces) && !task->gated;
        bool only_read =
            i == A || (i == B && !task->codelet->stacks) || (i > C && task->codelet->writes_only_c);
        enum starpu_data_access_mode mode = only_read      ? STARPU_R
                                            : only_written ? STARPU_W
                                                           : STARPU_RW;
        task->operands[i] = add_operand(buffers, views[i], mode, numbers);
        numbers += task->operands[i].tiles;
    }
    if (task->codelet->stacks)
        stack_b_on_c(task);
    add_operand(buffers, gate, STARPU_R, numbers);
    return numbers;
}

static int *add_requested(struct task *task, const struct view parts[], struct buffers *buffers)
{
    const struct request *request = &task->op->request;
    int *numbers = task->numbers;
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        /* A solve leaves a failed item as it was. */
        bool read = operand->reads || operand->sums ||
                    (!request->user_task && (operand->partly || request->solves));
        enum starpu_data_access_mode mode =
            (read ? STARPU_R : 0) | (operand->writes ? STARPU_W : 0);
        struct view view = parts ? parts[i] : operand->view;
        task->operands[i] = view.storage->form == DENSE || operand->entire
                                ? add_operand(buffers, view, mode, numbers)
                                : add_chunk(buffers, view, task->items, mode, numbers);
        numbers += task->operands[i].tiles;
        buffers->bytes += task->operands[i].tiles > 1 ? bytes_gathered(view) : 0;
    }
    return numbers;
}

/* With one for the gate. */
static int64_t count_tiles(const struct request *request, const struct view views[],
                           bool are_operands)
{
    int64_t tiles = 1;
    for (int i = 0; i < (are_operands ? request->operand_count : OPERANDS); i++) {
        struct view view = views ? views[i] : request->operands[i].view;
        if (view.storage)
            tiles += view.storage->form == DENSE || (are_operands ? request->operands[i].entire
                                                                  : view.storage->form == BATCH)
                         ? grid_tiles_under(view)
                         : 1;
    }
    return tiles;
}

static struct sched_task sched_for(struct dag *dag, const struct task_spec *spec)
{
    struct sched_task sched = {.deadline = dag->plan->deadline,
                               .priority = dag->priority,
                               .sequence = dag->tasks_submitted++,
                               .prefetches = !dag->plan->uploads_ahead,
                               .type = dag->request->type,
                               .flops = spec->flops,
                               .stagers = dag->plan->estimate.stagers};
    if (dag->eviction) /* which counts on the order of submission */
        sched.priority.result = -dag->priority.critical;
    if (length_of(spec->items) > 0 && !dag->request->user_task) {
        sched.cost = cost_of_chunk(dag->request, spec->items);
        sched.flops = sched.cost.flops;
    }
    return sched;
}

struct task *task_new(struct dag *dag, const struct task_spec *spec, struct buffers *buffers)
{
    static uint64_t tasks_so_far;
    const struct arguments *all = spec->arguments ? spec->arguments : &(struct arguments){0};
    const struct view blocks[OPERANDS] = {all->a, all->b, all->c, all->d, all->e};
    const bool on_operands = is_on_operands(spec);
    const int64_t tiles =
        count_tiles(dag->request, on_operands ? spec->parts : blocks, on_operands);
    struct task *task = reserve_malloc(sizeof *task + 2 * tiles * sizeof *task->numbers);
    *buffers = (struct buffers){++tasks_so_far,
                                .of = task ? reserve_malloc(tiles * sizeof *buffers->of) : NULL};
    if (!task || !buffers->of) {
        free(task);
        dag_fail_for_memory(dag);
        return NULL;
    }
    *task = (struct task){sched_for(dag, spec),
                          dag->op,
                          spec->codelet,
                          all->with,
                          .gated = dag->gate.storage,
                          .on_operands = on_operands,
                          .items = spec->items};
    task->with.tf32 = dag->tf32;
    buffers->nodes = on_operands ? add_requested(task, spec->parts, buffers)
                                 : add_blocks(task, blocks, spec->replaces, dag->gate, buffers);
    if (buffers->first_output) {
        struct shape place =
            grid_position(buffers->first_output->grid, buffers->first_output->tile);
        task->row = (int)place.rows;
        task->col = (int)place.cols;
    }
    for (const struct buffer *each = buffers->of; each < buffers->of + buffers->count; each++)
        task->writes_operand |= (each->mode & STARPU_W) && !each->grid->storage->is_scratch;
    return task;
}
