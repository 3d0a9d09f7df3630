/* Yoke with other settings, as its own baseline. */
#include "cli/bench/bench.h"

static const char *run_with(const char *setting, const char *value, struct run *run)
{
    yoke_set_local(setting, value);
    const char *error = run_yoke(run);
    yoke_set_local(setting, NULL);
    return error;
}

const char *run_on_cores(struct run *run)
{
    return run_with("devices", "cpu", run);
}

const char *run_on_gpu(struct run *run)
{
    return run_with("devices", "gpu", run);
}

const char *run_uncapped(struct run *run)
{
    return run_with("device_memory", "auto", run);
}

const char *run_native(struct run *run)
{
    return run_with("arithmetic", "native", run);
}

static bool is_on(const char *setting)
{
    return *yoke_get(setting) == '1';
}

/* With the timeline and the profile. StarPU's own trace cannot be switched within a process. */
const char *run_traced(struct run *run)
{
    if (*yoke_get("trace") || is_on("profile"))
        return "Yoke's own runs are traced or profiled already";
    char path[32];
    FILE *file = tmpfile();
    if (!file)
        return "no temporary file could be made";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    const char *error =
        yoke_set("trace", path) || yoke_set("profile", "1") ? yoke_last_message() : run_yoke(run);
    yoke_set("profile", NULL);
    yoke_set("trace", NULL);
    fclose(file);
    return error;
}

const char *run_reproducible(struct run *run)
{
    if (is_on("reproducible"))
        return "Yoke's own runs are reproducible already";
    yoke_set("reproducible", "1");
    const char *error = run_yoke(run);
    yoke_set("reproducible", NULL);
    return error;
}

const char *run_untuned(struct run *run)
{
    if (!is_on("tuning"))
        return "Yoke's own runs are untuned already";
    yoke_set("tuning", "0");
    const char *error = run_yoke(run);
    yoke_set("tuning", NULL);
    return error;
}
