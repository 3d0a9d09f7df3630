/* Writes a triangle into page-locked host memory. The copy engines move only rectangles. */
#include <cuda_runtime.h>

extern "C" {
#include "copy_kernel.h"
}

static __global__ void copy_triangle(const struct triangle_copy c)
{
    const int64_t col = c.cols.first + blockIdx.x;
    const int64_t end = min(c.rows.end, c.diagonals.end + col) * c.words;
    int64_t i = max(c.rows.first, c.diagonals.first + col) * c.words + threadIdx.x;
    for (; i < end; i += blockDim.x)
        c.to[col * c.to_ld + i] = c.from[col * c.from_ld + i];
}

cudaError_t launch_triangle_copy(struct triangle_copy c, cudaStream_t stream)
{
    copy_triangle<<<(unsigned)(c.cols.end - c.cols.first), 256, 0, stream>>>(c);
    return cudaGetLastError();
}
