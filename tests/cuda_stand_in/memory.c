/* Allocations outside pools, and page-locking. */
#include "parts.h"

/* CUDA takes device memory in pages of this size. */
static int64_t in_pages(size_t bytes)
{
    return round_up((int64_t)bytes, 2 * MIB);
}

static cudaError_t allocate(void **memory, size_t bytes, enum kind kind)
{
    int64_t taken = kind == ON_DEVICE ? in_pages(bytes) : 0;
    *memory = NULL;
    if (bytes == 0)
        return cudaSuccess;
    REFUSE_IF(taken > device_free_bytes(current_device), cudaErrorMemoryAllocation);
    *memory = range_add((struct range){.bytes = bytes, .kind = kind, .device = current_device});
    REFUSE_IF(!*memory, cudaErrorMemoryAllocation);
    device_take(current_device, taken);
    return cudaSuccess;
}

/* As in CUDA, this waits for the device. */
static cudaError_t release(void *memory, unsigned kinds, cudaError_t if_unknown)
{
    struct range *range = range_at(memory, 1);
    REFUSE_IF(!range || range->start != memory || !(kinds >> range->kind & 1), if_unknown);
    if (range->pool)
        die("memory from a pool can be freed only by cudaFreeAsync here");
    wait_for_device(range->device);
    if (range->kind == ON_DEVICE)
        device_take(range->device, -in_pages(range->bytes));
    range_remove(range);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    ENTER(CONTEXT | UNSAFE);
    return allocate(devPtr, size, ON_DEVICE);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    (void)flags;
    ENTER(CONTEXT | UNSAFE);
    return allocate(devPtr, size, MANAGED);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    (void)flags;
    ENTER(CONTEXT | UNSAFE);
    return allocate(pHost, size, HOST_ALLOCATED);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    ENTER(CONTEXT | UNSAFE);
    return allocate(ptr, size, HOST_ALLOCATED);
}

cudaError_t cudaFree(void *devPtr)
{
    ENTER(CONTEXT | UNSAFE);
    return devPtr ? release(devPtr, 1 << ON_DEVICE | 1 << MANAGED, cudaErrorInvalidValue)
                  : cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    ENTER(CONTEXT | UNSAFE);
    return ptr ? release(ptr, 1 << HOST_ALLOCATED, cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    (void)flags;
    ENTER(CONTEXT | UNSAFE);
    REFUSE_IF(!ptr || size == 0, cudaErrorInvalidValue);
    REFUSE_IF(range_at(ptr, size), cudaErrorHostMemoryAlreadyRegistered);
    range_add((struct range){ptr, size, REGISTERED, .device = current_device});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr)
{
    ENTER(CONTEXT | UNSAFE);
    return release(ptr, 1 << REGISTERED, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    ENTER(CONTEXT);
    REFUSE_IF(flags || !is_page_locked(pHost), cudaErrorInvalidValue);
    *pDevice = pHost;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    ENTER(PLAIN);
    const struct range *range = range_at(ptr, 1);
    *attributes = (struct cudaPointerAttributes){
        .type = !range                     ? cudaMemoryTypeUnregistered
                : range->kind == ON_DEVICE ? cudaMemoryTypeDevice
                : range->kind == MANAGED   ? cudaMemoryTypeManaged
                                           : cudaMemoryTypeHost,
        .device = range ? range->device : cudaInvalidDeviceId,
        .devicePointer = range ? (void *)ptr : NULL,
        .hostPointer = range && range->kind == ON_DEVICE ? NULL : (void *)ptr};
    return cudaSuccess;
}
