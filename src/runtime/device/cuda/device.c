/* Finds CUDA's GPUs, and checks that they can be used. */
#include "parts.h"

#include "runtime/base/environment.h"
#include "runtime/machine/interpose.h"
#include "runtime/machine/threads.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cuda_take_error(void)
{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess || error == cudaErrorNotReady ? NULL : cudaGetErrorString(error);
}

void note_fault(cudaError_t error)
{
    if (error != cudaSuccess)
        gpus_note_fault(cudaGetErrorString(error));
}

/* While any thread captures a graph in the global mode, most calls that wait or poll fail on every
 * thread that is not in this mode, and spoil the capture. Yoke's streams are never captured. */
void ignore_captures(void)
{
    static _Thread_local bool is_relaxed;
    if (!is_relaxed && is_engine_thread())
        cudaThreadExchangeStreamCaptureMode(
            &(enum cudaStreamCaptureMode){cudaStreamCaptureModeRelaxed});
    is_relaxed = true;
}

int device_enter(const struct gpu *gpu)
{
    int previous = gpu->number;
    cudaGetDevice(&previous);
    if (previous != gpu->number)
        cudaSetDevice(gpu->number);
    ignore_captures();
    return previous;
}

/* Going back to a device that is not in use would make a context on it. */
void device_leave(const struct gpu *gpu, int previous)
{
    if (previous == gpu->number)
        return;
    FOR_EACH_GPU (other, gpus_of(CUDA_BACK_END))
        if (other->number == previous)
            cudaSetDevice(previous);
}

bool driver_function(const char *name, void **function)
{
    enum { CUDA_12 = 12000 };
#if CUDART_VERSION >= 12050
    return cudaGetDriverEntryPointByVersion(name, function, CUDA_12, cudaEnableDefault, NULL) ==
               cudaSuccess &&
           *function;
#else
    return cudaGetDriverEntryPoint(name, function, cudaEnableDefault, NULL) == cudaSuccess &&
           *function;
#endif
}

static int attribute(const struct gpu *gpu, enum cudaDeviceAttr which)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, which, gpu->number);
    return value;
}

static void describe_versions(struct gpu *gpu)
{
    int runtime = 0, driver = 0, blas = 0;
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    for (libraryPropertyType part = MAJOR_VERSION; part <= PATCH_LEVEL; part++) {
        int number = 0;
        cublasGetProperty(part, &number);
        blas = 100 * blas + number;
    }
    snprintf(gpu->versions, sizeof gpu->versions, "%d|%d|%d", driver, runtime, blas);
}

/* Dense operations of a multiprocessor's tensor cores, from NVIDIA's data sheets. Other cards have
 * none for INT8, or few, as the B300 has. */
static double int8_operations_a_cycle(int major, int minor)
{
    switch (10 * major + minor) {
    case 75:
    case 86:
    case 89:
    case 120:
    case 121:
        return 2048;
    case 80:
        return 4096;
    case 90:
        return 8192;
    case 100:
        return 16384;
    default:
        return 0;
    }
}

static const char *describe(struct gpu *gpu)
{
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, gpu->number);
    if (error != cudaSuccess)
        return cudaGetErrorString(error);
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    memcpy(gpu->uuid, properties.uuid.bytes, sizeof gpu->uuid);
    gpu->memory = (int64_t)properties.totalGlobalMem;
    describe_versions(gpu);

    bool narrow = properties.major == 7 || (properties.major == 8 && properties.minor == 0);
    int ratio = (int)larger(1, attribute(gpu, cudaDevAttrSingleToDoublePrecisionPerfRatio));
    bool double_tensor_cores = ratio == 2 && properties.major >= 8;
    const double cycles =
        1e3 * properties.multiProcessorCount * attribute(gpu, cudaDevAttrClockRate);
    gpu->single_peak = 2 * (narrow ? 64 : 128) * cycles;
    gpu->int8_peak = int8_operations_a_cycle(properties.major, properties.minor) * cycles;
    gpu->memory_peak = 2e3 * attribute(gpu, cudaDevAttrMemoryClockRate) *
                       attribute(gpu, cudaDevAttrGlobalMemoryBusWidth) / 8;
    gpu->double_peak = gpu->single_peak / ratio * (double_tensor_cores ? 2 : 1);
    return NULL;
}

static int find(struct gpu *found, int most, const char **why_none)
{
    int driver = 0, count = 0;
    if (dlopen("libcuda.so.1", RTLD_LAZY)) /* as the runtime is about to */
        interpose_on_libraries();
    cudaDriverGetVersion(&driver);
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess || count == 0) {
        *why_none = driver == 0 ? "no NVIDIA driver (libcuda.so.1) is installed"
                    : error == cudaErrorNoDevice && environment_get("CUDA_VISIBLE_DEVICES")
                        ? "CUDA_VISIBLE_DEVICES names no GPU that is there"
                        : cudaGetErrorString(error ? error : cudaErrorNoDevice);
        return 0;
    }
    for (int i = 0; i < smaller(count, most); i++) {
        found[i] = (struct gpu){CUDA_BACK_END, i, .streams = GPU_STREAMS};
        found[i].why_unused = describe(&found[i]);
    }
    return count;
}

static void let_read(struct gpu *owner, const struct gpu *reader)
{
    int can = 0;
    cudaDeviceCanAccessPeer(&can, reader->number, owner->number);
    owner->peers |= can && device_memory_share(owner, reader) ? bit_of(reader) : 0;
}

/* It copies nothing. A GPU that cannot run it can run none of this build's kernels. */
static cudaError_t try_kernel(void)
{
    cudaStream_t stream;
    cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (error != cudaSuccess)
        return error;
    error = launch_triangle_copy((struct triangle_copy){.cols.end = 1}, stream);
    error = error ? error : cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    return error;
}

static void adopt_thread(const struct gpu *gpu)
{
    device_enter(gpu);
}

static const char *open_device(struct gpu *gpu, int staging_threads, bool among_several)
{
    cudaError_t error = cudaSetDevice(gpu->number);
    if (error == cudaSuccess) {
        ignore_captures();
        error = cudaFree(NULL); /* makes the context, which fails if another process holds it */
    }
    if (error == cudaSuccess)
        error = try_kernel();
    if (error == cudaSuccess)
        error = device_memory_open(gpu);
    if (error == cudaSuccess)
        error = streams_open(gpu);
    if (error == cudaSuccess)
        error = bus_open(gpu, staging_threads, among_several);
    size_t free_bytes, all_bytes; /* StarPU aborts if it cannot make its streams and events */
    if (error == cudaSuccess && cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess &&
        free_bytes < 32UL * MIB)
        error = cudaErrorMemoryAllocation;
    FOR_EACH_GPU (earlier, error == cudaSuccess ? gpus_of(CUDA_BACK_END) : 0) {
        let_read(gpu, earlier);
        let_read(earlier, gpu);
    }
    cudaGetLastError();
    if (error == cudaErrorNoKernelImageForDevice)
        return "this build of Yoke has no code for its architecture";
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static void drain(void *stream)
{
    note_fault(cudaStreamSynchronize(stream));
    cudaGetLastError();
}

const struct gpu_driver cuda_driver = {.find = find,
                                       .open = open_device,
                                       .adopt_thread = adopt_thread,
                                       .available = device_memory_available,
                                       .spare = device_memory_spare,
                                       .allocate = device_memory_allocate,
                                       .free = device_memory_free,
                                       .trim = device_memory_trim,
                                       .drain = drain,
                                       .flush_events = timers_flush};
