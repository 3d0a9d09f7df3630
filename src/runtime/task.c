/* Hands tasks to StarPU, and runs them when it calls back. */
#include "task.h"

#include "counters.h"
#include "gpu.h"
#include "scheduler.h"
#include "storage.h"
#include "submitter.h"
#include "tile_data.h"
#include "trace.h"
#include "transfers.h"
#include "types.h"

#include <stdlib.h>

enum { A, B, C, OPERANDS };

struct task {
    struct ticket ticket; /* first: the scheduler finds it behind cl_arg */
    struct operation *op;
    const struct codelet *codelet;
    struct parameters with;
    struct task_operand {
        struct block block; /* with neither data nor ld yet */
        int buffer;         /* among the StarPU task's; -1 if it is not used */
        int64_t row, col;
    } operands[OPERANDS];
    int *info, info_on_cpu;
};

const char kernel_out_of_memory[] = "there is not enough memory for a kernel's workspace";

static struct block resolve(const struct task_operand *operand, void *buffers[])
{
    struct block block = operand->block;
    if (operand->buffer >= 0) {
        const struct tile_data *tile = buffers[operand->buffer];
        block.ld = tile->ld;
        block.data = tile->data + (operand->row + operand->col * tile->ld) * tile->element_bytes;
    }
    return block;
}

static void run_kernel(struct task *task, void *buffers[], struct kernel_call call)
{
    call.a = resolve(&task->operands[A], buffers);
    call.b = resolve(&task->operands[B], buffers);
    call.c = resolve(&task->operands[C], buffers);
    call.with = task->with;
    task->info = call.info;
    const char *error = task->codelet->run(&call);
    if (error)
        operation_fail(
            task->op,
            failure_new(error == kernel_out_of_memory ? YOKE_OUT_OF_MEMORY : YOKE_SYSTEM_ERROR, 0,
                        task->op->request.function, "%s failed on the %s: %s", task->codelet->name,
                        call.processor == GPU ? "GPU" : "CPU", error));
    counter_add(call.processor == GPU ? GPU_TASKS : CPU_TASKS, 1);
    counter_add(call.processor == GPU ? GPU_FLOPS : CPU_FLOPS, task->ticket.flops);
}

static struct trace_event event_for(const struct task *task, int lane)
{
    return (struct trace_event){.name = task->codelet->name,
                                .category = task->op->request.function,
                                .lane = lane,
                                .operation = task->op->order,
                                .flops = task->ticket.flops};
}

/* A dropped task still runs and returns early: StarPU's own way to skip recurses without bound. */
static void run_on_cpu(void *buffers[], void *argument)
{
    struct task *task = argument;
    if (operation_stopped(task->op))
        return;
    int64_t start = trace_is_on() ? nanoseconds_now() : 0;
    run_kernel(task, buffers, (struct kernel_call){.processor = CPU, .info = &task->info_on_cpu});
    if (start) {
        struct trace_event event = event_for(task, CORE_LANES + scheduler_worker_index());
        trace_add(&event, start, nanoseconds_now());
    }
}

#ifdef YOKE_WITH_CUDA
static void run_on_gpu(void *buffers[], void *argument)
{
    struct task *task = argument;
    int worker = scheduler_worker_index();
    struct gpu_lane lane =
        gpu_lane_enter(worker, task->codelet->is_panel, starpu_cuda_get_local_stream());
    if (operation_stopped(task->op))
        return;
    struct gpu_span *span = gpu_span_begin(lane.stream);
    run_kernel(task, buffers,
               (struct kernel_call){
                   .processor = GPU, .lane = lane.index, .stream = lane.stream, .info = lane.info});
    gpu_span_end(span, lane.stream, event_for(task, STREAM_LANES + worker));
    gpu_lane_leave(&lane, starpu_cuda_get_local_stream());
}
#endif

/* Runs after the kernel has ended and before any dependant is released. */
static void publish_info(void *argument)
{
    struct task *task = argument;
    if (task->info && *task->info != 0)
        operation_fail(task->op, task->codelet->explain(task->op->request.function,
                                                        task->with.row + *task->info));
}

static void conclude(void *argument)
{
    struct task *task = argument;
    struct operation *op = task->op;
    scheduler_task_ended(&task->ticket);
    free(task);
    submitter_task_ended(op, true);
}

static struct starpu_codelet any_kernel = {
    .cpu_funcs = {run_on_cpu},
#ifdef YOKE_WITH_CUDA
    .cuda_funcs = {run_on_gpu},
    .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .name = "yoke_kernel",
};

/* Operands that share a tile share a buffer. */
static int add_buffer(struct starpu_task *job, struct tile *tiles[], struct tile *tile,
                      enum starpu_data_access_mode mode)
{
    int buffer = 0;
    while (buffer < job->nbuffers && tiles[buffer] != tile)
        buffer++;
    if (buffer == job->nbuffers) {
        job->nbuffers++;
        tiles[buffer] = tile;
        job->handles[buffer] = tile->handle;
    }
    job->modes[buffer] |= mode;
    return buffer;
}

static struct task_operand add_operand(struct starpu_task *job, struct tile *tiles[],
                                       struct view view, enum starpu_data_access_mode mode)
{
    if (!view.storage)
        return (struct task_operand){.buffer = -1};
    struct placement place = grid_place(view);
    /* Should this task be dropped, what an earlier one wrote must still reach the caller. */
    if (!place.covers_tile || place.tile->writes > 0)
        mode |= STARPU_R;
    yoke_type type = view.storage->type;
    return (struct task_operand){{.rows = view.rows,
                                  .cols = view.cols,
                                  .type = type,
                                  .transposed = view.transposed,
                                  .conjugated = view.conjugated && is_complex(type)},
                                 add_buffer(job, tiles, place.tile, mode),
                                 place.row,
                                 place.col};
}

static void fill_job(struct starpu_task *job, struct task *task)
{
    static const int32_t processors[] = {
        [ON_CPU] = STARPU_CPU, [ON_GPU] = STARPU_CUDA, [ON_BOTH] = STARPU_CPU | STARPU_CUDA};
    job->cl = &any_kernel;
    job->name = task->codelet->name;
    job->flops = task->ticket.flops;
    job->where = processors[task->op->plan.route];
    job->priority = 1; /* a tile that a task is waiting for goes ahead of planned transfers */
    job->cl_arg = job->epilogue_callback_arg = job->callback_arg = task;
    job->epilogue_callback_func = task->codelet->explain ? publish_info : NULL;
    job->callback_func = conclude;
}

void task_submit(struct operation *op, const struct codelet *codelet,
                 const struct arguments *arguments, double flops, bool replaces)
{
    submitter_wait_for_room(op);
    if (operation_stopped(op))
        return;
    struct task *task = malloc(sizeof *task);
    if (!task) {
        operation_fail(op, failure_out_of_memory());
        return;
    }
    struct plan *plan = &op->plan;
    *task = (struct task){.ticket = {.route = plan->route,
                                     .deadline = plan->deadline,
                                     .rank = plan->rank,
                                     .sequence = plan->tasks_submitted++,
                                     .prefetches = !plan->uploads_ahead,
                                     .type = op->request.type,
                                     .flops = flops},
                          .op = op,
                          .codelet = codelet,
                          .with = arguments->with};

    submitter_lock();
    struct starpu_task *job = starpu_task_create();
    struct tile *tiles[OPERANDS + 1] = {0};
    fill_job(job, task);
    task->operands[A] = add_operand(job, tiles, arguments->a, STARPU_R);
    task->operands[B] = add_operand(job, tiles, arguments->b, STARPU_R);
    task->operands[C] = add_operand(job, tiles, arguments->c, replaces ? STARPU_W : STARPU_RW);
    add_operand(job, tiles, plan->gate, STARPU_R);
    for (int i = 0; i < job->nbuffers; i++)
        if (job->modes[i] & STARPU_R)
            transfers_before_read(op, tiles[i], job);
    transfers_note_write(op, tiles[task->operands[C].buffer], arguments->c.storage->owned);
    if (!submitter_submit(op, job, true))
        free(task);
    submitter_unlock();
}
