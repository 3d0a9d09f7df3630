/* Takes the registrations and launches that nvcc generates, and queues the kernels' host versions.
 */
#include "kernels.h"

enum { MOST_KERNELS = 1024, MOST_BLOCKS_ACROSS = 65535, MOST_THREADS = 1024 };

static struct registered {
    const void *function;
    const char *mangled;
} registered[MOST_KERNELS];
static int registered_count;

static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} pushed;

static const char *mangled_name_of(const void *function)
{
    for (int i = registered_count - 1; i >= 0; i--)
        if (registered[i].function == function)
            return registered[i].mangled;
    die("a kernel is launched that was never registered");
}

static const struct host_kernel *host_version_of(const char *mangled)
{
    const struct host_kernel *const tables[] = {band_kernels,        elementwise_kernels,
                                                elimination_kernels, factor_kernels,
                                                product_kernels,     swap_kernels};
    char *name;
    size_t length = strtoul(mangled + strcspn(mangled, "0123456789"), &name, 10);
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const struct host_kernel *kernel = tables[i]; kernel->name; kernel++)
            if (strlen(kernel->name) == length && strncmp(kernel->name, name, length) == 0)
                return kernel;
    die("it lacks the kernel %s: see tests/cuda_stand_in/kernels.h", mangled);
}

struct launch {
    const struct host_kernel *kernel;
    void *arguments[MOST_PARAMETERS];
};

static void run(void *data)
{
    const struct launch *launch = data;
    launch->kernel->run(launch->arguments);
    for (int i = 0; i < MOST_PARAMETERS; i++)
        free(launch->arguments[i]);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    (void)sharedMem;
    ENTER(CONTEXT | CODE);
    const char *mangled = mangled_name_of(func);
    stream = stream_of(stream);
    expect_device(mangled, "the stream", stream->device, current_device);
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    REFUSE_IF(!gridDim.x || !gridDim.y || !gridDim.z || gridDim.y > MOST_BLOCKS_ACROSS ||
                  gridDim.z > MOST_BLOCKS_ACROSS || !threads || threads > MOST_THREADS,
              cudaErrorInvalidConfiguration);
    struct launch launch = {.kernel = host_version_of(mangled)};
    for (int i = 0; i < MOST_PARAMETERS && launch.kernel->sizes[i]; i++)
        launch.arguments[i] = copy_of(args[i], launch.kernel->sizes[i]);
    struct job job = JOB(run, launch);
    job.function = mangled;
    return noted(queue(stream, job));
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream)
{
    return cudaLaunchKernel(func, gridDim, blockDim, args, sharedMem, stream);
}

/* This loads a kernel, so it too fails on a device without code. */
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    (void)func;
    ENTER(CONTEXT | CODE);
    *attr = (struct cudaFuncAttributes){.maxThreadsPerBlock = MOST_THREADS};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    (void)func, (void)attr, (void)value;
    ENTER(CONTEXT | CODE);
    return cudaSuccess;
}

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's names. Unused trailing parameters are left out.
void **__cudaRegisterFatBinary(void)
{
    static void *module;
    return &module;
}

void __cudaRegisterFatBinaryEnd(void)
{
}

void __cudaUnregisterFatBinary(void)
{
}

void __cudaRegisterVar(void)
{
}

void __cudaRegisterFunction(void **module, const void *function, const char *mangled)
{
    (void)module;
    LOCKED;
    if (registered_count == MOST_KERNELS)
        die("there are more than %d kernels", MOST_KERNELS);
    registered[registered_count++] = (struct registered){function, mangled};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    pushed = (struct configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream)
{
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = pushed.shared;
    *stream = pushed.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *function)
{
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}
// NOLINTEND(bugprone-reserved-identifier)
