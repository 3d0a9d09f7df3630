/* Another process may fill a GPU after an operation was planned for it. StarPU then evicts what it
 * can, and asks again for ever. So tiles that it has long waited for go to page-locked host memory,
 * where kernels reach them over the bus. */
#include "parts.h"

#include <pthread.h>

/* In nanoseconds. StarPU asks far more often, so a longer silence means that it had stopped. */
enum { PATIENCE = 50000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct overflow {
    cudaMemPool_t pool;
    _Atomic int64_t first_refusal; /* 0 once a tile has been allocated */
    int64_t latest_refusal;
} overflows[MAX_GPUS];

/* Its memory is freed in stream order like the GPU's own, whereas cudaFreeHost stalls the GPU. */
static cudaMemPool_t pool_on_host(const struct gpu *gpu)
{
    cudaMemPool_t pool = NULL;
#if CUDART_VERSION >= 12020
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeHostNuma, 0}};
    if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess)
        return NULL;
    if (!pool_share(pool, gpu)) {
        cudaMemPoolDestroy(pool);
        return NULL;
    }
#endif
    (void)gpu;
    return pool;
}

/* What was once needed there is given again without a wait. */
static bool is_due(struct overflow *overflow, int64_t bytes)
{
    int64_t now = nanoseconds_now();
    if (!overflow->first_refusal || now - overflow->latest_refusal > PATIENCE)
        overflow->first_refusal = now;
    overflow->latest_refusal = now;
    return now - overflow->first_refusal > PATIENCE ||
           (overflow->pool && pool_figure(overflow->pool, cudaMemPoolAttrUsedMemCurrent) + bytes <=
                                  pool_figure(overflow->pool, cudaMemPoolAttrUsedMemHigh));
}

void *overflow_allocate(const struct gpu *gpu, int64_t bytes, cudaStream_t stream)
{
    struct overflow *overflow = &overflows[gpu->index];
    void *tile = NULL;
    pthread_mutex_lock(&lock);
    if (is_due(overflow, bytes)) {
        overflow->pool = overflow->pool ? overflow->pool : pool_on_host(gpu);
        if (!overflow->pool || cudaMallocFromPoolAsync(&tile, bytes, overflow->pool, stream)) {
            tile = NULL;
            cudaGetLastError();
        }
    }
    pthread_mutex_unlock(&lock);
    return tile;
}

void overflow_note_allocation(const struct gpu *gpu)
{
    overflows[gpu->index].first_refusal = 0;
}
