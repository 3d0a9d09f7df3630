/* What happens at the start of every call, and the thread's last error. */
#include "parts.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cudaError_t last_error;
static bool started, inherited;

void die(const char *format, ...)
{
    char sentence[512];
    va_list values;
    va_start(values, format);
    vsnprintf(sentence, sizeof sentence, format, values); // NOLINT(clang-analyzer-valist.*)
    va_end(values);
    dprintf(STDERR_FILENO, "CUDA stand-in: %s\n", sentence);
    abort();
}

void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes + !bytes);
    if (!memory)
        die("the host has no memory left");
    return memory;
}

static void after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    inherited = true;
}

cudaError_t admit(const char *function, unsigned traits)
{
    if (!started) {
        started = true;
        devices_read_environment();
        faults_read_environment();
        pthread_atfork(NULL, NULL, after_fork);
    }
    if (!function)
        return cudaSuccess;
    cudaError_t error = fault_for(function);
    if (inherited) /* as with CUDA, a child cannot use what its parent has started */
        return cudaErrorInitializationError;
    if (device_count == 0)
        return cudaErrorNoDevice;
    if (!error && (traits & UNSAFE))
        error = capture_check_unsafe_call();
    if (!error && (traits & CONTEXT))
        devices[current_device].seen.has_context = true;
    if (!error && (traits & CODE) && devices[current_device].lacks_code)
        error = cudaErrorNoKernelImageForDevice;
    return error;
}

cudaError_t noted(cudaError_t error)
{
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}
