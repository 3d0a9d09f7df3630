/* Finds the GPU, and checks that it can be used. */
#include "parts.h"

#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

static const char *_Atomic fault;

const char *gpu_fault(void)
{
    return fault;
}

const char *gpu_take_error(void)
{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess || error == cudaErrorNotReady ? NULL : cudaGetErrorString(error);
}

void note_fault(cudaError_t error)
{
    if (error != cudaSuccess)
        fault = cudaGetErrorString(error);
}

static int attribute(enum cudaDeviceAttr which)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

static cudaError_t describe(struct gpu *gpu)
{
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    if (error != cudaSuccess)
        return error;
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->memory = (int64_t)properties.totalGlobalMem;

    bool narrow = properties.major == 7 || (properties.major == 8 && properties.minor == 0);
    int ratio = (int)larger(1, attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio));
    bool double_tensor_cores = ratio == 2 && properties.major >= 8;
    gpu->single_peak = 2.0 * (narrow ? 64 : 128) * properties.multiProcessorCount * 1e3 *
                       attribute(cudaDevAttrClockRate);
    gpu->double_peak = gpu->single_peak / ratio * (double_tensor_cores ? 2 : 1);
    return cudaSuccess;
}

static const char *try_to_open(struct gpu *gpu, int staging_threads)
{
    cudaRuntimeGetVersion(&gpu->runtime_version);
    cudaDriverGetVersion(&gpu->driver_version);
    for (libraryPropertyType part = MAJOR_VERSION; part <= PATCH_LEVEL; part++) {
        int number = 0;
        cublasGetProperty(part, &number);
        gpu->blas_version = 100 * gpu->blas_version + number;
    }
    cudaError_t error = cudaGetDeviceCount(&gpu->visible);
    if (error != cudaSuccess)
        gpu->visible = 0;
    if (gpu->driver_version == 0)
        return "no NVIDIA driver (libcuda.so.1) is installed";
    if (error == cudaErrorNoDevice && getenv("CUDA_VISIBLE_DEVICES"))
        return "CUDA_VISIBLE_DEVICES names no GPU that is there";
    if (error == cudaSuccess)
        error = cudaSetDevice(0);
    if (error == cudaSuccess)
        error = cudaFree(NULL); /* makes the context, which fails if another process holds it */
    if (error == cudaSuccess)
        error = describe(gpu);
    if (error == cudaSuccess)
        error = device_memory_open();
    if (error == cudaSuccess)
        error = lanes_open();
    if (error == cudaSuccess)
        error = bus_open(staging_threads, &gpu->stages);
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

void gpu_open(struct gpu *gpu, int staging_threads)
{
    gpu->why_not = try_to_open(gpu, staging_threads);
    gpu->usable = !gpu->why_not;
}

/* An error is cleared, so that the program's own next check does not find it. */
bool gpu_lock_pages(void *memory, size_t bytes)
{
    if (cudaHostRegister(memory, bytes, cudaHostRegisterPortable) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

void gpu_unlock_pages(void *memory)
{
    if (cudaHostUnregister(memory) != cudaSuccess)
        cudaGetLastError();
}
