/* Records points in the caller's streams. These run on the caller's thread, and leave its current
 * device and last error as they were. */
#include "parts.h"

#include "runtime/machine/threads.h"

static const char *words_for(cudaError_t error)
{
    if (error != cudaSuccess && cudaPeekAtLastError() == error)
        cudaGetLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static const char *mark_stream(void *stream, struct cuda_point *point)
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
    point->event = error == cudaSuccess ? event : NULL;
    cudaGetDevice(&point->device);
    return words_for(error);
}

/* Another of the program's streams may be being captured. */
const char *cuda_point_in_stream(void *stream, struct cuda_point *point)
{
    *point = (struct cuda_point){0};
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    const char *error = words_for(cudaThreadExchangeStreamCaptureMode(&mode));
    if (error)
        return error;
    error = mark_stream(stream, point);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

const char *cuda_point_in_default_stream(struct cuda_point *point)
{
    int current = 0;
    cudaGetDevice(&current);
    if (current != 0)
        cudaSetDevice(0);
    const char *error = cuda_point_in_stream(cudaStreamLegacy, point);
    if (current != 0)
        cudaSetDevice(current);
    return error;
}

const char *cuda_await_point(struct cuda_point point)
{
    if (is_engine_thread()) /* whose own device would get a context */
        cudaSetDevice(point.device);
    ignore_captures();
    const char *error = words_for(cudaEventSynchronize(point.event));
    cudaEventDestroy(point.event);
    return error;
}
