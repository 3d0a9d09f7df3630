/* The few functions of CUDA's driver that Yoke calls. The runtime's codes for errors are the
 * driver's too. Yoke looks for the driver by its file's name, so the stand-in is libcuda.so. */
#include "parts.h"

#include <cuda.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ENTER_DRIVER                                                                               \
    LOCKED;                                                                                        \
    cudaError_t refusal = admit(__func__, PLAIN);                                                  \
    if (refusal)                                                                                   \
    return (CUresult)refusal

static _Atomic uint32_t *counter_at(const char *function, CUstream stream, CUdeviceptr address)
{
    _Atomic uint32_t *counter = (_Atomic uint32_t *)address; // NOLINT(performance-no-int-to-ptr)
    expect_device(function, "the stream", stream_of(stream)->device, current_device);
    if (!range_at(counter, 1))
        die("%s: %p is pageable or freed", function, (void *)counter);
    return counter;
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value, unsigned flags)
{
    ENTER_DRIVER;
    if (flags != CU_STREAM_WAIT_VALUE_GEQ)
        die("%s lacks the flags %u", __func__, flags);
    const struct job job = {.counter = counter_at(__func__, stream, addr), .count = value};
    return (CUresult)queue(stream_of(stream), job);
}

struct store {
    _Atomic uint32_t *counter;
    uint32_t value;
};

static void store(void *data)
{
    const struct store *due = data;
    reach(due->counter, sizeof *due->counter);
    *due->counter = due->value;
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value, unsigned flags)
{
    (void)flags;
    ENTER_DRIVER;
    const struct store due = {counter_at(__func__, stream, addr), value};
    return (CUresult)queue(stream_of(stream), JOB(store, due));
}

static int attribute_of(const struct range *range, CUpointer_attribute which)
{
    switch (which) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return !range ? 0 : range->kind <= MANAGED ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return range && range->kind == MANAGED;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return range ? range->device : CU_DEVICE_INVALID;
    default:
        die("cuPointerGetAttributes lacks attribute %d: add it to %s", which, __FILE__);
    }
}

static bool is_inherited;

static void note_fork(void)
{
    is_inherited = device_count > 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

/* Before the runtime's first call the driver has not started, and this does not start it. A child
 * of a process in which it had started gets the same answer, whoever held the lock. */
// NOLINTNEXTLINE(readability-non-const-parameter)
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    if (device_count == 0 || is_inherited)
        return CUDA_ERROR_NOT_INITIALIZED;
    ENTER_DRIVER;
    const struct range *range = range_at((void *)ptr, 1); // NOLINT(performance-no-int-to-ptr)
    for (unsigned i = 0; i < numAttributes; i++)
        if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
            *(CUdeviceptr *)data[i] = range ? ptr : 0;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)data[i] = range ? (CUdeviceptr)range->start : 0;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)data[i] = range ? range->bytes : 0;
        else
            *(int *)data[i] = attribute_of(range, attributes[i]);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER_DRIVER;
    *device = ordinal;
    return ordinal >= 0 && ordinal < device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    return (CUresult)cudaDeviceGetAttribute(pi, (enum cudaDeviceAttr)attrib, dev);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    ENTER_DRIVER;
    *flags = 0;
    *active = devices[dev].seen.has_context;
    return CUDA_SUCCESS;
}

/* A second context has nothing of its own here, except that unlocking in it waits for no copy. */
static _Thread_local bool in_own_context;

static CUresult create_context(CUcontext *context, const void *affinities, int count,
                               unsigned flags, CUdevice device)
{
    (void)affinities, (void)count, (void)flags;
    LOCKED;
    cudaError_t refusal = admit("cuCtxCreate", UNSAFE);
    *context = (CUcontext)&devices[device];
    in_own_context = !refusal;
    return (CUresult)refusal;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    (void)limit, (void)value;
    if (!in_own_context)
        die("%s would change the program's context", __func__);
    return CUDA_SUCCESS;
}

/* As the kernel does, it refuses pages that cannot be written. */
static CUresult lock_pages(void *start, size_t bytes, unsigned flags)
{
    (void)flags;
    LOCKED;
    cudaError_t refusal = admit("cuMemHostRegister", UNSAFE);
    if (refusal || range_at(start, bytes))
        return refusal ? (CUresult)refusal : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    size_t within_page = (uintptr_t)start % getpagesize();
    if (madvise((char *)start - within_page, within_page + bytes, MADV_POPULATE_WRITE) != 0)
        return CUDA_ERROR_INVALID_VALUE;
    range_add((struct range){start, bytes, REGISTERED, .device = current_device});
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p)
{
    ENTER_DRIVER;
    struct range *range = range_at(p, 1);
    if (!range || range->start != p || range->kind != REGISTERED)
        die("%s: no lock begins at %p", __func__, p);
    if (!in_own_context)
        wait_for_device(range->device);
    range_remove(range);
    return CUDA_SUCCESS;
}

static cudaError_t find(const char *symbol, void **function,
                        enum cudaDriverEntryPointQueryResult *result)
{
    *function = strcmp(symbol, "cuStreamWaitValue32") == 0    ? (void *)cuStreamWaitValue32
                : strcmp(symbol, "cuStreamWriteValue32") == 0 ? (void *)cuStreamWriteValue32
                : strcmp(symbol, "cuCtxCreate") == 0          ? (void *)create_context
                : strcmp(symbol, "cuMemHostRegister") == 0    ? (void *)lock_pages
                                                              : dlsym(RTLD_DEFAULT, symbol);
    if (!*function)
        die("it lacks %s: add it to %s", symbol, __FILE__);
    if (result)
        *result = cudaDriverEntryPointSuccess;
    return cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus)
{
    (void)cudaVersion;
#else
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *driverStatus)
{
#endif
    (void)flags;
    ENTER(PLAIN);
    return find(symbol, funcPtr, driverStatus);
}

/* The drop-in looks for the driver's device file before it loads the engine. */
int access(const char *name, int type)
{
    return strcmp(name, "/dev/nvidiactl") == 0 ? 0 : faccessat(AT_FDCWD, name, type, 0);
}
