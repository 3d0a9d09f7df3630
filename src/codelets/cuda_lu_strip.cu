/* LU of a strip, with partial pivoting. */
#include "cuda_strip.cuh"

struct candidate {
    double size; /* negative if there is none */
    int row;
};

/* As in LAPACK, the first of equals wins. */
INLINE candidate better(candidate a, candidate b)
{
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

INLINE candidate warp_best(candidate best, int lane)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        best = better(best, {from_lane(best.size, lane ^ distance),
                             __shfl_xor_sync(ALL_LANES, best.row, distance)});
    return best;
}

/* Posts the slab's best row for column j, and the row that it would change places with. */
template <typename Stored, typename Value>
INLINE void post(const slab<Stored> &rows, int j, bool pivoting, board<Value> *board)
{
    __shared__ candidate of_warp[WARPS];
    const int lane = (int)threadIdx.x % WARP, warp = (int)threadIdx.x / WARP;
    candidate best = {-1, INT_MAX};
    for (int i = (int)threadIdx.x; i < rows.count; i += THREADS)
        if (pivoting ? rows.top + i >= j : rows.top + i == j)
            best = better(best, {pivot_size(widen(rows.at(i, j))), rows.top + i});
    best = warp_best(best, lane);
    if (lane == 0)
        of_warp[warp] = best;
    __syncthreads();
    if (warp > 0)
        return;
    best = warp_best(of_warp[lane % WARPS], lane);
    if (lane == 0) {
        board->size[blockIdx.x] = best.size;
        board->number[blockIdx.x] = best.row;
    }
    if (lane < rows.width && best.size >= 0)
        board->rows[blockIdx.x][lane] = widen(rows.at(best.row - rows.top, lane));
    if (lane < rows.width && blockIdx.x == 0)
        board->diagonal_row[lane] = widen(rows.at(j, lane));
}

/* By one warp: finds the winner, and makes the slab's part of the swap. Returns its row. */
template <typename Stored, typename Value>
INLINE int swap_in_winner(const slab<Stored> &rows, int height, int j, bool pivoting,
                          const board<Value> *board, Value *pivot_row)
{
    const int lane = (int)threadIdx.x;
    const Value displaced = board->diagonal_row[lane];
    candidate best = {-1, INT_MAX};
#pragma unroll 4
    for (int other = lane; other < (int)gridDim.x; other += WARP)
        best = better(best, {board->size[other], board->number[other]});
    best = warp_best(best, lane);
    if (lane >= rows.width)
        return best.row;
    Value entry = board->rows[best.row / height][lane];
    if (!pivoting && lane == j)
        entry = entry - copysign(1.0, -re(entry));
    if (best.row / height == (int)blockIdx.x)
        put(rows.at(best.row - rows.top, lane), displaced);
    if (blockIdx.x == 0)
        put(rows.at(j, lane), entry);
    pivot_row[lane] = entry;
    return best.row;
}

INLINE int source_of(int row, const int *partners, int count)
{
    for (int j = count - 1; j >= 0; j--)
        row = row == j ? partners[j] : row == partners[j] ? j : row;
    return row;
}

/* A warp takes a few columns at a time, and each lane moves the two rows of one swap. */
template <typename Stored> INLINE void swap_beside(const struct strip &strip, const int *partners)
{
    enum { BAND = 4 };
    const int lane = (int)threadIdx.x % WARP, j = min(lane, strip.width - 1);
    const int to[] = {j, partners[j]};
    const int from[] = {source_of(to[0], partners, strip.width),
                        source_of(to[1], partners, strip.width)};
    const int others = strip.cols - strip.width;
    for (int left = (int)(blockIdx.x * WARPS + threadIdx.x / WARP) * BAND; left < others;
         left += (int)gridDim.x * WARPS * BAND) {
        Stored *columns[BAND], held[BAND][2];
#pragma unroll
        for (int each = 0; each < BAND; each++) {
            int other = min(left + each, others - 1);
            columns[each] = (Stored *)strip.panel + strip.first +
                            (other < strip.first ? other : other + strip.width) * strip.ld;
            held[each][0] = columns[each][from[0]];
            held[each][1] = columns[each][from[1]];
        }
        __syncwarp();
#pragma unroll
        for (int each = 0; each < BAND; each++) {
            columns[each][to[0]] = held[each][0];
            columns[each][to[1]] = held[each][1];
        }
    }
}

template <typename Stored>
static __global__ void __launch_bounds__(THREADS) factor(struct strip strip, struct slabs slabs)
{
    using Value = decltype(widen(Stored()));
    __shared__ Value pivot_row[STRIP];
    __shared__ int partners[STRIP];
    const slab<Stored> rows(strip, slabs);
    const bool pivoting = strip.pivots;
    for (int j = 0; j < strip.width; j++) {
        board<Value> *in_turn = (board<Value> *)strip.board + j % 2;
        post(rows, j, pivoting, in_turn);
        cooperative_groups::this_grid().sync();
        if (threadIdx.x < WARP)
            partners[j] = swap_in_winner(rows, slabs.height, j, pivoting, in_turn, pivot_row);
        __syncthreads();
        const Value pivot = pivot_row[j];
        for (int i = (int)threadIdx.x; i < rows.count; i += THREADS) {
            if (rows.top + i <= j)
                continue;
            Value multiplier = widen(rows.at(i, j));
            if (pivot_size(pivot) != 0)
                multiplier = multiplier / pivot;
            put(rows.at(i, j), multiplier);
            rows.eliminate(i, j, multiplier, pivot_row);
        }
    }
    rows.put_back();
    if (!pivoting)
        return;
    if (blockIdx.x == 0 && (int)threadIdx.x < strip.width)
        strip.pivots[strip.first + threadIdx.x] = strip.first + partners[threadIdx.x] + 1;
    swap_beside<Stored>(strip, partners);
}

const char *launch_lu_strip(struct strip strip, void *stream)
{
    strip_kernel *const by_type[] = {factor<float>, factor<double>, factor<float2>,
                                     factor<double2>};
    return launch_strip(by_type, strip, stream);
}
