/* Hands tasks to StarPU. */
#include "task_run.h"

#include "chunks.h"
#include "direct.h"
#include "eviction.h"
#include "forked_workers.h"
#include "placement.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "runtime/matrix/storage.h"
#include "runtime/trace/fxt_trace.h"
#include "submit.h"
#include "transfers.h"

#include <stdlib.h>

static void conclude(void *argument)
{
    struct task *task = argument;
    scheduler_task_ended(&task->sched);
    placement_note_ended(&task->sched);
    submit_task_ended(task->op, true);
}

static struct starpu_codelet any_kernel = {
    .cpu_funcs = {task_run_on_cpu},
#ifdef YOKE_WITH_CUDA
    .cuda_funcs = {task_run_on_cuda},
    .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
#ifdef YOKE_WITH_OPENCL
    .opencl_funcs = {task_run_on_opencl},
    .opencl_flags = {STARPU_OPENCL_ASYNC},
#endif
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .name = yoke_codelet_name,
};

/* It runs on a core, with its tiles on the GPU. StarPU wants the node of each in the codelet. */
static struct starpu_codelet *driving_codelet(const struct gpu *gpu, int *nodes, int count)
{
    struct starpu_codelet *codelet = reserve_calloc(1, sizeof *codelet);
    if (!codelet)
        return NULL;
    for (int i = 0; i < count; i++)
        nodes[i] = gpu->node;
#ifdef YOKE_WITH_CUDA
    codelet->cpu_funcs[0] = task_drive_cuda;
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
    struct starpu_task *job = starpu_task_create();
    job->cl = &any_kernel;
    job->name = task->codelet->name;
    if (fxt_trace_is_on())
        name_for_trace(task, job);
    job->flops = task->sched.flops;
    job->priority = 1; /* a tile that a task is waiting for goes ahead of planned transfers */
    job->cl_arg = job->epilogue_callback_arg = job->callback_arg = task;
    job->epilogue_callback_func =
        task->codelet->explain || task->codelet->conclude ? task_publish : NULL;
    job->callback_func = conclude;
    job->cl_arg_free = job->cl_ret_free = 1;
    if (task->sched.host_driven) /* as the unused result, so that StarPU frees it with the job */
        job->cl_ret = job->cl = driving_codelet(task->sched.gpu, nodes, buffers->count);
    job->nbuffers = buffers->count;
    bool many = buffers->count > STARPU_NMAXBUFS;
    if (many) {
        job->dyn_handles = reserve_calloc(buffers->count, sizeof(starpu_data_handle_t));
        job->dyn_modes = reserve_calloc(buffers->count, sizeof *job->dyn_modes);
    }
    if (!job->cl || (many && !(job->dyn_handles && job->dyn_modes))) {
        placement_note_ended(&task->sched);
        submit_discard(job);
        return NULL;
    }
    for (int i = 0; i < buffers->count; i++) {
        (many ? job->dyn_handles : job->handles)[i] = buffers->of[i].tile->handle;
        (many ? job->dyn_modes : job->modes)[i] = buffers->of[i].mode;
    }
    return job;
}

static void arrange_copies(struct task *task, const struct buffers *buffers,
                           struct starpu_task *job)
{
    struct operation *op = task->op;
    const struct gpu *gpu = task->sched.gpu;
    const struct buffer *end = buffers->of + buffers->count;
    if (gpu)
        eviction_prepare(op, gpu, buffers,
                         (int64_t)(task->codelet->workspace * buffers->largest_operand));
    for (const struct buffer *buffer = buffers->of; gpu && buffer < end; buffer++)
        transfers_before_use(
            op, buffer->tile,
            (struct arrival){gpu, buffer->mode & STARPU_R, eviction_admit(op, gpu, buffer)}, job);
    for (const struct buffer *buffer = buffers->of; buffer < end; buffer++)
        if (buffer->mode & STARPU_W)
            transfers_note_write(op, buffer->tile, gpu, buffer->owned);
}

static void hand_to_starpu(struct task *task, const struct buffers *buffers, int *nodes)
{
    placement_choose(task, buffers);
    struct operation *op = task->op;
    struct starpu_task *job = job_for(task, buffers, nodes);
    if (!job) {
        operation_fail(op, failure_out_of_memory());
        return;
    }
    arrange_copies(task, buffers, job);
    submit_job(op, job, true);
}

static void submit(struct task *task, const struct view views[], bool replaces, struct buffer *list)
{
    static uint64_t tasks_so_far;
    struct operation *op = task->op;
    submit_lock();
    struct buffers buffers = {.task_number = ++tasks_so_far, .of = list};
    int *numbers = views && !op->request.user_task
                       ? task_add_blocks(task, views, replaces, &buffers)
                       : task_add_requested(task, views, &buffers);
    if (buffers.first_output) {
        struct shape place = grid_position(buffers.first_output->grid, buffers.first_output->tile);
        task->row = (int)place.rows;
        task->col = (int)place.cols;
    }
    for (int i = 0; i < buffers.count; i++)
        task->writes_operand |= (list[i].mode & STARPU_W) && !list[i].grid->storage->is_scratch;
    if (process_is_forked())
        forked_workers_submit(task, &buffers);
    else if (!op->plan.direct)
        hand_to_starpu(task, &buffers, numbers);
    submit_unlock();
    if (op->plan.direct)
        direct_queue(op->plan.direct, task, &buffers);
}

/* The draft has what differs among tasks. The views are a to e, or the parts of the user's task.
 * Without any, it is a chunk's. */
static void complete_and_submit(const struct task *draft, const struct view views[], bool replaces,
                                int64_t tiles)
{
    struct operation *op = draft->op;
    struct plan *plan = &op->plan;
    struct task *task = reserve_malloc(sizeof *task + 2 * tiles * sizeof *task->numbers);
    struct buffer *list = reserve_malloc(tiles * sizeof *list);
    if (task && list) {
        *task = *draft;
        task->sched.deadline = plan->deadline;
        task->sched.priority = plan->priority;
        if (plan->eviction) /* which count on the order of submission */
            task->sched.priority.result = -plan->priority.critical;
        task->sched.sequence = plan->tasks_submitted++;
        task->sched.prefetches = !plan->uploads_ahead;
        task->sched.type = op->request.type;
        task->gated = plan->gate.storage;
        task->with.tf32 = plan->tf32;
        submit(task, views, replaces, list);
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
        op->plan.lockstep->run_step(op, codelet, arguments, flops, replaces);
        return;
    }
    submit_wait_for_room(op);
    if (operation_stopped(op) && !codelet->persists)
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
    submit_wait_for_room(op);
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
        op->request.user_task ? (struct chunk_cost){0} : cost_of_chunk(&op->request, items);
    struct sched_task sched = {.flops = cost.flops, .cost = cost, .stagers = op->plan.stagers};
    complete_and_submit(&(struct task){sched, op, codelet, .items = items}, NULL, false,
                        tiles_requested(&op->request, NULL));
    if (completes_outputs(&op->request, items)) { /* so that results leave from the start */
        submit_lock();
        transfers_write_back(op);
        submit_unlock();
    }
}

void task_submit_chunks(struct operation *op, const struct codelet *codelet)
{
    bool shared = op->plan.route == ON_BOTH;
    for (int64_t i = 0; i < op->plan.chunks.count && !operation_stopped(op); i++) {
        submit_wait_for_room(op);
        if (shared)
            scheduler_submitting(true);
        submit_chunk(op, codelet, span_at(op->plan.chunks, i));
    }
    if (shared)
        scheduler_submitting(false);
}
