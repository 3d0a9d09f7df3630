/* Puts eigenvalues or singular values in order, with their vectors. A block takes an item, and
 * sorts it by selection, as LAPACK does: that needs no workspace, and moves each vector once. */
#include "common.cuh"

enum { MOST_SORTERS = 1024 };

struct spectrum {
    const struct spectra &all;

    __device__ int64_t at(const struct strided &part, int64_t offset) const
    {
        return blockIdx.x * part.stride + offset;
    }

    __device__ double key(int i) const
    {
        const double value = load(all.value_type, all.values.data, at(all.values, i)).re;
        return all.descending ? -value : value;
    }

    __device__ bool is_sorted() const
    {
        bool descends = false;
        for (int i = 1 + (int)threadIdx.x; i < all.order; i += (int)blockDim.x)
            descends |= key(i) < key(i - 1);
        return !__syncthreads_or(descends);
    }

    /* The index of the least value from `first` on. It prefers `first` among equals. */
    __device__ int least(int first) const
    {
        __shared__ int bests[MOST_SORTERS];
        const int me = (int)threadIdx.x;
        int best = first;
        for (int i = first + me; i < all.order; i += (int)blockDim.x)
            best = key(i) < key(best) ? i : best;
        for (int half = (int)blockDim.x / 2; half > 0; half /= 2) {
            if (me >= half && me < 2 * half)
                bests[me] = best;
            __syncthreads();
            if (me < half && key(bests[me + half]) < key(best))
                best = bests[me + half];
        }
        if (me == 0)
            bests[0] = best;
        __syncthreads();
        return bests[0];
    }

    __device__ void swap(yoke_type type, const struct strided &part, int64_t i, int64_t j) const
    {
        const struct number saved = load(type, part.data, at(part, i));
        store(type, part.data, at(part, i), load(type, part.data, at(part, j)));
        store(type, part.data, at(part, j), saved);
    }

    __device__ void exchange(int i, int j) const
    {
        for (int k = (int)threadIdx.x; k < all.order; k += (int)blockDim.x) {
            swap(all.type, all.columns, k + i * all.columns.ld, k + j * all.columns.ld);
            if (all.rows.data)
                swap(all.type, all.rows, i + k * all.rows.ld, j + k * all.rows.ld);
        }
        if (threadIdx.x == 0)
            swap(all.value_type, all.values, i, j);
        __syncthreads();
    }
};

static __global__ void __launch_bounds__(MOST_SORTERS)
    sort(const __grid_constant__ struct spectra all)
{
    const spectrum mine{all};
    if (mine.is_sorted())
        return;
    for (int i = 0; i < all.order - 1; i++) {
        const int least = mine.least(i);
        if (least != i)
            mine.exchange(i, least);
    }
}

const char *launch_sort(struct spectra all, void *stream)
{
    int threads = WARP;
    while (threads < min(all.order / 4, (int)MOST_SORTERS))
        threads *= 2;
    sort<<<all.count, threads, 0, (cudaStream_t)stream>>>(all);
    return launch_error();
}
