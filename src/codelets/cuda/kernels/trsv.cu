/* Forward substitution for so few right-hand sides that only its latency counts. A block takes one,
 * and a thread one row of it. The warps solve their rows in turn, and meanwhile the later ones
 * fetch the square of the triangle that they need next. */
#include "substitution.cuh"

enum { PACKED = WARP * (WARP - 1) / 2 };

template <typename Value> struct equation {
    const struct substitution &s;
    const int warp = (int)threadIdx.x / WARP, lane = (int)threadIdx.x % WARP;
    const bool by_rows = s.a_across == 1 || s.a_across == -1;
    Value x, square[WARP]; /* the lane's row of it, or with by_rows its column */

    __device__ void fetch(int turn)
    {
        int row = warp * WARP + (by_rows ? 0 : lane), col = turn * WARP + (by_rows ? lane : 0);
        const Value *a =
            (const Value *)s.a + blockIdx.y * s.a_stride + row * s.a_down + col * s.a_across;
        const int64_t step = by_rows ? s.a_down : s.a_across;
#pragma unroll
        for (int i = 0; i < WARP; i++, row += by_rows, col += !by_rows, a += step)
            square[i] = row < s.order && col < row ? *a : Value{};
#pragma unroll
        for (int i = 0; i < WARP; i++)
            square[i] = s.conjugated ? conjugated(square[i]) : square[i];
    }

    /* What is below the square's diagonal, row by row. */
    __device__ void pack(Value *triangle) const
    {
#pragma unroll
        for (int i = 0; i < WARP; i++) {
            const int row = by_rows ? i : lane, col = by_rows ? lane : i;
            if (col < row)
                triangle[row * (row - 1) / 2 + col] = square[i];
        }
    }

    __device__ Value solve(const Value *triangle, Value reciprocal)
    {
        const Value *row = triangle + lane * (lane - 1) / 2;
#pragma unroll
        for (int k = 0; k < WARP - 1; k++) {
            const Value rest = less_product(x, row[k], from_lane(x * reciprocal, k));
            x = lane > k ? rest : x;
        }
        return x * reciprocal;
    }

    /* A butterfly step: lanes that differ in that bit add their terms, and each keeps half the
     * rows. */
    template <int HALF> __device__ void reduce()
    {
        const bool upper = lane & HALF;
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            const Value low = square[i], high = square[i + HALF];
            square[i] = (upper ? high : low) + from_lane(upper ? low : high, lane ^ HALF);
        }
    }

    __device__ void subtract(const Value *known)
    {
        if (by_rows) {
#pragma unroll
            for (int i = 0; i < WARP; i++)
                square[i] = less_product(Value{}, square[i], known[lane]);
            reduce<16>(), reduce<8>(), reduce<4>(), reduce<2>(), reduce<1>();
            x = x + square[0];
            return;
        }
        Value odd = {}; /* two sums, for half the latency */
#pragma unroll
        for (int k = 0; k < WARP; k += 2) {
            x = less_product(x, square[k], known[k]);
            odd = less_product(odd, square[k + 1], known[k + 1]);
        }
        x = x + odd;
    }
};

template <typename Value, yoke_type TYPE, int ORDER = LARGEST_ORDER<Value>>
static __global__ void __launch_bounds__(ORDER)
    substitute_by_rows(const __grid_constant__ struct substitution s)
{
    __shared__ Value triangles[ORDER / WARP][PACKED], known[ORDER];
    equation<Value> mine{s};
    const int row = (int)threadIdx.x;
    Value *c = (Value *)s.c + blockIdx.y * s.c_stride + blockIdx.x * s.c_across + row * s.c_down;
    const Value pivot = my_pivot<Value>(s);
    const Value given = row < s.order ? *c : Value{};
    mine.fetch(mine.warp);
    mine.pack(triangles[mine.warp]);
    mine.x = scaled(s.alpha, given);
    const Value reciprocal = quotient(value_of<Value>(1), pivot);
    if (any_is_extreme<TYPE>(pivot)) {
        if (row == 0)
            substitute_by_division(&s, TYPE, blockIdx.y, (int)blockIdx.x);
        return;
    }
#pragma unroll 1
    for (int turn = 0; turn * WARP < s.order; turn++) {
        if (mine.warp == turn)
            known[row] = mine.solve(triangles[turn], reciprocal);
        if (mine.warp > turn)
            mine.fetch(turn);
        __syncthreads();
        if (mine.warp > turn)
            mine.subtract(known + turn * WARP);
    }
    if (row < s.order)
        *c = known[row];
}

const char *launch_trsv(struct substitution s, void *stream)
{
    void (*const by_type[])(struct substitution) = {
        substitute_by_rows<float, YOKE_F32>, substitute_by_rows<double, YOKE_F64>,
        substitute_by_rows<float2, YOKE_CF32>, substitute_by_rows<double2, YOKE_CF64>};
    by_type[s.type - YOKE_F32]<<<dim3(s.sides, (unsigned)s.count), blocks_for(s.order, WARP) * WARP,
                                 0, (cudaStream_t)stream>>>(s);
    return launch_error();
}
