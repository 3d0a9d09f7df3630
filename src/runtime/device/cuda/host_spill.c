/* Finds memory for tiles when the GPU has none. Another process may fill a GPU after an operation
 * was planned for it. StarPU then evicts what it can, and asks again for ever. So tiles that it has
 * long waited for go to page-locked host memory, where kernels reach them over the bus. */
#include "parts.h"

#include <pthread.h>

/* In nanoseconds. StarPU asks far more often, so a longer silence means that it had stopped. */
enum { PATIENCE = 50000000, END_OF_SHORTAGE = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spill {
    cudaMemPool_t pool;
    _Atomic int64_t first_refusal; /* 0 once a tile has been allocated */
    int64_t latest_refusal;
} spills[MAX_GPUS];

/* Its memory is freed in stream order like the GPU's own, whereas cudaFreeHost stalls the GPU. */
static cudaMemPool_t pool_on_host(void)
{
    cudaMemPool_t pool = NULL;
#if CUDART_VERSION >= 12020
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeHostNuma, 0}};
    bool usable = cudaMemPoolCreate(&pool, &properties) == cudaSuccess;
    FOR_EACH_GPU (gpu, gpus_of(CUDA_BACK_END)) /* any may copy from it */
        usable = usable && pool_share(pool, gpu);
    if (!usable && pool)
        cudaMemPoolDestroy(pool);
    pool = usable ? pool : NULL;
#endif
    return pool;
}

/* While the shortage lasts, what was once needed there is given again without a wait. */
static bool is_due(struct spill *spill, int64_t bytes)
{
    int64_t now = nanoseconds_now(), silence = now - spill->latest_refusal;
    int64_t first = spill->first_refusal;
    if (!first || silence > PATIENCE)
        spill->first_refusal = first = now;
    spill->latest_refusal = now;
    if (spill->pool && silence > END_OF_SHORTAGE)
        cudaMemPoolSetAttribute(spill->pool, cudaMemPoolAttrUsedMemHigh, &(uint64_t){0});
    return now - first > PATIENCE ||
           (spill->pool && pool_figure(spill->pool, cudaMemPoolAttrUsedMemCurrent) + bytes <=
                               pool_figure(spill->pool, cudaMemPoolAttrUsedMemHigh));
}

void *host_spill_allocate_now(const struct gpu *gpu, int64_t bytes, cudaStream_t stream)
{
    struct spill *spill = &spills[gpu->index];
    void *memory = NULL;
    pthread_mutex_lock(&lock);
    spill->pool = spill->pool ? spill->pool : pool_on_host();
    if (!spill->pool || cudaMallocFromPoolAsync(&memory, bytes, spill->pool, stream)) {
        memory = NULL;
        cudaGetLastError();
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

void *host_spill_allocate(const struct gpu *gpu, int64_t bytes, cudaStream_t stream)
{
    pthread_mutex_lock(&lock);
    bool has_waited = is_due(&spills[gpu->index], bytes);
    pthread_mutex_unlock(&lock);
    return has_waited ? host_spill_allocate_now(gpu, bytes, stream) : NULL;
}

void host_spill_note_allocation(const struct gpu *gpu)
{
    spills[gpu->index].first_refusal = 0;
}
