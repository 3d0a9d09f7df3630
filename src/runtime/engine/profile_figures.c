/* Turns the profile's sums and the drop-ins' forwarded calls into totals. */
#include "profile_figures.h"

#include "dropin_hook.h"
#include "runtime/base/parse.h"
#include "runtime/machine/resources.h"

#include <stdlib.h>

static const char *const names[FIGURES + 1] = {
    [SECONDS] = "seconds",
    [BUSY_SECONDS] = "busy_seconds",
    [CALLS] = "calls",
    [FAILED_CALLS] = "failed_calls",
    [NO_ROUTE_CALLS] = "no_route_calls",
    [FORWARDED_CALLS] = "forwarded_calls",
    [FORWARDED_SECONDS] = "forwarded_seconds",
    [STARTUP_SECONDS] = "startup_seconds",
    [ALLOCATION_SECONDS] = "allocation_seconds",
    [STAGING_SECONDS] = "staging_seconds",
    [LOCKING_SECONDS] = "locking_seconds",
    [UNLOCKING_SECONDS] = "unlocking_seconds",
    [UPLOAD_SECONDS] = "upload_seconds",
    [DOWNLOAD_SECONDS] = "download_seconds",
    [COPY_SECONDS] = "copy_seconds",
    [HIDDEN_COPY_SECONDS] = "hidden_copy_seconds",
    [CPU_SECONDS] = "cpu_seconds",
    [GPU_SECONDS] = "gpu_seconds",
};

static void add_forwarded(struct figures *figures)
{
    struct profile *profile = figures->profile;
    for (int i = 0; i < DROPINS; i++) {
        const struct forwarded_calls *forwarded = dropin_forwarded_calls(i);
        if (forwarded)
            forwarded_add_up(forwarded, &figures->forwarded);
        if (!forwarded || !forwarded->first)
            continue;
        profile->first =
            profile->first ? smaller(profile->first, forwarded->first) : forwarded->first;
        profile->last = larger(profile->last, forwarded->last);
    }
    figures->of[FORWARDED_CALLS] = figures->forwarded.calls;
    figures->of[FORWARDED_SECONDS] = figures->forwarded.seconds;
}

static double seconds_on(const struct profile *profile, enum cost cost, int threads)
{
    return 1e-9 * (double)profile->spent[cost].nanoseconds / (double)larger(1, threads);
}

struct figures profile_figures(void)
{
    const unsigned up = 1 << UPLOADING, down = 1 << DOWNLOADING, computing = 1 << COMPUTING;
    struct figures figures = {.profile = profile_copy()};
    struct profile *profile = figures.profile;
    if (!profile)
        return figures;
    add_forwarded(&figures);
    double *of = figures.of;
    of[SECONDS] = 1e-9 * (double)(profile->last - profile->first);
    of[BUSY_SECONDS] = 1e-9 * (double)profile->all.nanoseconds;
    of[CALLS] = (double)profile->all.calls;
    of[FAILED_CALLS] = (double)profile->all.failed;
    of[NO_ROUTE_CALLS] = (double)profile->no_route;
    of[STARTUP_SECONDS] = seconds_on(profile, STARTUP, 1);
    of[ALLOCATION_SECONDS] = seconds_on(profile, ALLOCATION, 1);
    of[STAGING_SECONDS] = seconds_on(profile, STAGING, resources.staging_threads);
    of[LOCKING_SECONDS] = seconds_on(profile, LOCKING, 1);
    of[UNLOCKING_SECONDS] = seconds_on(profile, UNLOCKING, 1);
    of[CPU_SECONDS] = seconds_on(profile, CORES_COMPUTING, resources.cpu_workers);
    of[UPLOAD_SECONDS] = overlap_seconds(&profile->gpu, up, up);
    of[DOWNLOAD_SECONDS] = overlap_seconds(&profile->gpu, down, down);
    of[COPY_SECONDS] = overlap_seconds(&profile->gpu, up | down, up | down);
    of[HIDDEN_COPY_SECONDS] = overlap_seconds(&profile->gpu, up | down, computing);
    of[GPU_SECONDS] = overlap_seconds(&profile->gpu, computing, computing);
    return figures;
}

double yoke_profile_value(const char *name)
{
    int64_t index;
    if (!name || !parse_choice(name, names, &index))
        return -1;
    struct figures figures = profile_figures();
    double value = figures.profile ? figures.of[index] : -1;
    free(figures.profile);
    return value;
}
