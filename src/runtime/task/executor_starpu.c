/* Hands tasks to StarPU, with the copies and evictions that they need. */
#include "task.h"

#include "chunks.h"
#include "eviction.h"
#include "executors.h"
#include "fusion.h"
#include "runtime/base/reserve.h"
#include "runtime/matrix/storage.h"
#include "runtime/trace/fxt_trace.h"
#include "scratch.h"
#include "submit.h"
#include "tile_sharing.h"
#include "transfers.h"

#include <stdlib.h>

static void conclude(void *argument)
{
    struct task *task = argument;
    scheduler_task_ended(&task->sched);
    placement_note_ended(&task->sched);
    submit_task_ended(task->op, true);
    fusion_note_ended(task);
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
static struct starpu_task *job_for(struct task *task, const struct buffers *buffers, int room)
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
        job->cl_ret = job->cl = driving_codelet(task->sched.gpu, buffers->nodes, buffers->count);
    job->nbuffers = buffers->count;
    bool many = room > STARPU_NMAXBUFS;
    if (many) {
        job->dyn_handles = reserve_calloc(room, sizeof(starpu_data_handle_t));
        job->dyn_modes = reserve_calloc(room, sizeof *job->dyn_modes);
    }
    if (!job->cl || (many && !(job->dyn_handles && job->dyn_modes))) {
        placement_note_ended(&task->sched);
        submit_discard(job);
        return NULL;
    }
    for (int i = 0; i < buffers->count; i++) {
        (many ? job->dyn_handles : job->handles)[i] = buffers->of[i].tile->handle;
        (many ? job->dyn_modes : job->modes)[i] =
            buffers->of[i].is_shared ? STARPU_R : buffers->of[i].mode;
    }
    return job;
}

static void arrange_copies(struct dag *dag, struct task *task, const struct buffers *buffers,
                           struct starpu_task *job)
{
    const struct gpu *gpu = task->sched.gpu;
    const struct buffer *end = buffers->of + buffers->count;
    if (gpu)
        eviction_prepare(dag, gpu, buffers,
                         (int64_t)(task->codelet->workspace * buffers->largest_operand));
    for (const struct buffer *buffer = buffers->of; gpu && buffer < end; buffer++)
        transfers_before_use(
            dag, buffer->tile,
            (struct arrival){gpu, buffer->mode & STARPU_R, eviction_admit(dag, gpu, buffer)}, job);
    for (const struct buffer *buffer = buffers->of; buffer < end; buffer++)
        if (buffer->mode & STARPU_W)
            transfers_note_write(dag, buffer->tile, gpu, buffer->owned);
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

static void hand_over(struct dag *dag, struct task *task, const struct buffers *buffers)
{
    placement_choose(task, buffers);
    const enum fusion fusion = fusion_choose(task, buffers);
    const uint64_t number = task->job_number;
    struct starpu_task *job = NULL;
    if (fusion != JOINS_JOB &&
        !(job = job_for(task, buffers, fusion == OPENS_JOB ? MOST_FUSED_TILES : buffers->count))) {
        dag_fail_for_memory(dag);
        fusion_note_job_gone(number);
        return;
    }
    arrange_copies(dag, task, buffers, fusion == GOES_ALONE ? job : NULL);
    if (fusion != GOES_ALONE)
        fusion_add(task, buffers, job);
    else if (!submit_job(dag->op, job, true))
        fusion_note_job_gone(number);
}

static bool shares_chunks(const struct dag *dag)
{
    return dag->request->for_each_item && dag->plan->route == ON_BOTH;
}

static void submit(struct dag *dag, const struct task_spec *spec)
{
    submit_wait_for_room(dag);
    if (shares_chunks(dag))
        scheduler_submitting(true);
    submit_lock();
    struct buffers buffers;
    struct task *task = task_new(dag, spec, &buffers);
    for (int i = 0; task && i < buffers.count; i++)
        buffers.of[i].is_shared = tile_sharing_admit(dag, spec, &buffers.of[i]);
    if (task)
        hand_over(dag, task, &buffers);
    if (length_of(spec->items) > 0 && completes_outputs(dag->request, spec->items))
        transfers_write_back(dag); /* so that a batch's results leave from the start */
    submit_unlock();
    free(buffers.of);
}

static void finish(struct dag *dag)
{
    if (shares_chunks(dag))
        scheduler_submitting(false);
    submit_lock();
    transfers_write_back(dag);
    eviction_close(dag);
    submit_unlock();
}

const struct executor starpu_executor = {submit, scratch_in_tiles, submit_wait_for_tasks,
                                         submit_drop_pending_error, .finish = finish};
