/* What the engine runs on and with. */
#include "codelets/kernels.h"
#include "runtime/engine.h"
#include "runtime/settings.h"
#include "runtime/tuning.h"

#include <hwloc.h>
#include <stdlib.h>

const char *yoke_version(void)
{
    return PACKAGE_VERSION;
}

int yoke_gpu_count(void)
{
    return !engine_start() && !engine_why_no_gpu();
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
    if (engine.joined)
        return "the program started StarPU with no more workers";
    if (engine.cpu_workers == engine.topology.cores)
        return engine.topology.why_fewer;
    return engine.cpu_workers == MAX_CPU_WORKERS ? "Yoke has no more workers than that"
                                                 : "the limits on memory or threads leave no room";
}

static void describe_devices(FILE *text)
{
    const struct gpu *gpu = &engine.gpu;
    fprintf(text, "  %-20s%s, %d worker%s\n", "CPU", engine.topology.model, engine.cpu_workers,
            engine.cpu_workers == 1 ? "" : "s");
    if (engine.cpu_workers < engine.topology.all_cores)
        fprintf(text, "  %-20s%d unused: %s\n", "other cores",
                engine.topology.all_cores - engine.cpu_workers, why_cores_are_unused());
    if (engine_why_no_gpu()) {
        fprintf(text, "  %-20snone in use: %s\n", "GPU", engine_why_no_gpu());
        return;
    }
    fprintf(text, "  %-20s%s, %.0f GiB, %d streams\n", "GPU", gpu->name,
            (double)gpu->memory / (double)(KIB * MIB), GPU_STREAMS);
    struct settings settings;
    failure_drop(settings_take(&settings, __func__));
    if (settings.devices == DEVICES_CPU)
        fprintf(text, "  %-20sunused: the setting devices is cpu\n", "");
    if (gpu->visible > 1)
        fprintf(text, "  %-20s%d unused: Yoke drives the first that CUDA shows\n", "other GPUs",
                gpu->visible - 1);
    if (gpu->stages)
        fprintf(text, "  %-20s%d threads, %.0f MiB of page-locked memory\n", "staging",
                engine.staging_threads, DIRECTIONS * (double)sizeof(struct ring) / (double)MIB);
    else
        fprintf(text, "  %-20sleft to the driver: Yoke's could not be set up\n", "staging");
}

static void describe_libraries(FILE *text)
{
    const int *starpu = engine.starpu_version;
    int runtime = engine.gpu.runtime_version, driver = engine.gpu.driver_version;
    fprintf(text, "  %-20s%d.%d.%d%s\n", "StarPU", starpu[0], starpu[1], starpu[2],
            engine.joined ? ", started by the program" : "");
    fprintf(text, "  %-20s%s\n", "hwloc", HWLOC_VERSION);
    for (int processor = 0; processor < PROCESSOR_KINDS; processor++)
        if (back_ends[processor].kernels)
            back_ends[processor].kernels->describe(text);
    if (runtime)
        fprintf(text, "  %-20s%d.%d\n", "CUDA runtime", runtime / 1000, runtime % 1000 / 10);
    if (driver)
        fprintf(text, "  %-20s%d.%d\n", "CUDA driver", driver / 1000, driver % 1000 / 10);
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
