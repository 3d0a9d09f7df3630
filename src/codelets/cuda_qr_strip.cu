/* Householder QR of a strip, with its T. Call x the part of column j below the diagonal. It is
 * scaled by a power of two before it is squared: first each slab's by itself, then all alike. */
#include "cuda_strip.cuh"

#include <float.h>

enum { MOST_EXPONENT = 1000, ALL_ZERO = -MOST_EXPONENT - 1 };

/* Entries come to about one over the root of their count, as v's do, so that their products with
 * another column overflow no sooner than its norm. */
INLINE int exponent_of(double size, int count)
{
    return size == 0 ? ALL_ZERO
                     : max(-MOST_EXPONENT, min(ilogb(size), DBL_MAX_EXP)) + (32 - __clz(count)) / 2;
}

INLINE int warp_max(int x)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(ALL_LANES, x, distance));
    return x;
}

/* Posts the slab's exponent, and its part of x^H times every column. Each warp takes two. */
template <typename Stored, typename Value>
INLINE void post(const slab<Stored> &rows, int j, board<Value> *board)
{
    const int lane = (int)threadIdx.x % WARP, warp = (int)threadIdx.x / WARP;
    const int first = rows.from_row(j + 1) + lane, last_column = rows.width - 1;
    const int columns[] = {min(warp, last_column), min(warp + WARPS, last_column)};
    double largest = 0;
#pragma unroll 4
    for (int i = first; i < rows.count; i += WARP)
        largest = fmax(largest, largest_part(widen(rows.at(i, j))));
    const int exponent = warp_max(exponent_of(largest, rows.in_strip));
    const double scale = ldexp(1.0, -exponent);
    const double also[] = {columns[0] == j ? scale : 1, columns[1] == j ? scale : 1};
    Value sums[2] = {};
#pragma unroll 4
    for (int i = first; i < rows.count; i += WARP) {
        Value x = conjugated(widen(rows.at(i, j)) * scale);
        for (int each = 0; each < 2; each++)
            sums[each] = sums[each] + x * (widen(rows.at(i, columns[each])) * also[each]);
    }
    for (int each = 0; each < 2; each++) {
        Value sum = warp_sum(sums[each], lane);
        if (lane == 0)
            board->rows[blockIdx.x][warp + each * WARPS] = sum;
    }
    if (threadIdx.x == 0)
        board->number[blockIdx.x] = exponent;
    if (warp == 0 && blockIdx.x == 0)
        board->diagonal_row[lane] = widen(rows.at(j, min(lane, last_column)));
}

/* What every row needs of reflector j: v = (x * scale) * factor, and the multiples of v to take
 * from each column. */
template <typename Value> struct reflector {
    double scale;
    Value factor, multiples[STRIP];
};

/* Adds up the board. The first warp then makes the reflector, and in the first slab it finishes row
 * j and leaves V^H v above tau in column j of t. */
template <typename Stored, typename Value>
INLINE void reflect(const slab<Stored> &rows, int j, const board<Value> *board,
                    reflector<Value> *made, Value (*t)[STRIP + 1])
{
    __shared__ Value of_warp[WARPS][STRIP];
    const int lane = (int)threadIdx.x % WARP, warp = (int)threadIdx.x / WARP;
    const Value in_row = board->diagonal_row[lane], alpha = from_lane(in_row, j);
    int of_x = ALL_ZERO;
#pragma unroll 4
    for (int other = lane; other < (int)gridDim.x; other += WARP)
        of_x = max(of_x, board->number[other]);
    of_x = warp_max(of_x);
    const int exponent = max(of_x, exponent_of(largest_part(alpha), rows.in_strip));
    Value sum = {};
#pragma unroll 4
    for (int other = warp; other < (int)gridDim.x; other += WARPS)
        sum = sum + board->rows[other][lane] *
                        ldexp(1.0, (board->number[other] - exponent) * (lane == j ? 2 : 1));
    of_warp[warp][lane] = sum;
    __syncthreads();
    if (warp > 0)
        return;
#pragma unroll
    for (int other = 1; other < WARPS; other++)
        sum = sum + of_warp[other][lane];

    const double scale = ldexp(1.0, -exponent), squares = re(from_lane(sum, j));
    const bool needed = of_x != ALL_ZERO || squares != 0 || im(alpha) != 0; /* NaN is not 0 */
    const double beta = -copysign(sqrt(squared(alpha * scale) + squares), re(alpha));
    const Value gap = alpha * scale - beta;
    const Value tau = needed ? gap / -beta : Value{};
    const Value factor = needed ? conjugated(gap) / squared(gap) : Value{};
    const Value product = in_row + conjugated(factor) * sum; /* v^H times the lane's column */
    const Value multiple = needed ? conjugated(tau) * product : Value{};
    made->multiples[lane] = multiple;
    made->scale = scale;
    made->factor = factor;
    if (blockIdx.x > 0)
        return;
    t[lane][j] = lane < j ? conjugated(product) : lane == j ? tau : Value{};
    if (lane == j && needed)
        put(rows.at(j, j), beta / scale);
    if (lane > j && lane < rows.width)
        put(rows.at(j, lane), in_row - multiple);
}

/* By one warp, a lane for each row: T(0:j, j) = -tau T(0:j, 0:j) V^H v */
template <typename Stored, typename Value>
INLINE void finish_t(const struct strip &strip, Value (*t)[STRIP + 1])
{
    const int i = (int)threadIdx.x;
    Stored *result = (Stored *)strip.t + strip.first + strip.first * strip.ldt;
    for (int j = 0; j < strip.width; j++) {
        Value sum = {};
#pragma unroll 4
        for (int k = 0; k < j; k++)
            sum = sum - t[i][k] * t[k][j];
        __syncwarp();
        if (i < j)
            t[i][j] = sum * t[j][j];
        __syncwarp();
        if (i <= j)
            put(result[i + j * strip.ldt], t[i][j]);
    }
}

/* R lies above the strip, where no block works, and in the first slab. */
template <typename Stored>
INLINE void move_r(const struct strip &strip, int first_row, int end_row, int stride)
{
    for (int j = strip.first + (int)threadIdx.x / WARP; j < strip.first + strip.width; j += WARPS)
        for (int i = first_row + (int)threadIdx.x % WARP; i < min(end_row, j + 1); i += stride) {
            Stored &entry = ((Stored *)strip.panel)[i + j * strip.ld];
            ((Stored *)strip.r)[i + j * strip.ldr] = entry;
            put(entry, i == j ? 1.0 : 0.0);
        }
}

template <typename Stored>
static __global__ void __launch_bounds__(THREADS) factor(struct strip strip, struct slabs slabs)
{
    using Value = decltype(widen(Stored()));
    __shared__ reflector<Value> made;
    __shared__ Value t[STRIP][STRIP + 1];
    const slab<Stored> rows(strip, slabs);
    for (int j = 0; j < strip.width; j++) {
        board<Value> *in_turn = (board<Value> *)strip.board + j % 2;
        post(rows, j, in_turn);
        cooperative_groups::this_grid().sync();
        reflect(rows, j, in_turn, &made, t);
        __syncthreads();
        for (int i = rows.from_row(j + 1) + (int)threadIdx.x; i < rows.count; i += THREADS) {
            Value v = widen(rows.at(i, j)) * made.scale * made.factor;
            put(rows.at(i, j), v);
            rows.eliminate(i, j, v, made.multiples);
        }
        __syncthreads();
    }
    rows.put_back();
    move_r<Stored>(strip, (int)blockIdx.x * WARP, strip.first, (int)gridDim.x * WARP);
    if (blockIdx.x > 0)
        return;
    move_r<Stored>(strip, strip.first, strip.first + strip.width, WARP);
    if (threadIdx.x < WARP)
        finish_t<Stored>(strip, t);
}

const char *launch_qr_strip(struct strip strip, void *stream)
{
    strip_kernel *const by_type[] = {factor<float>, factor<double>, factor<float2>,
                                     factor<double2>};
    return launch_strip(by_type, strip, stream);
}
