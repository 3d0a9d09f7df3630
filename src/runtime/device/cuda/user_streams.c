/* Records points in the caller's streams. These run on the caller's thread, and leave its current
 * device and last error as they were. */
#include "parts.h"

#include "runtime/machine/threads.h"

#include <cudaTypedefs.h>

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

static bool has_context(int device)
{
    PFN_cuDevicePrimaryCtxGetState_v7000 get_state;
    int is_active = true;
    if (driver_function("cuDevicePrimaryCtxGetState", (void **)&get_state))
        get_state(device, &(unsigned){0}, &is_active);
    return is_active;
}

/* A thread that has chosen no device has device 0, which may be another rank's. Going back there
 * would make a context on it. */
const char *cuda_point_in_default_stream(int device, struct cuda_point *point)
{
    int current = device;
    cudaGetDevice(&current);
    if (current != device)
        cudaSetDevice(device);
    const char *error = cuda_point_in_stream(cudaStreamLegacy, point);
    if (current != device && has_context(current))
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
