/* Each block takes all of a multiprocessor's shared memory, and ends about as soon as one of
 * gemm's. So other streams, priorities and cooperative launches get the card as they do beside a
 * slow gemm. */
#include "cuda_delay.h"

static __device__ uint64_t nanoseconds_on_device()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Each row of the grid is one wave, with a block for every multiprocessor. */
static __global__ void delay(int64_t nanoseconds)
{
    const uint64_t end = nanoseconds_on_device() + nanoseconds / gridDim.y;
    while (nanoseconds_on_device() < end)
        continue;
}

cudaError_t launch_delay(int64_t nanoseconds, cudaStream_t stream)
{
    enum { LONGEST_WAVE = 100000 /* nanoseconds */, MOST_WAVES = 65535, THREADS = 32 };
    int device, multiprocessors, shared;
    cudaError_t error;
    if ((error = cudaGetDevice(&device)) ||
        (error =
             cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device)) ||
        (error =
             cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device)) ||
        (error = cudaFuncSetAttribute((const void *)delay,
                                      cudaFuncAttributeMaxDynamicSharedMemorySize, shared)))
        return error;
    const int64_t waves = nanoseconds / LONGEST_WAVE + 1;
    const dim3 grid(multiprocessors, waves < MOST_WAVES ? (unsigned)waves : (unsigned)MOST_WAVES);
    void *arguments[] = {&nanoseconds};
    return cudaLaunchKernel((const void *)delay, grid, THREADS, arguments, shared, stream);
}
