/* Hands tasks to StarPU. */
#include "task_run.h"

#include "chunks.h"
#include "engine.h"
#include "own_cost.h"
#include "starpu_trace.h"
#include "storage.h"
#include "submitter.h"
#include "transfers.h"
#include "types.h"

#include <math.h>
#include <stdlib.h>

/* As many as every stream can always have at once; see tile_shape_leaves. */
enum { FEW_TILES = 4 };

/* The tiles of a task that is being put together. Operands that share a tile share a buffer. */
struct buffers {
    uint64_t task_number;
    int count;
    double bytes, largest_operand; /* the first counts what the user's task has to gather, too */
    bool has_output;
    struct shape first_output; /* its place in its grid */
    struct buffer {
        struct tile *tile;
        enum starpu_data_access_mode mode;
        bool owned;
    } * of;
};

static int add_tile(struct buffers *buffers, struct view view, struct placement place,
                    enum starpu_data_access_mode mode)
{
    struct tile *tile = place.tile;
    if (tile->last_task != buffers->task_number) {
        tile->last_task = buffers->task_number;
        tile->buffer = buffers->count++;
        buffers->of[tile->buffer] = (struct buffer){tile, STARPU_NONE, view.storage->owned};
        buffers->bytes += (double)place.bytes;
    }
    /* Should this task be dropped, what an earlier one wrote must still reach the caller. */
    if (!place.covers_tile || tile->writes > 0)
        mode |= STARPU_R;
    if ((mode & STARPU_W) && tile->writes == 0 && view.storage->grid->blank)
        mode = STARPU_W;
    buffers->of[tile->buffer].mode |= mode;
    if ((mode & STARPU_W) && !buffers->has_output) {
        buffers->has_output = true;
        buffers->first_output = grid_position(view.storage->grid, tile);
    }
    return tile->buffer;
}

static struct block block_for(struct view view)
{
    return (struct block){.rows = view.rows,
                          .cols = view.cols,
                          .ld = view.storage->ld,
                          .type = view.storage->type,
                          .transposed = view.transposed,
                          .conjugated = view.conjugated && is_complex(view.storage->type)};
}

/* `span` is of items, or of a sparse matrix's rows. The mosaic's row is where their chunk starts.
 */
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
        block_for(view), {.buffer_of = buffer_of, .row = all.first}, 1, true};
}

static struct task_operand add_all_chunks(struct buffers *buffers, struct view view,
                                          enum starpu_data_access_mode mode, int *buffer_of)
{
    struct cuts chunks = view.storage->grid->chunks;
    for (int64_t i = 0; i < chunks.count; i++)
        add_chunk(buffers, view, span_at(chunks, i), mode, &buffer_of[i]);
    return (struct task_operand){block_for(view), {.buffer_of = buffer_of}, chunks.count, true};
}

static struct task_operand add_operand(struct buffers *buffers, struct view view,
                                       enum starpu_data_access_mode mode, int *buffer_of)
{
    if (!view.storage)
        return (struct task_operand){0};
    const struct storage *storage = view.storage;
    if (storage->form == SPARSE)
        return add_chunk(buffers, view, (struct span){view.stored_row, view.stored_row}, mode,
                         buffer_of);
    struct shape extent = grid_extent(view), tile = storage->grid->tile;
    for (int64_t j = 0; j < extent.cols; j++)
        for (int64_t i = 0; i < extent.rows; i++)
            buffer_of[i + j * extent.rows] = add_tile(buffers, view, grid_place(view, i, j), mode);
    buffers->largest_operand =
        fmax(buffers->largest_operand, element_count(view) * (double)element_bytes(storage->type));
    return (struct task_operand){block_for(view),
                                 {.buffer_of = buffer_of,
                                  .tiles_down = extent.rows,
                                  .tile = tile,
                                  .row = view.stored_row % tile.rows,
                                  .col = view.stored_col % tile.cols},
                                 .tiles = extent.rows * extent.cols};
}

/* A task that the device cannot hold goes to the cores, or StarPU would retry it for ever. */
static void choose_route(struct task *task, const struct buffers *buffers)
{
    const struct codelet *codelet = task->codelet;
    const struct plan *plan = &task->op->plan;
    struct ticket *ticket = &task->ticket;
    bool driven = codelet->manner == DRIVEN || codelet->manner == ALONE;
    if (buffers->count > FEW_TILES || driven)
        ticket->room_share = (buffers->bytes + codelet->workspace * buffers->largest_operand) /
                             (double)larger(1, plan->spare_room);
    ticket->route = codelet->manner == ON_CORES || ticket->room_share > 1 ? ON_CPU : plan->route;
    ticket->alone = codelet->manner == ALONE;
    ticket->driven = ticket->route != ON_CPU && driven;
    if (ticket->driven)
        ticket->route = ON_GPU;
    ticket->offered = ticket->route == ON_BOTH && length_of(task->items) > 0;
}

static void conclude(void *argument)
{
    struct task *task = argument;
    scheduler_task_ended(&task->ticket);
    submitter_task_ended(task->op, true);
}

static struct starpu_codelet any_kernel = {
    .cpu_funcs = {task_run_on_cpu},
#ifdef YOKE_WITH_CUDA
    .cuda_funcs = {task_run_on_gpu},
    .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .name = "yoke_kernel",
};

/* It runs on a core, with its tiles on the GPU. StarPU wants the node of each in the codelet. */
static struct starpu_codelet *driving_codelet(int *nodes, int count)
{
    struct starpu_codelet *codelet = calloc(1, sizeof *codelet);
    if (!codelet)
        return NULL;
    for (int i = 0; i < count; i++)
        nodes[i] = engine.gpu_node;
#ifdef YOKE_WITH_CUDA
    codelet->cpu_funcs[0] = task_drive_gpu;
#endif
    codelet->nbuffers = STARPU_VARIABLE_NBUFFERS;
    codelet->specific_nodes = 1;
    codelet->dyn_nodes = nodes;
    codelet->name = any_kernel.name;
    return codelet;
}

/* Such as "potrf:gemm". StarPU's tools add up by name, and take the coordinates from the tiles. */
static void name_for_trace(struct task *task, struct starpu_task *job)
{
    snprintf(task->name, sizeof task->name, "%s:%s", without_prefix(task->op->request.function),
             task->codelet->name);
    job->name = task->name;
    job->tag_id = task->op->order;
}

/* The job owns the task from here on, even if that makes it NULL for want of memory. */
static struct starpu_task *job_for(struct task *task, const struct buffers *buffers, int *nodes)
{
    static const int32_t processors[] = {
        [ON_CPU] = STARPU_CPU, [ON_GPU] = STARPU_CUDA, [ON_BOTH] = STARPU_CPU | STARPU_CUDA};
    struct starpu_task *job = starpu_task_create();
    job->cl = &any_kernel;
    job->where = processors[task->ticket.driven ? ON_CPU : task->ticket.route];
    job->name = task->codelet->name;
    if (starpu_trace_is_on())
        name_for_trace(task, job);
    job->flops = task->ticket.flops;
    job->priority = 1; /* a tile that a task is waiting for goes ahead of planned transfers */
    job->cl_arg = job->epilogue_callback_arg = job->callback_arg = task;
    job->epilogue_callback_func =
        task->codelet->explain || task->codelet->conclude ? task_publish : NULL;
    job->callback_func = conclude;
    job->cl_arg_free = job->cl_ret_free = 1;
    if (task->ticket.driven) /* as the unused result, so that StarPU frees it with the job */
        job->cl_ret = job->cl = driving_codelet(nodes, buffers->count);
    job->nbuffers = buffers->count;
    bool many = buffers->count > STARPU_NMAXBUFS;
    if (many) {
        job->dyn_handles = calloc(buffers->count, sizeof(starpu_data_handle_t));
        job->dyn_modes = calloc(buffers->count, sizeof *job->dyn_modes);
    }
    if (!job->cl || (many && !(job->dyn_handles && job->dyn_modes))) {
        submitter_discard(job);
        return NULL;
    }
    for (int i = 0; i < buffers->count; i++) {
        (many ? job->dyn_handles : job->handles)[i] = buffers->of[i].tile->handle;
        (many ? job->dyn_modes : job->modes)[i] = buffers->of[i].mode;
    }
    return job;
}

/* These two return the first of the task's numbers that is still free. */

static int *add_blocks(struct task *task, const struct view views[], bool replaces,
                       struct buffers *buffers)
{
    int *numbers = task->numbers;
    for (int i = 0; i < OPERANDS; i++) {
        /* If it is dropped at the gate, its outputs must keep their values. */
        bool only_written = i >= C && (i > C || replaces) && !task->gated;
        enum starpu_data_access_mode mode = i < C ? STARPU_R : only_written ? STARPU_W : STARPU_RW;
        task->operands[i] = add_operand(buffers, views[i], mode, numbers);
        numbers += task->operands[i].tiles;
    }
    add_operand(buffers, task->op->plan.gate, STARPU_R, numbers);
    return numbers;
}

static int *add_requested(struct task *task, const struct view parts[], struct buffers *buffers)
{
    const struct request *request = &task->op->request;
    int *numbers = task->numbers;
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        /* A solve leaves a failed item as it was. */
        bool read = operand->reads || (!request->own && (operand->partly || request->solves));
        enum starpu_data_access_mode mode =
            (read ? STARPU_R : 0) | (operand->writes ? STARPU_W : 0);
        struct view view = parts ? parts[i] : operand->view;
        task->operands[i] = view.storage->form == DENSE ? add_operand(buffers, view, mode, numbers)
                            : operand->entire
                                ? add_all_chunks(buffers, view, mode, numbers)
                                : add_chunk(buffers, view, task->items, mode, numbers);
        numbers += task->operands[i].tiles;
        buffers->bytes += task->operands[i].tiles > 1 ? bytes_gathered(view) : 0;
    }
    return numbers;
}

static void submit(struct task *task, const struct view views[], bool replaces, struct buffer *list)
{
    static uint64_t tasks_so_far;
    struct operation *op = task->op;
    struct buffers buffers = {.task_number = ++tasks_so_far, .of = list};
    int *numbers = views && !op->request.own ? add_blocks(task, views, replaces, &buffers)
                                             : add_requested(task, views, &buffers);
    task->row = (int)buffers.first_output.rows;
    task->col = (int)buffers.first_output.cols;
    choose_route(task, &buffers);
    enum route route = task->ticket.route;
    struct starpu_task *job = job_for(task, &buffers, numbers);
    if (!job) {
        operation_fail(op, failure_out_of_memory());
        return;
    }
    for (const struct buffer *buffer = list; buffer < list + buffers.count; buffer++) {
        if ((buffer->mode & STARPU_R) && route == ON_GPU)
            transfers_before_read(op, buffer->tile, job);
        if (buffer->mode & STARPU_W)
            transfers_note_write(op, buffer->tile, route, buffer->owned);
    }
    submitter_submit(op, job, true);
}

/* The draft has what differs among tasks. The views are a to e, or the parts of the user's task.
 * Without any, it is a chunk's. */
static void complete_and_submit(const struct task *draft, const struct view views[], bool replaces,
                                int64_t tiles)
{
    struct operation *op = draft->op;
    struct plan *plan = &op->plan;
    struct task *task = malloc(sizeof *task + 2 * tiles * sizeof *task->numbers);
    struct buffer *list = malloc(tiles * sizeof *list);
    if (task && list) {
        *task = *draft;
        task->ticket.deadline = plan->deadline;
        task->ticket.rank = plan->rank;
        task->ticket.sequence = plan->tasks_submitted++;
        task->ticket.prefetches = !plan->uploads_ahead;
        task->ticket.type = op->request.type;
        task->gated = plan->gate.storage;
        task->with.tf32 = plan->tf32;
        submitter_lock();
        submit(task, views, replaces, list);
        submitter_unlock();
    } else {
        free(task);
        operation_fail(op, failure_out_of_memory());
    }
    free(list);
}

void task_submit(struct operation *op, const struct codelet *codelet,
                 const struct arguments *arguments, double flops, bool replaces)
{
    if (op->plan.lockstep) {
        op->plan.lockstep->run_step(op, codelet, arguments);
        return;
    }
    submitter_wait_for_room(op);
    if (operation_stopped(op))
        return;
    const struct view views[OPERANDS] = {arguments->a, arguments->b, arguments->c, arguments->d,
                                         arguments->e};
    int64_t tiles = 1; /* the gate */
    for (int i = 0; i < OPERANDS; i++)
        if (views[i].storage)
            tiles += views[i].storage->form == SPARSE ? 1 : grid_tiles_under(views[i]);
    complete_and_submit(&(struct task){{.flops = flops}, op, codelet, .with = arguments->with},
                        views, replaces, tiles);
}

/* At least one, for malloc. */
static int64_t tiles_requested(const struct request *request, const struct view parts[])
{
    int64_t tiles = 1;
    for (int i = 0; i < request->operand_count; i++) {
        struct view view = parts ? parts[i] : request->operands[i].view;
        tiles +=
            view.storage->form == DENSE || request->operands[i].entire ? grid_tiles_under(view) : 1;
    }
    return tiles;
}

void task_submit_parts(struct operation *op, const struct codelet *codelet,
                       const struct view parts[], struct parameters with)
{
    submitter_wait_for_room(op);
    if (!operation_stopped(op))
        complete_and_submit(&(struct task){.op = op, .codelet = codelet, .with = with}, parts,
                            false, tiles_requested(&op->request, parts));
}

static bool completes_outputs(const struct request *request, struct span items)
{
    for (int i = 0; i < request->operand_count; i++) {
        const struct grid *grid = request->operands[i].view.storage->grid;
        if (request->operands[i].writes &&
            grid->chunks.at[chunk_holding(grid, items.first) + 1] != items.end)
            return false;
    }
    return true;
}

static void submit_chunk(struct operation *op, const struct codelet *codelet, struct span items)
{
    struct chunk_cost cost =
        op->request.own ? (struct chunk_cost){0} : cost_of_chunk(&op->request, items);
    struct ticket ticket = {.flops = cost.flops, .cost = cost, .stagers = op->plan.stagers};
    complete_and_submit(&(struct task){ticket, op, codelet, .items = items}, NULL, false,
                        tiles_requested(&op->request, NULL));
    if (completes_outputs(&op->request, items)) { /* so that results leave from the start */
        submitter_lock();
        transfers_write_back(op);
        submitter_unlock();
    }
}

void task_submit_chunks(struct operation *op, const struct codelet *codelet)
{
    bool shared = op->plan.route == ON_BOTH;
    for (int64_t i = 0; i < op->plan.chunks.count && !operation_stopped(op); i++) {
        submitter_wait_for_room(op);
        if (shared)
            scheduler_submitting(true);
        submit_chunk(op, codelet, span_at(op->plan.chunks, i));
    }
    if (shared)
        scheduler_submitting(false);
}
