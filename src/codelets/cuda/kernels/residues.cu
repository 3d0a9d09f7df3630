/* The steps of a product of residues, but for the integer products themselves. */
#include "numbers.cuh"

/* With few blocks at once, a vector stays in the cache for all three of its passes. */
enum { THREADS = 512, COLUMNS_EACH = 8 };

/* In an order that depends on nothing. Every thread gets the result. */
template <bool adds> INLINE double over_block(double x)
{
    __shared__ double of_warps[THREADS / WARP];
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const double other = from_lane(x, my_lane() ^ distance);
        x = adds ? x + other : fmax(x, other);
    }
    __syncthreads();
    if (my_lane() == 0)
        of_warps[my_warp()] = x;
    __syncthreads();
    x = 0;
    for (const double part : of_warps)
        x = adds ? x + part : fmax(x, part);
    return x;
}

INLINE void convert_vector(yoke_type type, const residue_work &w, int64_t vector)
{
    double largest = 0;
#pragma unroll 8
    for (int i = (int)threadIdx.x; i < w.rows; i += THREADS)
        largest = fmax(largest, largest_part_of(load(type, w.x, i + vector * w.ld)));
    largest = over_block<false>(largest);
    const double scale = first_scale(largest);
    vector_sums sums = {};
#pragma unroll 4
    for (int i = (int)threadIdx.x; i < w.rows; i += THREADS)
        add_to_sums(&sums, load(type, w.x, i + vector * w.ld), scale);
    sums = {over_block<true>(sums.squares), over_block<true>(sums.magnitudes),
            over_block<false>(sums.largest), over_block<true>(sums.nonzeros)};
    vector_facts facts = facts_from(&w.basis, largest, sums);
    bool is_rounded = false;
    for (int i = (int)threadIdx.x * TERMS_IN_WORD; i < w.a.depth; i += THREADS * TERMS_IN_WORD)
        is_rounded |= convert_terms(type, &w, facts, vector, i);
    facts.is_rounded = __syncthreads_or(is_rounded) != 0;
    if (threadIdx.x == 0)
        ((vector_facts *)w.a.data)[w.col + vector] = facts;
}

template <yoke_type type, residue_step step>
static __global__ void __launch_bounds__(THREADS,
                                         step == REBUILD_ENTRIES && type == YOKE_CF64 ? 1 : 2)
    take_residue_step(const __grid_constant__ residue_work w)
{
    const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (step == CONVERT_VECTORS)
        convert_vector(type, w, blockIdx.x);
    for (int64_t j = blockIdx.y; step == REBUILD_ENTRIES && i < w.rows && j < w.cols;
         j += gridDim.y)
        rebuild_entry(type, &w, i, j);
    if (step != GUARD_ENTRIES)
        return;
    /* The verdict is in host memory, so a block writes it once. */
    int verdict = 0;
#pragma unroll 4
    for (int64_t j = blockIdx.y; i < w.rows && j < w.cols; j += gridDim.y)
        verdict = max(verdict, verdict_on_entry(type, &w, i, j));
    verdict = (int)over_block<false>(verdict);
    if (verdict && threadIdx.x == 0)
        *w.verdict = verdict;
}

template <yoke_type type> static const char *launch(const residue_work &w, cudaStream_t stream)
{
    const dim3 entries(blocks_for(w.rows, THREADS), min(blocks_for(w.cols, COLUMNS_EACH), 65535U));
    if (w.step == CONVERT_VECTORS)
        take_residue_step<type, CONVERT_VECTORS><<<(unsigned)w.cols, THREADS, 0, stream>>>(w);
    else if (w.step == GUARD_ENTRIES)
        take_residue_step<type, GUARD_ENTRIES><<<entries, THREADS, 0, stream>>>(w);
    else
        take_residue_step<type, REBUILD_ENTRIES><<<entries, THREADS, 0, stream>>>(w);
    return launch_error();
}

const char *launch_residue_step(const struct residue_work *w, void *stream)
{
    const char *(*const by_type[])(const residue_work &, cudaStream_t) = {
        launch<YOKE_F32>, launch<YOKE_F64>, launch<YOKE_CF32>, launch<YOKE_CF64>};
    return by_type[w->type - YOKE_F32](*w, (cudaStream_t)stream);
}
