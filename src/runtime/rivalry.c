/* Compares the cores alone with the GPU and the cores that feeding it leaves. */
#include "rivalry.h"

#include "cost.h"
#include "engine.h"
#include "staging_pace.h"

#include <math.h>

static struct pace pace_now(void)
{
    return staging_pace((struct pace){0.9 * cost_model.bus_rate, engine.staging_threads});
}

int cores_beside(int stagers)
{
    return (int)larger(1, engine.topology.hardware_threads - 1 - stagers);
}

static double seconds_with_gpu(const struct rivalry *rivalry, double core_seconds)
{
    const double slowed_by_staging = 0.35, to_fill_and_drain = 1.05;
    double on_gpu = fmax(rivalry->gpu_seconds, rivalry->staged_bytes / pace_now().bytes_a_second);
    double cores = (double)smaller(cost_model.cores, cores_beside(rivalry->stagers)) *
                   (1 - slowed_by_staging * rivalry->stagers / engine.staging_threads);
    return to_fill_and_drain / (1 / on_gpu + cores / core_seconds);
}

bool rivalry_begin(struct rivalry *rivalry, double longest_item)
{
    const double most_error = 2, spare_threads = 1.4;
    if (rivalry->staged_bytes == 0 || isinf(cost_model.bus_rate))
        return true;
    struct pace pace = pace_now();
    double busy_share = fmin(1, rivalry->staged_bytes / pace.bytes_a_second / rivalry->gpu_seconds);
    rivalry->stagers =
        (int)fmin(engine.staging_threads, spare_threads * pace.busy_threads * busy_share + 2);
    double alone = rivalry->core_seconds / cost_model.cores;
    double least = rivalry->core_seconds / most_error, most = rivalry->core_seconds * most_error;
    rivalry->on_trial = least / cost_model.cores < seconds_with_gpu(rivalry, least) &&
                        longest_item < alone / 30; /* or the trial would cost too much */
    return most / cost_model.cores > seconds_with_gpu(rivalry, most);
}

void rivalry_note_slice(struct rivalry *rivalry, double estimated_seconds, int64_t nanoseconds)
{
    const int64_t enough_for_each_core = 1500000;
    rivalry->estimated += (int64_t)(1e9 * estimated_seconds);
    if ((rivalry->taken += nanoseconds) > enough_for_each_core * engine.cpu_workers)
        rivalry->on_trial = false;
}

bool rivalry_favours_cores(struct rivalry *rivalry)
{
    if (rivalry->stagers == 0 || rivalry->on_trial || rivalry->cores_won)
        return rivalry->stagers > 0;
    double core_seconds =
        rivalry->core_seconds * (double)(rivalry->taken + 1) / (double)(rivalry->estimated + 1);
    return rivalry->cores_won =
               core_seconds / cost_model.cores < seconds_with_gpu(rivalry, core_seconds);
}
