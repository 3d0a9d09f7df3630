/* A future's life: completing it, waiting for it and reading its outcome. */
#include "future.h"

#include "callbacks.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/machine/resources.h"
#include "task_context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

yoke_future *future_new(void (*cancel)(void *source), void *source)
{
    yoke_future *future = malloc(sizeof *future);
    if (future)
        *future = (yoke_future){.references = 2,
                                .cancel = cancel,
                                .source = source,
                                .generation = fork_generation(),
                                .made_at = nanoseconds_now()};
    return future;
}

yoke_future *future_failed(struct outcome outcome)
{
    static struct failure no_memory = {.references = 1, .status = YOKE_OUT_OF_MEMORY};
    static yoke_future without_memory = {.references = 1,
                                         .ready = true,
                                         .outcome = {.failure = &no_memory},
                                         .message = "yoke: there is not enough host memory"};
    yoke_future *future = malloc(sizeof *future);
    if (!future) {
        failure_unref(outcome.failure);
        return future_ref(&without_memory);
    }
    *future = (yoke_future){.references = 1, .ready = true, .outcome = outcome};
    future->made_at = future->ready_at = nanoseconds_now();
    return future;
}

yoke_future *future_ref(yoke_future *future)
{
    future->references++;
    return future;
}

void yoke_release(yoke_future *future)
{
    if (!future || --future->references > 0)
        return;
    outcome_unref(future->outcome);
    free(future->message);
    free(future);
}

/* A listener may complete further futures. Queueing theirs keeps the stack flat. */
static void notify_listeners(struct listener *first, struct listener *last)
{
    static struct listener *queue;
    static bool notifying;
    last->next = queue;
    queue = first;
    if (notifying)
        return;
    notifying = true;
    while (queue) {
        struct listener *listener = queue;
        queue = listener->next;
        listener->notify(listener);
    }
    notifying = false;
}

static void make_ready(yoke_future *future, struct outcome outcome)
{
    future->outcome = outcome;
    future->ready_at = nanoseconds_now();
    future->ready = true;
    if (future->waiters)
        wake_all(&order_progress);
    if (future->listeners)
        notify_listeners(future->listeners, future->last_listener);
}

static bool is_inherited(const yoke_future *future)
{
    return future && !future->ready && future->generation != fork_generation();
}

/* Those who listened belong to the parent. Only a promise can still be kept. */
static void adopt_if_inherited(yoke_future *future)
{
    if (!is_inherited(future))
        return;
    future->generation = fork_generation();
    future->listeners = NULL;
    future->announced = false;
    if (!future->is_promise)
        future_cut_short(future, failure_by_fork());
}

void future_cut_short(yoke_future *future, struct failure *failure)
{
    if (future->ready)
        failure_unref(failure);
    else
        make_ready(future, outcome_of(failure));
}

void future_complete(yoke_future *future, struct outcome outcome)
{
    adopt_if_inherited(future);
    if (future->ready)
        outcome_unref(outcome);
    else
        make_ready(future, outcome);
    yoke_release(future);
}

void future_announce(yoke_future *future)
{
    pthread_mutex_lock(&order_lock);
    future->announced = true;
    bool is_awaited = future->waiters;
    pthread_mutex_unlock(&order_lock);
    if (is_awaited)
        wake_all(&order_progress);
}

void future_listen(yoke_future *future, struct listener *listener)
{
    adopt_if_inherited(future);
    if (future->ready) {
        notify_listeners(listener, listener);
        return;
    }
    *(future->listeners ? &future->last_listener->next : &future->listeners) = listener;
    future->last_listener = listener;
}

enum readiness { READY, AT_LEAST_ANNOUNCED };

static int64_t first_that_is(enum readiness wanted, yoke_future *const *futures, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (futures[i] &&
            (futures[i]->ready || (wanted == AT_LEAST_ANNOUNCED && futures[i]->announced)))
            return i;
    return -1;
}

/* Returns how many of the entries are futures. */
static int64_t add_waiters(yoke_future *const *futures, int64_t count, int change)
{
    int64_t present = 0;
    for (int64_t i = 0; i < count; i++)
        if (futures[i]) {
            adopt_if_inherited(futures[i]);
            futures[i]->waiters += change;
            present++;
        }
    return present;
}

/* False if the time ran out. */
static bool wait_for_progress(int64_t deadline)
{
    enum { NANOSECONDS_TO_A_RETRY = 1000000 };
    if (!callbacks_lack_thread())
        return deadline > 0 && order_wait_as_caller(&order_progress, deadline);
    int64_t retry_at = nanoseconds_now() + NANOSECONDS_TO_A_RETRY;
    if (deadline > 0)
        order_wait_as_caller(&order_progress, smaller(deadline, retry_at));
    callbacks_retry(deadline == FOREVER);
    return deadline > retry_at;
}

static int64_t sleep_until(enum readiness wanted, yoke_future *const *futures, int64_t count,
                           int64_t deadline)
{
    int64_t found = first_that_is(wanted, futures, count);
    if (found >= 0 || order_is_stuck)
        return found;
    pthread_mutex_lock(&order_lock);
    bool waiting = add_waiters(futures, count, 1) > 0;
    while ((found = first_that_is(wanted, futures, count)) < 0 && waiting)
        waiting = wait_for_progress(deadline);
    add_waiters(futures, count, -1);
    pthread_mutex_unlock(&order_lock);
    return found;
}

static int64_t wait_until(yoke_future *const *futures, int64_t count, int64_t deadline)
{
    enum { SPIN_NANOSECONDS = 250000 };
    int64_t nearest = sleep_until(AT_LEAST_ANNOUNCED, futures, count, deadline);
    if (nearest < 0 || futures[nearest]->ready)
        return nearest;
    int64_t until =
        smaller(deadline, nanoseconds_now() + (cores_are_scarce() ? 0 : SPIN_NANOSECONDS));
    while (first_that_is(READY, futures, count) < 0 && nanoseconds_now() < until)
        spin_pause();
    return sleep_until(READY, futures, count, deadline);
}

int64_t yoke_wait_any(yoke_future *const *futures, int64_t count)
{
    if (!futures)
        return -1;
    int64_t found = wait_until(futures, count, yoke_in_task() ? 0 : FOREVER);
    for (int64_t i = 0; found < 0 && yoke_in_task() && i < count; i++)
        if (futures[i]) {
            user_task_refuse_wait(__func__);
            break;
        }
    return found;
}

static yoke_status status_by(yoke_future *future, int64_t deadline)
{
    if (!future)
        return report(YOKE_INVALID_ARGUMENT, "yoke_wait: the future is NULL");
    if (deadline > 0 && !future->ready && yoke_in_task())
        return user_task_refuse_wait("yoke_wait");
    yoke_status status = YOKE_OK;
    if (wait_until(&future, 1, deadline) < 0)
        status = order_is_stuck ? YOKE_CANCELLED : YOKE_PENDING;
    else if (future->outcome.failure)
        status = future->outcome.failure->status;
    if (status == YOKE_CANCELLED)
        exit_hold_back();
    return status;
}

yoke_status yoke_wait(yoke_future *future)
{
    return status_by(future, FOREVER);
}

yoke_status yoke_wait_for(yoke_future *future, double seconds)
{
    const double century = 3e9;
    if (seconds > century)
        return yoke_wait(future);
    return status_by(future, seconds > 0 ? nanoseconds_now() + (int64_t)(seconds * 1e9) : 0);
}

bool yoke_test(yoke_future *future)
{
    return !future || future->ready ||
           ((callbacks_lack_thread() || is_inherited(future)) && wait_until(&future, 1, 0) == 0);
}

void yoke_cancel(yoke_future *future)
{
    if (order_is_stuck)
        return;
    pthread_mutex_lock(&order_lock);
    adopt_if_inherited(future);
    if (future && !future->ready)
        future->cancel(future->source);
    pthread_mutex_unlock(&order_lock);
}

int64_t yoke_info(yoke_future *future)
{
    yoke_wait(future);
    if (!future || !future->ready) /* a task's wait is refused */
        return future ? YOKE_INFO_NOT_COMPUTED : -1;
    const struct failure *failure = future->outcome.failure;
    return !failure ? 0 : failure->info ? failure->info : YOKE_INFO_NOT_COMPUTED;
}

int64_t yoke_info_at(yoke_future *future, int64_t item)
{
    int64_t info = yoke_info(future);
    if (!future || !future->ready)
        return info;
    const struct outcome *outcome = &future->outcome;
    if (item < 0 || (outcome->counted && item >= outcome->count)) {
        report(YOKE_INVALID_ARGUMENT, "%s: there is no item %" PRId64, __func__, item);
        return YOKE_INFO_NO_SUCH_ITEM;
    }
    return outcome->item_errors ? item_error_at(outcome->item_errors, item).info : info;
}

static char *compose_message(const struct outcome *outcome)
{
    const struct failure *cause = outcome->failure;
    const char *note = outcome->item_errors ? " (yoke_info_at tells of the other items; a failed "
                                              "item stays marked until yoke_clear, or until all of "
                                              "the batch is overwritten)"
                       : outcome->skipped   ? " (a matrix " HOW_MARKS_END ")"
                       : outcome->marked    ? " (the output " HOW_MARKS_END ")"
                                            : "";
    char *message;
    int length = outcome->skipped
                     ? asprintf(&message, "%s: %sskipped, because %s failed: %s%s",
                                outcome->function, outcome->item_errors ? "an item was " : "",
                                cause->function, cause->reason, note)
                     : asprintf(&message, "%s: %s%s", outcome->function, cause->reason, note);
    return length < 0 ? NULL : message;
}

const char *yoke_message(yoke_future *future)
{
    yoke_wait(future);
    if (!future)
        return "yoke_message: the future is NULL";
    if (!future->ready)
        return "yoke_message: it would wait, but a task must not";
    if (!future->outcome.failure)
        return "";
    if (order_is_stuck)
        return future->outcome.failure->reason;
    pthread_mutex_lock(&order_lock);
    if (!future->message)
        future->message = compose_message(&future->outcome);
    const char *message = future->message ? future->message : future->outcome.failure->reason;
    pthread_mutex_unlock(&order_lock);
    return message;
}
