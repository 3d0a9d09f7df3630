/* A panel of symmetric elimination, in one cooperative grid. A step has two or three barriers, and
 * all that it reads is in the L2 cache. */
#include "numbers.cuh"

#include "codelets/common/elimination_steps.h"

#include <cooperative_groups.h>

/* In a fetch, this many lanes share the terms of a row. */
enum { THREADS = 256, WARPS = THREADS / WARP, SHARERS = 4, ROWS_IN_WARP = WARP / SHARERS };

INLINE int my_thread()
{
    return (int)(blockIdx.x * THREADS + threadIdx.x);
}

INLINE int all_threads()
{
    return (int)gridDim.x * THREADS;
}

INLINE void barrier()
{
    cooperative_groups::this_grid().sync();
}

/* Of equals it takes the first, so the order of merging does not matter. */
INLINE finding merged(finding a, finding b)
{
    finding best = b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
    best.reference = fmax(a.reference, b.reference);
    return best;
}

INLINE finding no_finding()
{
    return {-INFINITY, 0, INT_MAX};
}

INLINE finding best_in_warp(finding mine)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const int partner = my_lane() ^ distance;
        mine = merged(mine, {from_lane(mine.size, partner), from_lane(mine.reference, partner),
                             __shfl_sync(ALL_LANES, mine.row, partner)});
    }
    return mine;
}

/* Searches with no other barrier between them must have different slots. */
INLINE finding best_in_grid(const elimination *e, finding mine, int slot)
{
    __shared__ finding of_warps[WARPS];
    finding *const of_blocks = e->board->findings[slot];
    mine = best_in_warp(mine);
    if (my_lane() == 0)
        of_warps[my_warp()] = mine;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int i = 1; i < WARPS; i++)
            mine = merged(mine, of_warps[i]);
        of_blocks[blockIdx.x] = mine;
    }
    barrier();
    finding best = no_finding();
#pragma unroll
    for (int i = 0; i < MOST_ELIMINATING_BLOCKS; i += WARP)
        if (i + my_lane() < (int)gridDim.x)
            best = merged(best, of_blocks[i + my_lane()]);
    return best_in_warp(best);
}

template <typename Value>
INLINE finding fetch_rows(yoke_type type, const elimination *e, int index, int slot)
{
    enum { TERMS = ELIMINATION_PANEL / SHARERS };
    __shared__ Value factors[ELIMINATION_PANEL];
    const elimination_progress &at = e->progress;
    if ((int)threadIdx.x < at.width) {
        const Value w = ((const Value *)e->w)[index + threadIdx.x * e->ld];
        factors[threadIdx.x] = e->hermitian ? conjugated(w) : w;
    }
    __syncthreads();
    finding best = no_finding();
    const int share = my_lane() / ROWS_IN_WARP;
    for (int top = at.first + my_thread() / WARP * ROWS_IN_WARP; top < at.end;
         top += all_threads() / SHARERS) {
        const int i = min(top + my_lane() % ROWS_IN_WARP, at.end - 1);
        const number entry = share == 0 ? symmetric_entry(type, e, i, index) : number{};
        Value terms[TERMS], sum = value_of<Value>((Real<Value>)entry.re, (Real<Value>)entry.im);
#pragma unroll
        for (int k = 0, j = share; k < TERMS; k++, j += SHARERS)
            terms[k] = j < at.width ? ((const Value *)e->l)[i + j * e->ld] : Value{};
#pragma unroll
        for (int k = 0, j = share; k < TERMS; k++, j += SHARERS)
            if (j < at.width)
                sum = sum - terms[k] * factors[j];
        for (int distance = ROWS_IN_WARP; distance < WARP; distance *= 2)
            sum = sum + from_lane(sum, my_lane() ^ distance);
        if (share == 0)
            ((Value *)e->fetched)[i + slot * e->ld] =
                i == index && e->hermitian ? value_of<Value>(re(sum)) : sum;
        if (i != index)
            best = merged(best, {pivot_size(sum), 0, i});
    }
    return best;
}

INLINE int fetch_column(yoke_type type, const elimination *e, int index, int slot)
{
    const finding mine = type == YOKE_F32    ? fetch_rows<float>(type, e, index, slot)
                         : type == YOKE_F64  ? fetch_rows<double>(type, e, index, slot)
                         : type == YOKE_CF32 ? fetch_rows<float2>(type, e, index, slot)
                                             : fetch_rows<double2>(type, e, index, slot);
    const int row = best_in_grid(e, mine, slot).row;
    return row == INT_MAX ? -1 : row;
}

INLINE int largest_square(const elimination *e, square_norm *largest)
{
    finding best = no_finding();
    for (int i = e->progress.first + my_thread(); i < e->progress.end; i += all_threads())
        best = merged(best, {fmax(e->squares[i].now, -HUGE_VAL), e->squares[i].at_first, i});
    best = best_in_grid(e, best, 1);
    *largest = {best.size, best.reference};
    return best.row;
}

/* The last threads have the fewest rows. */
INLINE void take_step(yoke_type type, const elimination *e, const elimination_step *step)
{
    if (all_threads() - 1 - my_thread() < e->progress.width)
        swap_in_panel(type, e, step, all_threads() - 1 - my_thread());
    for (int i = e->progress.first + my_thread(); i < e->progress.end; i += all_threads())
        eliminate_row(type, e, step, i);
    barrier();
}

INLINE bool inspect(yoke_type type, const elimination *e)
{
    bool is_finite = true;
    for (int j = my_thread() / WARP; j < e->order; j += all_threads() / WARP)
        if (e->squares)
            note_square(type, e, j);
        else
            is_finite &= is_finite_column(type, e, j, my_lane(), WARP);
    return best_in_grid(e, {is_finite ? 0.0 : 1.0, 0, 0}, 2).size == 0;
}

template <yoke_type type>
static __global__ void __launch_bounds__(THREADS, 1) eliminate(struct elimination e)
{
    if (e.progress.width == 0 && !inspect(type, &e))
        e.progress.has_ended = e.progress.has_flaw = true;
    eliminate_panel(type, &e);
    if (my_thread() == 0)
        e.board->progress = e.progress;
}

const char *launch_eliminate(struct elimination e, void *stream)
{
    void (*const kernels[])(elimination) = {eliminate<YOKE_F32>, eliminate<YOKE_F64>,
                                            eliminate<YOKE_CF32>, eliminate<YOKE_CF64>};
    int device = 0, multiprocessors = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    const int wanted = (int)blocks_for(e.progress.end - e.progress.first, THREADS / SHARERS);
    void *arguments[] = {&e};
    cudaLaunchCooperativeKernel((const void *)kernels[e.type - YOKE_F32],
                                min(wanted, min(multiprocessors, (int)MOST_ELIMINATING_BLOCKS)),
                                THREADS, arguments, 0, (cudaStream_t)stream);
    return launch_error();
}
