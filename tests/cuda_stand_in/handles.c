/* The libraries' handles. Each belongs to a device, and takes some of its memory. */
#include "libraries.h"
#include <string.h>

struct handle {
    int device;
    int64_t bytes;
    cudaStream_t stream;
};

static cudaError_t create(const char *function, void *result, int64_t bytes)
{
    LOCKED;
    cudaError_t error = admit(function, CONTEXT | UNSAFE);
    if (error || !device_take(current_device, bytes))
        return error ? error : cudaErrorMemoryAllocation;
    *(void **)result =
        copy_of(&(struct handle){current_device, bytes, NULL}, sizeof(struct handle));
    return cudaSuccess;
}

static cudaError_t check(const char *function, const struct handle *handle, unsigned traits)
{
    cudaError_t error = admit(function, traits);
    if (error || !handle)
        return error ? error : cudaErrorInitializationError;
    expect_device(function, "the handle", handle->device, current_device);
    return cudaSuccess;
}

/* As the libraries do, this waits for the device. */
static cudaError_t destroy(const char *function, void *given)
{
    LOCKED;
    struct handle *handle = given;
    cudaError_t error = check(function, handle, UNSAFE);
    if (error)
        return error;
    wait_for_device(handle->device);
    device_take(handle->device, -handle->bytes);
    free(handle);
    return cudaSuccess;
}

static cudaError_t set_stream(const char *function, void *given, cudaStream_t stream)
{
    LOCKED;
    struct handle *handle = given;
    cudaError_t error = check(function, handle, PLAIN);
    if (error)
        return error;
    expect_device(function, "the stream", stream_of(stream)->device, handle->device);
    handle->stream = stream;
    return cudaSuccess;
}

cudaError_t handle_check(const char *function, const void *handle)
{
    LOCKED;
    if (!handle && strstr(function, "cusolver")) /* its potrf_bufferSize crashes on one */
        die("%s is given a null handle", function);
    return check(function, handle, PLAIN);
}

cudaError_t handle_queue(const void *handle, struct job job, bool waits)
{
    LOCKED;
    cudaError_t error = check(job.function, handle, waits ? CODE | UNSAFE : CODE);
    if (error) {
        free(job.data);
        return error;
    }
    cudaStream_t stream = stream_of(((const struct handle *)handle)->stream);
    error = queue(stream, job);
    if (waits)
        wait_until(end_of(stream));
    return error;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define LIBRARY(name, PREFIX, Status, Handle, Create, Destroy, SetStream, GetStream, bytes)        \
    Status name##_status(cudaError_t error)                                                        \
    {                                                                                              \
        return error == cudaSuccess                       ? PREFIX##_STATUS_SUCCESS                \
               : error == cudaErrorMemoryAllocation       ? PREFIX##_STATUS_ALLOC_FAILED           \
               : error == cudaErrorInitializationError    ? PREFIX##_STATUS_NOT_INITIALIZED        \
               : error == cudaErrorNoKernelImageForDevice ? PREFIX##_STATUS_ARCH_MISMATCH          \
                                                          : PREFIX##_STATUS_EXECUTION_FAILED;      \
    }                                                                                              \
    Status Create(Handle *handle)                                                                  \
    {                                                                                              \
        return name##_status(create(__func__, handle, bytes));                                     \
    }                                                                                              \
    Status Destroy(Handle handle)                                                                  \
    {                                                                                              \
        return name##_status(destroy(__func__, handle));                                           \
    }                                                                                              \
    Status SetStream(Handle handle, cudaStream_t stream)                                           \
    {                                                                                              \
        return name##_status(set_stream(__func__, handle, stream));                                \
    }                                                                                              \
    Status GetStream(Handle handle, cudaStream_t *stream)                                          \
    {                                                                                              \
        cudaError_t error = handle_check(__func__, handle);                                        \
        *stream = error ? NULL : ((const struct handle *)handle)->stream;                          \
        return name##_status(error);                                                               \
    }

LIBRARY(blas, CUBLAS, cublasStatus_t, cublasHandle_t, cublasCreate, cublasDestroy, cublasSetStream,
        cublasGetStream, 32 * MIB)
LIBRARY(solver, CUSOLVER, cusolverStatus_t, cusolverDnHandle_t, cusolverDnCreate, cusolverDnDestroy,
        cusolverDnSetStream, cusolverDnGetStream, 32 * MIB)
LIBRARY(sparse, CUSPARSE, cusparseStatus_t, cusparseHandle_t, cusparseCreate, cusparseDestroy,
        cusparseSetStream, cusparseGetStream, 2 * MIB)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

/* TF32 is only ever allowed, so it is right not to use it. */
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    (void)mode;
    return blas_status(handle_check(__func__, handle));
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes)
{
    cudaError_t error = handle_check(__func__, handle);
    running_on = current_device;
    running_for = __func__;
    if (!error)
        reach(workspace, workspaceSizeInBytes);
    return blas_status(error);
}
