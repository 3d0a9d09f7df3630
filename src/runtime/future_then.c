/* yoke_then: callbacks, on threads that come and go so that none waits for another. */
#include "future.h"
#include "process.h"
#include "threads.h"

#include <stdlib.h>

enum { IDLE_NANOSECONDS = 1000000000 };

struct continuation {
    struct listener listener;
    struct continuation *next;
    yoke_future *after;
    yoke_future *future; /* NULL once cancelled */
    yoke_callback *callback;
    void *argument;
    bool begun;
};

/* All under order_lock. */
static struct continuation *first_due, *last_due;
static int spare_threads; /* those not inside a callback */
static pthread_cond_t became_due = PTHREAD_COND_INITIALIZER;

static void *run_callbacks(void *unused);

static struct continuation *take_due(void)
{
    struct continuation *continuation = first_due;
    first_due = continuation->next;
    return continuation;
}

static void conclude(struct continuation *continuation, struct outcome outcome)
{
    if (continuation->future)
        future_complete(continuation->future, outcome);
    else
        outcome_drop(outcome);
    yoke_release(continuation->after);
    free(continuation);
}

static void find_thread(void)
{
    if (spare_threads > 0)
        pthread_cond_signal(&became_due);
    else if (thread_start("yoke-callback", run_callbacks, NULL))
        spare_threads++;
    else
        while (first_due)
            conclude(take_due(), outcome_of(failure_new(YOKE_SYSTEM_ERROR, 0, "yoke_then",
                                                        "no thread could be started")));
}

static bool wait_for_due(void)
{
    int64_t until = nanoseconds_now() + IDLE_NANOSECONDS;
    while (!first_due && order_wait(&became_due, until))
        continue;
    return first_due;
}

static void *run_callbacks(void *unused)
{
    process_watch_thread();
    pthread_mutex_lock(&order_lock);
    while (wait_for_due()) {
        struct continuation *continuation = take_due();
        if (continuation->future) {
            continuation->begun = true;
            spare_threads--;
            if (first_due)
                find_thread();
            pthread_mutex_unlock(&order_lock);
            continuation->callback(continuation->after, continuation->argument);
            pthread_mutex_lock(&order_lock);
            spare_threads++;
        }
        conclude(continuation, outcome_copy(continuation->after->outcome));
    }
    spare_threads--;
    pthread_mutex_unlock(&order_lock);
    process_unwatch_thread();
    return unused;
}

static void become_due(struct listener *listener)
{
    struct continuation *continuation = (struct continuation *)listener;
    *(first_due ? &last_due->next : &first_due) = continuation;
    last_due = continuation;
    find_thread();
}

static void cancel_continuation(void *source)
{
    struct continuation *continuation = source;
    if (continuation->begun)
        return;
    yoke_future *future = continuation->future;
    continuation->future = NULL;
    future_complete(future, outcome_of(failure_cancelled("yoke_then")));
}

yoke_future *yoke_then(yoke_future *future, yoke_callback *callback, void *argument)
{
    if (!future || !callback)
        return future_failed(
            outcome_of(failure_new(YOKE_INVALID_ARGUMENT, future ? -2 : -1, __func__,
                                   "the %s is NULL", future ? "callback" : "future")));
    struct continuation *continuation = malloc(sizeof *continuation);
    yoke_future *then = continuation ? future_new(cancel_continuation, continuation) : NULL;
    if (!then) {
        free(continuation);
        return future_failed(outcome_of(failure_out_of_memory()));
    }
    *continuation = (struct continuation){.listener = {.notify = become_due},
                                          .after = future_hold(future),
                                          .future = then,
                                          .callback = callback,
                                          .argument = argument};
    pthread_mutex_lock(&order_lock);
    future_listen(future, &continuation->listener);
    pthread_mutex_unlock(&order_lock);
    return then;
}
