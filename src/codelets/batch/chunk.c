/* Cuts a chunk into runs of items of equal size. On the CPU it is first cut into slices, which the
 * cores share, and which stay in cache between the algorithm's steps. */
#include "chunk.h"

#include "batched.h"
#include "codelets/tile/user_operands.h"
#include "runtime/cost/batch_cost.h"
#include "runtime/sched/work_group.h"

static bool has_same_shape(const struct kernel_call *call, int64_t one, int64_t other)
{
    for (int i = 0; i < call->op->request.operand_count; i++) {
        const struct item *list = call->chunk->operands[i].list;
        if (list && (list[one].rows != list[other].rows || list[one].cols != list[other].cols ||
                     (call->processor == CPU && list[one].ld != list[other].ld)))
            return false;
    }
    return true;
}

/* Bounds the workspace, which is allocated for each item even if they share an input. */
static int64_t longest_run(const struct kernel_call *call, int64_t first)
{
    const struct request *request = &call->op->request;
    int64_t largest = 1;
    for (int i = 0; i < request->operand_count; i++)
        largest = larger(largest, (int64_t)element_count(view_in_item(
                                      request->operands[i].view, call->chunk->span.first + first)));
    return request->waits ? 1 : larger(1, 32 * MIB / element_bytes(request->type) / largest);
}

/* `items` count from the chunk's first. */
static const char *run_items(const struct kernel_call *call, struct span items)
{
    struct run run;
    struct sequence gathered = {.call = call};
    batched_begin(&run, call);
    for (int i = 0; i < call->op->request.operand_count; i++)
        if (call->op->request.operands[i].entire)
            run.shared[i] = part_in_one_piece(&gathered, i).block;
    run.error = gathered.error;
    for (struct span alike = {.end = items.first}; alike.end < items.end && !run.error;) {
        alike = (struct span){alike.end, alike.end + 1};
        int64_t end = smaller(items.end, alike.first + longest_run(call, alike.first));
        while (alike.end < end && has_same_shape(call, alike.first, alike.end))
            alike.end++;
        batched_run(&run, alike);
    }
    sequence_end(&gathered);
    return run.error;
}

struct slices {
    const struct kernel_call *call;
    int64_t each;
    const char *_Atomic error;
};

static void run_slice(void *context, int64_t slice)
{
    struct slices *slices = context;
    const struct kernel_call *call = slices->call;
    int64_t first = slice * slices->each;
    if (operation_stopped(call->op))
        return;
    struct span items = {first, smaller(first + slices->each, length_of(call->chunk->span))};
    const char *error = run_items(call, items);
    if (error)
        slices->error = error;
}

static const char *run_chunk(struct kernel_call *call)
{
    const double slice_seconds = 100e-6;
    int64_t count = length_of(call->chunk->span);
    if (call->processor == GPU)
        return run_items(call, (struct span){0, count});
    double each = cost_of_chunk(&call->op->request, call->chunk->span).core_seconds / (double)count;
    struct slices slices = {call, .each = (int64_t)(slice_seconds / each)};
    slices.each = larger(1, smaller(slices.each, MAX_RUN_ON_CORES));
    work_group_run(call->op, call->cores, divide_up(count, slices.each), run_slice, &slices);
    return slices.error;
}

void submit_chunks(struct dag *dag)
{
    static const struct codelet chunk[] = {
        {"chunk", run_chunk, .shares_work = true, .in_steps = true, .conclude = batched_conclude},
        {"chunk", run_chunk, HOST_DRIVEN, 10, .shares_work = true, .in_steps = true,
         .conclude = batched_conclude}};
    task_submit_chunks(dag, &chunk[is_spectral(dag->request)]);
}
