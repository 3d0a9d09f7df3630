/* Device memory comes from a CUDA pool of Yoke's own on each GPU. Unlike cudaMalloc and cudaFree it
 * never stalls a stream, and it keeps what is freed for the next operation. */
#include "parts.h"

#include "runtime/machine/gpu_memory.h"
#include "runtime/trace/profile.h"

static cudaMemPool_t pools[MAX_GPUS];
static cudaStream_t pool_streams[MAX_GPUS]; /* nothing else is ever queued on them */

cudaError_t device_memory_open(const struct gpu *gpu)
{
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeDevice, gpu->number}};
    cudaMemPool_t *pool = &pools[gpu->index];
    uint64_t keep_everything = UINT64_MAX;
    int no = 0;
    cudaError_t error = cudaMemPoolCreate(pool, &properties);
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep_everything);
    /* Or allocating a tile could wait for a kernel whose workspace it is to reuse. */
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(*pool, cudaMemPoolReuseAllowInternalDependencies, &no);
    if (error == cudaSuccess)
        error = cudaStreamCreateWithFlags(&pool_streams[gpu->index], cudaStreamNonBlocking);
    return error;
}

bool pool_share(cudaMemPool_t pool, const struct gpu *user)
{
    struct cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, user->number},
                                       cudaMemAccessFlagsProtReadWrite};
    return cudaMemPoolSetAccess(pool, &access, 1) == cudaSuccess;
}

bool device_memory_share(const struct gpu *gpu, const struct gpu *peer)
{
    return pool_share(pools[gpu->index], peer);
}

int64_t pool_figure(cudaMemPool_t pool, enum cudaMemPoolAttr which)
{
    uint64_t bytes = 0;
    cudaMemPoolGetAttribute(pool, which, &bytes);
    return (int64_t)bytes;
}

int64_t device_memory_available(const struct gpu *gpu)
{
    size_t unused = 0, total;
    int previous = device_enter(gpu);
    cudaMemGetInfo(&unused, &total);
    int64_t all =
        (int64_t)unused + pool_figure(pools[gpu->index], cudaMemPoolAttrReservedMemCurrent);
    device_leave(gpu, previous);
    /* The rest is for kernels, their workspace and the pool's own waste. */
    return larger(0, all / 10 * 9 - 256 * MIB);
}

int64_t device_memory_spare(const struct gpu *gpu)
{
    int previous = device_enter(gpu);
    int64_t spare = pool_figure(pools[gpu->index], cudaMemPoolAttrReservedMemCurrent) -
                    pool_figure(pools[gpu->index], cudaMemPoolAttrUsedMemCurrent);
    device_leave(gpu, previous);
    return spare;
}

int64_t cuda_memory_peak(const struct gpu *gpu)
{
    return pool_figure(pools[gpu->index], cudaMemPoolAttrUsedMemHigh);
}

void *device_memory_on_stream(const struct gpu *gpu, size_t bytes, void *stream)
{
    void *memory;
    int64_t start = profile_clock();
    if (cudaMallocFromPoolAsync(&memory, bytes, pools[gpu->index], stream) != cudaSuccess) {
        cudaGetLastError();
        return NULL;
    }
    profile_add_cost(ALLOCATION, start, (double)bytes);
    return memory;
}

/* Only a pool that is small: this must not take what another operation is counting on. */
void cuda_grow_pool(const struct gpu *gpu, int64_t bytes)
{
    int previous = device_enter(gpu);
    cudaMemPool_t pool = pools[gpu->index];
    void *memory = pool_figure(pool, cudaMemPoolAttrReservedMemCurrent) < bytes / 2
                       ? device_memory_on_stream(gpu, bytes, pool_streams[gpu->index])
                       : NULL;
    if (memory)
        cuda_scratch_free(memory, pool_streams[gpu->index]);
    device_leave(gpu, previous);
}

void *cuda_scratch_allocate(int stream_index, void *stream, size_t bytes, bool anywhere)
{
    enum { ROUNDS = 4 }; /* uploads may take what has been freed */
    const struct gpu *gpu = gpus.used[stream_index / MAX_STREAMS_A_GPU];
    void *memory = device_memory_on_stream(gpu, bytes, stream);
    bool may_wait = stream_index % MAX_STREAMS_A_GPU >= FIRST_LENT_STREAM;
    for (int i = 0; !memory && may_wait && i < ROUNDS; i++) {
        if (i > 0 && !gpu_memory_evict(gpu, (int64_t)bytes))
            break;
        cudaStreamSynchronize(stream);
        device_memory_trim(gpu, 0); /* the pool's free pieces may each be too small */
        memory = device_memory_on_stream(gpu, bytes, stream);
    }
    return memory || !anywhere ? memory : host_spill_allocate_now(gpu, (int64_t)bytes, stream);
}

void cuda_scratch_free(void *scratch, void *stream)
{
    cudaFreeAsync(scratch, stream);
}

void *device_memory_allocate(const struct gpu *gpu, int64_t bytes)
{
    int previous = device_enter(gpu);
    cudaStream_t stream = pool_streams[gpu->index];
    void *tile = device_memory_on_stream(gpu, bytes, stream);
    tile = tile ? tile : host_spill_allocate(gpu, bytes, stream);
    if (tile) {
        host_spill_note_allocation(gpu);
        note_fault(cudaStreamSynchronize(stream)); /* now any stream may use it */
    }
    device_leave(gpu, previous);
    return tile;
}

void device_memory_free(const struct gpu *gpu, void *memory)
{
    int previous = device_enter(gpu);
    cuda_scratch_free(memory, pool_streams[gpu->index]);
    device_leave(gpu, previous);
}

/* The pool lets go only of what it has seen freed, which takes a wait. */
void device_memory_trim(const struct gpu *gpu, int64_t bytes)
{
    int previous = device_enter(gpu);
    cudaStreamSynchronize(pool_streams[gpu->index]);
    cudaMemPoolTrimTo(pools[gpu->index], bytes);
    device_leave(gpu, previous);
}
