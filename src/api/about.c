/* What the engine runs on and with. */
#include "codelets/common/kernels.h"
#include "runtime/cost/tile_shape.h"
#include "runtime/cost/tuning.h"
#include "runtime/device/staging.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/settings.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/gpu_memory.h"

#include <hwloc.h>
#include <inttypes.h>
#include <math.h>

const char *yoke_version(void)
{
    return PACKAGE_VERSION;
}

int yoke_gpu_count(void)
{
    return engine_start() || why_no_gpu()
               ? 0
               : __builtin_popcount(gpus_of(CUDA_BACK_END) | gpus_of(OPENCL_BACK_END));
}

const char *yoke_tune_file(void)
{
    const char *why_not = engine_start();
    if (!why_not && !tuning_path())
        why_not = "neither XDG_CACHE_HOME nor HOME names a folder";
    if (why_not)
        report(YOKE_SYSTEM_ERROR, "%s: %s", __func__, why_not);
    return why_not ? NULL : tuning_path();
}

static const char *why_cores_are_unused(void)
{
    if (resources.joined)
        return "the program started StarPU with no more workers";
    if (resources.cpu_workers == resources.topology.cores)
        return resources.topology.why_fewer;
    return resources.cpu_workers == MAX_CPU_WORKERS
               ? "Yoke has no more workers than that"
               : "the limits on memory or threads leave no room";
}

static void describe_gpu(FILE *text, const struct gpu *gpu)
{
    fprintf(text, "  %-20s%s, %.0f GiB%s", gpu->label, gpu->name,
            (double)gpu->memory / (double)(KIB * MIB), gpu->lacks_fp64 ? ", no FP64" : "");
    if (gpu->why_unused) {
        fprintf(text, "\n  %-20sunused: %s\n", "", gpu->why_unused);
        return;
    }
    fprintf(text, ", %d stream%s\n", gpu->streams, gpu->streams == 1 ? "" : "s");
    if (gpu->sharers > 1)
        fprintf(text,
                "  %-20sshared by %d ranks: this one's tiles take up to %.0f MiB, unless "
                "device_memory is set\n",
                "", gpu->sharers, (double)gpu_memory_share(gpu) / (double)MIB);
    if (gpu->staging_threads)
        fprintf(text, "  %-20sstaging: %d threads, %.0f MiB of page-locked memory\n", "",
                gpu->staging_threads, DIRECTIONS * (double)sizeof(struct ring) / (double)MIB);
    else
        fprintf(text, "  %-20sstaging: left to the driver\n", "");
    FOR_EACH_GPU (peer, gpu->peers)
        fprintf(text, "  %-20scopies directly to %s\n", "", peer->label);
}

/* With a full list there may be more devices, and OpenCL's are then not even counted. */
static void describe_unlisted(FILE *text, enum back_end_id id)
{
    bool is_full = gpus.seen[id] >= MAX_FOUND_EACH;
    if (is_full)
        fprintf(text, "  %-20sYoke looks at no device past %s:%d\n", "", back_end_names[id],
                MAX_FOUND_EACH - 1);
    for (int number = is_full ? MAX_FOUND_EACH : gpus.seen[id]; number < 64; number++)
        if (gpu_choice_numbers(id) >> number & 1)
            fprintf(text, "  %-20sthe setting gpus names %s:%d, which is %s\n", "",
                    back_end_names[id], number, is_full ? "past that" : "not there");
}

/* What keeps work from GPUs that are open. */
static void describe_limits(FILE *text)
{
    struct settings settings;
    failure_unref(settings_take(&settings, __func__));
    int64_t order = settings.tile ? settings.tile : SMALLEST_TILE;
    double least = memory_for_tiles((struct shape){order, order}, YOKE_F64);
    if (settings.devices == DEVICES_CPU)
        fprintf(text, "  %-20sunused: the setting devices is cpu\n", "");
    else if (settings.device_memory && (double)settings.device_memory < least)
        fprintf(text,
                "  %-20sdevice_memory is too small: tiles of order %" PRId64 " need %.1f MiB in "
                "FP64, so their work %s\n",
                "", order, ceil(10 * least / (double)MIB) / 10,
                settings.devices == DEVICES_GPU ? "fails, since devices is gpu"
                                                : "runs on the cores");
}

static void describe_devices(FILE *text)
{
    const struct local_ranks *ranks = &resources.topology.ranks;
    if (ranks->count > 1)
        fprintf(text, "  %-20s%d of the %d on this machine\n", "rank", ranks->rank, ranks->count);
    fprintf(text, "  %-20s%s, %d worker%s\n", "CPU", resources.topology.model,
            resources.cpu_workers, resources.cpu_workers == 1 ? "" : "s");
    if (resources.cpu_workers < resources.topology.all_cores)
        fprintf(text, "  %-20s%d unused: %s\n", "other cores",
                resources.topology.all_cores - resources.cpu_workers, why_cores_are_unused());
    if (why_no_gpu()) {
        fprintf(text, "  %-20snone in use: %s\n", "GPU", why_no_gpu());
    } else {
        fprintf(text, "  %-20s%d in use\n", "GPU", yoke_gpu_count());
        describe_limits(text);
    }
    for (enum back_end_id id = CUDA_BACK_END; id < BACK_ENDS; id++)
        describe_unlisted(text, id);
    for (int i = 0; i < gpus.found_count; i++)
        describe_gpu(text, &gpus.found[i]);
}

static void describe_libraries(FILE *text)
{
    const int *starpu = resources.version_of_starpu;
    fprintf(text, "  %-20s%d.%d.%d%s\n", "StarPU", starpu[0], starpu[1], starpu[2],
            resources.joined ? ", started by the program" : "");
    fprintf(text, "  %-20s%s\n", "hwloc", HWLOC_VERSION);
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++)
        if (back_ends[id].kernels)
            back_ends[id].kernels->describe(text);
}

char *yoke_describe(void)
{
    const char *why_not_started = engine_start();
    char *description;
    size_t length;
    FILE *text = open_memstream(&description, &length);
    if (!text)
        return NULL;
    fprintf(text, "Yoke %s\n\nDevices\n", yoke_version());
    if (why_not_started)
        fprintf(text, "  none, because the engine could not start: %s\n", why_not_started);
    else
        describe_devices(text);
    fputs("\nLibraries\n", text);
    describe_libraries(text);
    fputs("\nSettings\n", text);
    settings_describe(text);
    if (!why_not_started) {
        fputs("\nTune cache\n", text);
        tuning_describe(text);
    }
    return fclose(text) == 0 ? description : NULL;
}
