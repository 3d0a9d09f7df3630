/* Picks an operation's GPUs: all the GPUs that can run a request, less those that would hold the
 * others up. */
#include "device_set.h"

#include "rates.h"
#include "runtime/base/parse.h"
#include "runtime/base/types.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

#include <math.h>
#include <string.h>

/* Times slower, or times smaller. */
enum { FAR_BEHIND = 8 };

static const char *why_no_kernel(const struct request *request, enum back_end_id back_end)
{
    if (request->services[back_end].has_kernels)
        return NULL;
    return request->user_task ? "none was given; yoke_set_local can change the devices for one call"
                              : "it has no kernel for that";
}

struct obstacle obstacle_for_cores(const struct request *request)
{
    return (struct obstacle){CPU_BACK_END, why_no_kernel(request, CPU_BACK_END)};
}

static const char *why_not_on(const struct gpu *gpu, const struct request *request)
{
    if (gpu->why_unused)
        return gpu->why_unused;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (storage->on_device && gpu != gpu_for_callers_memory(storage->device))
            return "a matrix is in another GPU's memory";
    }
    if (gpu->lacks_fp64 && !is_single(request->type))
        return "the device has no FP64";
    return why_no_kernel(request, gpu->back_end);
}

/* The operands' bytes if all are dense; otherwise more than any GPU has. */
static int64_t most_bytes_of(const struct request *request)
{
    int64_t bytes = 0;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (storage->form != DENSE || is_spectral(request) || request->user_task)
            return INT64_MAX;
        bytes += storage->rows * storage->cols * element_bytes(storage->type);
    }
    return bytes;
}

/* The latest request that got GPUs. A repeat needs no new handles, kernels or workspace, so an
 * older reading of the free memory will do for it. */
static struct {
    const char *function;
    yoke_type type;
    int64_t bytes;
} latest;

static int64_t available_on(const struct gpu *gpu, const struct request *request)
{
    int64_t cap = request->settings.device_memory;
    bool repeats = request->function == latest.function && request->type == latest.type &&
                   most_bytes_of(request) == latest.bytes;
    return repeats ? gpu_memory_available_again(gpu, cap, latest.bytes)
                   : gpu_memory_available(gpu, cap);
}

/* The GPU with the least free memory sets the size of the tiles and blocks for all. */
static unsigned without_small_memory(unsigned members, const struct request *request)
{
    const int64_t ample = 4 * KIB * MIB;
    int64_t most = 0;
    FOR_EACH_GPU (gpu, members)
        most = larger(most, available_on(gpu, request));
    FOR_EACH_GPU (gpu, members)
        members &=
            available_on(gpu, request) < smaller(ample, most / FAR_BEHIND) ? ~bit_of(gpu) : ~0U;
    return members;
}

static unsigned without_slow(unsigned members, yoke_type type)
{
    double best = 0;
    FOR_EACH_GPU (gpu, members)
        best = fmax(best, gpu_relative_rate(gpu, type));
    FOR_EACH_GPU (gpu, members)
        members &= gpu_relative_rate(gpu, type) < best / FAR_BEHIND ? ~bit_of(gpu) : ~0U;
    return members;
}

/* For reproducible results, since which GPU runs a task depends on timing. */
static unsigned only_like_first(unsigned members)
{
    const struct gpu *first = gpus_next(members, NULL);
    FOR_EACH_GPU (gpu, members)
        if (gpu->back_end != first->back_end || strcmp(gpu->name, first->name) != 0)
            members &= ~bit_of(gpu);
    return members;
}

static struct device_set device_set_of(unsigned members, const struct request *request)
{
    struct device_set devices = {members, .available = members ? INT64_MAX : 0,
                                 .relative_rate = gpus_relative_rate(members, request->type)};
    FOR_EACH_GPU (gpu, members) {
        devices.available = smaller(devices.available, available_on(gpu, request));
        devices.lacks_panels |= gpu->back_end != CUDA_BACK_END;
    }
    return devices;
}

struct device_set device_set_for(const struct request *request, struct obstacle *obstacle)
{
    *obstacle = (struct obstacle){gpus.likeliest, why_no_gpu()};
    if (obstacle->why || request->settings.devices == DEVICES_CPU)
        return (struct device_set){0};
    unsigned able = 0;
    FOR_EACH_GPU (gpu, ALL_GPUS) {
        const char *why = why_not_on(gpu, request);
        able |= why ? 0 : bit_of(gpu);
        *obstacle = obstacle->why ? *obstacle : (struct obstacle){gpu->back_end, why};
    }
    /* The user's task for the cores still cuts its matrices to suit the operations that follow. */
    if (!able)
        return (struct device_set){
            .available = request->user_task ? available_on(gpus.used[0], request) : 0};
    *obstacle = (struct obstacle){gpus_next(able, NULL)->back_end, NULL};
    /* A CUDA version may have been given pointers into one device's memory. */
    if (request->user_task)
        return device_set_of(bit_of(gpus_next(able, NULL)), request);
    unsigned members = without_slow(without_small_memory(able, request), request->type);
    struct device_set devices =
        device_set_of(request->settings.reproducible ? only_like_first(members) : members, request);
    latest.function = request->function;
    latest.type = request->type;
    latest.bytes = most_bytes_of(request);
    return devices;
}

struct device_set device_set_for_any_tiles(const struct settings *settings)
{
    if (why_no_gpu())
        return (struct device_set){0};
    const struct gpu *first = gpus.used[0];
    int64_t share = gpu_memory_share(first), cap = settings->device_memory;
    return (struct device_set){.available = cap ? smaller(cap, share) : share,
                               .lacks_panels = first->back_end != CUDA_BACK_END};
}
