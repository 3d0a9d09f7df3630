/* Forward substitution with a small real triangle, in one launch. A block takes a few right-hand
 * sides, and a thread one row of them. Its warps solve their rows in turn. */
#include "cuda_numbers.cuh"

enum { SIDES = 4 };

/* The next row waits for each quotient, so the division is done ahead. The reciprocal of a tiny or
 * a huge entry would be out of range unless it were scaled. */
struct divisor {
    double scale, reciprocal;

    __device__ explicit divisor(double entry)
        : scale(scale_for(entry)), reciprocal(1 / (entry * scale))
    {
    }

    __device__ double into(double x) const { return x * scale * reciprocal; }
};

template <typename Stored> struct equation {
    const struct substitution &s;
    const int row;
    Stored factors[WARP]; /* of one warp's unknowns */
    double x[SIDES];

    __device__ Stored entry(int k) const
    {
        return ((const Stored *)s.a)[row * s.a_down + k * s.a_across];
    }

    /* NULL beyond the matrix. */
    __device__ Stored *side(int j) const
    {
        const int col = (int)blockIdx.x * SIDES + j;
        return row < s.order && col < s.count ? (Stored *)s.c + row * s.c_down + col * s.c_across
                                              : nullptr;
    }

    __device__ explicit equation(const struct substitution &all) : s(all), row((int)threadIdx.x)
    {
#pragma unroll
        for (int j = 0; j < SIDES; j++)
            x[j] = side(j) ? s.alpha * *side(j) : 0;
    }

    __device__ double diagonal() const
    {
        return row < s.order && !s.unit ? entry(row) : 1;
    }

    __device__ void load_factors(int first)
    {
#pragma unroll
        for (int k = 0; k < WARP; k++)
            factors[k] = row < s.order && first + k < row ? entry(first + k) : 0;
    }

    __device__ void solve_in_warp(const divisor &own, double *result)
    {
#pragma unroll
        for (int k = 0; k < WARP - 1; k++)
#pragma unroll
            for (int j = 0; j < SIDES; j++) {
                const double known = from_lane(own.into(x[j]), k);
                x[j] = row % WARP > k ? x[j] - factors[k] * known : x[j];
            }
#pragma unroll
        for (int j = 0; j < SIDES; j++) {
            result[j] = own.into(x[j]);
            if (side(j))
                put(*side(j), result[j]);
        }
    }

    __device__ void subtract(const double (*known)[SIDES])
    {
#pragma unroll
        for (int k = 0; k < WARP; k++)
#pragma unroll
            for (int j = 0; j < SIDES; j++)
                x[j] -= factors[k] * known[k][j];
    }
};

template <typename Stored>
static __global__ void __launch_bounds__(MOST_SUBSTITUTED)
    substitute(const __grid_constant__ struct substitution s)
{
    __shared__ double known[2][WARP][SIDES]; /* a warp may write one while others read the last */
    equation<Stored> mine(s);
    const divisor own(mine.diagonal());
    const int warp = mine.row / WARP;
#pragma unroll 1
    for (int turn = 0; turn * WARP < s.order; turn++) {
        if (warp >= turn)
            mine.load_factors(turn * WARP);
        if (warp == turn)
            mine.solve_in_warp(own, known[turn % 2][mine.row % WARP]);
        __syncthreads();
        if (warp > turn)
            mine.subtract(known[turn % 2]);
    }
}

const char *launch_substitution(struct substitution s, void *stream)
{
    const auto kernel = s.type == YOKE_F32 ? substitute<float> : substitute<double>;
    const unsigned blocks = blocks_for(s.count, SIDES), threads = blocks_for(s.order, WARP) * WARP;
    kernel<<<blocks, threads, 0, (cudaStream_t)stream>>>(s);
    return launch_error();
}
