/* `combine` and `sum` on the GPU. A grid's third dimension counts the items of a batch. */
#include "common.cuh"

enum { THREADS = 256, MOST_THREADS = 1024, MAX_BLOCKS_ACROSS = 65535 };

static unsigned power_of_two_over(int64_t length, unsigned most)
{
    unsigned power = 1;
    while (power < most && power < length)
        power *= 2;
    return power;
}

static __global__ void combine(const __grid_constant__ struct combination all)
{
    const struct combination e = for_item(all, blockIdx.z);
    const int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (int64_t j = blockIdx.y * blockDim.y + threadIdx.y; j < e.cols && i < e.rows;
         j += gridDim.y * blockDim.y)
        combine_element(&e, i, j);
}

/* Each thread takes several columns, so that it does more than decode its arguments. */
const char *launch_combine(struct combination all, void *stream)
{
    const unsigned across = power_of_two_over(all.cols, THREADS / WARP);
    const dim3 threads(power_of_two_over(all.rows, THREADS / across), across);
    const dim3 blocks(blocks_for(all.rows, (int)threads.x),
                      min(blocks_for(all.cols, 4 * (int)across), (unsigned)MAX_BLOCKS_ACROSS),
                      (unsigned)all.count);
    combine<<<blocks, threads, 0, (cudaStream_t)stream>>>(all);
    return launch_error();
}

/* A block takes `across` columns, and a warp runs along whichever way is contiguous. The order of
 * the additions depends on the sizes alone. */
static __global__ void __launch_bounds__(MOST_THREADS)
    add_up(const __grid_constant__ struct combination all, unsigned across)
{
    __shared__ struct number parts[MOST_THREADS];
    const struct combination e = for_item(all, blockIdx.z);
    const unsigned me = threadIdx.x, down = blockDim.x / across;
    const unsigned apart = e.a.down > 1 ? across : 1, part = me / apart % down;
    const int64_t j = (int64_t)blockIdx.x * across + (e.a.down > 1 ? me % across : me / down);
    struct number sum = {};
#pragma unroll 4
    for (int64_t i = j < e.cols ? part : e.rows; i < e.rows; i += down)
        sum = plus(sum, term_of(&e, i, j));
    for (unsigned half = down / 2; half > 0; half /= 2) {
        if (part >= half && part < 2 * half)
            parts[me] = sum;
        __syncthreads();
        if (part < half)
            sum = plus(sum, parts[me + half * apart]);
    }
    if (part == 0 && j < e.cols)
        put_in_c(&e, e.c.type, j, 0, sum);
}

const char *launch_sum(struct combination all, void *stream)
{
    const unsigned at_least = all.a.down > 1 ? power_of_two_over(all.cols, WARP) : 1;
    const unsigned down = power_of_two_over(all.rows / 8, MOST_THREADS / at_least);
    const unsigned across = max(at_least, power_of_two_over(all.cols, THREADS / down));
    add_up<<<dim3(blocks_for(all.cols, (int)across), 1, (unsigned)all.count), down * across, 0,
             (cudaStream_t)stream>>>(all, across);
    return launch_error();
}
