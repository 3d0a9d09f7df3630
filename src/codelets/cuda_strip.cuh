/* What the LU and QR strips share. A strip is factored by one grid, each of whose blocks has a slab
 * of its rows. For each column the blocks post what they have found on a board, meet once, and each
 * work out the same result from it. Nothing they wait on depends on the numbers, so no matrix can
 * make them hang. */
#ifndef YOKE_CUDA_STRIP_CUH
#define YOKE_CUDA_STRIP_CUH

#include "cuda_numbers.cuh"
#include "runtime/types.h"

#include <cooperative_groups.h>

enum { THREADS = 512, WARPS = THREADS / WARP, MAX_SLABS = 256 };
static_assert(int(STRIP) == int(WARP), "a lane stands for a column");

/* ---- A block's part of the strip ---- */

struct slabs {
    int height;
    bool cached; /* they fit in shared memory */
};

/* There are two, used in turn: a fast block may post for a column while another reads the last. */
template <typename Value> struct board {
    Value rows[MAX_SLABS][STRIP];
    Value diagonal_row[STRIP];
    double size[MAX_SLABS];
    int number[MAX_SLABS];
};
static_assert(2 * sizeof(board<double2>) <= STRIP_BOARD_BYTES, "both boards fit");

template <typename Stored> struct slab {
    Stored *home, *data;
    int64_t home_ld, ld;
    int top, count, width; /* rows count from the strip's diagonal, which is in the first slab */
    int in_strip;          /* the rows of all the slabs */

    __device__ slab(const struct strip &strip, struct slabs slabs)
    {
        extern __shared__ double2 cache[];
        top = (int)blockIdx.x * slabs.height;
        in_strip = strip.rows - strip.first;
        count = min(slabs.height, in_strip - top);
        width = strip.width;
        home_ld = strip.ld;
        home = (Stored *)strip.panel + strip.first + top + strip.first * home_ld;
        data = slabs.cached ? (Stored *)cache : home;
        ld = slabs.cached ? slabs.height | 1 : home_ld; /* odd, so a row meets every bank */
        copy(data, ld, home, home_ld);
    }

    __device__ Stored &at(int i, int k) const { return data[i + k * ld]; }

    /* The first of its rows that is not above that row of the strip. */
    __device__ int from_row(int row) const { return max(0, row - top); }

    __device__ void copy(Stored *__restrict__ to, int64_t to_ld, const Stored *__restrict__ from,
                         int64_t from_ld) const
    {
        __syncthreads();
        for (int i = (int)threadIdx.x; data != home && i < count; i += THREADS)
#pragma unroll 8
            for (int k = 0; k < width; k++)
                to[i + k * to_ld] = from[i + k * from_ld];
        __syncthreads();
    }

    __device__ void put_back() const
    {
        copy(home, home_ld, data, ld);
    }

    /* Right of column j, row i loses `factor` times `row`. Loads go in fours, to overlap. */
    template <typename Value>
    __device__ void eliminate(int i, int j, Value factor, const Value *row) const
    {
        int k = j + 1;
        for (; k + 4 <= width; k += 4) {
            Value results[4];
#pragma unroll
            for (int each = 0; each < 4; each++)
                results[each] = widen(at(i, k + each)) - factor * row[k + each];
#pragma unroll
            for (int each = 0; each < 4; each++)
                put(at(i, k + each), results[each]);
        }
        for (; k < width; k++)
            put(at(i, k), widen(at(i, k)) - factor * row[k]);
    }
};

/* ---- The launch ---- */

typedef void strip_kernel(struct strip, struct slabs);

static int device_attribute(cudaDeviceAttr which)
{
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

/* Slabs are tall enough to leave half the multiprocessors to the products running beside them. */
static const char *launch_strip(strip_kernel *const by_type[], struct strip strip, void *stream)
{
    enum { LEAST_HEIGHT = 256, STATIC_BYTES = 32 << 10 };
    const void *kernel = (const void *)by_type[strip.type - YOKE_F32];
    const int row_bytes = STRIP * (int)element_bytes(strip.type);
    const int most = min(device_attribute(cudaDevAttrMultiProcessorCount), (int)MAX_SLABS);
    const int cache_bytes =
        device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - STATIC_BYTES;
    const int rows = strip.rows - strip.first, most_cached = cache_bytes / row_bytes - 1;

    int height = min(max((int)LEAST_HEIGHT, (int)blocks_for(2 * (int64_t)rows, most)), most_cached);
    height = max(height, max((int)STRIP, (int)blocks_for(rows, most)));
    struct slabs slabs = {height, height <= most_cached};
    void *arguments[] = {&strip, &slabs};
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, cache_bytes);
    cudaLaunchCooperativeKernel(kernel, blocks_for(rows, height), THREADS, arguments,
                                slabs.cached ? (size_t)(height | 1) * row_bytes : 0,
                                (cudaStream_t)stream);
    return launch_error();
}

#endif
