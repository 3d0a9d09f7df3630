/* yoke_then: a callback that becomes due when its future is ready. */
#include "callbacks.h"
#include "future.h"

#include <signal.h>
#include <stddef.h>
#include <stdlib.h>

struct continuation {
    struct listener listener;
    struct callback in_line;
    yoke_future *after;
    yoke_future *future; /* NULL once cancelled */
    yoke_callback *callback;
    void *argument;
    sigset_t signals; /* the caller's mask: programs that the callback spawns inherit it */
    bool begun;
};

static void run(struct callback *in_line)
{
    struct continuation *continuation =
        (struct continuation *)((char *)in_line - offsetof(struct continuation, in_line));
    if (continuation->future) {
        sigset_t own;
        continuation->begun = true;
        pthread_mutex_unlock(&order_lock);
        pthread_sigmask(SIG_SETMASK, &continuation->signals, &own);
        continuation->callback(continuation->after, continuation->argument);
        pthread_sigmask(SIG_SETMASK, &own, NULL);
        pthread_mutex_lock(&order_lock);
        future_complete(continuation->future, outcome_copy(continuation->after->outcome));
    }
    yoke_release(continuation->after);
    free(continuation);
}

static void become_due(struct listener *listener)
{
    callbacks_add(&((struct continuation *)listener)->in_line);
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
                                          .in_line = {.run = run},
                                          .after = future_ref(future),
                                          .future = then,
                                          .callback = callback,
                                          .argument = argument};
    pthread_sigmask(SIG_SETMASK, NULL, &continuation->signals);
    pthread_mutex_lock(&order_lock);
    callbacks_expect();
    future_listen(future, &continuation->listener);
    pthread_mutex_unlock(&order_lock);
    return then;
}
