/* LU, QR and row swaps for a batch of small matrices. A thread block factors each, one column at a
 * time, and its warps share the columns to be updated. */
#include "numbers.cuh"

enum { WARPS = 8, THREADS = WARPS * WARP };

template <typename Value> struct matrix {
    Value *data;
    int64_t ld;

    __device__ matrix(struct strided all)
        : data((Value *)all.data + blockIdx.x * all.stride), ld(all.ld)
    {
    }
    __device__ Value &operator()(int i, int j) const { return data[i + j * ld]; }
};

/* Whether a pivot's square is out of range, so that dividing by it needs care. */
template <typename Value> INLINE bool has_extreme_pivot(matrix<Value> a, int order)
{
    constexpr Real<Value> least = IS_SINGLE<Value> ? 1e-18 : 1e-150;
    bool extreme = false;
    for (int j = (int)threadIdx.x; j < order; j += THREADS) {
        Real<Value> size = pivot_size(a(j, j));
        extreme |= size < least || size > 1 / least;
    }
    return __syncthreads_or(extreme);
}

/* By one warp: the pivot row, which is the first with the largest magnitude. */
template <typename Value> INLINE int best_row(matrix<Value> a, int rows, int j)
{
    Real<Value> size = -1;
    int row = j;
    for (int i = j + my_lane(); i < rows; i += WARP) {
        Real<Value> each = pivot_size(a(i, j));
        row = each > size ? i : row;
        size = fmax(size, each);
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        Real<Value> other_size = __shfl_xor_sync(ALL_LANES, size, distance);
        int other = __shfl_xor_sync(ALL_LANES, row, distance);
        row = other_size > size || (other_size == size && other < row) ? other : row;
        size = fmax(size, other_size);
    }
    return row;
}

template <typename Value>
static __global__ void __launch_bounds__(THREADS) lu(struct small_panels p)
{
    const matrix<Value> a(p.panel), original(p.original);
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
            Value saved = a(j, k);
            a(j, k) = a(partner, k);
            a(partner, k) = saved;
        }
        __syncthreads();
        const Value pivot = a(j, j);
        for (int i = j + 1 + (int)threadIdx.x; pivot_size(pivot) != 0 && i < p.rows; i += THREADS)
            a(i, j) = a(i, j) / pivot;
        __syncthreads();
        for (int k = j + 1 + my_warp(); k < p.cols; k += WARPS) {
            const Value above = a(j, k);
            for (int i = j + 1 + my_lane(); i < p.rows; i += WARP)
                a(i, k) = a(i, k) - a(i, j) * above;
        }
    }
}

/* By one warp: LAPACK's larfg on column j, scaled by a power of two before it is squared. */
template <typename Value> INLINE void make_reflector(matrix<Value> a, int rows, int j, Value &tau)
{
    const Value alpha = a(j, j);
    Real<Value> largest = 0, squares = 0;
    for (int i = j + 1 + my_lane(); i < rows; i += WARP)
        largest = fmax(largest, largest_part(a(i, j)));
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        largest = fmax(largest, __shfl_xor_sync(ALL_LANES, largest, distance));
    constexpr int most = MOST_EXPONENT<Value> - 23; /* so that the scale is in range */
    const int exponent = ilogb(fmax(largest, largest_part(alpha)));
    const Real<Value> scale = power_of_two<Value>(-max(-most, min(exponent, most)));
    for (int i = j + 1 + my_lane(); i < rows; i += WARP)
        squares += squared(a(i, j) * scale);
    squares = warp_sum(squares, my_lane());
    const bool needed = largest != 0 || squares != 0 || im(alpha) != 0; /* NaN is not 0 */
    const Real<Value> beta = -copysign(sqrt(squared(alpha * scale) + squares), re(alpha));
    const Value gap = alpha * scale - beta, factor = conjugated(gap) / squared(gap);
    for (int i = j + 1 + my_lane(); needed && i < rows; i += WARP)
        a(i, j) = a(i, j) * scale * factor;
    if (my_lane() > 0)
        return;
    tau = needed ? gap / -beta : Value{};
    if (needed)
        a(j, j) = value_of<Value>(beta / scale);
}

template <typename Value>
static __global__ void __launch_bounds__(THREADS) qr(struct small_panels p)
{
    const matrix<Value> a(p.panel), t(p.result);
    __shared__ Value products[MOST_SMALL_COLUMNS]; /* of the earlier reflectors with this one */
    for (int j = 0; j < p.cols; j++) {
        if (my_warp() == 0)
            make_reflector(a, p.rows, j, t(j, j));
        __syncthreads();
        const Value tau = t(j, j);
        for (int k = my_warp(); k < p.cols; k += WARPS) {
            Value sum = my_lane() == 0 ? a(j, k) : Value{};
            for (int i = j + 1 + my_lane(); i < p.rows; i += WARP)
                sum = sum + conjugated(a(i, j)) * a(i, k);
            sum = warp_sum(sum, my_lane());
            if (my_lane() == 0)
                products[k] = conjugated(sum);
            if (k <= j || pivot_size(tau) == 0)
                continue;
            sum = conjugated(tau) * sum;
            for (int i = j + my_lane(); i < p.rows; i += WARP)
                a(i, k) = a(i, k) - (i == j ? sum : a(i, j) * sum);
        }
        __syncthreads();
        for (int i = (int)threadIdx.x; i < p.cols; i += THREADS) {
            Value sum = {};
            for (int k = i; k < j; k++)
                sum = sum - t(i, k) * products[k];
            if (i != j)
                t(i, j) = i < j ? sum * tau : Value{};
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
