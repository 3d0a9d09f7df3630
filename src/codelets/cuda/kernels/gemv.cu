/* A matrix in many tiles times a vector, in one launch: a launch of cuBLAS for each tile would take
 * longer to start than to run. Blocks leave sums of some terms each, and a second kernel adds those
 * in a fixed order. */
#include "numbers.cuh"

enum { WARPS = 8, THREADS = WARPS * WARP };

template <typename Value> INLINE Value entry(const Value *a, bool conjugate)
{
    return conjugate ? conjugated(__ldcs(a)) : __ldcs(a);
}

/* Outputs are contiguous in a: a thread for each. */
template <typename Value>
static __global__ void __launch_bounds__(THREADS)
    sum_columns(const __grid_constant__ gemv_terms all)
{
    __shared__ Value x[GEMV_TERMS_ACROSS];
    const gemv_piece &piece = all.of[blockIdx.y];
    const unsigned blocks_down = (piece.outputs + THREADS - 1) / THREADS;
    const int64_t part = blockIdx.x / blocks_down, first = part * GEMV_TERMS_ACROSS;
    const int i = (int)(blockIdx.x % blocks_down * THREADS + threadIdx.x);
    const int count = (int)min((int64_t)GEMV_TERMS_ACROSS, piece.terms - first);
    if (count <= 0)
        return;
    if ((int)threadIdx.x < count)
        x[threadIdx.x] = ((const Value *)piece.x)[(first + threadIdx.x) * piece.x_step];
    __syncthreads();
    if (i >= piece.outputs)
        return;
    const Value *a = (const Value *)piece.a + i + first * piece.ld;
    Value sum = {};
#pragma unroll 8
    for (int k = 0; k < count; k++)
        sum = sum + entry(a + k * piece.ld, all.conjugated) * x[k];
    ((Value *)all.sums)[piece.sums_at + part * all.outputs + i] = sum;
}

/* Terms are contiguous in a: a warp for each output. */
template <typename Value>
static __global__ void __launch_bounds__(THREADS) sum_rows(const __grid_constant__ gemv_terms all)
{
    const gemv_piece &piece = all.of[blockIdx.y];
    const unsigned blocks_down = (piece.outputs + WARPS - 1) / WARPS, lane = threadIdx.x % WARP;
    const int64_t part = blockIdx.x / blocks_down, first = part * GEMV_TERMS_ALONG;
    const int i = (int)(blockIdx.x % blocks_down * WARPS + threadIdx.x / WARP);
    const int count = (int)min((int64_t)GEMV_TERMS_ALONG, piece.terms - first);
    if (count <= 0 || i >= piece.outputs)
        return;
    const Value *a = (const Value *)piece.a + first + i * piece.ld;
    const Value *x = (const Value *)piece.x + first * piece.x_step;
    Value sum = {};
#pragma unroll 8
    for (int k = (int)lane; k < count; k += WARP)
        sum = sum + entry(a + k, all.conjugated) * x[k * piece.x_step];
    sum = warp_sum(sum, (int)lane);
    if (lane == 0)
        ((Value *)all.sums)[piece.sums_at + part * all.outputs + i] = sum;
}

const char *launch_gemv_terms(const struct gemv_terms *all, void *stream)
{
    void (*const by_type[][4])(gemv_terms) = {
        {sum_columns<float>, sum_columns<double>, sum_columns<float2>, sum_columns<double2>},
        {sum_rows<float>, sum_rows<double>, sum_rows<float2>, sum_rows<double2>}};
    unsigned blocks = 0;
    for (const gemv_piece *piece = all->of; piece < all->of + all->count; piece++)
        blocks = max(blocks, blocks_for(piece->outputs, all->transposed ? WARPS : THREADS) *
                                 blocks_for(piece->terms, gemv_terms_in_a_sum(all->transposed)));
    by_type[all->transposed]
           [all->type - YOKE_F32]<<<dim3(blocks, all->count), THREADS, 0, (cudaStream_t)stream>>>(
               *all);
    return launch_error();
}

/* alpha and beta are applied as in the element-wise kernels, once for each output. */
template <typename Value>
static __global__ void __launch_bounds__(THREADS) add_sums(const __grid_constant__ gemv_totals all)
{
    __shared__ Value of_warp[WARPS][WARP];
    const gemv_output &piece = all.of[blockIdx.y];
    const int64_t i = (int64_t)blockIdx.x * WARP + threadIdx.x;
    Value sum = {};
#pragma unroll 4
    for (int64_t part = threadIdx.y; i < piece.count && part < all.parts; part += WARPS)
        sum = sum + ((const Value *)all.sums)[part * all.outputs + piece.first + i];
    of_warp[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || i >= piece.count)
        return;
    for (int warp = 1; warp < WARPS; warp++)
        sum = sum + of_warp[warp][threadIdx.x];
    const struct number product = times(all.alpha, number_of(re(sum), im(sum)));
    struct number old =
        is_zero(all.beta) ? all.beta : times(all.beta, load(all.type, piece.y, i * piece.step));
    store(all.type, piece.y, i * piece.step, number_of(product.re + old.re, product.im + old.im));
}

const char *launch_gemv_totals(const struct gemv_totals *all, void *stream)
{
    void (*const by_type[])(gemv_totals) = {add_sums<float>, add_sums<double>, add_sums<float2>,
                                            add_sums<double2>};
    unsigned blocks = 0;
    for (int i = 0; i < all->count; i++)
        blocks = max(blocks, blocks_for(all->of[i].count, WARP));
    by_type[all->type -
            YOKE_F32]<<<dim3(blocks, all->count), dim3(WARP, WARPS), 0, (cudaStream_t)stream>>>(
        *all);
    return launch_error();
}
