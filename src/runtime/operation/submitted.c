/* An epoch ends once it is closed, and its operations and the epoch before it have ended. */
#include "submitted.h"

#include "runtime/base/fork.h"
#include "runtime/future/task_context.h"

#include <stdlib.h>

struct epoch {
    long open; /* one until it is closed, one for each operation, and one for the epoch before */
    struct outcome outcome;
    uint64_t failed_at, turn;
    bool is_abandoned;
    yoke_future *future;
    struct epoch *next;
};

static pthread_key_t current;
static bool has_key;
static _Thread_local bool has_lost_count;

/* The parent's operations never finish here, so they count as failed. */
IN_FORKED_CHILD(fail_inherited_operations)
{
    struct epoch *epoch = has_key ? pthread_getspecific(current) : NULL;
    if (!epoch)
        return;
    if (epoch->open > 1 && !epoch->outcome.failure)
        epoch->outcome = outcome_of(failure_by_fork());
    epoch->open = 1;
}

static void count_down(struct epoch *epoch)
{
    for (struct epoch *next; epoch && --epoch->open == 0; epoch = next) {
        yoke_future *future = epoch->future;
        const struct outcome outcome = epoch->outcome;
        next = epoch->next;
        free(epoch);
        if (future)
            future_complete(future, outcome);
        else
            outcome_unref(outcome);
    }
}

static void close_at_thread_exit(void *epoch)
{
    if (order_is_stuck)
        return;
    pthread_mutex_lock(&order_lock);
    count_down(epoch);
    pthread_mutex_unlock(&order_lock);
}

/* It replaces the thread's current one. */
static struct epoch *epoch_new(void)
{
    has_key = has_key || pthread_key_create(&current, close_at_thread_exit) == 0;
    struct epoch *epoch = has_key ? malloc(sizeof *epoch) : NULL;
    if (epoch && pthread_setspecific(current, epoch) == 0) {
        *epoch = (struct epoch){.open = 1, .turn = turn_on_thread};
        return epoch;
    }
    free(epoch);
    return NULL;
}

static struct epoch *current_epoch(void)
{
    struct epoch *epoch = has_key ? pthread_getspecific(current) : NULL;
    if (epoch && epoch->turn == turn_on_thread)
        return epoch;
    struct epoch *fresh = epoch_new();
    if (fresh)
        count_down(epoch); /* an earlier task's or callback's */
    return fresh;
}

struct epoch *epoch_join(void)
{
    struct epoch *epoch = current_epoch();
    if (epoch)
        epoch->open++;
    has_lost_count |= !epoch;
    return epoch;
}

void epoch_leave(struct epoch *epoch, uint64_t order, struct outcome outcome)
{
    if (epoch && outcome.failure && (!epoch->outcome.failure || order < epoch->failed_at)) {
        outcome_unref(epoch->outcome);
        epoch->outcome = (struct outcome){outcome.function, failure_ref(outcome.failure),
                                          outcome.skipped, .marked = outcome.marked};
        epoch->failed_at = order;
    }
    count_down(epoch);
}

void epoch_abandon(struct epoch *epoch)
{
    for (; epoch && !epoch->is_abandoned; epoch = epoch->next) {
        epoch->is_abandoned = true;
        if (epoch->future)
            future_cut_short(epoch->future, failure_by_exit());
    }
}

static void cancel(void *epoch)
{
    future_cut_short(((struct epoch *)epoch)->future, failure_cancelled("yoke_submitted"));
}

yoke_future *yoke_submitted(void)
{
    if (order_is_stuck)
        return future_failed(outcome_of(failure_by_exit()));
    pthread_mutex_lock(&order_lock);
    struct epoch *epoch = current_epoch();
    yoke_future *future = epoch ? future_new(cancel, epoch) : NULL;
    if (future && (epoch->next = epoch_new())) {
        epoch->next->open++;
        epoch->future = future;
        if (has_lost_count && !epoch->outcome.failure)
            epoch->outcome = outcome_of(failure_out_of_memory());
        has_lost_count = false;
        if (epoch->is_abandoned) {
            epoch->is_abandoned = false;
            epoch_abandon(epoch);
        }
        count_down(epoch);
    } else {
        free(future);
        future = future_failed(outcome_of(failure_out_of_memory()));
    }
    pthread_mutex_unlock(&order_lock);
    return future;
}
