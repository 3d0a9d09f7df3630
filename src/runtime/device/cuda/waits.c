/* CUDA's own waits spin, unless the context has flags that are the program's to
 * set. So when cores are scarce these poll, and sleep in between. */
#include "waits.h"

#include "runtime/base/base.h"
#include "runtime/machine/resources.h"

static void pause_after(int64_t start)
{
    enum { LONGEST = 400 }; /* microseconds */
    nap(smaller(1 + (nanoseconds_now() - start) / 8000, LONGEST));
}

cudaError_t cuda_await_event(cudaEvent_t event)
{
    for (int64_t start = nanoseconds_now();
         cores_are_scarce() && cudaEventQuery(event) == cudaErrorNotReady;)
        pause_after(start);
    return cudaEventSynchronize(event);
}

cudaError_t cuda_await_stream(cudaStream_t stream)
{
    for (int64_t start = nanoseconds_now();
         cores_are_scarce() && cudaStreamQuery(stream) == cudaErrorNotReady;)
        pause_after(start);
    return cudaStreamSynchronize(stream);
}
