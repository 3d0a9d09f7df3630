/* Copy, fill, scaled add and the folds behind norms, on the GPU. */
#include "cuda_elementwise.h"

enum { WARP = 32, WARPS = 8, MAX_BLOCKS_ACROSS = 65535 };

static unsigned blocks_for(int64_t length, int each)
{
    return (unsigned)((length + each - 1) / each);
}

static const char *launch_error()
{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

static __global__ void update(struct elementwise e)
{
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < e.cols; j += gridDim.y * WARPS)
        if (i >= first_row(&e, j) && i < end_row(&e, j))
            update_element(&e, e.a_type, e.c_type, i, j);
}

const char *launch_update(struct elementwise e, void *stream)
{
    /* Each thread takes several columns, so that it does more than decode its arguments. */
    dim3 blocks(blocks_for(e.rows, WARP),
                min(blocks_for(e.cols, 4 * WARPS), (unsigned)MAX_BLOCKS_ACROSS));
    update<<<blocks, dim3(WARP, WARPS), 0, (cudaStream_t)stream>>>(e);
    return launch_error();
}

/* A block folds WARP rows, each with WARP threads. A warp runs along whichever way is contiguous.
 */
static __global__ void __launch_bounds__(WARP *WARP) fold_rows(struct elementwise e)
{
    __shared__ double parts[WARP][WARP + 1];
    unsigned row = e.a_across == 1 ? threadIdx.y : threadIdx.x;
    unsigned part = e.a_across == 1 ? threadIdx.x : threadIdx.y;
    int64_t i = (int64_t)blockIdx.x * WARP + row;
    parts[row][part] = i < e.rows ? fold_row(&e, e.a_type, i, part, WARP) : 0;
    __syncthreads();
    if (part > 0 || i >= e.rows)
        return;
    double total = ((double *)e.c)[i];
    for (int each = 0; each < WARP; each++)
        total = fold_two(e.fold, total, parts[row][each]);
    ((double *)e.c)[i] = total;
}

const char *launch_fold(struct elementwise e, void *stream)
{
    fold_rows<<<blocks_for(e.rows, WARP), dim3(WARP, WARP), 0, (cudaStream_t)stream>>>(e);
    return launch_error();
}

static __global__ void potrf_verdict(struct elementwise e, const int *solver_info, int *info)
{
    __shared__ int first_bad;
    if (threadIdx.x == 0)
        first_bad = *solver_info > 0 ? *solver_info : INT_MAX;
    __syncthreads();
    for (int i = (int)threadIdx.x; i < e.rows; i += (int)blockDim.x)
        if (diagonal_is_nan(&e, i))
            atomicMin(&first_bad, i + 1);
    __syncthreads();
    if (threadIdx.x == 0)
        *info = first_bad == INT_MAX ? 0 : first_bad;
}

const char *launch_potrf_verdict(struct elementwise e, const int *solver_info, int *info,
                                 void *stream)
{
    potrf_verdict<<<1, WARP * WARPS, 0, (cudaStream_t)stream>>>(e, solver_info, info);
    return launch_error();
}
