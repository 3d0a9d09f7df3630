/* Futures for the work in the caller's streams. CUDA's own callbacks would stall the stream, and
 * are never called after an error. So each has a thread that sleeps until the stream reaches its
 * point. */
#include "runtime/device/cuda_api.h"
#include "runtime/future/future.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/threads.h"

#include <stdlib.h>

static const char FUNCTION[] = "yoke_stream_future";

struct watch {
    yoke_future *future; /* a reference */
    struct cuda_point point;
};

static struct outcome outcome_after(const char *error)
{
    return error ? outcome_of(failure_new(YOKE_SYSTEM_ERROR, 0, FUNCTION,
                                          "the stream cannot be waited for: %s", error))
                 : (struct outcome){0};
}

static void cancel_watch(void *source)
{
    future_complete(((struct watch *)source)->future, outcome_of(failure_cancelled(FUNCTION)));
}

static void *watch_stream(void *argument)
{
    struct watch *watch = argument;
    const char *error = cuda_await_point(watch->point);
    pthread_mutex_lock(&order_lock);
    if (!watch->future->ready)
        future_complete(watch->future, outcome_after(error));
    pthread_mutex_unlock(&order_lock);
    yoke_release(watch->future);
    free(watch);
    return NULL;
}

/* Without memory or a thread, the caller does the waiting. */
static yoke_future *future_of_point(const char *error, struct cuda_point point)
{
    struct watch *watch = point.event ? malloc(sizeof *watch) : NULL;
    yoke_future *future = watch ? future_new(cancel_watch, watch) : NULL;
    if (!future) {
        free(watch);
        return future_failed(outcome_after(point.event ? cuda_await_point(point) : error));
    }
    *watch = (struct watch){future_ref(future), point};
    if (!thread_start("yoke-stream", watch_stream, watch))
        watch_stream(watch);
    return future;
}

yoke_future *yoke_stream_future(void *stream)
{
    struct cuda_point point;
    const char *error = cuda_point_in_stream(stream, &point);
    return future_of_point(error, point);
}

static atomic_bool is_followed[MAX_FOUND_EACH];

void follow_default_stream_of(int device)
{
    if (device < COUNT_OF(is_followed)) /* any other is never in use */
        is_followed[device] = true;
}

yoke_future *future_of_default_stream(void)
{
    yoke_future *busy[COUNT_OF(is_followed)];
    int count = 0;
    for (int device = 0; device < COUNT_OF(is_followed); device++) {
        struct cuda_point point = {0};
        const char *error =
            is_followed[device] ? cuda_point_in_default_stream(device, &point) : NULL;
        if (point.event || error)
            busy[count++] = future_of_point(error, point);
    }
    if (count <= 1)
        return count ? busy[0] : NULL;
    yoke_future *all = yoke_all(busy, count);
    while (count > 0)
        yoke_release(busy[--count]);
    return all;
}

/* A stream that is blocked from outside CUDA can block Yoke's too, and then neither would ever go
 * on: see docs/gpus.md. So it is the thread that waits. */
yoke_status yoke_stream_wait(void *stream, yoke_future *future)
{
    (void)stream;
    return yoke_wait(future);
}
