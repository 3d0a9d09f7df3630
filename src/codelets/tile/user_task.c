/* Calls the user's function. A chunk is cut further: into slices for the cores to share, and into
 * runs of good items that one size and one stride describe. */
#include "user_task.h"

#include "codelets/common/item_info.h"
#include "runtime/device/cuda_api.h"
#include "runtime/future/task_context.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"
#include "user_operands.h"

#include <fenv.h>

static void call_function(const struct kernel_call *call, yoke_task *task)
{
    const struct user_task *work = call->op->request.user_task;
    task->first_failed = task->items.end;
    fenv_t environment; /* a rounding mode must not reach the worker's next task */
    fegetenv(&environment);
    user_task_enter((struct task_context){call->op, call->op->request.function, operation_fail});
    sigset_t worker_signals;
    pthread_sigmask(SIG_SETMASK, &work->signals, &worker_signals);
    if (call->processor == GPU)
        work->on_gpu(task, call->stream, work->argument);
    else
        work->on_cores(task, work->argument);
    pthread_sigmask(SIG_SETMASK, &worker_signals, NULL);
    user_task_leave();
    fesetenv(&environment);
}

/* Items count from the chunk's first. */
static struct block item_block(const struct kernel_call *call, int i, int64_t item)
{
    struct view view = call->op->request.operands[i].view;
    return block_in_item(view_in_item(view, call->chunk->span.first + item),
                         &call->chunk->operands[i], item);
}

/* Adds the item to the run, if it fits the run's sizes and strides. The second item sets the
 * strides, so they are stored only once every operand fits. */
static bool extend_run(const struct kernel_call *call, yoke_task *run, int64_t item)
{
    const struct request *request = &call->op->request;
    int64_t count = length_of(run->items), strides[MAX_OPERANDS] = {0};
    for (int i = 0; i < request->operand_count; i++) {
        const struct block *first = &run->parts[i].block;
        strides[i] = first->stride;
        if (request->operands[i].entire || !call->chunk->operands[i].list)
            continue;
        struct block next = item_block(call, i, item);
        int64_t bytes = (intptr_t)next.data - (intptr_t)first->data;
        strides[i] = count == 1 ? bytes / element_bytes(next.type) : strides[i];
        if (next.rows != first->rows || next.cols != first->cols || next.ld != first->ld ||
            strides[i] <= 0 || bytes != count * strides[i] * element_bytes(next.type))
            return false;
    }
    for (int i = 0; i < request->operand_count; i++) {
        run->parts[i].block.stride = strides[i];
        run->parts[i].count += !request->operands[i].entire;
    }
    run->items.end++;
    return true;
}

/* `run` comes with the `entire` operands already set. */
static void run_items(const struct kernel_call *call, yoke_task run, struct span items)
{
    struct operation *op = call->op;
    int64_t before = call->chunk->span.first;
    inherit_failures(op, (struct span){before + items.first, before + items.end});
    for (int64_t item = items.first; item < items.end && !operation_stopped(op);) {
        int64_t first = item++;
        if (has_failed(op, before + first))
            continue;
        run.items = (struct span){before + first, before + item};
        for (int i = 0; i < op->request.operand_count; i++)
            if (!op->request.operands[i].entire)
                run.parts[i] = (struct part){item_block(call, i, first), 1};
        while (item < items.end && !has_failed(op, before + item) && extend_run(call, &run, item))
            item++;
        call_function(call, &run);
    }
}

struct slices {
    const struct kernel_call *call;
    const yoke_task *task;
    int64_t each;
};

static void run_slice(void *context, int64_t slice)
{
    const struct slices *slices = context;
    int64_t first = slice * slices->each, count = length_of(slices->call->chunk->span);
    run_items(slices->call, *slices->task,
              (struct span){first, smaller(first + slices->each, count)});
}

static void run_chunk(const struct kernel_call *call, const yoke_task *task)
{
    enum { SLICES_A_CORE = 4 };
    int64_t count = length_of(call->chunk->span);
    if (call->processor == GPU) {
        run_items(call, *task, (struct span){0, count});
        return;
    }
    struct slices slices = {call, task, divide_up(count, (int64_t)SLICES_A_CORE * call->cores)};
    work_group_run(call->op, call->cores, divide_up(count, slices.each), run_slice, &slices);
}

static const char *run_user_function(struct kernel_call *call)
{
    const struct request *request = &call->op->request;
    if (call->processor == CPU && !request->user_task->on_cores)
        return "it has only a CUDA version, and its matrices do not fit on the GPU";
    if (call->processor == GPU)
        cuda_take_error(); /* clears one that an earlier task has reported */
    struct sequence s = {.call = call};
    yoke_task task = {call->op, .row = call->with.row, .col = call->with.col, .items = {0, 1}};
    for (int i = 0; i < request->operand_count; i++)
        if (!call->chunk || request->operands[i].entire)
            task.parts[i] = part_in_one_piece(&s, i);
    if (s.error)
        return sequence_end(&s);
    if (call->chunk)
        run_chunk(call, &task);
    else
        call_function(call, &task);
    s.error = call->processor == GPU ? cuda_take_error() : NULL;
    for (int i = 0; i < request->operand_count && !call->chunk; i++)
        part_put_back(&s, i, task.parts[i]);
    return sequence_end(&s);
}

/* It is host-driven, since the user's CUDA version may block. */
const struct codelet *user_codelet(struct dag *dag)
{
    const struct user_task *task = dag->request->user_task;
    struct codelet *codelet = scratch_memory(dag, sizeof *codelet);
    if (codelet)
        *codelet = (struct codelet){task->name, run_user_function, HOST_DRIVEN,
                                    .shares_work = task->split == YOKE_EACH_CHUNK,
                                    .unbound = task->split == YOKE_ONCE};
    return codelet;
}
