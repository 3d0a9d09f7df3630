/* Promises: futures that the user completes. */
#include "future.h"
#include "runtime/base/label.h"

#include <stdlib.h>

struct yoke_promise {
    yoke_future *future; /* NULL if there was no memory */
};

static yoke_promise without_memory;

static void cancel_promise(void *source)
{
    future_complete(((yoke_promise *)source)->future,
                    outcome_of(failure_cancelled("yoke_promise")));
}

yoke_promise *yoke_promise_new(void)
{
    yoke_promise *promise = malloc(sizeof *promise);
    if (promise && (promise->future = future_new(cancel_promise, promise))) {
        promise->future->is_promise = true;
        return promise;
    }
    free(promise);
    return &without_memory;
}

yoke_future *yoke_promise_future(yoke_promise *promise)
{
    if (promise && promise->future)
        return future_ref(promise->future);
    return future_failed(outcome_of(
        promise ? failure_out_of_memory()
                : failure_new(YOKE_INVALID_ARGUMENT, -1, __func__, "the promise is NULL")));
}

/* With a reason it fails. False if it was ready already. */
static bool complete(yoke_promise *promise, const char *reason)
{
    if (order_is_stuck)
        return false;
    pthread_mutex_lock(&order_lock);
    bool open = promise->future && !promise->future->ready;
    if (open)
        future_complete(
            promise->future,
            reason ? outcome_of(failure_new(YOKE_BROKEN_PROMISE, 0, "yoke_promise", "%s", reason))
                   : (struct outcome){0});
    pthread_mutex_unlock(&order_lock);
    return open;
}

static yoke_status complete_for(const char *function, yoke_promise *promise, const char *reason)
{
    if (promise && complete(promise, reason))
        return YOKE_OK;
    return report(YOKE_INVALID_ARGUMENT, "%s: %s", function,
                  promise ? "its future is ready already" : "the promise is NULL");
}

yoke_status yoke_promise_succeed(yoke_promise *promise)
{
    return complete_for(__func__, promise, NULL);
}

yoke_status yoke_promise_fail(yoke_promise *promise, const char *message)
{
    return complete_for(__func__, promise, sentence_from(message).text);
}

void yoke_promise_release(yoke_promise *promise)
{
    if (!promise || promise == &without_memory)
        return;
    complete(promise, "it was released before it had succeeded or failed");
    yoke_release(promise->future);
    free(promise);
}
