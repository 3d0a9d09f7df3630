/* The devices, which describe themselves as H100s, with their contexts and their free memory. */
#include "parts.h"

#include <stdio.h>

enum { MULTIPROCESSORS = 132, GENERATION = 9, KILOHERTZ = 1500000 };

struct device devices[MOST_DEVICES];
int device_count;
bool managed_is_concurrent;
_Thread_local int current_device;
static int64_t memory;
static bool have_peers;

static long setting(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 0) : otherwise;
}

/* CUDA stops at the first entry that names no device. */
static int visible_among(int count)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    int visible = list ? 0 : count;
    for (char *end; list && visible < count; list = end + (*end == ','), visible++)
        if (strtoul(list, &end, 10) >= (unsigned)count || end == list)
            break;
    return visible;
}

void devices_read_environment(void)
{
    long count = setting("CUDA_STAND_IN_DEVICES", 1);
    if (count < 1 || count > MOST_DEVICES)
        die("CUDA_STAND_IN_DEVICES must be from 1 to %d", MOST_DEVICES);
    device_count = visible_among((int)count);
    memory = setting("CUDA_STAND_IN_MIB", 8192) * MIB;
    have_peers = setting("CUDA_STAND_IN_PEERS", 1);
    managed_is_concurrent = setting("CUDA_STAND_IN_CONCURRENT_MANAGED", 1);
    for (int i = 0; i < device_count; i++)
        devices[i].lacks_code = setting("CUDA_STAND_IN_NO_CODE", 0) >> i & 1;
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("CUDA_STAND_IN_REPORT");
    FILE *file = path && device_count > 0 ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    LOCKED;
    fprintf(file, "rank %ld:", setting("OMPI_COMM_WORLD_RANK", 0));
    for (int i = 0; i < device_count; i++)
        if (devices[i].has_computed)
            fprintf(file, " %d", i);
    fputc('\n', file);
    fclose(file);
}

int64_t device_free_bytes(int device)
{
    return memory - devices[device].seen.held - devices[device].taken_by_others;
}

bool device_take(int device, int64_t bytes)
{
    bool fits = bytes <= device_free_bytes(device);
    devices[device].seen.held += fits ? bytes : 0;
    return fits;
}

void expect_device(const char *function, const char *thing, int its, int expected)
{
    if (its != expected)
        die("%s: %s belongs to device %d, but is used on device %d", function, thing, its,
            expected);
}

static cudaError_t check_number(int device)
{
    return device >= 0 && device < device_count ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 0;
    ENTER(PLAIN);
    *count = device_count;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    ENTER(PLAIN);
    *device = current_device;
    return cudaSuccess;
}

/* Since CUDA 12 this makes the context. */
cudaError_t cudaSetDevice(int device)
{
    ENTER(PLAIN);
    TRY(check_number(device));
    current_device = device;
    devices[device].seen.has_context = true;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    ENTER(UNSAFE);
    devices[current_device].seen.has_context = false;
    devices[current_device].seen.resets++;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    ENTER(PLAIN);
    TRY(check_number(device));
    *prop = (struct cudaDeviceProp){.name = "CUDA stand-in",
                                    .uuid = {{(char)(device + 1)}},
                                    .totalGlobalMem = memory,
                                    .major = GENERATION,
                                    .multiProcessorCount = MULTIPROCESSORS,
                                    .pciBusID = device,
                                    .concurrentKernels = 1,
                                    .asyncEngineCount = 2,
                                    .unifiedAddressing = 1,
                                    .canMapHostMemory = 1,
                                    .managedMemory = 1,
                                    .concurrentManagedAccess = managed_is_concurrent};
    return cudaSuccess;
}

static int attribute(enum cudaDeviceAttr which)
{
    switch (which) {
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate:
        return KILOHERTZ;
    case cudaDevAttrGlobalMemoryBusWidth:
        return 5120;
    case cudaDevAttrMultiProcessorCount:
        return MULTIPROCESSORS;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return 227 * 1024;
    case cudaDevAttrComputeCapabilityMajor:
        return GENERATION;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
        return 2;
    case cudaDevAttrConcurrentManagedAccess:
        return managed_is_concurrent;
    case cudaDevAttrManagedMemory:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported:
        return 1;
    case cudaDevAttrComputeCapabilityMinor:
    case cudaDevAttrComputeMode:
    case cudaDevAttrPageableMemoryAccess:
        return 0;
    default:
        die("cudaDeviceGetAttribute lacks attribute %d: add it to %s", which, __FILE__);
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    ENTER(PLAIN);
    TRY(check_number(device));
    *value = attribute(attr);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    ENTER(PLAIN);
    TRY(check_number(device));
    snprintf(pciBusId, len, "0000:%02x:00.0", device);
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    ENTER(PLAIN);
    TRY(check_number(device));
    TRY(check_number(peerDevice));
    *canAccessPeer = have_peers && device != peerDevice;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    ENTER(CONTEXT);
    TRY(check_number(peerDevice));
    REFUSE_IF(flags || !have_peers || peerDevice == current_device, cudaErrorInvalidDevice);
    REFUSE_IF(devices[current_device].peers >> peerDevice & 1, cudaErrorPeerAccessAlreadyEnabled);
    devices[current_device].peers |= 1U << peerDevice;
    devices[peerDevice].seen.has_context = true;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    ENTER(CONTEXT);
    *free = device_free_bytes(current_device);
    *total = memory;
    return cudaSuccess;
}
