/* The element-wise kernels on the GPU. A grid's third dimension counts the items of a batch. */
#include "common.cuh"

enum { WARPS = 8, MAX_BLOCKS_ACROSS = 65535 };

static __global__ void update(struct elementwise all)
{
    if (all.only_failed && all.only_failed[blockIdx.z].code == 0)
        return;
    const struct elementwise e = in_item(all, blockIdx.z);
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < e.cols; j += gridDim.y * WARPS)
        if (i >= first_row(&e, j) && i < end_row(&e, j))
            update_element(&e, e.a_type, e.c_type, i, j);
}

static __global__ void map(struct elementwise all)
{
    const struct elementwise e = in_item(all, blockIdx.z);
    if (changes_nothing(&e))
        return;
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < e.cols; j += gridDim.y * WARPS)
        if (i >= first_row(&e, j) && i < end_row(&e, j))
            map_element(&e, i, j);
}

/* Each thread takes several columns, so that it does more than decode its arguments. */
static dim3 blocks_over(const struct elementwise &e)
{
    return dim3(blocks_for(e.rows, WARP),
                min(blocks_for(e.cols, 4 * WARPS), (unsigned)MAX_BLOCKS_ACROSS), (unsigned)e.count);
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

static __global__ void copy_words(struct word_copy c)
{
    int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    for (int64_t item = blockIdx.z; item < c.count && i < c.rows; item += gridDim.z)
        for (int64_t j = blockIdx.y * WARPS + threadIdx.y; j < c.cols; j += gridDim.y * WARPS)
            c.to[i + j * c.to_ld + item * c.to_stride] =
                c.from[i + j * c.from_ld + item * c.from_stride];
}

const char *launch_copy(struct word_copy c, void *stream)
{
    const unsigned most = MAX_BLOCKS_ACROSS;
    dim3 blocks(blocks_for(c.rows, WARP), min(blocks_for(c.cols, 4 * WARPS), most),
                min((unsigned)c.count, most));
    copy_words<<<blocks, dim3(WARP, WARPS), 0, (cudaStream_t)stream>>>(c);
    return launch_error();
}

/* A block folds WARP rows, each with WARP threads. A warp runs along whichever way is contiguous.
 */
static __global__ void __launch_bounds__(WARP *WARP) fold_rows(struct elementwise all)
{
    const struct elementwise e = in_item(all, blockIdx.z);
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
    fold_rows<<<dim3(blocks_for(e.rows, WARP), 1, (unsigned)e.count), dim3(WARP, WARP), 0,
                (cudaStream_t)stream>>>(e);
    return launch_error();
}

static __global__ void scan(struct elementwise all, struct kernel_info *infos)
{
    const struct elementwise e = in_item(all, blockIdx.z);
    struct kernel_info *info = infos + blockIdx.z;
    __shared__ int first_bad;
    if (threadIdx.x == 0)
        first_bad = INT_MAX;
    __syncthreads();
    for (int i = (int)threadIdx.x; i < e.rows; i += (int)blockDim.x)
        if (has_flaw(&e, i))
            atomicMin(&first_bad, i);
    __syncthreads();
    if (threadIdx.x > 0 || first_bad == INT_MAX || (info->code && info->code <= first_bad))
        return;
    info->code = first_bad + 1;
    info->value = entry_of_a(&e, first_bad, 0).re;
}

const char *launch_scan(struct elementwise e, struct kernel_info *info, void *stream)
{
    const unsigned threads = e.rows > WARP ? WARP * WARPS : WARP;
    scan<<<dim3(1, 1, (unsigned)e.count), threads, 0, (cudaStream_t)stream>>>(e, info);
    return launch_error();
}

/* The infos are in host memory and start as zero, so only errors are written. */
static __global__ void pass_info(const int *solver_info, struct kernel_info *infos, int64_t count)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && solver_info[i] != 0)
        infos[i].code = solver_info[i];
}

const char *launch_pass_info(const int *solver_info, struct kernel_info *infos, int64_t count,
                             void *stream)
{
    pass_info<<<blocks_for(count, WARP), WARP, 0, (cudaStream_t)stream>>>(solver_info, infos,
                                                                          count);
    return launch_error();
}

static __global__ void list_pointers(void **list, char *first, int64_t step, int64_t count)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        list[i] = first + i * step;
}

const char *launch_pointers(void **list, char *first, int64_t step, int64_t count, void *stream)
{
    list_pointers<<<blocks_for(count, WARP), WARP, 0, (cudaStream_t)stream>>>(list, first, step,
                                                                              count);
    return launch_error();
}
