/* Forward substitution with a small triangle, in one launch. A warp holds a few right-hand sides in
 * its registers, and a block's warps read the triangle through shared memory, a band of columns at
 * a time. */
#include "substitution.cuh"

/* Row i is with lane i % WARP of every warp. A block has ORDER threads. */
template <typename Value, int ORDER, int SIDES> struct solver {
    static constexpr int GROUPS = ORDER / WARP, BAND = 128 / sizeof(Value);
    const struct substitution &s;
    const int warp = (int)threadIdx.x / WARP, lane = (int)threadIdx.x % WARP;
    const int first_side = ((int)blockIdx.x * GROUPS + warp) * SIDES;
    Value *const top =
        (Value *)s.c + blockIdx.y * s.c_stride + lane * s.c_down + first_side * s.c_across;
    Value x[GROUPS][SIDES], ahead[BAND];

    __device__ bool holds(int group, int j) const
    {
        return group * WARP + lane < s.order && first_side + j < s.sides;
    }

    __device__ Value &place(int group, int j) const
    {
        return top[group * WARP * s.c_down + j * s.c_across];
    }

    __device__ void load_sides()
    {
#pragma unroll
        for (int group = 0; group < GROUPS; group++)
#pragma unroll
            for (int j = 0; j < SIDES; j++)
                x[group][j] = scaled(s.alpha, holds(group, j) ? place(group, j) : Value{});
    }

    /* Each warp brings one group's rows of a band, until those are solved. Its lanes read along
     * whichever way is contiguous. */
    const bool by_rows = s.a_across == 1 || s.a_across == -1;
    const int start_row = by_rows ? warp * WARP + lane / BAND : warp * WARP + lane;
    const int start_col = by_rows ? lane % BAND : 0;
    const int row_step = by_rows ? WARP / BAND : 0, col_step = by_rows ? 0 : 1;

    __device__ void fetch_band(int first)
    {
        if (warp < first / WARP)
            return;
        int row = start_row, col = first + start_col;
        const Value *a =
            (const Value *)s.a + blockIdx.y * s.a_stride + row * s.a_down + col * s.a_across;
#pragma unroll
        for (int i = 0; i < BAND; i++, row += row_step, col += col_step) {
            ahead[i] = row < s.order && col < row ? *a : Value{};
            a += row_step * s.a_down + col_step * s.a_across;
        }
    }

    __device__ void publish_band(int first, Value (*band)[ORDER + 1]) const
    {
        if (warp < first / WARP)
            return;
#pragma unroll
        for (int i = 0; i < BAND; i++)
            band[start_col + i * col_step][start_row + i * row_step] =
                s.conjugated ? conjugated(ahead[i]) : ahead[i];
    }

    /* Eliminates the unknowns of lane k of that group from the rows below. */
    __device__ void eliminate(int group, int k, const Value *column, Value reciprocal)
    {
#pragma unroll
        for (int j = 0; j < SIDES; j++) {
            const Value known = from_lane(x[group][j] * reciprocal, k);
            const Value rest = less_product(x[group][j], column[group * WARP + lane], known);
            x[group][j] = lane > k ? rest : x[group][j];
#pragma unroll
            for (int below = group + 1; below < GROUPS; below++)
                x[below][j] = less_product(x[below][j], column[below * WARP + lane], known);
        }
    }

    /* Registers need constant indices, so each group has code of its own. */
    __device__ void eliminate_band(int first, Value (*band)[ORDER + 1], Value reciprocal)
    {
        const int width = first_side < s.sides ? min(BAND, s.order - first) : 0;
#pragma unroll
        for (int group = 0; group < GROUPS; group++) {
            const int steps = group == first / WARP ? width : 0;
#pragma unroll 2
            for (int k = 0; k < steps; k++)
                eliminate(group, first % WARP + k, band[k], reciprocal);
        }
    }

    __device__ void store_sides(const Value *reciprocals) const
    {
#pragma unroll
        for (int group = 0; group < GROUPS; group++)
#pragma unroll
            for (int j = 0; j < SIDES; j++)
                if (holds(group, j))
                    place(group, j) = x[group][j] * reciprocals[group * WARP + lane];
    }
};

template <typename Value, yoke_type TYPE, int ORDER, int SIDES>
static __global__ void __launch_bounds__(ORDER)
    substitute(const __grid_constant__ struct substitution s)
{
    solver<Value, ORDER, SIDES> mine{s};
    __shared__ Value reciprocals[ORDER], band[mine.BAND][ORDER + 1];
    const Value pivot = my_pivot<Value>(s);
    mine.fetch_band(0);
    mine.load_sides();
    reciprocals[threadIdx.x] = quotient(value_of<Value>(1), pivot);
    if (any_is_extreme<TYPE>(pivot)) {
        if (mine.lane < SIDES && mine.first_side + mine.lane < s.sides)
            substitute_by_division(&s, TYPE, blockIdx.y, mine.first_side + mine.lane);
        return;
    }
#pragma unroll 1
    for (int first = 0; first < s.order; first += mine.BAND) {
        mine.publish_band(first, band);
        __syncthreads();
        mine.fetch_band(first + mine.BAND);
        mine.eliminate_band(first, band, reciprocals[first / WARP * WARP + mine.lane]);
        __syncthreads();
    }
    mine.store_sides(reciprocals);
}

enum { TINY = 16, TINY_THREADS = 128 };

/* A tiny triangle would leave most of a warp idle, so here a thread takes a right-hand side. */
template <typename Value>
static __global__ void __launch_bounds__(TINY_THREADS)
    substitute_tiny(const __grid_constant__ struct substitution s)
{
    const int64_t index = (int64_t)blockIdx.x * TINY_THREADS + threadIdx.x, item = index / s.sides;
    if (item >= s.count)
        return;
    const Value *a = (const Value *)s.a + item * s.a_stride;
    Value *c = (Value *)s.c + item * s.c_stride + index % s.sides * s.c_across, x[TINY];
#pragma unroll
    for (int i = 0; i < TINY && i < s.order; i++) {
        x[i] = scaled(s.alpha, c[i * s.c_down]);
#pragma unroll
        for (int k = 0; k < i; k++) {
            const Value entry = a[i * s.a_down + k * s.a_across];
            x[i] = less_product(x[i], s.conjugated ? conjugated(entry) : entry, x[k]);
        }
        if (!s.unit)
            x[i] = quotient(x[i], pivot_at<Value>(s, item, i));
    }
#pragma unroll
    for (int i = 0; i < TINY && i < s.order; i++)
        c[i * s.c_down] = x[i];
}

template <typename Value, yoke_type TYPE, int ORDER, int SIDES>
static void launch(const struct substitution &s, cudaStream_t stream)
{
    const dim3 blocks(blocks_for(s.sides, ORDER / WARP * SIDES), (unsigned)s.count);
    substitute<Value, TYPE, ORDER, SIDES><<<blocks, ORDER, 0, stream>>>(s);
}

template <typename Value, yoke_type TYPE>
static void launch_of_type(const struct substitution &s, cudaStream_t stream)
{
    enum { HALF = MOST_SUBSTITUTED / 2, SEVERAL = 4 };
    const bool few = has_few_sides(s.sides, s.count);
    if (s.order <= TINY)
        substitute_tiny<Value>
            <<<blocks_for(s.sides * s.count, TINY_THREADS), TINY_THREADS, 0, stream>>>(s);
    else if (s.order <= WARP)
        (few ? launch<Value, TYPE, WARP, 1> : launch<Value, TYPE, WARP, SEVERAL>)(s, stream);
    else if (s.order <= HALF)
        (few ? launch<Value, TYPE, HALF, 1> : launch<Value, TYPE, HALF, SEVERAL>)(s, stream);
    else
        launch<Value, TYPE, LARGEST_ORDER<Value>, 1>(s, stream);
}

const char *launch_substitution(struct substitution s, void *stream)
{
    void (*const by_type[])(const struct substitution &, cudaStream_t) = {
        launch_of_type<float, YOKE_F32>, launch_of_type<double, YOKE_F64>,
        launch_of_type<float2, YOKE_CF32>, launch_of_type<double2, YOKE_CF64>};
    by_type[s.type - YOKE_F32](s, (cudaStream_t)stream);
    return launch_error();
}
