/* Times one product on an idle GPU. */
#include "parts.h"

#include <cublas_v2.h>

enum { ORDER = 1024, DEPTH = 512 };

static bool multiply(cublasHandle_t blas, bool single, void *a, void *c)
{
    return (single
                ? cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, ORDER, ORDER, DEPTH, &(float){1}, a,
                              ORDER, a, ORDER, &(float){0}, c, ORDER)
                : cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, ORDER, ORDER, DEPTH, &(double){1}, a,
                              ORDER, a, ORDER, &(double){0}, c, ORDER)) == CUBLAS_STATUS_SUCCESS;
}

/* The program's own kernels may hold the GPU, and the planner must not wait for them. */
static bool ends_within(cudaEvent_t end, double seconds)
{
    const int64_t deadline = nanoseconds_now() + (int64_t)(1e9 * seconds);
    cudaError_t state;
    while ((state = cudaEventQuery(end)) == cudaErrorNotReady && nanoseconds_now() < deadline)
        nap(20);
    return state == cudaSuccess;
}

/* The first product loads the kernel, and covers the launch of the second. */
static double seconds_on(cudaStream_t stream, cublasHandle_t blas, bool single, double *memory,
                         double patience)
{
    double *c = memory + (size_t)ORDER * DEPTH;
    cudaEvent_t start = NULL, end = NULL;
    float milliseconds = 0;
    bool is_timed = !cudaEventCreateWithFlags(&start, 0) && !cudaEventCreateWithFlags(&end, 0) &&
                    !cudaMemsetAsync(memory, 0, sizeof(double) * ORDER * DEPTH, stream) &&
                    multiply(blas, single, memory, c) && !cudaEventRecord(start, stream) &&
                    multiply(blas, single, memory, c) && !cudaEventRecord(end, stream) &&
                    ends_within(end, patience) && !cudaEventElapsedTime(&milliseconds, start, end);
    if (start)
        cudaEventDestroy(start);
    if (end)
        cudaEventDestroy(end);
    return is_timed ? 1e-3 * milliseconds : 0;
}

double cuda_measure_rate(const struct gpu *gpu, bool single, double patience)
{
    struct cuda_stream stream = cuda_stream_borrow(gpu, false);
    const int number = gpu->index * MAX_STREAMS_A_GPU + stream.index;
    cublasHandle_t blas = stream.handle ? cuda_blas_handle(number, stream.handle) : NULL;
    double *memory =
        blas ? device_memory_on_stream(gpu, sizeof(double) * ORDER * (DEPTH + ORDER), stream.handle)
             : NULL;
    double seconds = memory ? seconds_on(stream.handle, blas, single, memory, patience) : 0;
    if (memory)
        cuda_scratch_free(memory, stream.handle);
    stream.handle = NULL; /* so that giving it back does not wait */
    cuda_stream_give_back(&stream, &(struct kernel_info){0});
    cudaGetLastError();
    return seconds > 0 ? 2.0 * ORDER * ORDER * DEPTH / seconds : 0;
}
