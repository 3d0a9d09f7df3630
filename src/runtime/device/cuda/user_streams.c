/* Marks in the caller's streams. These run on the caller's thread, whose current device and last
 * error they leave as they were. */
#include "parts.h"

#include "runtime/machine/threads.h"

static const char *words_for(cudaError_t error)
{
    if (error != cudaSuccess && cudaPeekAtLastError() == error)
        cudaGetLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static const char *mark_stream(void *stream, struct cuda_mark *mark)
{
    enum cudaStreamCaptureStatus capture;
    cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    if (error == cudaSuccess && capture != cudaStreamCaptureStatusNone)
        return "it is being captured into a graph";
    if (error == cudaSuccess)
        error = cudaStreamQuery(stream);
    const char *words = words_for(error);
    if (error != cudaErrorNotReady)
        return words;
    cudaEvent_t event;
    error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync);
    if (error == cudaSuccess && (error = cudaEventRecord(event, stream)) != cudaSuccess)
        cudaEventDestroy(event);
    mark->event = error == cudaSuccess ? event : NULL;
    cudaGetDevice(&mark->device);
    return words_for(error);
}

/* Another of the program's streams may be being captured. */
const char *cuda_mark_stream(void *stream, struct cuda_mark *mark)
{
    *mark = (struct cuda_mark){0};
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    const char *error = words_for(cudaThreadExchangeStreamCaptureMode(&mode));
    if (error)
        return error;
    error = mark_stream(stream, mark);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

const char *cuda_mark_default_stream(struct cuda_mark *mark)
{
    int current = 0;
    cudaGetDevice(&current);
    if (current != 0)
        cudaSetDevice(0);
    const char *error = cuda_mark_stream(cudaStreamLegacy, mark);
    if (current != 0)
        cudaSetDevice(current);
    return error;
}

const char *cuda_await_mark(struct cuda_mark mark)
{
    if (is_engine_thread()) /* whose own device would get a context */
        cudaSetDevice(mark.device);
    ignore_captures();
    const char *error = words_for(cudaEventSynchronize(mark.event));
    cudaEventDestroy(mark.event);
    return error;
}
