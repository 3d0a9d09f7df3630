/* Bulge chasing in a band, as in spectral/chase.c. A thread block takes a sweep, and
 * stays two steps behind the sweep before it.
 *
 * A step holds its two squares in registers. Each warp has some of their columns, and a lane has
 * rows. Every warp computes the step's vectors for itself, which saves barriers. */
#include "numbers.cuh"

enum { WARPS = 8, FINISHED = INT_MAX };

template <typename Value> constexpr int WIDTH = REAL_ROWS_IN_BAND / (IS_COMPLEX<Value> ? 2 : 1);
template <typename Value> constexpr int ROWS = WIDTH<Value> / WARP;
template <typename Value> constexpr int COLS = WIDTH<Value> / WARPS;

#define FOR_ROWS(r) _Pragma("unroll") for (int r = 0; r < ROWS<Value>; r++)
#define FOR_COLS(c) _Pragma("unroll") for (int c = 0; c < COLS<Value>; c++)

INLINE int row_of(int r)
{
    return r * WARP + my_lane();
}

template <typename Value> INLINE int col_of(int c)
{
    return my_warp() * COLS<Value> + c;
}

/* A vector's entries in the thread's rows, and in its columns. */
template <typename Value> struct by_row {
    Value of[ROWS<Value>];
};

template <typename Value> struct by_col {
    Value of[COLS<Value>];

    __device__ by_col(const by_row<Value> &x)
    {
        const Value held = col_of<Value>(0) < WARP ? x.of[0] : x.of[ROWS<Value> - 1];
        FOR_COLS (c)
            of[c] = from_lane(held, col_of<Value>(c) % WARP);
    }
};

/* Outside the entries that it has, it is zero. */
template <typename Value> struct square {
    Value of[ROWS<Value>][COLS<Value>];
    double *corner;
    int cols;
    bool is_lower;

    __device__ bool has(const band_matrix &band, int i, int j) const
    {
        return i < band.width && j < cols && (!is_lower || i >= j);
    }

    /* From the L2 cache, since another multiprocessor has written it. */
    __device__ square(const band_matrix &band, int64_t row, int64_t col, int count, bool lower)
        : corner(band_entry(&band, row, col)), cols(count), is_lower(lower)
    {
        FOR_COLS (c)
            FOR_ROWS (r) {
                const double *at = corner + row_of(r) + col_of<Value>(c) * (int)band.ld;
                of[r][c] = has(band, row_of(r), col_of<Value>(c))
                               ? value_of<Value>(__ldcg(at),
                                                 IS_COMPLEX<Value> ? __ldcg(at + band.to_im) : 0)
                               : Value{};
            }
    }

    __device__ void put_back(const band_matrix &band) const
    {
        FOR_COLS (c)
            FOR_ROWS (r) {
                const int i = row_of(r), j = col_of<Value>(c);
                if (!has(band, i, j))
                    continue;
                corner[i + j * (int)band.ld] = re(of[r][c]);
                if (IS_COMPLEX<Value>)
                    corner[i + j * (int)band.ld + band.to_im] =
                        is_lower && i == j ? 0 : im(of[r][c]);
            }
    }

    /* The warp's part of the product with x. */
    __device__ void post_product(const by_col<Value> &x, Value *sums) const
    {
        FOR_ROWS (r) {
            Value sum = {};
            FOR_COLS (c)
                sum = sum + of[r][c] * x.of[c];
            sums[row_of(r)] = sum;
        }
    }

    /* v^H times each column, less a diagonal. Each lane gets the one that lane_for gives it. At
     * each level a lane passes on half of its sums, so that they share the shuffles. */
    __device__ Value column_products(const by_row<Value> &v) const
    {
        Value sums[COLS<Value>] = {};
        FOR_COLS (c)
            FOR_ROWS (r)
                if (!is_lower || row_of(r) != col_of<Value>(c))
                    sums[c] = sums[c] + conjugated(v.of[r]) * of[r][c];
#pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            const int half = COLS<Value> * distance / WARP, partner = my_lane() ^ distance;
            const bool keeps_last = my_lane() & distance;
            if (half == 0)
                sums[0] = sums[0] + from_lane(sums[0], partner);
            FOR_COLS (c)
                if (c < half)
                    sums[c] = (keeps_last ? sums[half + c] : sums[c]) +
                              from_lane(keeps_last ? sums[c] : sums[half + c], partner);
        }
        return sums[0];
    }

    static __device__ int lane_for(int c)
    {
        return c * (WARP / COLS<Value>);
    }

    /* = H^H a, where H = I - tau v v^H */
    __device__ void reflect_from_left(const by_row<Value> &v, Value tau)
    {
        const Value multiple = conjugated(tau) * column_products(v);
        FOR_COLS (c) {
            const Value of_column = from_lane(multiple, lane_for(c));
            FOR_ROWS (r)
                of[r][c] = of[r][c] - v.of[r] * of_column;
        }
    }

    /* += x y^H */
    __device__ void add(const by_row<Value> &x, const by_col<Value> &y)
    {
        FOR_COLS (c)
            FOR_ROWS (r)
                of[r][c] = of[r][c] + x.of[r] * conjugated(y.of[c]);
    }
};

/* The warps' parts of a product, and one more column. */
template <typename Value> struct board {
    Value parts[WARPS][WIDTH<Value>], column[WIDTH<Value>];

    __device__ Value total(int r) const
    {
        Value sum = {};
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            sum = sum + parts[warp][row_of(r)];
        return sum;
    }
};

template <typename Value> struct reflector {
    by_row<Value> v;
    Value tau;

    /* Turns the x in v into the reflector with H^H x = (beta, 0, ...), and returns beta. The matrix
     * has been scaled to near 1, so an x whose square would underflow is negligible. */
    __device__ double make()
    {
        const Value first = from_lane(v.of[0], 0);
        double rest = 0;
        FOR_ROWS (r)
            rest += row_of(r) > 0 ? squared(v.of[r]) : im(first) * im(first);
        rest = warp_sum(rest, my_lane());
        const double square = re(first) * re(first) + rest;
        const bool reflects = rest > 0 && square > 1e-290;
        const double beta = reflects ? -copysign(sqrt(square), re(first)) : re(first);
        const Value pivot = first - beta;
        const Value factor = reflects ? conjugated(pivot) / squared(pivot) : Value{};
        tau = reflects ? pivot / -beta : Value{};
        FOR_ROWS (r)
            v.of[r] = row_of(r) > 0 ? v.of[r] * factor : value_of<Value>(1);
        return beta;
    }
};

/* The square left of the diagonal takes h, which makes the bulge. Then it takes a new h from the
 * left, which clears its first column. */
template <typename Value> INLINE void clear_bulge(square<Value> &a, reflector<Value> &h)
{
    __shared__ board<Value> shared;
    const by_col<Value> before(h.v);
    a.post_product(before, shared.parts[my_warp()]);
    FOR_ROWS (r)
        if (my_warp() == 0)
            shared.column[row_of(r)] = a.of[r][0];
    __syncthreads();
    by_row<Value> y;
    FOR_ROWS (r) {
        y.of[r] = shared.total(r) * h.tau * -1.0;
        h.v.of[r] = shared.column[row_of(r)] + y.of[r];
    }
    a.add(y, before);
    const double beta = h.make();
    a.reflect_from_left(h.v, h.tau);
    FOR_ROWS (r)
        if (my_warp() == 0)
            a.of[r][0] = value_of<Value>(row_of(r) == 0 ? beta : 0);
}

/* A triangular band's diagonal square takes h from the left. Then it takes a new h from the right,
 * which clears its first row. */
template <typename Value> INLINE void clear_first_row(square<Value> &a, reflector<Value> &h)
{
    __shared__ board<Value> shared;
    a.reflect_from_left(h.v, h.tau);
    FOR_COLS (c)
        if (my_lane() == 0)
            shared.column[col_of<Value>(c)] = conjugated(a.of[0][c]);
    __syncthreads();
    FOR_ROWS (r)
        h.v.of[r] = shared.column[row_of(r)];
    const double beta = h.make();
    const by_col<Value> v(h.v);
    a.post_product(v, shared.parts[my_warp()]);
    __syncthreads();
    by_row<Value> y;
    FOR_ROWS (r)
        y.of[r] = shared.total(r) * h.tau * -1.0;
    a.add(y, v);
    FOR_COLS (c)
        if (my_lane() == 0)
            a.of[0][c] = value_of<Value>(col_of<Value>(c) == 0 ? beta : 0);
}

/* H^H a H = a + w v^H + v w^H, where w = -tau a v + (|tau|^2 v^H a v / 2) v. */
template <typename Value> INLINE void reflect_diagonal(square<Value> &a, const reflector<Value> &h)
{
    __shared__ board<Value> shared;
    const by_col<Value> v(h.v);
    a.post_product(v, shared.parts[my_warp()]);
    const Value mirrored = conjugated(a.column_products(h.v));
    if (my_lane() % a.lane_for(1) == 0)
        shared.column[col_of<Value>(my_lane() / a.lane_for(1))] = mirrored;
    __syncthreads();
    by_row<Value> w;
    double half = 0;
    FOR_ROWS (r) {
        w.of[r] = shared.total(r) + shared.column[row_of(r)];
        half += re(conjugated(h.v.of[r]) * w.of[r]) / 2;
    }
    half = warp_sum(half, my_lane());
    FOR_ROWS (r)
        w.of[r] = h.v.of[r] * (squared(h.tau) * half) - h.tau * w.of[r];
    a.add(w, v);
    a.add(h.v, by_col<Value>(w));
}

/* `sign` is that of the imaginary parts. */
template <typename Value>
INLINE void keep(const band_matrix &band, chase::kept_reflectors kept, int64_t column,
                 const reflector<Value> &h, double sign)
{
    FOR_ROWS (r) {
        const Value entry = row_of(r) > 0 ? h.v.of[r] : h.tau;
        if (kept.data && my_warp() == WARPS - 1 && row_of(r) < band.width)
            store(band.type, kept.data, row_of(r) + column * kept.ld,
                  number_of(re(entry), sign * im(entry)));
    }
}

template <typename Value, bool is_hermitian> INLINE void run_sweep(const chase &all, int index)
{
    const band_matrix &band = all.band;
    const int width = (int)band.width;
    volatile int *const steps_done = all.counters + (index + 1) * COUNTERS_APART;
    reflector<Value> h = {};
    int t = 0;
    for (int64_t row = all.first + index + 1; row < band.order; row += width, t++) {
        if (threadIdx.x == 0 && index > 0) {
            while (steps_done[-COUNTERS_APART] < t + 2)
                ;
            __threadfence();
        }
        __syncthreads();
        const int before = t > 0 ? width : 1;
        square<Value> left(band, row, row - before, before, false),
            diagonal(band, row, row, width, is_hermitian);
        clear_bulge(left, h);
        left.put_back(band);
        const int64_t column = (int64_t)t * all.count + index;
        if (!is_hermitian)
            keep(band, all.left, column, h, 1);
        if (is_hermitian)
            reflect_diagonal(diagonal, h);
        else
            clear_first_row(diagonal, h);
        diagonal.put_back(band);
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            *steps_done = row + width < band.order ? t + 1 : FINISHED;
        }
        keep(band, is_hermitian ? all.left : all.right, column, h, is_hermitian ? 1 : -1);
    }
}

/* Sweeps are handed out in order, so the one ahead always has a block that is running. */
template <typename Value, bool is_hermitian>
static __global__ void __launch_bounds__(WARPS *WARP, 2)
    chase_bulges(const __grid_constant__ struct chase all)
{
    __shared__ int next;
    for (;;) {
        if (threadIdx.x == 0)
            next = atomicAdd(all.counters, 1);
        __syncthreads();
        const int index = next;
        if (index >= all.count || all.first + index + 1 >= all.band.order)
            return;
        run_sweep<Value, is_hermitian>(all, index);
    }
}

const char *launch_chase(struct chase all, void *stream)
{
    const unsigned at_once = blocks_for(all.band.order - all.first, 2 * (int)all.band.width) + 1;
    const bool is_real = all.band.type == YOKE_F32 || all.band.type == YOKE_F64;
    void (*const kernels[2][2])(chase) = {
        {chase_bulges<double2, false>, chase_bulges<double2, true>},
        {chase_bulges<double, false>, chase_bulges<double, true>}};
    kernels[is_real][all.band.is_hermitian]<<<at_once, WARPS * WARP, 0, (cudaStream_t)stream>>>(
        all);
    return launch_error();
}
