/* The element-wise kernels on the GPU. */
#include "cuda_common.cuh"

enum { WARPS = 8, MAX_BLOCKS_ACROSS = 65535 };

static __global__ void update(struct elementwise e)
{
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < e.cols; j += gridDim.y * WARPS)
        if (i >= first_row(&e, j) && i < end_row(&e, j))
            update_element(&e, e.a_type, e.c_type, i, j);
}

static __global__ void map(struct elementwise e)
{
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < e.cols; j += gridDim.y * WARPS)
        if (i >= first_row(&e, j) && i < end_row(&e, j))
            map_element(&e, i, j);
}

/* Each thread takes several columns, so that it does more than decode its arguments. */
static dim3 blocks_over(const struct elementwise &e)
{
    return dim3(blocks_for(e.rows, WARP),
                min(blocks_for(e.cols, 4 * WARPS), (unsigned)MAX_BLOCKS_ACROSS));
}

const char *launch_update(struct elementwise e, void *stream)
{
    update<<<blocks_over(e), dim3(WARP, WARPS), 0, (cudaStream_t)stream>>>(e);
    return launch_error();
}

const char *launch_map(struct elementwise e, void *stream)
{
    map<<<blocks_over(e), dim3(WARP, WARPS), 0, (cudaStream_t)stream>>>(e);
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

static __global__ void scan(struct elementwise e, struct verdict *verdict)
{
    __shared__ int first_bad;
    if (threadIdx.x == 0)
        first_bad = INT_MAX;
    __syncthreads();
    for (int i = (int)threadIdx.x; i < e.rows; i += (int)blockDim.x)
        if (has_flaw(&e, i))
            atomicMin(&first_bad, i);
    __syncthreads();
    if (threadIdx.x > 0 || first_bad == INT_MAX || (verdict->info && verdict->info <= first_bad))
        return;
    verdict->info = first_bad + 1;
    verdict->value = entry_of_a(&e, first_bad, 0).re;
}

const char *launch_scan(struct elementwise e, struct verdict *verdict, void *stream)
{
    scan<<<1, WARP * WARPS, 0, (cudaStream_t)stream>>>(e, verdict);
    return launch_error();
}

static __global__ void pass_info(const int *solver_info, struct verdict *verdict)
{
    verdict->info = *solver_info;
}

const char *launch_pass_info(const int *solver_info, struct verdict *verdict, void *stream)
{
    pass_info<<<1, 1, 0, (cudaStream_t)stream>>>(solver_info, verdict);
    return launch_error();
}
