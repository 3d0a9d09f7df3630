/* Runs tasks when StarPU calls back. */
#include "task_run.h"

#include "forked_workers.h"
#include "runtime/base/fork.h"
#include "runtime/device/cuda_api.h"
#include "runtime/engine/engine.h"
#include "runtime/machine/binding.h"
#include "runtime/machine/core_limit.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/trace/counters.h"
#include "runtime/trace/event.h"
#include "runtime/trace/profile.h"
#include "task_dirty.h"
#include "task_fallback.h"

#ifdef YOKE_WITH_OPENCL
#include "runtime/device/opencl/api.h"
#endif

const char kernel_out_of_memory[] = "there is not enough memory for a kernel's workspace";

/* On the host every tile lies in the matrix's own memory, so a block of it is in one piece. */
static struct block resolve(struct task_operand *operand, void *buffers[], enum processor where)
{
    struct block block = operand->block;
    if (operand->tiles == 0)
        return block;
    operand->mosaic.buffers = buffers;
    operand->mosaic.where = where;
    block.mosaic = &operand->mosaic;
    if (operand->in_chunks)
        return block;
    struct block first = block_piece(block, 0, 0);
    if (operand->tiles == 1)
        return first;
    block.data = first.data;
    block.mosaic = where == GPU || operand->in_pieces ? block.mosaic : NULL;
    return block;
}

static struct items items_of(const struct task_operand *operand, void *buffers[],
                             enum processor where)
{
    struct mosaic mosaic = {buffers, .buffer_of = operand->mosaic.buffer_of};
    return mosaic_items(&mosaic, 0, where);
}

static struct chunk resolve_chunk(const struct task *task, void *buffers[], enum processor where)
{
    const struct request *request = &task->op->request;
    struct chunk chunk = {.span = task->items};
    for (int i = 0; i < request->operand_count; i++) {
        if (request->operands[i].entire)
            continue;
        int64_t start = task->operands[i].mosaic.row;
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
    counter_add(where == GPU ? GPU_FLOPS : CPU_FLOPS, task->ticket.flops);
}

static bool takes_all_cores(const struct task *task)
{
    return !engine.joined && task->ticket.alone && allowed_workers() > 1;
}

/* A thread that feeds a GPU can run a task on its core too, but cannot lead a team. */
static int cores_for(const struct task *task, enum processor where)
{
    bool is_on_worker = where == GPU || task->ticket.driven || !task->ticket.gpu;
    bool wants_many = task->ticket.alone || (task->codelet->teams && !process_is_forked());
    return wants_many && is_on_worker && !task->op->plan.express && !engine.joined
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
    for (int i = 0; request->own && i < request->operand_count; i++)
        parts[i] = resolve(&task->operands[i], buffers, call.processor);
    call.parts = request->own ? parts : NULL;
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
    task->verdict = call.verdict;
    profile_note_under_way(task->op);
    call.cores = cores_for(task, call.processor);
    if (takes_all_cores(task) || (task->codelet->unbound && !engine.joined))
        binding_loosen(); /* its threads inherit this one's processors */
    const char *error = task->codelet->run(&call);
    if (chunk.unfinished)
        task->unfinished = chunk.unfinished;
    return error;
}

#if defined YOKE_WITH_CUDA || defined YOKE_WITH_OPENCL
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
                          .flops = task->ticket.flops,
                          .region = task->op->request.region};
}

/* A dropped task still runs and returns early: StarPU's own way to skip recurses without bound. */
bool task_is_dropped(const struct task *task)
{
    return ((task->gated && task->op->has_finding) || operation_stopped(task->op)) &&
           !task->codelet->persists;
}

void task_run_on_cpu(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (task_is_dropped(task))
        return;
    int64_t start = events_are_wanted() ? nanoseconds_now() : 0;
    conclude(
        task, CPU,
        task_run_kernel(task, buffers,
                        (struct kernel_call){.processor = CPU, .verdict = &task->verdict_on_host}));
    task_note_writes(task, buffers, CPU);
    if (start) {
        struct event event =
            event_for(task, CORE_LANES + (process_is_forked() ? forked_worker_index()
                                                              : scheduler_worker_index()));
        event.further_cores = takes_all_cores(task) ? allowed_workers() - 1 : 0;
        event_ended(&event, start, nanoseconds_now());
    }
}

#ifdef YOKE_WITH_CUDA
static void run_on_lane(struct task *task, void *buffers[], const struct cuda_lane *lane,
                        int in_trace)
{
    const int number = lane->gpu->index * GPU_LANES + lane->index;
    const char *why_not = !lane->stream ? "no stream could be made"
                          : task->codelet->in_steps && !cuda_blas_handle(number, lane->stream)
                              ? kernel_out_of_memory
                              : NULL;
    struct cuda_span *span = lane->stream ? cuda_span_begin(lane->gpu, lane->stream) : NULL;
    run_on_gpu(task, buffers,
               (struct kernel_call){.processor = GPU,
                                    .gpu = lane->gpu,
                                    .lane = number,
                                    .stream = lane->stream,
                                    .verdict = lane->verdict},
               why_not);
    cuda_span_end(span, lane->stream,
                  event_for(task, lane->gpu->index * LANES_A_GPU + STREAM_LANES + in_trace));
}

void task_run_on_cuda(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (task_is_dropped(task))
        return;
    int worker = scheduler_worker_index();
    struct cuda_lane lane = cuda_lane_enter(
        task->ticket.gpu, worker, task->codelet->manner == URGENT || task->ticket.rank.critical,
        starpu_cuda_get_local_stream());
    run_on_lane(task, buffers, &lane, worker);
    cuda_lane_leave(&lane, starpu_cuda_get_local_stream());
}

void task_run_on_lent_lane(struct task *task, void *buffers[], const struct cuda_lane *lane)
{
    run_on_lane(task, buffers, lane, lane->index - GPU_STREAMS);
}

void task_drive_cuda(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (task_is_dropped(task))
        return;
    struct cuda_lane lane = cuda_lane_borrow(task->ticket.gpu);
    task_run_on_lent_lane(task, buffers, &lane);
    task->verdict = &task->verdict_on_host;
    cuda_lane_give_back(&lane, task->verdict);
}
#endif

#ifdef YOKE_WITH_OPENCL
void task_run_on_opencl(void *buffers[], void *argument)
{
    struct task *task = argument;
    const struct gpu *gpu = task->ticket.gpu;
    if (task_is_dropped(task))
        return;
    cl_command_queue queue;
    starpu_opencl_get_current_queue(&queue);
    struct opencl_span *span = opencl_span_begin(queue);
    run_on_gpu(task, buffers, (struct kernel_call){.processor = GPU, .gpu = gpu, .stream = queue},
               NULL);
    opencl_span_end(span, queue, event_for(task, gpu->index * LANES_A_GPU + STREAM_LANES));
    if (gpu->is_processor) /* polling would take a core from the kernel */
        clFinish(queue);
}
#endif

void task_publish(void *argument)
{
    struct task *task = argument;
    if (task->unfinished)
        task->codelet->conclude(task->op, task->unfinished);
    if (task->codelet->explain && task->verdict && task->verdict->info != 0)
        operation_add_finding(
            task->op, task->codelet->explain(&task->op->request, &task->with, *task->verdict),
            task->codelet->halts);
}
