/* Runs tasks when StarPU calls back. */
#include "task.h"

#include "executors.h"
#include "fusion.h"
#include "runtime/base/fork.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/binding.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/trace/counters.h"
#include "runtime/trace/event.h"
#include "runtime/trace/profile.h"

#ifdef YOKE_WITH_OPENCL
#include "runtime/device/opencl_api.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"
#endif

const char kernel_out_of_memory[] = "there is not enough memory for a kernel's workspace";
const char kernel_failed_midway[] = "it failed after its first results were in place";

/* On the host every tile lies in the matrix's own memory, so a block of it is in one piece. */
static struct block resolve(struct task_operand *operand, void *buffers[], enum processor where)
{
    struct block block = operand->block;
    if (operand->tiles == 0)
        return block;
    operand->multi.buffers = buffers;
    operand->multi.where = where;
    block.multi = &operand->multi;
    if (operand->in_chunks)
        return block;
    struct block first = block_piece(block, 0, 0);
    if (operand->tiles == 1)
        return first;
    block.data = first.data;
    block.multi = where == GPU || operand->in_pieces ? block.multi : NULL;
    return block;
}

static struct items items_of(const struct task_operand *operand, void *buffers[],
                             enum processor where)
{
    struct multi_tile multi = {buffers, .buffer_of = operand->multi.buffer_of};
    return multi_tile_items(&multi, 0, where);
}

static struct chunk resolve_chunk(const struct task *task, void *buffers[], enum processor where)
{
    const struct request *request = &task->op->request;
    struct chunk chunk = {.span = task->items};
    for (int i = 0; i < request->operand_count; i++) {
        if (request->operands[i].entire)
            continue;
        int64_t start = task->operands[i].multi.row;
        struct span within = {chunk.span.first - start, chunk.span.end - start};
        chunk.operands[i] = items_of(&task->operands[i], buffers, where);
        const struct tile_data *copy = copy_for(where, task_buffer(task, buffers, i, 0));
        chunk.dirty[i] = copy->is_home ? NULL : &copy->tile->dirty;
        if (!is_repeated(request->operands[i].view.storage))
            chunk.operands[i] = items_in(chunk.operands[i], within);
    }
    return chunk;
}

static struct sparse_rows resolve_sparse(const struct task *task, void *buffers[],
                                         enum processor where)
{
    const struct storage *storage = task->op->request.arguments.a.storage;
    struct items arrays = items_of(&task->operands[A], buffers, where);
    int64_t size = element_bytes(storage->index_type);
    return (struct sparse_rows){
        storage->index_type,
        storage->base,
        storage->base + (arrays.list[COLUMNS].data - storage->items.list[COLUMNS].data) / size,
        arrays.list[COLUMNS].rows / size,
        item_at(&arrays, ROW_STARTS).data,
        item_at(&arrays, COLUMNS).data,
        item_at(&arrays, VALUES).data};
}

static void conclude(const struct task *task, enum processor where, const char *error)
{
    bool is_untouched = error == kernel_out_of_memory && length_of(task->items) == 0;
    if (task->writes_operand && !is_untouched && !task->op->has_written)
        task->op->has_written = true;
    if (error)
        operation_fail(
            task->op,
            failure_new(error == kernel_out_of_memory ? YOKE_OUT_OF_MEMORY : YOKE_SYSTEM_ERROR, 0,
                        task->op->request.function, "%s failed on the %s: %s", task->codelet->name,
                        where == GPU ? "GPU" : "CPU", error));
    counter_add(where == GPU ? GPU_TASKS : CPU_TASKS, 1);
    counter_add(where == GPU ? GPU_FLOPS : CPU_FLOPS, task->sched.flops);
}

static bool takes_all_cores(const struct task *task)
{
    return !resources.joined && task->sched.alone && allowed_workers() > 1;
}

/* A thread that feeds a GPU can run a task on its core too, but cannot lead a work group. */
static int cores_for(const struct task *task, enum processor where)
{
    bool is_on_worker = where == GPU || task->sched.host_driven || !task->sched.gpu;
    bool wants_many = task->sched.alone || (task->codelet->shares_work && !process_is_forked());
    return wants_many && is_on_worker && !task->op->plan.is_direct && !resources.joined
               ? allowed_workers()
               : 1;
}

const char *task_run_kernel(struct task *task, void *buffers[], struct kernel_call call)
{
    struct block *blocks[OPERANDS] = {&call.a, &call.b, &call.c, &call.d, &call.e};
    struct chunk chunk = {0};
    struct sparse_rows sparse;
    struct block parts[MAX_OPERANDS];
    const struct request *request = &task->op->request;
    for (int i = 0; task->on_operands && i < request->operand_count; i++)
        parts[i] = resolve(&task->operands[i], buffers, call.processor);
    call.parts = task->on_operands ? parts : NULL;
    if (length_of(task->items) > 0) {
        chunk = resolve_chunk(task, buffers, call.processor);
        call.chunk = &chunk;
    } else if (task->operands[A].in_chunks && !call.parts) {
        sparse = resolve_sparse(task, buffers, call.processor);
        call.sparse = &sparse;
        call.a = task->operands[A].block;
    }
    for (int i = call.sparse ? B : A; i < OPERANDS && !call.chunk && !call.parts; i++)
        *blocks[i] = resolve(&task->operands[i], buffers, call.processor);
    call.op = task->op;
    call.with = task->with;
    task->info = call.info;
    profile_note_under_way(&task->op->profiled);
    call.cores = cores_for(task, call.processor);
    if (takes_all_cores(task) || (task->codelet->unbound && !resources.joined))
        binding_loosen(); /* its threads inherit this one's processors */
    const char *error = task->codelet->run(&call);
    if (chunk.unfinished)
        task->unfinished = chunk.unfinished;
    return error;
}

#if defined YOKE_WITH_CUDA || defined YOKE_WITH_OPENCL
static bool is_dropped_on_gpu(const struct task *task, void *buffers[])
{
    bool is_dropped = task_is_dropped(task);
    if (is_dropped && task->op->is_out_of_memory) /* which promises that the operands are intact */
        task_keep_outputs(task, buffers, task->sched.gpu);
    return is_dropped;
}

/* With `why_not`, the GPU cannot even try. */
static void run_on_gpu(struct task *task, void *buffers[], struct kernel_call call,
                       const char *why_not)
{
    enum processor where;
    const char *error = task_run_with_fallback(task, buffers, &call, why_not, &where);
    conclude(task, where, error);
}
#endif

static struct event event_for(const struct task *task, int lane)
{
    return (struct event){.name = task->codelet->name,
                          .category = task->op->request.function,
                          .lane = lane,
                          .operation = task->op->order,
                          .row = task->row,
                          .col = task->col,
                          .flops = task->sched.flops,
                          .region = task->op->request.region};
}

/* A dropped task still runs and returns early: StarPU's own way to skip recurses without bound. */
bool task_is_dropped(const struct task *task)
{
    return ((task->gated && task->op->has_pending_error) || operation_stopped(task->op)) &&
           !task->codelet->persists;
}

void task_run_on_cpu(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (task_is_dropped(task))
        return;
    int64_t start = events_are_wanted() ? nanoseconds_now() : 0;
    conclude(task, CPU,
             task_run_kernel(task, buffers,
                             (struct kernel_call){.processor = CPU, .info = &task->info_on_host}));
    task_note_writes(task, buffers, CPU);
    if (start) {
        struct event event =
            event_for(task, CORE_LANES + (process_is_forked() ? forked_worker_index()
                                                              : scheduler_worker_index()));
        event_ended(&event, start, nanoseconds_now());
    }
}

#ifdef YOKE_WITH_CUDA
static void run_on_stream(struct task *task, void *buffers[], const struct cuda_stream *stream,
                          int in_trace)
{
    const int number = stream->gpu->index * MAX_STREAMS_A_GPU + stream->index;
    const char *why_not = !stream->handle ? "no stream could be made"
                          : task->codelet->in_steps && !cuda_blas_handle(number, stream->handle)
                              ? kernel_out_of_memory
                              : NULL;
    struct cuda_timer *timer =
        stream->handle ? cuda_timer_begin(stream->gpu, stream->handle) : NULL;
    run_on_gpu(task, buffers,
               (struct kernel_call){.processor = GPU,
                                    .gpu = stream->gpu,
                                    .stream_index = number,
                                    .stream = stream->handle,
                                    .info = stream->info},
               why_not);
    cuda_timer_end(timer, stream->handle,
                   event_for(task, stream->gpu->index * LANES_A_GPU + STREAM_LANES + in_trace));
}

void task_run_on_cuda(void *buffers[], void *argument)
{
    struct task *first = argument;
    int worker = scheduler_worker_index();
    struct cuda_stream stream = cuda_stream_enter(
        first->sched.gpu, worker, first->codelet->kind == URGENT || first->sched.priority.critical,
        starpu_cuda_get_local_stream());
    for (struct task *task = first; task; task = task->next_fused)
        if (!is_dropped_on_gpu(task, buffers))
            run_on_stream(task, buffers, &stream, worker);
    cuda_stream_leave(&stream, starpu_cuda_get_local_stream());
    fusion_note_launched(stream.gpu);
}

void task_run_on_lent_stream(struct task *task, void *buffers[], const struct cuda_stream *stream)
{
    run_on_stream(task, buffers, stream, stream->index - GPU_STREAMS);
}

void task_drive_cuda(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (is_dropped_on_gpu(task, buffers))
        return;
    struct cuda_stream stream = cuda_stream_borrow(task->sched.gpu, task->sched.bulk);
    task_run_on_lent_stream(task, buffers, &stream);
    task->info = &task->info_on_host;
    cuda_stream_give_back(&stream, task->info);
}
#endif

#ifdef YOKE_WITH_OPENCL
void task_run_on_opencl(void *buffers[], void *argument)
{
    struct task *task = argument;
    const struct gpu *gpu = task->sched.gpu;
    if (is_dropped_on_gpu(task, buffers))
        return;
    cl_command_queue queue;
    starpu_opencl_get_current_queue(&queue);
    struct opencl_timer *timer = opencl_timer_begin(queue);
    run_on_gpu(task, buffers, (struct kernel_call){.processor = GPU, .gpu = gpu, .stream = queue},
               NULL);
    opencl_timer_end(timer, queue, event_for(task, gpu->index * LANES_A_GPU + STREAM_LANES));
    if (gpu->is_processor) /* polling would take a core from the kernel */
        clFinish(queue);
}
#endif

void task_publish(void *argument)
{
    struct task *task = argument;
    if (task->unfinished)
        task->codelet->conclude(task->op, task->unfinished);
    if (task->codelet->explain && task->info && task->info->code != 0)
        operation_add_pending_error(
            task->op, task->codelet->explain(&task->op->request, &task->with, *task->info),
            task->codelet->halts);
}
