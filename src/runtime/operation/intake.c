/* Makes a request an operation: numbers it, refuses it if need be, and notes what it accesses. */
#include "backlog.h"
#include "errors.h"
#include "operation.h"
#include "runtime/base/fork.h"
#include "runtime/base/types.h"
#include "runtime/machine/binding.h"
#include "runtime/matrix/wraps.h"
#include "runtime/trace/profile.h"
#include "stages.h"
#include "submitted.h"

#include <stdlib.h>

static uint64_t last_order; /* under order_lock */

/* What can only be checked under the lock. */
static struct failure *late_refusal(const struct request *request)
{
    if (stages_are_closed())
        return failure_new(YOKE_CANCELLED, 0, request->function, "the process is exiting");
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        struct storage *storage = operand->view.storage;
        if (storage->unwrapped)
            return failure_new(YOKE_INVALID_ARGUMENT, -operand->position, request->function,
                               "%s is a view of a matrix that has been unwrapped", operand->name);
        if (storage->freed && request->algorithm)
            return failure_new(YOKE_INVALID_ARGUMENT, -operand->position, request->function,
                               "%s lies in memory that yoke_free has freed", operand->name);
        if (storage->is_abandoned)
            return failure_new(YOKE_CANCELLED, 0, request->function, "the process is exiting");
        if (!request->algorithm || !operand->writes || !wraps_is_shared(storage))
            continue;
        struct failure *refusal =
            failure_new(YOKE_INVALID_ARGUMENT, -operand->position, request->function,
                        "%s shares elements with another wrapped matrix, so it cannot be written; "
                        "unwrap the other, or take views of one wrap",
                        operand->name);
        return storage->form == BATCH ? failure_in_item(refusal, wraps_first_shared_item(storage))
                                      : refusal;
    }
    return NULL;
}

/* Operands on one storage share an access. A refused operation only leaves errors on its
 * outputs. */
static void add_access(struct operation *op, const struct operand *operand, bool refused)
{
    struct storage *storage = operand->view.storage;
    if (storage->unwrapped || (refused && !operand->writes))
        return;
    storage_drop_inherited_tiles(storage);
    struct access *access = op->accesses;
    while (access < op->accesses + op->access_count && access->storage != storage)
        access++;
    if (access == op->accesses + op->access_count)
        op->accesses[op->access_count++] =
            (struct access){.operation = op, .storage = storage_ref(storage)};
    struct view stored = as_stored(operand->view);
    access->reads |= operand->reads && !refused;
    access->writes |= operand->writes;
    if (operand->writes)
        wraps_note_write(storage);
    bool is_whole = storage->distribution.communicator
                        ? !operand->is_view
                        : stored.rows == storage->rows && stored.cols == storage->cols;
    is_whole &=
        !operand->column.storage || element_count(operand->column) == (double)storage->count;
    access->replaces |=
        operand->writes && !operand->reads && !operand->partly && !refused && is_whole;
}

/* For a call that cannot even be queued. It takes over the failure. */
static yoke_future *fail_out_of_turn(const struct request *request, struct failure *failure)
{
    failure->order = ++last_order;
    for (int i = 0; i < request->operand_count; i++) {
        if (!request->operands[i].writes)
            continue;
        wraps_note_write(request->operands[i].view.storage);
        errors_set_out_of_turn(request->operands[i].view.storage, failure, last_order);
    }
    failure_unref(request->refusal);
    request_drop(request);
    const struct outcome outcome = {request->function, failure, .marked = true};
    epoch_leave(epoch_join(), last_order, outcome);
    return future_failed(outcome);
}

static struct failure *first_refusal(struct operation *op, struct failure *no_room)
{
    const struct request *request = &op->request;
    if (request->refusal || no_room) {
        failure_unref(request->refusal ? no_room : NULL);
        return request->refusal ? request->refusal : no_room;
    }
    struct failure *refusal = late_refusal(request);
    return refusal || !request->awaited || after_begin(op) ? refusal : failure_out_of_memory();
}

/* If the other ranks can no longer be told, this rank refuses the call by itself. */
static void check_communicator(struct request *request)
{
    if (!request->communicator->closed && !process_is_forked()) {
        request->communicator->closed = request->closes;
        return;
    }
    if (!request->refusal)
        request->refusal = process_is_forked()
                               ? failure_new(YOKE_SYSTEM_ERROR, 0, request->function,
                                             "this process was forked, and is not one of the ranks")
                               : failure_new(YOKE_INVALID_ARGUMENT, 0, request->function,
                                             "MPI has been finalized");
    request->communicator = NULL;
}

static void enter(struct operation *op, struct failure *no_room)
{
    const struct request *request = &op->request;
    yoke_future *future = op->future;
    op->order = future->operation = ++last_order;
    op->epoch = epoch_join();
    if (is_a_call(request))
        profile_note_submitted(&op->profiled, without_prefix(request->function),
                               request->type ? type_name(request->type) : "", &request->region);
    if (request->communicator)
        check_communicator(&op->draft);
    struct failure *refusal = first_refusal(op, no_room);
    for (int i = 0; i < request->operand_count; i++)
        add_access(op, &request->operands[i], refusal);
    op->may_follow_dropped = request->algorithm && !refusal;
    op->was_kept = request->awaited && request->operands[0].view.storage->kept;
    if (refusal) {
        stages_fail(op, refusal);
        yoke_release(request->awaited);
        op->draft.awaited = NULL;
        op->draft.algorithm = request->communicator ? request->algorithm : NULL;
        op->future = NULL;
        future_complete(future, (struct outcome){request->function, failure_ref(refusal),
                                                 .marked = op->access_count > 0});
    }
    if (request->communicator) {
        add_access(
            op,
            &(struct operand){.view = whole(request->communicator->order_token), .writes = true},
            true);
        request->communicator->unfinished++;
    }
    stages_enter(op);
}

yoke_future *operation_submit(const struct request *request, const struct operation_hooks *hooks)
{
    if (order_is_stuck)
        return future_failed(outcome_of(failure_by_exit()));
    binding_note_caller(0);
    struct operation *op = calloc(1, sizeof *op);
    yoke_future *future = op ? future_new(stages_cancel, op) : NULL;
    if (future) {
        op->hooks = hooks;
        op->draft = *request;
        op->future = future;
        op->computing = op->pending = 1;
    }
    pthread_mutex_lock(&order_lock);
    struct failure *no_room = backlog_wait_for_room(request->function);
    struct failure *no_place = future ? backlog_add(request->function) : failure_out_of_memory();
    if (future && !no_place) {
        enter(op, no_room);
    } else {
        failure_unref(no_room);
        free(future);
        free(op);
        future = fail_out_of_turn(request, no_place);
    }
    pthread_mutex_unlock(&order_lock);
    return future;
}
