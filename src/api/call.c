/* Begins a request, and hands it to the runtime once its arguments have been checked. */
#include "call.h"

#include "algorithms/algorithms.h"
#include "distributed/collective.h"
#include "routes.h"
#include "runtime/engine/planner.h"
#include "runtime/engine/settings.h"
#include "runtime/trace/regions.h"

struct request call_begin_unlisted(const char *function)
{
    struct request call = {.function = function, .region = current_region()};
    call.refusal = settings_take(&call.settings, function);
    return call;
}

struct request call_begin(enum routine_id routine)
{
    struct request call = call_begin_unlisted(routine_needs[routine].function);
    call.needs = &routine_needs[routine];
    return call;
}

void call_describe(struct request *call, algorithm *algorithm, struct arguments arguments,
                   struct sizes sizes)
{
    call->algorithm = algorithm;
    call->arguments = arguments;
    call->flops = flops_of(call->type, multiply_adds_of(call->needs->routine, sizes));
}

/* Orders the call after CUDA's default stream: cudaMemcpy and cudaMemset can return before they are
 * done, which few users expect. */
static void follow_default_stream(const struct request *call)
{
    yoke_future *stream = NULL;
    for (int i = 0; i < call->operand_count; i++) {
        struct view view = call->operands[i].view;
        if (!view.storage->on_device || storage_is_lent(view.storage))
            continue;
        if (!stream && !(stream = future_of_default_stream()))
            return;
        yoke_release(yoke_after(stream, &(yoke_matrix){.view = view}));
    }
    yoke_release(stream);
}

static void check_distributed(struct request *call)
{
    if (!call->distributes && !call->refusal)
        call->refusal =
            failure_new(YOKE_NO_ROUTE, 0, call->function,
                        "no route for distributed matrices: yoke_mpi.h lists what takes them");
    for (const struct operand *operand = call->operands;
         operand < call->operands + call->operand_count; operand++) {
        const struct communicator *its = operand->view.storage->distribution.communicator;
        call_require(
            call, !operand->is_replicated || !(its || operand->column.storage), operand->position,
            "%s must be an ordinary matrix, of which every rank has its own copy", operand->name);
        call_require(call, operand->is_replicated || its == call->communicator, operand->position,
                     its ? "%s has another communicator than the first matrix"
                         : "%s is not distributed, but another matrix is",
                     operand->name);
    }
}

static void make_collective(struct request *call)
{
    check_distributed(call);
    for (struct operand *operand = call->operands; operand < call->operands + call->operand_count;
         operand++) {
        const struct distribution *layout = &operand->view.storage->distribution;
        if (!layout->communicator)
            continue;
        operand->is_view = operand->view.rows < layout->rows.length - layout->top ||
                           operand->view.cols < layout->cols.length;
        operand->view = share_of(layout, operand->view);
    }
    call->across_ranks = call->algorithm;
    call->algorithm = collectively;
    call->for_each_item = NULL;
    call->panelled = call->panelled.storage ? call->operands[0].view : call->panelled;
    call->flops /= call->communicator->size;
    call->waits = true;
}

yoke_future *call_submit_unlisted(struct request *call)
{
    if (call->communicator)
        make_collective(call);
    if (call->algorithm && !call->refusal)
        follow_default_stream(call);
    return planner_submit(call);
}

yoke_future *call_submit(struct request *call)
{
    /* With empty outputs there is nothing to compute, but it is still ordered and passes errors
     * on. */
    bool computes = false;
    const int64_t count = item_count(call);
    for (struct operand *each = call->operands; each < call->operands + call->operand_count;
         each++) {
        computes |= each->writes && !is_empty(each->view);
        each->entire = each->column.storage || count_of(each) != count;
        call->on_columns = each->column.storage ? call->algorithm : call->on_columns;
        call->scratch_bytes += element_count(each->column) * (double)sizeof(double _Complex);
    }
    call->algorithm = call->on_columns ? through_columns : call->algorithm;
    if (count != 1) { /* its tasks also pass on the items' errors */
        call->for_each_item = call->algorithm;
        call->algorithm = in_chunks;
        call->flops *= call->mixture ? 1 : (double)count;
        computes = count > 0;
    }
    call->algorithm = computes ? call->algorithm : NULL;
    routes_look_up(call);
    return call_submit_unlisted(call);
}
