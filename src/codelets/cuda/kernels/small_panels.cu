/* LU, QR and row swaps for a batch of small matrices. A thread block factors each, one column at a
 * time, and its warps share the columns to be updated. */
#include "numbers.cuh"

#include <float.h>

enum { WARPS = 8, THREADS = WARPS * WARP, MOST_EXPONENT = 1000 };

template <typename Stored> struct matrix {
    Stored *data;
    int64_t ld;

    __device__ matrix(struct strided all)
        : data((Stored *)all.data + blockIdx.x * all.stride), ld(all.ld)
    {
    }
    __device__ Stored &operator()(int i, int j) const { return data[i + j * ld]; }
};

/* Whether a pivot's square is out of range, so that dividing by it needs care. */
template <typename Stored> INLINE bool has_extreme_pivot(matrix<Stored> a, int order)
{
    const double least = sizeof(a(0, 0)) < sizeof(widen(a(0, 0))) ? 1e-18 : 1e-150;
    bool extreme = false;
    for (int j = (int)threadIdx.x; j < order; j += THREADS) {
        double size = pivot_size(widen(a(j, j)));
        extreme |= size < least || size > 1 / least;
    }
    return __syncthreads_or(extreme);
}

/* By one warp: the pivot row, which is the first with the largest magnitude. */
template <typename Stored> INLINE int best_row(matrix<Stored> a, int rows, int j)
{
    double size = -1;
    int row = j;
    for (int i = j + my_lane(); i < rows; i += WARP) {
        double each = pivot_size(widen(a(i, j)));
        row = each > size ? i : row;
        size = fmax(size, each);
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        double other_size = __shfl_xor_sync(ALL_LANES, size, distance);
        int other = __shfl_xor_sync(ALL_LANES, row, distance);
        row = other_size > size || (other_size == size && other < row) ? other : row;
        size = fmax(size, other_size);
    }
    return row;
}

template <typename Stored>
static __global__ void __launch_bounds__(THREADS) lu(struct small_panels p)
{
    const matrix<Stored> a(p.panel), original(p.original);
    const matrix<int> pivots(p.result);
    __shared__ int partner;
    if (p.original.data && !has_extreme_pivot(a, p.cols))
        return;
    for (int j = my_warp(); p.original.data && j < p.cols; j += WARPS)
        for (int i = my_lane(); i < p.rows; i += WARP)
            a(i, j) = original(i, j);
    for (int j = 0; j < p.cols; j++) {
        __syncthreads();
        int row = my_warp() == 0 ? best_row(a, p.rows, j) : 0;
        if (threadIdx.x == 0)
            pivots(j, 0) = (partner = row) + 1;
        __syncthreads();
        for (int k = (int)threadIdx.x; k < p.cols; k += THREADS) {
            Stored saved = a(j, k);
            a(j, k) = a(partner, k);
            a(partner, k) = saved;
        }
        __syncthreads();
        const auto pivot = widen(a(j, j));
        for (int i = j + 1 + (int)threadIdx.x; pivot_size(pivot) != 0 && i < p.rows; i += THREADS)
            put(a(i, j), widen(a(i, j)) / pivot);
        __syncthreads();
        for (int k = j + 1 + my_warp(); k < p.cols; k += WARPS) {
            const auto above = widen(a(j, k));
            for (int i = j + 1 + my_lane(); i < p.rows; i += WARP)
                put(a(i, k), widen(a(i, k)) - widen(a(i, j)) * above);
        }
    }
}

/* By one warp: LAPACK's larfg on column j, scaled by a power of two before it is squared. */
template <typename Stored>
INLINE void make_reflector(matrix<Stored> a, int rows, int j, Stored &tau)
{
    using Value = Wide<Stored>;
    const Value alpha = widen(a(j, j));
    double largest = 0, squares = 0;
    for (int i = j + 1 + my_lane(); i < rows; i += WARP)
        largest = fmax(largest, largest_part(widen(a(i, j))));
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        largest = fmax(largest, __shfl_xor_sync(ALL_LANES, largest, distance));
    const int exponent = ilogb(fmax(fmax(largest, largest_part(alpha)), DBL_MIN));
    const double scale = ldexp(1.0, -max(-MOST_EXPONENT, min(exponent, MOST_EXPONENT)));
    for (int i = j + 1 + my_lane(); i < rows; i += WARP)
        squares += squared(widen(a(i, j)) * scale);
    squares = warp_sum(squares, my_lane());
    const bool needed = largest != 0 || squares != 0 || im(alpha) != 0; /* NaN is not 0 */
    const double beta = -copysign(sqrt(squared(alpha * scale) + squares), re(alpha));
    const Value gap = alpha * scale - beta, factor = conjugated(gap) / squared(gap);
    for (int i = j + 1 + my_lane(); needed && i < rows; i += WARP)
        put(a(i, j), widen(a(i, j)) * scale * factor);
    if (my_lane() > 0)
        return;
    put(tau, needed ? gap / -beta : Value{});
    if (needed)
        put(a(j, j), beta / scale);
}

template <typename Stored>
static __global__ void __launch_bounds__(THREADS) qr(struct small_panels p)
{
    using Value = Wide<Stored>;
    const matrix<Stored> a(p.panel), t(p.result);
    __shared__ Value products[MOST_SMALL_COLUMNS]; /* of the earlier reflectors with this one */
    for (int j = 0; j < p.cols; j++) {
        if (my_warp() == 0)
            make_reflector(a, p.rows, j, t(j, j));
        __syncthreads();
        const Value tau = widen(t(j, j));
        for (int k = my_warp(); k < p.cols; k += WARPS) {
            Value sum = my_lane() == 0 ? widen(a(j, k)) : Value{};
            for (int i = j + 1 + my_lane(); i < p.rows; i += WARP)
                sum = sum + conjugated(widen(a(i, j))) * widen(a(i, k));
            sum = warp_sum(sum, my_lane());
            if (my_lane() == 0)
                products[k] = conjugated(sum);
            if (k <= j || pivot_size(tau) == 0)
                continue;
            sum = conjugated(tau) * sum;
            for (int i = j + my_lane(); i < p.rows; i += WARP)
                put(a(i, k), widen(a(i, k)) - (i == j ? sum : widen(a(i, j)) * sum));
        }
        __syncthreads();
        for (int i = (int)threadIdx.x; i < p.cols; i += THREADS) {
            Value sum = {};
            for (int k = i; k < j; k++)
                sum = sum - widen(t(i, k)) * products[k];
            if (i != j)
                put(t(i, j), i < j ? sum * tau : Value{});
        }
    }
}

typedef void small_kernel(struct small_panels);

static const char *launch(small_kernel *const by_type[], struct small_panels panels, void *stream)
{
    by_type[panels.type - YOKE_F32]<<<panels.count, THREADS, 0, (cudaStream_t)stream>>>(panels);
    return launch_error();
}

const char *launch_small_lu(struct small_panels panels, void *stream)
{
    small_kernel *const by_type[] = {lu<float>, lu<double>, lu<float2>, lu<double2>};
    return launch(by_type, panels, stream);
}

const char *launch_small_qr(struct small_panels panels, void *stream)
{
    small_kernel *const by_type[] = {qr<float>, qr<double>, qr<float2>, qr<double2>};
    return launch(by_type, panels, stream);
}

/* A thread for each column of each item. A failed item's pivots may be anything. */
static __global__ void swap_rows(struct item_swaps s)
{
    const int64_t index = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (index >= s.pivots.count * s.cols)
        return;
    struct elementwise e = in_item(s.pivots, index / s.cols);
    const int64_t column = index % s.cols * s.across;
    for (int64_t step = 0; step < e.rows; step++) {
        int64_t i = s.backward ? e.rows - 1 - step : step, other = swap_partner(&e, i);
        if (other < 0 || other >= s.rows)
            continue;
        int64_t here = column + (e.row + i) * s.down, there = column + other * s.down;
        struct number saved = load(e.c_type, e.c, here);
        store(e.c_type, e.c, here, load(e.c_type, e.c, there));
        store(e.c_type, e.c, there, saved);
    }
}

const char *launch_item_swaps(struct item_swaps swaps, void *stream)
{
    swap_rows<<<blocks_for(swaps.pivots.count * swaps.cols, THREADS), THREADS, 0,
                (cudaStream_t)stream>>>(swaps);
    return launch_error();
}
