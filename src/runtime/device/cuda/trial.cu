/* A kernel that does nothing. A GPU that cannot run it can run none of this build's. */
#include <cuda_runtime.h>

static __global__ void trial()
{
}

extern "C" cudaError_t launch_trial(cudaStream_t stream)
{
    trial<<<1, 1, 0, stream>>>();
    return cudaGetLastError();
}
