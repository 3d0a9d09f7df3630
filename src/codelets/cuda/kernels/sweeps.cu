/* Applies the chase's reflectors to vectors, on the FP64 tensor cores.
 *
 * A bundle is one step of SIDE consecutive sweeps: I + Y V^T, where V is a parallelogram. A group
 * has as many sweeps as the band is wide, and each of its steps works on twice as many rows. A warp
 * keeps those rows of its vectors in registers, transposed, and slides them down.
 *
 * A complex number is two rows, and a complex sweep two columns of V and Y. So the rest is real. */
#include "numbers.cuh"

#include <cuda_pipeline.h>

enum {
    SIDE = BUNDLE_SIDE,                 /* of the squares that an instruction takes */
    BUNDLES = REAL_ROWS_IN_BAND / SIDE, /* in a group's step; and the squares that it slides by */
    SQUARES = BUNDLE_ROWS / SIDE,       /* in V, and in Y */
    WARPS = 8,
    VECTORS = 16, /* of a warp */
    STAGES = 4,   /* bundles in shared memory */
};

/* ---- V and Y. A warp takes a bundle, and a lane some of its rows. */

template <typename Value> INLINE void put_entry(double *to, int i, int j, Value x, bool by_rows)
{
    constexpr int parts = IS_COMPLEX<Value> ? 2 : 1;
#pragma unroll
    for (int k = 0; k < parts * parts; k++) {
        const int row = i * parts + k % parts, col = j * parts + k / parts;
        to[by_rows ? row * SIDE + col : row / SIDE * SIDE * SIDE + col * SIDE + row % SIDE] =
            k == 1   ? im(x)
            : k == 2 ? -im(x)
                     : re(x);
    }
}

/* y = -tau (v + Y V^H v), with the columns so far. */
template <typename Value>
static __global__ void __launch_bounds__(WARPS *WARP) form_bundles(const struct sweeps all)
{
    constexpr int parts = IS_COMPLEX<Value> ? 2 : 1, width = REAL_ROWS_IN_BAND / parts;
    constexpr int cols = SIDE / parts, rows = width / WARP + 1;
    const int64_t bundle = (int64_t)blockIdx.x * WARPS + my_warp();
    double *const to = all.bundles + bundle * BUNDLE_SIZE;
    Value v[cols][rows], y[cols][rows];
#pragma unroll
    for (int j = 0; j < cols; j++) {
        const Value *reflector = (const Value *)all.reflectors + (bundle * cols + j) * width;
#pragma unroll
        for (int r = 0; r < rows; r++) {
            const int i = r * WARP + my_lane() - j;
            y[j][r] = v[j][r] = i > 0 && i < width ? reflector[i] : value_of<Value>(i == 0);
        }
#pragma unroll
        for (int k = 0; k < j; k++) {
            Value product = {};
#pragma unroll
            for (int r = 0; r < rows; r++)
                product = product + conjugated(v[k][r]) * v[j][r];
            product = warp_sum(product, my_lane());
#pragma unroll
            for (int r = 0; r < rows; r++)
                y[j][r] = y[j][r] + y[k][r] * product;
        }
#pragma unroll
        for (int r = 0; r < rows; r++) {
            const int i = r * WARP + my_lane();
            y[j][r] = y[j][r] * reflector[0] * -1.0;
            if (i < width + cols) {
                put_entry(to, i, j, v[j][r], false);
                put_entry(to + BUNDLE_SIZE / 2, i, j, y[j][r], true);
            }
        }
    }
}

const char *launch_form_bundles(struct sweeps all, void *stream)
{
    const auto kernel = all.type == YOKE_F64 ? form_bundles<double> : form_bundles<double2>;
    kernel<<<all.steps * all.groups *(BUNDLES / WARPS), WARPS * WARP, 0, (cudaStream_t)stream>>>(
        all);
    return launch_error();
}

/* ---- Applying them */

/* Of a VECTORS by SIDE matrix, lane 4 g + k has columns 2 k and 2 k + 1 in rows g and g + 8. */
struct fragment {
    double2 of[2];
};

/* c += a b, where the lanes have the column-major square b in pairs. The instruction wants terms k
 * and k + 4 in a lane, but the order of a sum is free. */
INLINE void multiply_add(const fragment &a, double2 b, fragment &c)
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+d"(c.of[0].x), "+d"(c.of[0].y), "+d"(c.of[1].x), "+d"(c.of[1].y)
        : "d"(a.of[0].x), "d"(a.of[1].x), "d"(a.of[0].y), "d"(a.of[1].y), "d"(b.x), "d"(b.y));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(c.of[i % 2].x), "+d"(c.of[i % 2].y)
            : "d"(i < 2 ? a.of[i % 2].x : a.of[i % 2].y), "d"(i < 2 ? b.x : b.y));
#else /* for a newer card that runs a build for an older one */
#pragma unroll 1
    for (int k = 0; k < 4; k++) {
        const double2 even = from_lane(b, my_lane() % 4 * 8 + k),
                      odd = from_lane(b, my_lane() % 4 * 8 + 4 + k);
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const double2 terms = from_lane(a.of[i], my_lane() / 4 * 4 + k);
            c.of[i].x += terms.x * even.x + terms.y * even.y;
            c.of[i].y += terms.x * odd.x + terms.y * odd.y;
        }
    }
#endif
}

/* The lane's place in the warp's vectors, which have room for whole blocks. */
struct place {
    double *first;
    int64_t ld;

    __device__ double2 &at(int square, int half) const
    {
        return *(double2 *)(first + square * SIDE + half * (VECTORS / 2) * ld);
    }

    __device__ void get(fragment *x) const
    {
#pragma unroll
        for (int i = 0; i < BUNDLES; i++)
            x[i] = {at(i, 0), at(i, 1)};
    }

    __device__ void put(const fragment *x) const
    {
#pragma unroll
        for (int i = 0; i < BUNDLES; i++)
            at(i, 0) = x[i].of[0], at(i, 1) = x[i].of[1];
    }

    __device__ place below(int steps) const
    {
        return {first + (int64_t)steps * REAL_ROWS_IN_BAND, ld};
    }
};

/* A group's bundles in the order of their use, on their way through shared memory. */
struct supply {
    const double2 *first;
    int64_t step_apart;
    int count;
    double2 (*stages)[BUNDLE_SIZE / 2];

    __device__ void fetch(int i) const
    {
        const double2 *from =
            first + i / BUNDLES * step_apart + (BUNDLES - 1 - i % BUNDLES) * (BUNDLE_SIZE / 2);
        for (int k = (int)threadIdx.x; i < count && k < BUNDLE_SIZE / 2; k += WARPS * WARP)
            __pipeline_memcpy_async(&stages[i % STAGES][k], from + k, sizeof *from);
        __pipeline_commit();
    }

    /* After the barrier, no warp is using the stage of the one before. */
    __device__ const double2 *take(int i) const
    {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        fetch(i + STAGES - 1);
        return stages[i % STAGES] + my_lane();
    }
};

static __global__ void __launch_bounds__(WARPS *WARP, 1)
    apply_bundles(const struct sweeps all, const struct wave wave)
{
    __shared__ double2 stages[STAGES][BUNDLE_SIZE / 2];
    const int group = wave.first_group + (int)blockIdx.y;
    const int first = (wave.first_run + (int)blockIdx.y) * STEPS_IN_RUN;
    const int steps = min((int)STEPS_IN_RUN, all.steps - group - first);
    const int64_t in_group = BUNDLES * (BUNDLE_SIZE / 2);
    const supply bundles = {(const double2 *)all.bundles +
                                ((int64_t)first * all.groups + group) * in_group,
                            all.groups * in_group, steps * BUNDLES, stages};
    for (int i = 0; i < STAGES - 1; i++)
        bundles.fetch(i);

    const int64_t vector = ((int64_t)blockIdx.x * WARPS + my_warp()) * VECTORS + my_lane() / 4;
    const place top =
        place{all.x + vector * all.ld + my_lane() % 4 * 2, all.ld}.below(group + first);
    fragment x[2 * BUNDLES], next[BUNDLES];
    top.get(x);
    top.below(1).get(next);
#pragma unroll 1
    for (int t = 0; t < steps; t++) {
#pragma unroll
        for (int i = 0; i < BUNDLES; i++)
            x[BUNDLES + i] = next[i];
        if (t + 1 < steps)
            top.below(t + 2).get(next);
#pragma unroll
        for (int i = 0; i < BUNDLES; i++) {
            const double2 *v = bundles.take(t * BUNDLES + i), *y = v + SQUARES * WARP;
            fragment sums = {};
#pragma unroll
            for (int k = 0; k < SQUARES; k++)
                multiply_add(x[BUNDLES - 1 - i + k], v[k * WARP], sums);
#pragma unroll
            for (int k = 0; k < SQUARES; k++)
                multiply_add(sums, y[k * WARP], x[BUNDLES - 1 - i + k]);
        }
        top.below(t).put(x);
#pragma unroll
        for (int i = 0; i < BUNDLES; i++)
            x[i] = x[BUNDLES + i];
    }
    top.below(steps).put(x);
}

const char *launch_apply_bundles(struct sweeps all, struct wave wave, void *stream)
{
    static_assert(WARPS * VECTORS == VECTORS_IN_BLOCK);
    const dim3 grid(all.vectors / VECTORS_IN_BLOCK, wave.groups);
    apply_bundles<<<grid, WARPS * WARP, 0, (cudaStream_t)stream>>>(all, wave);
    return launch_error();
}
