/* Moves each operation through its stages, in the order that its matrices dictate. */
#include "operation.h"

#include "backlog.h"
#include "errors.h"
#include "runtime/base/fork.h"
#include "runtime/matrix/wraps.h"
#include "stages.h"
#include "submitted.h"
#include "verbose.h"

#include <stdlib.h>

/* Under order_lock. */
static LIST_HEAD(, operation) unfinished;
static pthread_cond_t collective_drained = PTHREAD_COND_INITIALIZER;
static struct operation *agenda; /* those that may be able to advance; it keeps the stack flat */

static atomic_bool stopping; /* at exit: every operation is cancelled */

static void put_on_agenda(struct operation *op)
{
    if (op->on_agenda)
        return;
    op->on_agenda = true;
    op->next_on_agenda = agenda;
    agenda = op;
}

static void hold(struct operation *op, struct operation **first_held)
{
    op->is_held = true;
    op->next_held = *first_held;
    *first_held = op;
}

static void release_held(struct operation **first_held)
{
    for (struct operation *op = *first_held; op; op = op->next_held) {
        op->is_held = false;
        put_on_agenda(op);
    }
    *first_held = NULL;
}

static void unblock_accesses(struct storage *storage, enum stage stage)
{
    for (struct access *access; (access = access_queue_next(&storage->accesses, stage));)
        if (--access->operation->blockers[stage] == 0)
            put_on_agenda(access->operation);
}

static void pass(struct operation *op, enum stage stage)
{
    op->stages_passed++;
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        access_queue_pass(&access->storage->accesses, access, stage);
        unblock_accesses(access->storage, stage);
    }
}

static void set_failure(struct operation *op, struct failure *failure)
{
    failure_unref(op->failure);
    op->failure = failure;
    op->is_out_of_memory = failure->status == YOKE_OUT_OF_MEMORY;
    op->failed = true;
    for (int i = 0; i < op->access_count; i++)
        op->accesses[i].storage->may_have_failed |= op->accesses[i].writes;
}

void stages_fail(struct operation *op, struct failure *failure)
{
    if (op->failure) {
        failure_unref(failure);
        return;
    }
    failure->order = op->order;
    set_failure(op, failure);
}

/* Every earlier writer has committed and no later one has, so the errors are those of a serial
 * run. */
static void read_input_errors(struct operation *op)
{
    struct failure *first = errors_read_inputs(op);
    if (first) {
        set_failure(op, failure_ref(first));
        op->skipped = true;
    }
    op->has_read_errors = true;
}

/* The earlier operations have finished, and the caller may have written the memory since. */
static void end_wait(struct operation *op)
{
    struct failure *cause = op->failure ? NULL : op->request.awaited->outcome.failure;
    if (cause && cause->order > 0)
        set_failure(op, failure_ref(cause));
    else if (cause) /* such as a promise's, which takes its place among the causes here */
        stages_fail(op,
                    failure_new(cause->status, cause->info, cause->function, "%s", cause->reason));
    op->skipped |= cause != NULL;
    storage_forget_tiles(op->accesses[0].storage, op->was_kept);
}

static void begin(struct operation *op)
{
    op->handed_over = true;
    backlog_note_begun();
    if (op->request.awaited)
        end_wait(op);
    if (!errors_take_items(op))
        stages_fail(op, failure_out_of_memory());
    if (op->request.algorithm && (!op->failure || op->request.communicator) &&
        op->hooks->may_begin(op))
        return;
    op->computed = op->drained = true;
    pass(op, SUBMITTED);
}

void request_drop(const struct request *request)
{
    free(request->mixture);
    free(request->user_task);
    yoke_release(request->awaited);
}

static void finish(struct operation *op)
{
    op->hooks->has_finished(op);
    scratch_release(op->scratch);
    struct outcome outcome = errors_outcome(op);
    if (op->failure && !op->failed_at_commit)
        errors_set_late(op);
    verbose_note_finished(op, outcome.failure);
    profile_note_finished(&op->profiled, op->failure ? 0 : op->request.flops, outcome.failure,
                          op->skipped ? NULL : op->failure,
                          (struct call_traits){op->request.settings.devices == DEVICES_CPU,
                                               op->request.for_each_item != NULL,
                                               op->request.settings.tile != 0});
    pass(op, FINISHED);
    for (int i = 0; i < op->access_count; i++) {
        op->accesses[i].storage->borrowers -= op->request.algorithm != NULL;
        if (!in_use(&op->accesses[i].storage->accesses))
            release_held(&op->accesses[i].storage->accesses.first_held);
        storage_after_use(op->accesses[i].storage);
        storage_unref(op->accesses[i].storage);
        item_errors_unref(op->accesses[i].item_errors);
    }
    if (op->future)
        future_complete(op->future, outcome_copy(outcome));
    if (op->request.communicator)
        op->request.communicator->unfinished--;
    epoch_leave(op->epoch, op->order, outcome);
    failure_unref(op->failure);
    failure_unref(op->item_failure);
    item_errors_unref(op->item_errors);
    request_drop(&op->request);
    LIST_REMOVE(op, among_unfinished);
    free(op);
    backlog_note_finished();
}

/* YOKE_OUT_OF_MEMORY promises that the operands are intact. */
static void report_partial_writes(struct operation *op)
{
    if (!op->failure || op->failure->status != YOKE_OUT_OF_MEMORY || op->skipped ||
        !op->has_written || op->request.communicator)
        return;
    struct failure *failure = failure_in_mid_call();
    failure->order = op->order;
    set_failure(op, failure);
}

/* The user's task need not wait for the writers of other elements than its own. Should one of those
 * fail, the task learns of it when it commits. */
static bool may_run_ahead(struct operation *op)
{
    if (!op->request.user_task || op->is_held)
        return false;
    struct operation *writer = NULL;
    if (errors_may_ignore_writers(op, &writer))
        return true;
    if (writer)
        hold(op, &writer->first_held);
    return false;
}

/* A write begins after the operations on dropped wraps of its elements. Its caller may be a task,
 * so the operation waits, and not the call. */
static bool follows_dropped(struct operation *op)
{
    for (int i = 0; i < op->access_count && !op->is_held; i++) {
        const struct access *access = &op->accesses[i];
        struct storage *dropped = access->writes ? wraps_find_leaving(access->storage) : NULL;
        if (dropped)
            hold(op, &dropped->accesses.first_held);
    }
    op->may_follow_dropped = op->is_held;
    return op->is_held;
}

static bool may_begin(struct operation *op)
{
    if (op->may_follow_dropped && follows_dropped(op))
        return false;
    if (op->request.awaited)
        return !op->dependency && op->blockers[FINISHED] == 0;
    return op->blockers[SUBMITTED] == 0 && (!op->gated || op->has_read_errors || may_run_ahead(op));
}

static void advance(struct operation *op)
{
    if (!op->has_read_errors && op->blockers[COMMITTED] == 0)
        read_input_errors(op);
    if (!op->handed_over && may_begin(op))
        begin(op);
    if (op->stages_passed == COMMITTED && op->has_read_errors && op->computed) {
        if (op->pending_error)
            stages_fail(op, op->pending_error);
        report_partial_writes(op);
        op->failed_at_commit = op->failure;
        errors_set_outputs(op);
        pass(op, COMMITTED);
        release_held(&op->first_held);
    }
    if (op->stages_passed == FINISHED && op->blockers[FINISHED] == 0 && op->drained)
        finish(op);
}

void operation_advance(struct operation *op)
{
    static bool advancing; /* a future that gets ready here may let a yoke_after proceed */
    put_on_agenda(op);
    if (advancing)
        return;
    advancing = true;
    while (agenda) {
        op = agenda;
        agenda = op->next_on_agenda;
        op->on_agenda = false;
        advance(op);
    }
    advancing = false;
    backlog_note_rest();
}

void stages_cancel(void *source)
{
    struct operation *op = source;
    if (op->request.communicator)
        return;
    op->cancel_asked = true;
    if (!op->handed_over)
        stages_fail(op, failure_cancelled(op->request.function));
    if (op->dependency)
        after_end(op);
}

void stages_enter(struct operation *op)
{
    LIST_INSERT_HEAD(&unfinished, op, among_unfinished);
    bool inputs_may_have_failed = false;
    for (int i = 0; i < op->access_count; i++)
        inputs_may_have_failed |= op->accesses[i].reads && op->accesses[i].storage->may_have_failed;
    /* It starts only on good inputs if it waits for its tasks, which would block a thread for as
     * long as the inputs take; or if it is a solve that a failure must leave untouched. */
    op->gated = op->request.waits || (op->request.solves && inputs_may_have_failed);
    op->gated |= op->request.user_task != NULL; /* its function may have side effects */

    for (int stage = 0; stage < STAGE_COUNT; stage++)
        op->blockers[stage] = op->access_count;
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        struct storage *storage = access->storage;
        if (access->writes)
            storage->may_have_failed = inputs_may_have_failed || op->request.factors ||
                                       op->request.awaited || op->failure ||
                                       (storage->may_have_failed && !access->replaces);
        storage->borrowers += op->request.algorithm != NULL;
        access_queue_join(&storage->accesses, access);
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            unblock_accesses(storage, stage);
    }
    operation_advance(op);
}

bool stages_are_closed(void)
{
    return stopping;
}

void operation_fail(struct operation *op, struct failure *failure)
{
    pthread_mutex_lock(&order_lock);
    stages_fail(op, failure);
    pthread_mutex_unlock(&order_lock);
}

void operation_add_pending_error(struct operation *op, struct failure *pending_error, bool halts)
{
    pthread_mutex_lock(&order_lock);
    bool stands = !op->pending_error || pending_error->info < op->pending_error->info;
    failure_unref(stands ? op->pending_error : pending_error);
    op->pending_error = stands ? pending_error : op->pending_error;
    op->has_pending_error = true;
    op->halted = op->halted || halts;
    pthread_mutex_unlock(&order_lock);
}

void operation_fail_item(struct operation *op, struct failure *failure)
{
    pthread_mutex_lock(&order_lock);
    failure->order = op->order;
    errors_keep_first(&op->item_failure, failure);
    pthread_mutex_unlock(&order_lock);
    failure_unref(failure);
}

struct failure *operation_outcome(struct operation *op)
{
    pthread_mutex_lock(&order_lock);
    struct failure *failure = failure_ref(op->failure ? op->failure : op->pending_error);
    pthread_mutex_unlock(&order_lock);
    return failure;
}

void operation_adopt(struct operation *op, struct failure *failure)
{
    pthread_mutex_lock(&order_lock);
    failure->order = op->order;
    set_failure(op, failure);
    op->skipped = false;
    pthread_mutex_unlock(&order_lock);
}

bool operation_drop_pending_error(struct operation *op)
{
    pthread_mutex_lock(&order_lock);
    bool had_one = op->pending_error;
    failure_unref(op->pending_error);
    op->pending_error = NULL;
    op->has_pending_error = op->halted = false;
    pthread_mutex_unlock(&order_lock);
    return had_one;
}

bool operation_stopped(struct operation *op)
{
    if (op->halted)
        return true;
    if (!op->failed && (op->cancel_asked || stopping))
        operation_fail(op, failure_cancelled(op->request.function));
    return op->failed;
}

void operation_task_added(struct operation *op, bool computes)
{
    op->computing += computes;
    op->pending++;
}

static void reach(struct operation *op, bool *milestone)
{
    pthread_mutex_lock(&order_lock);
    *milestone = true;
    operation_advance(op);
    pthread_mutex_unlock(&order_lock);
}

void operation_task_ended(struct operation *op, bool computes)
{
    if (computes && --op->computing == 0)
        reach(op, &op->computed);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): this task is still pending, which keeps op alive
    bool is_watched = op->request.communicator;
    long left = --op->pending;
    if (left == 0)
        reach(op, &op->drained);
    if (left == 1 && is_watched) {
        pthread_mutex_lock(&order_lock);
        pthread_cond_broadcast(&collective_drained);
        pthread_mutex_unlock(&order_lock);
    }
}

void operation_wait_for_everything(struct operation *op)
{
    pthread_mutex_lock(&order_lock);
    while (op->pending > 1)
        order_wait(&collective_drained, FOREVER);
    pthread_mutex_unlock(&order_lock);
}

void operation_graph_submitted(struct operation *op)
{
    reserve_note_submitted(op->plan.claim);
    pthread_mutex_lock(&order_lock);
    pass(op, SUBMITTED);
    op->computed = atomic_fetch_sub(&op->computing, 1) == 1;
    op->drained = atomic_fetch_sub(&op->pending, 1) == 1;
    operation_advance(op);
    pthread_mutex_unlock(&order_lock);
}

static void abandon(struct operation *op)
{
    op->cancel_asked = !op->request.communicator;
    for (int i = 0; i < op->access_count; i++) {
        op->accesses[i].storage->is_abandoned = true;
        storage_uncount_dropped(op->accesses[i].storage);
    }
    if (op->future)
        future_cut_short(op->future, failure_by_exit());
    epoch_abandon(op->epoch);
}

bool operations_stop(bool for_good, int64_t deadline)
{
    stopping = true; /* also for new ones, so that other threads cannot keep the queue full */
    for (struct operation *scratch; (scratch = after_any());)
        stages_cancel(scratch);
    /* A task may be long, or have called exit; other ranks may never make their calls. */
    backlog_wait_until_empty(deadline);
    struct operation *op;
    LIST_FOREACH (op, &unfinished, among_unfinished)
        abandon(op);
    wake_all(&order_progress);
    stopping = for_good;
    return LIST_EMPTY(&unfinished);
}

/* Their futures fail when the child looks at them, and their tiles go when it uses the matrix. */
IN_FORKED_CHILD(forget_operations)
{
    struct operation *op;
    LIST_FOREACH (op, &unfinished, among_unfinished)
        for (const struct access *access = op->accesses; access < op->accesses + op->access_count;
             access++) {
            struct storage *storage = access->storage;
            if (access->writes && !storage->error)
                storage->error = failure_by_fork();
            storage->may_have_failed = storage->error;
            storage->accesses = (struct access_queue){0};
            storage->borrowers = 0;
            storage_uncount_dropped(storage);
        }
    LIST_INIT(&unfinished);
    stopping = false;
}
