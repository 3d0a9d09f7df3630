/* The secular equations of divide and conquer, and their vectors. A warp takes a root. Its lanes
 * share the loops over the poles, and all get the same sums, so they branch alike. */
#include "numbers.cuh"

#include "codelets/common/secular.h"

enum { THREADS = 256, MOST_BLOCKS_ACROSS = 65535 };

#define FOR_LANES(i, first, end) for (int i = (first) + my_lane(); i < (end); i += WARP)

INLINE pole_sum sum_over_poles(const merge *m, int first, int end, double origin, double offset)
{
    double2 sum = {};
#pragma unroll 2
    FOR_LANES (i, first, end) {
        const double quotient = m->given_z[i] / ((m->poles[i] - origin) - offset);
        sum = sum + double2{m->given_z[i], quotient} * quotient;
    }
    sum = warp_sum(sum, my_lane());
    return {sum.x, sum.y};
}

INLINE double product_over_roots(const merge *m, int first, int end, double pole)
{
    double product = 1;
#pragma unroll 2
    FOR_LANES (i, first, end)
        product *= ((m->origins[i] - pole) + m->offsets[i]) / (m->poles[i] - pole);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        product *= from_lane(product, my_lane() ^ distance);
    return product;
}

INLINE void dots_with_vector(const merge *m, int root, double sums[3])
{
    const double origin = m->origins[root], offset = m->offsets[root];
#pragma unroll 2
    FOR_LANES (i, 0, m->kept) {
        const double entry = m->z[i] / ((m->poles[i] - origin) - offset);
        sums[0] += entry * entry;
        sums[1] += entry * m->given_ends[0][i];
        sums[2] += entry * m->given_ends[1][i];
    }
    for (int i = 0; i < 3; i++)
        sums[i] = warp_sum(sums[i], my_lane());
}

static __global__ void __launch_bounds__(THREADS)
    solve_merge(const __grid_constant__ struct merge m, int phase, struct kernel_info *info)
{
    const int j = (int)blockIdx.x * (THREADS / WARP) + my_warp();
    if (j < m.kept && !take_secular_phase(&m, phase, j))
        info->code = 1;
}

const char *launch_solve_merge(struct merge m, struct kernel_info *info, void *stream)
{
    const char *error = nullptr;
    for (int phase = 0; phase < SECULAR_PHASES && m.kept > 0 && !error; phase++) {
        solve_merge<<<blocks_for(m.kept, THREADS / WARP), THREADS, 0, (cudaStream_t)stream>>>(
            m, phase, info);
        error = launch_error();
    }
    return error;
}

static __global__ void form_merge(const __grid_constant__ struct merge_columns all)
{
    const int i = (int)(blockIdx.x * THREADS + threadIdx.x);
    for (int j = (int)blockIdx.y; i < all.rows && j < all.cols; j += (int)gridDim.y)
        form_merge_entry(&all, i, j);
}

static __global__ void rotate_merge(const __grid_constant__ struct merge_columns all)
{
    const int j = (int)(blockIdx.x * WARP + threadIdx.x);
    if (j < all.cols)
        undo_merge_rotations(&all, j);
}

const char *launch_form_merge(struct merge_columns all, void *stream)
{
    const dim3 grid(blocks_for(all.rows, THREADS),
                    min(blocks_for(all.cols, 8), (unsigned)MOST_BLOCKS_ACROSS));
    form_merge<<<grid, THREADS, 0, (cudaStream_t)stream>>>(all);
    const char *error = launch_error();
    if (error || all.merge.rotation_count == 0)
        return error;
    rotate_merge<<<blocks_for(all.cols, WARP), WARP, 0, (cudaStream_t)stream>>>(all);
    return launch_error();
}
