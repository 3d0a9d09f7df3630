/* Events: points in streams, with the time at which they were reached. */
#include "parts.h"

struct CUevent_st {
    int device;
    bool is_timed, is_captured;
    int references; /* the caller's, and one for each record that is queued */
    struct point point;
    int64_t time;
};

static cudaEvent_t event_new(unsigned flags)
{
    const struct CUevent_st event = {
        .device = current_device, .is_timed = !(flags & cudaEventDisableTiming), .references = 1};
    return copy_of(&event, sizeof event);
}

static void release(cudaEvent_t event)
{
    if (--event->references == 0)
        free(event);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    ENTER(CONTEXT);
    *event = event_new(cudaEventDefault);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    ENTER(CONTEXT);
    *event = event_new(flags);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    ENTER(PLAIN);
    REFUSE_IF(!event, cudaErrorInvalidResourceHandle);
    release(event);
    return cudaSuccess;
}

struct record {
    cudaEvent_t event;
};

static void stamp(void *data)
{
    LOCKED;
    const struct record *record = data;
    record->event->time = nanoseconds_now();
    release(record->event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    ENTER(PLAIN);
    REFUSE_IF(!event, cudaErrorInvalidResourceHandle);
    stream = stream_of(stream);
    expect_device(__func__, "the event", event->device, stream->device);
    const struct record record = {event};
    TRY(queue(stream, JOB(stamp, record)));
    event->is_captured = stream->capture;
    event->references += !event->is_captured;
    event->point = end_of(stream);
    return cudaSuccess;
}

static cudaError_t check(cudaEvent_t event)
{
    return !event               ? cudaErrorInvalidResourceHandle
           : event->is_captured ? cudaErrorCapturedEvent
                                : cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    (void)flags;
    ENTER(PLAIN);
    TRY(check(event));
    return noted(queue(stream_of(stream), (struct job){.after = event->point}));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    ENTER(UNSAFE);
    TRY(check(event));
    return poll_for(event->point) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    ENTER(UNSAFE);
    TRY(check(event));
    wait_until(event->point);
    return cudaSuccess;
}

static bool has_time(cudaEvent_t event)
{
    return !check(event) && event->is_timed && event->point.stream;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    ENTER(PLAIN);
    REFUSE_IF(!has_time(start) || !has_time(end), cudaErrorInvalidResourceHandle);
    expect_device(__func__, "the second event", end->device, start->device);
    REFUSE_IF(!poll_for(start->point) || !poll_for(end->point), cudaErrorNotReady);
    *ms = (float)(1e-6 * (double)(end->time - start->time));
    return cudaSuccess;
}
