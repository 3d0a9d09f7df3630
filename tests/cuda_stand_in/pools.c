/* Pools. One keeps what is freed up to its threshold, until it is trimmed. Its bytes are only
 * counted: each allocation is a mapping of its own, so that a use after its free shows. */
#include "parts.h"

static uint64_t in_chunks(uint64_t bytes)
{
    return round_up((int64_t)bytes, 32 * MIB);
}

static bool reserve(cudaMemPool_t pool, uint64_t bytes)
{
    if (pool->device != HOST && !device_take(pool->device, (int64_t)(bytes - pool->reserved)))
        return false;
    pool->reserved = bytes;
    pool->most_reserved = larger((int64_t)pool->most_reserved, (int64_t)bytes);
    return true;
}

static void trim(cudaMemPool_t pool, uint64_t kept)
{
    uint64_t needed = pool->used + pool->being_freed;
    if (kept < pool->reserved && needed < pool->reserved)
        reserve(pool, in_chunks(kept > needed ? kept : needed));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    ENTER(CONTEXT | UNSAFE);
    int device =
        poolProps->location.type == cudaMemLocationTypeDevice ? poolProps->location.id : HOST;
    REFUSE_IF(device >= device_count, cudaErrorInvalidValue);
    *memPool = zeroed(sizeof **memPool);
    (*memPool)->device = device;
    (*memPool)->users = device == HOST ? 0 : 1U << device;
    return cudaSuccess;
}

/* Its allocations may outlive it, so the record stays. */
cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
    ENTER(UNSAFE);
    trim(memPool, memPool->threshold = 0);
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    ENTER(UNSAFE);
    REFUSE_IF(!memPool, cudaErrorInvalidValue);
    trim(memPool, minBytesToKeep);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const struct cudaMemAccessDesc *descList,
                                 size_t count)
{
    ENTER(PLAIN);
    for (size_t i = 0; i < count; i++) {
        unsigned bit = 1U << descList[i].location.id;
        memPool->users = descList[i].flags ? memPool->users | bit : memPool->users & ~bit;
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    ENTER(PLAIN);
    if (attr == cudaMemPoolAttrReleaseThreshold)
        memPool->threshold = *(uint64_t *)value;
    else if (attr == cudaMemPoolAttrUsedMemHigh)
        memPool->most_used = memPool->used;
    else if (attr == cudaMemPoolAttrReservedMemHigh)
        memPool->most_reserved = memPool->reserved;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    ENTER(PLAIN);
    REFUSE_IF(!memPool || attr < cudaMemPoolAttrReleaseThreshold, cudaErrorInvalidValue);
    *(uint64_t *)value = attr == cudaMemPoolAttrReleaseThreshold     ? memPool->threshold
                         : attr == cudaMemPoolAttrReservedMemCurrent ? memPool->reserved
                         : attr == cudaMemPoolAttrReservedMemHigh    ? memPool->most_reserved
                         : attr == cudaMemPoolAttrUsedMemCurrent     ? memPool->used
                                                                     : memPool->most_used;
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream)
{
    ENTER(UNSAFE);
    stream = stream_of(stream);
    bool on_host = memPool->device == HOST;
    if (!on_host)
        expect_device(__func__, "the pool", memPool->device, stream->device);
    *ptr = NULL;
    if (size == 0)
        return cudaSuccess;
    uint64_t not_yet_free = larger(0, (int64_t)memPool->being_freed - stream->being_freed);
    uint64_t needed = in_chunks(memPool->used + not_yet_free + size);
    REFUSE_IF(needed > memPool->reserved && !reserve(memPool, needed), cudaErrorMemoryAllocation);
    *ptr = range_add(
        (struct range){NULL, size, on_host ? HOST_ALLOCATED : ON_DEVICE, stream->device, memPool});
    REFUSE_IF(!*ptr, cudaErrorMemoryAllocation);
    memPool->used += size;
    memPool->most_used = larger((int64_t)memPool->most_used, (int64_t)memPool->used);
    return cudaSuccess;
}

struct release {
    void *memory;
    cudaStream_t stream;
};

static struct range *allocation_at(void *memory)
{
    struct range *range = range_at(memory, 1);
    if (!range || !range->pool || range->start != memory)
        die("cudaFreeAsync: %p is not from a pool, or is freed twice", memory);
    return range;
}

static void release(void *data)
{
    LOCKED;
    const struct release *due = data;
    struct range *range = allocation_at(due->memory);
    range->pool->being_freed -= range->bytes;
    due->stream->being_freed -= (int64_t)range->bytes;
    trim(range->pool, range->pool->threshold);
    range_remove(range);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    ENTER(UNSAFE);
    if (!devPtr)
        return cudaSuccess;
    const struct range *range = allocation_at(devPtr);
    const struct release due = {devPtr, stream_of(hStream)};
    if (range->kind == ON_DEVICE)
        expect_device(__func__, "the memory", range->device, due.stream->device);
    TRY(queue(due.stream, JOB(release, due)));
    range->pool->used -= range->bytes;
    range->pool->being_freed += range->bytes;
    due.stream->being_freed += (int64_t)range->bytes;
    return cudaSuccess;
}
