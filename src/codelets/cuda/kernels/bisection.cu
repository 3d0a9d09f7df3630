/* The eigenvalues of a tridiagonal matrix, by counting those below a point. A few lanes take a
 * value, and cut its interval at as many points.
 *
 * It searches the list of all doubles, so it ends on the last bit of any value, small ones too. All
 * searches have the same points until they part, so the values come out in order. */
#include "numbers.cuh"

enum { POINTS = 4, THREADS = 128 };

/* Beside a matrix that has been scaled to near 1. */
static constexpr double NEGLIGIBLE = 1e-290;

/* The list goes from -2^60 to 2^60. */
static constexpr uint64_t PLACE_OF_ZERO = (uint64_t)(1023 + 60) << 52;

INLINE double double_at(uint64_t place)
{
    return place < PLACE_OF_ZERO ? -__longlong_as_double((long long)(PLACE_OF_ZERO - place))
                                 : __longlong_as_double((long long)(place - PLACE_OF_ZERO));
}

/* The pivots of T - x I that are not positive. */
INLINE int count_up_to(const struct bisection &all, double x)
{
    double quotient = 0;
    int count = 0;
#pragma unroll 4
    for (int i = 0; i < all.order; i++) {
        const double2 column = __ldg((const double2 *)all.diagonals + i);
        double pivot = column.x - x - quotient;
        pivot = fabs(pivot) < NEGLIGIBLE ? -NEGLIGIBLE : pivot;
        count += pivot < 0;
        quotient = column.y * column.y / pivot;
    }
    return count;
}

static __global__ void __launch_bounds__(THREADS) bisect(const struct bisection all)
{
    const int index = (int)((blockIdx.x * THREADS + threadIdx.x) / POINTS),
              point = my_lane() % POINTS;
    uint64_t low = 0, high = 2 * PLACE_OF_ZERO;
    while (__any_sync(ALL_LANES, high - low > 1)) {
        const uint64_t step = (high - low + POINTS) / (POINTS + 1), mine = low + step * (point + 1);
        const bool is_below = count_up_to(all, double_at(mine)) <= index && mine < high;
        const unsigned votes = __ballot_sync(ALL_LANES, is_below) >> (my_lane() - point);
        low += step * __popc(votes & ((1U << POINTS) - 1));
        high = low + step < high ? low + step : high;
    }
    const double value = double_at(high);
    if (point == 0 && index < all.order)
        store(all.type, all.values, index, number_of(fabs(value) < 4 * NEGLIGIBLE ? 0 : value, 0));
}

const char *launch_bisection(struct bisection all, void *stream)
{
    bisect<<<blocks_for(all.order, THREADS / POINTS), THREADS, 0, (cudaStream_t)stream>>>(all);
    return launch_error();
}
