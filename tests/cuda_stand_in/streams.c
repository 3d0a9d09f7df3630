/* Streams, and the order between the legacy stream and the blocking ones. A stream's record is
 * never freed, since events refer to it. */
#include "parts.h"

static cudaStream_t stream_new(unsigned flags)
{
    const struct CUstream_st stream = {.next = all_streams,
                                       .device = current_device,
                                       .blocking = !(flags & cudaStreamNonBlocking)};
    return all_streams = copy_of(&stream, sizeof stream);
}

cudaStream_t stream_of(cudaStream_t given)
{
    static _Thread_local cudaStream_t per_thread[MOST_DEVICES];
    if (given && given != cudaStreamLegacy && given != cudaStreamPerThread) {
        if (given->destroyed)
            die("a stream is used after cudaStreamDestroy");
        return given;
    }
    cudaStream_t *stream = given == cudaStreamPerThread ? &per_thread[current_device]
                                                        : &devices[current_device].legacy_stream;
    devices[current_device].seen.has_context = true;
    return *stream = *stream ? *stream : stream_new(cudaStreamDefault);
}

static void follow_implicitly(cudaStream_t stream)
{
    cudaStream_t legacy = devices[stream->device].legacy_stream;
    for (cudaStream_t other = all_streams; stream->blocking && other; other = other->next)
        if (other->first && other->blocking && other->device == stream->device &&
            (stream == legacy) != (other == legacy))
            executor_add(stream, (struct job){.after = end_of(other)});
}

/* What is captured is dropped, since no graph can be launched. */
cudaError_t queue(cudaStream_t stream, struct job job)
{
    cudaError_t error = stream->capture == cudaStreamCaptureStatusInvalidated
                            ? cudaErrorStreamCaptureInvalidated
                        : stream->capture ? cudaSuccess
                                          : capture_check_stream(stream);
    if (error || stream->capture) {
        free(job.data);
        return error;
    }
    follow_implicitly(stream);
    executor_add(stream, job);
    return cudaSuccess;
}

void wait_for_device(int device)
{
    for (cudaStream_t stream = all_streams; stream; stream = stream->next)
        if (stream->device == device)
            wait_until(end_of(stream));
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    ENTER(CONTEXT);
    *pStream = stream_new(cudaStreamDefault);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    ENTER(CONTEXT);
    *pStream = stream_new(flags);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    (void)priority;
    ENTER(CONTEXT);
    *pStream = stream_new(flags);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    ENTER(CONTEXT);
    *leastPriority = 0;
    *greatestPriority = -5;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    ENTER(PLAIN);
    REFUSE_IF(stream_of(stream) != stream, cudaErrorInvalidResourceHandle);
    stream->destroyed = true;
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    ENTER(UNSAFE);
    stream = stream_of(stream);
    TRY(capture_check_stream(stream));
    if (stream == devices[stream->device].legacy_stream)
        follow_implicitly(stream);
    return poll_for(end_of(stream)) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    ENTER(UNSAFE);
    stream = stream_of(stream);
    TRY(capture_check_stream(stream));
    if (stream == devices[stream->device].legacy_stream)
        follow_implicitly(stream);
    wait_until(end_of(stream));
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    ENTER(CONTEXT | UNSAFE);
    for (cudaStream_t stream = all_streams; stream; stream = stream->next)
        if (stream->device == current_device)
            TRY(capture_check_stream(stream));
    wait_for_device(current_device);
    return cudaSuccess;
}

struct host_call {
    cudaHostFn_t function;
    void *argument;
};

static void call_host(void *data)
{
    const struct host_call *call = data;
    call->function(call->argument);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    ENTER(PLAIN);
    const struct host_call call = {fn, userData};
    struct job job = JOB(call_host, call);
    job.may_block = true;
    return noted(queue(stream_of(stream), job));
}
