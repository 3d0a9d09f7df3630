/* A GPU may be throttled, or partitioned in a way that CUDA's attributes do not show. It would then
 * get all of a call that it ought to share with the cores. So a large call first times a product,
 * which takes an H100 a tenth of a millisecond. */
#include "gpu_rate.h"

#include "rates.h"
#include "runtime/base/types.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

#include <math.h>

struct gpu_rate_limits gpu_rate_limits = {.least_flops = 1e12, .patience = 0.05, .lifetime = 2};

/* For FP64 and FP32, while the cost model has a measured rate in place of its own. */
static struct correction {
    double replaced; /* 0 if there is none */
    int64_t made_at;
} corrections[2];

static double seconds_since(int64_t start)
{
    return 1e-9 * (double)(nanoseconds_now() - start);
}

static double *rate_in_model(bool single)
{
    return single ? &cost_model.of[GPU].single_rate : &cost_model.of[GPU].double_rate;
}

void gpu_rate_forget(void)
{
    corrections[0] = corrections[1] = (struct correction){0};
}

static void undo_correction(bool single)
{
    if (corrections[single].replaced > 0)
        *rate_in_model(single) = corrections[single].replaced;
    corrections[single].replaced = 0;
}

/* An idle GPU's clock is low, so a low rate is measured again, for a 200th of the call's time. */
static double best_rate(const struct request *request, bool single)
{
    const double patience = gpu_rate_limits.patience;
    double best = cuda_measure_rate(gpus.used[0], single, patience);
    for (int64_t start = nanoseconds_now();
         best > 0 && best < *rate_in_model(single) / 4 &&
         seconds_since(start) < fmin(patience, request->flops / best / 200);)
        best = fmax(best, cuda_measure_rate(gpus.used[0], single, patience));
    return best;
}

void gpu_rate_check(const struct request *request)
{
    const bool single = is_single(request->type);
    struct correction *correction = &corrections[single];
    if (request->settings.reproducible) { /* the tiles, and so the bits, must not follow a timing */
        undo_correction(false);
        undo_correction(true);
        return;
    }
    bool is_stale =
        correction->replaced > 0 && seconds_since(correction->made_at) > gpu_rate_limits.lifetime;
    if (request->flops < gpu_rate_limits.least_flops / (is_stale ? 1000 : 1) ||
        !is_heavy_routine(request) || request->settings.devices != DEVICES_AUTO || why_no_gpu() ||
        gpus.used[0]->back_end != CUDA_BACK_END)
        return;
    double best = best_rate(request, single);
    undo_correction(single);
    /* So small a product gets only half of a strong GPU's rate. */
    if (best > 0 && best < *rate_in_model(single) / 8) {
        *correction = (struct correction){*rate_in_model(single), nanoseconds_now()};
        *rate_in_model(single) = best;
    }
}
