/* LU of a strip, with partial pivoting. A thread keeps a row in registers, and shifts it left at
 * each step, so that the pivot column is always its first. Rows are swapped only at the end: until
 * then each thread tracks its row's position. */
#include "strip.cuh"

/* Magnitudes order as their bit patterns do, and a warp reduces integers in one instruction. */
struct candidate {
    uint32_t high, low;
    uint32_t earliness; /* as in LAPACK, the first of equals wins; 0 if there is no candidate */
};

template <typename Value> INLINE candidate candidate_of(Value entry, int row)
{
    const Real<Value> size = pivot_size(entry);
    const uint32_t low = IS_SINGLE<Value> ? 0 : (uint32_t)__double2loint(size);
    return {(uint32_t)high_word(size), low, ~(uint32_t)row};
}

INLINE int row_of(candidate c)
{
    return (int)~c.earliness;
}

INLINE bool beats(candidate a, candidate b)
{
    return a.high != b.high ? a.high > b.high
           : a.low != b.low ? a.low > b.low
                            : a.earliness > b.earliness;
}

INLINE int best_lane(candidate c)
{
    bool leads = c.high == warp_max(c.high);
    unsigned leaders = __ballot_sync(ALL_LANES, leads);
    if (__popc(leaders) > 1) {
        leads &= c.low == warp_max(leads ? c.low : 0);
        leads &= c.earliness == warp_max(leads ? c.earliness : 0);
        leaders = __ballot_sync(ALL_LANES, leads);
    }
    return __ffs((int)leaders) - 1;
}

template <typename Value>
INLINE const partial<Value, candidate> &best_of(const partial<Value, candidate> *table)
{
    return table[best_lane(my_lane() < warps_in_block() ? table[my_lane()].note : candidate{})];
}

template <typename Value>
INLINE lane_partial<Value, candidate> reduced(const partial<Value, candidate> *table)
{
    const partial<Value, candidate> &best = best_of(table);
    return {best.row[my_lane()], best.note};
}

template <typename Value>
INLINE lane_partial<Value, candidate> merged(lane_partial<Value, candidate> a,
                                             lane_partial<Value, candidate> b)
{
    return beats(b.note, a.note) ? b : a;
}

/* The original row that the first `count` swaps move to `row`. */
INLINE int source_of(int row, const int *partners, int count)
{
#pragma unroll 8
    for (int j = count - 1; j >= 0; j--)
        row = row == j ? partners[j] : row == partners[j] ? j : row;
    return row;
}

INLINE bool is_among(int row, const int *partners, int count)
{
    bool found = false;
    for (int j = 0; j < count; j++)
        found |= partners[j] == row;
    return found;
}

/* All the strip's swaps are made at once, with each lane moving the two rows of one. */
struct lane_swap {
    int partner, for_top, for_partner;

    __device__ lane_swap(const int *partners, int width)
    {
        const int j = min(my_lane(), width - 1);
        partner = partners[j];
        for_top = source_of(j, partners, width);
        for_partner = source_of(partner, partners, width);
    }

    /* Returns the value for the lane's row at the top, which it leaves to the caller to store. */
    template <typename Value> __device__ Value make(Value *column, int width) const
    {
        const Value top = column[for_top], below = column[for_partner];
        __syncwarp();
        if (partner >= width)
            column[partner] = below;
        return top;
    }
};

template <typename Value, bool SPILLS> struct register_row {
    Value entries[STRIP];
    int place; /* where the swaps so far have put it; negative if it is a pivot row, or no row */

    __device__ explicit register_row(const in_memory<Value> &a)
    {
        place = my_thread_in_grid() < a.rows ? my_thread_in_grid() : -1;
#pragma unroll
        for (int k = 0; k < STRIP; k++)
            entries[k] = a.or_zero(my_thread_in_grid(), k);
    }

    /* Without pivoting, the diagonal is the only candidate, and is shifted as in
     * submit_signed_lu. */
    __device__ void propose_pivot(const in_memory<Value> &a, int j, bool pivoting,
                                  const int *partners, partial<Value, candidate> &to) const
    {
        const bool is_candidate = pivoting ? place >= 0 : place == j;
        candidate best = is_candidate ? candidate_of(entries[0], place) : candidate{};
        bool is_spilled = false;
        for_each_spilled<SPILLS>(a.rows, [&](int i) {
            const candidate other = candidate_of(a.at(i, j), i);
            if (pivoting && beats(other, best) && !is_among(i, partners, j))
                best = other, is_spilled = true;
        });
        if (my_lane() != best_lane(best))
            return;
        to.note = best;
#pragma unroll
        for (int k = 0; k < STRIP; k++)
            to.row[k] = entries[k];
        for (int k = j; is_spilled && k < a.width; k++)
            to.row[k - j] = a.at(row_of(best), k);
        if (!pivoting)
            to.row[0] = entries[0] - copysign(Real<Value>(1), -re(entries[0]));
    }

    /* The warp that has the pivot row stores the rest of it, as a row of U. */
    __device__ void swap(const in_memory<Value> &a, int j, int partner, const Value *pivot_row)
    {
        const unsigned holder = __ballot_sync(ALL_LANES, place == partner);
        if (holder && j + my_lane() < a.width)
            a.at(my_thread_in_grid() - my_lane() + __ffs((int)holder) - 1, j + my_lane()) =
                pivot_row[my_lane()];
        place = place == partner ? -1 : place == j ? partner : place;
    }

    __device__ void eliminate(const in_memory<Value> &a, int j, const int *partners,
                              const Value *pivot_row)
    {
        const Value pivot = pivot_row[0];
        auto multiplier_of = [&](Value x) { return pivot_size(pivot) != 0 ? x / pivot : x; };
        if (place >= 0) {
            const Value multiplier = multiplier_of(entries[0]);
            a.at(my_thread_in_grid(), j) = multiplier;
#pragma unroll
            for (int k = 1; k < STRIP; k++)
                entries[k - 1] = entries[k] - multiplier * pivot_row[k];
        }
        for_each_spilled<SPILLS>(a.rows, [&](int i) {
            if (!is_among(i, partners, j + 1))
                a.eliminate(i, j, multiplier_of(a.at(i, j)), pivot_row);
        });
    }
};

template <typename Value, bool SPILLS>
static __global__ void __launch_bounds__(MOST_THREADS<Value>) factor(struct strip strip)
{
    __shared__ int partners_of_warp[MOST_WARPS<Value>][STRIP]; /* per warp, to save a barrier */
    int *partners = partners_of_warp[my_warp()];
    const in_memory<Value> a(strip);
    register_row<Value, SPILLS> row(a);
#pragma unroll 1
    for (int j = 0; j < a.width; j++) {
        const reduction<Value, candidate> all(strip, j);
        row.propose_pivot(a, j, strip.pivots, partners, all.mine());
        all.open();
        const partial<Value, candidate> &pivot = best_of(all.close());
        if (my_lane() == 0)
            partners[j] = row_of(pivot.note);
        __syncwarp();
        row.swap(a, j, row_of(pivot.note), pivot.row);
        row.eliminate(a, j, partners, pivot.row);
    }
    if (!strip.pivots)
        return;
    if (my_thread_in_grid() < a.width)
        strip.pivots[strip.first + my_lane()] = strip.first + partners[my_lane()] + 1;
    const lane_swap swap(partners, a.width);
    cooperative_groups::this_grid().sync();
    for (int k = my_thread_in_grid() / WARP; k < a.width; k += threads_in_grid() / WARP) {
        const Value top = swap.make(&a.at(0, k), a.width);
        if (my_lane() < a.width)
            a.at(my_lane(), k) = top;
    }
}

enum { FOLLOWERS = 256 };

/* A warp takes one of the panel's other columns. */
template <typename Value>
static __global__ void __launch_bounds__(FOLLOWERS) follow(struct strip strip)
{
    __shared__ Value lower[STRIP][STRIP];
    __shared__ int partners[STRIP];
    const in_memory<Value> a(strip);
    const int lane = my_lane(), other = my_thread_in_grid() / WARP;
    if ((int)threadIdx.x < a.width)
        partners[lane] = strip.pivots ? strip.pivots[strip.first + lane] - strip.first - 1 : lane;
#pragma unroll
    for (int k = 0; k < STRIP; k += FOLLOWERS / WARP)
        lower[k + my_warp()][lane] = a.or_zero(lane, k + my_warp());
    __syncthreads();
    const int k = other - strip.first + (other < strip.first ? 0 : a.width);
    if (strip.first + k >= strip.cols)
        return;
    Value x = lane_swap(partners, a.width).make(&a.at(0, k), a.width);
    const int steps = k > 0 && strip.first + k < strip.solved_end ? a.width - 1 : 0;
#pragma unroll 4
    for (int j = 0; j < steps; j++) {
        const Value known = from_lane(x, j);
        x = lane > j ? x - lower[j][lane] * known : x;
    }
    if (lane < a.width)
        a.at(lane, k) = x;
}

template <typename Value> static const char *launch(struct strip strip, void *stream)
{
    const char *error =
        launch_strip<Value>(factor<Value, false>, factor<Value, true>, strip, stream);
    const int others = strip.cols - strip.width;
    if (error || others == 0)
        return error;
    follow<Value>
        <<<blocks_for(others, FOLLOWERS / WARP), FOLLOWERS, 0, (cudaStream_t)stream>>>(strip);
    return launch_error();
}

const char *launch_lu_strip(struct strip strip, void *stream)
{
    strip_launch *const by_type[] = {launch<float>, launch<double>, launch<float2>,
                                     launch<double2>};
    return by_type[strip.type - YOKE_F32](strip, stream);
}
