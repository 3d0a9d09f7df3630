/* Stream capture, by the rules in the manual of cudaThreadExchangeStreamCaptureMode. */
#include "parts.h"

static _Thread_local enum cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

static bool forbids_unsafe_calls(cudaStream_t stream)
{
    if (!stream->capture || thread_mode == cudaStreamCaptureModeRelaxed)
        return false;
    return pthread_equal(stream->capturer, pthread_self())
               ? stream->capture_mode != cudaStreamCaptureModeRelaxed
               : stream->capture_mode == cudaStreamCaptureModeGlobal &&
                     thread_mode == cudaStreamCaptureModeGlobal;
}

static cudaError_t invalidate(cudaStream_t stream, cudaError_t error)
{
    stream->capture = cudaStreamCaptureStatusInvalidated;
    return error;
}

cudaError_t capture_check_unsafe_call(void)
{
    cudaError_t error = cudaSuccess;
    for (cudaStream_t stream = all_streams; stream; stream = stream->next)
        if (forbids_unsafe_calls(stream))
            error = invalidate(stream, cudaErrorStreamCaptureUnsupported);
    return error;
}

/* A stream in capture that this one, as the legacy stream, would have to wait for. */
static cudaStream_t implicitly_captured(cudaStream_t stream)
{
    cudaStream_t other = stream == devices[stream->device].legacy_stream ? all_streams : NULL;
    while (other && !(other->capture && other->blocking && other->device == stream->device))
        other = other->next;
    return other;
}

cudaError_t capture_check_stream(cudaStream_t stream)
{
    if (stream->capture)
        return invalidate(stream, cudaErrorStreamCaptureUnsupported);
    cudaStream_t other = implicitly_captured(stream);
    return other ? invalidate(other, cudaErrorStreamCaptureImplicit) : cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    ENTER(PLAIN);
    enum cudaStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    ENTER(PLAIN);
    stream = stream_of(stream);
    REFUSE_IF(stream == devices[stream->device].legacy_stream, cudaErrorStreamCaptureUnsupported);
    REFUSE_IF(stream->capture, cudaErrorIllegalState);
    stream->capture = cudaStreamCaptureStatusActive;
    stream->capture_mode = mode;
    stream->capturer = pthread_self();
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    ENTER(PLAIN);
    stream = stream_of(stream);
    REFUSE_IF(!stream->capture, cudaErrorIllegalState);
    bool is_valid = stream->capture == cudaStreamCaptureStatusActive;
    stream->capture = cudaStreamCaptureStatusNone;
    *pGraph = is_valid ? zeroed(1) : NULL;
    return noted(is_valid ? cudaSuccess : cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    ENTER(PLAIN);
    stream = stream_of(stream);
    REFUSE_IF(implicitly_captured(stream), cudaErrorStreamCaptureImplicit);
    *pCaptureStatus = stream->capture;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    ENTER(PLAIN);
    free(graph);
    return cudaSuccess;
}
