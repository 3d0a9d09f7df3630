/* The CUDA version of gaussian_process.c's task. */
#include "gaussian_process.h"

enum { THREADS = 256, COLUMNS_AT_ONCE = 256 };

static __global__ void fill_tile(struct covariances tile)
{
    int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    for (int64_t j = blockIdx.y; i < tile.rows && j < tile.cols; j += gridDim.y)
        store_covariance(tile, i, j);
}

void covariances_on_gpu(yoke_task *task, void *stream, void *noise)
{
    struct covariances tile = covariances_of(task, noise);
    dim3 blocks((unsigned)((tile.rows + THREADS - 1) / THREADS), COLUMNS_AT_ONCE);
    fill_tile<<<blocks, THREADS, 0, (cudaStream_t)stream>>>(tile);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        yoke_task_fail(task, cudaGetErrorString(error));
}
