/* Finds OpenCL's devices, in StarPU's order, and checks that they can be used. */
#include "parts.h"

#include "runtime/machine/interpose.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>

static cl_device_id devices[MAX_GPUS_FOUND];
static void *clblast;

const char *opencl_error(int status)
{
    static _Thread_local char words[48];
    snprintf(words, sizeof words, "error %d of OpenCL or CLBlast", status);
    return status == CL_SUCCESS ? NULL : words;
}

void *opencl_find_in_clblast(const char *name)
{
    return clblast ? dlsym(clblast, name) : NULL;
}

/* 0 if the driver does not know it. Little-endian, so that it serves for narrower ones. */
static uint64_t figure(cl_device_id device, cl_device_info which)
{
    uint64_t value = 0;
    clGetDeviceInfo(device, which, sizeof value, &value, NULL);
    return value;
}

/* OpenCL tells neither the lanes of a compute unit nor the rate in FP64, and CLBlast reaches about
 * half of a peak. These are guesses, which yoke tune replaces. */
static void estimate_rates(struct gpu *gpu, cl_device_id device)
{
    enum { AMD = 0x1002, NVIDIA = 0x10de };
    uint64_t vendor = figure(device, CL_DEVICE_VENDOR_ID);
    double lanes = gpu->is_processor ? 1 : vendor == NVIDIA ? 128 : vendor == AMD ? 64 : 8;
    double units = (double)larger(1, (int64_t)figure(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    double megahertz = (double)larger(500, (int64_t)figure(device, CL_DEVICE_MAX_CLOCK_FREQUENCY));
    gpu->single_peak = lanes * units * megahertz * 1e6;
    gpu->double_peak = gpu->single_peak / (gpu->is_processor ? 2 : 8);
}

static void describe(struct gpu *gpu, cl_device_id device)
{
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof gpu->name, gpu->name, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof gpu->versions, gpu->versions, NULL);
    clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof gpu->uuid, gpu->uuid, NULL);
    gpu->memory = (int64_t)figure(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    gpu->is_processor = figure(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    gpu->lacks_fp64 = figure(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0;
    estimate_rates(gpu, device);
    if (!figure(device, CL_DEVICE_AVAILABLE))
        gpu->why_unused = "its driver says that it is not available";
    else if (!figure(device, CL_DEVICE_COMPILER_AVAILABLE))
        gpu->why_unused = "its driver has no compiler";
}

/* StarPU passes over its own platform, and exits if another cannot list its devices. */
static int find(struct gpu *found, int most, const char **why_none)
{
    enum { STARPU_PLATFORMS = 4 };
    const cl_device_type kinds =
        CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CPU;
    cl_platform_id platforms[STARPU_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;
    clGetPlatformIDs(STARPU_PLATFORMS, platforms, &platform_count);
    interpose_on_libraries(); /* on the drivers, before they start their threads */
    *why_none = platform_count ? "its drivers have no device" : "no OpenCL driver is installed";
    for (int i = 0; i < smaller(platform_count, STARPU_PLATFORMS) && count < most; i++) {
        char name[256] = "";
        cl_uint more = 0;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        cl_int status =
            strcmp(name, "SOCL Platform") == 0
                ? CL_DEVICE_NOT_FOUND
                : clGetDeviceIDs(platforms[i], kinds, most - count, devices + count, &more);
        if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND) {
            *why_none = "an OpenCL driver cannot list its devices";
            return 0;
        }
        count = (int)smaller(count + more, most);
    }
    for (int i = 0; i < count; i++) {
        found[i] = (struct gpu){OPENCL_BACK_END, i, .streams = 1};
        describe(&found[i], devices[i]);
    }
    return count;
}

static const char *open_device(struct gpu *gpu, int staging_threads, bool among_several)
{
    (void)staging_threads, (void)among_several;
    if (!clblast && !(clblast = dlopen("libclblast.so.1", RTLD_LAZY)))
        return "CLBlast (libclblast.so.1) is not installed";
    interpose_on_libraries();
    cl_device_id device = devices[gpu->number];
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, NULL) : NULL;
    if (queue)
        clReleaseCommandQueue(queue);
    if (context)
        clReleaseContext(context);
    return queue ? NULL : "its driver cannot open it";
}

cl_context opencl_context(const struct gpu *gpu)
{
    cl_context context;
    starpu_opencl_get_context(gpu->number, &context);
    return context;
}

static const char *connect_to_starpu(struct gpu *gpu)
{
    cl_device_id device;
    starpu_opencl_get_device(gpu->number, &device);
    if (device != devices[gpu->number])
        return "StarPU numbers the devices otherwise";
    return opencl_bus_open(gpu, device) ? "its driver can make no queue for copies" : NULL;
}

/* OpenCL cannot say what is free. */
static int64_t available(const struct gpu *gpu)
{
    return larger(0, gpu->memory / 4 * 3 - 256 * MIB);
}

static void drain(void *queue)
{
    clFinish(queue);
}

const struct gpu_driver opencl_driver = {.find = find,
                                         .open = open_device,
                                         .connect = connect_to_starpu,
                                         .available = available,
                                         .allocate = opencl_allocate,
                                         .free = opencl_free,
                                         .drain = drain,
                                         .flush_events = opencl_timers_flush};
