/* Rates from the devices' peaks. The other figures were fitted on the machine of
 * docs/performance.md. */
#include "rates.h"

#include "runtime/base/types.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

#include <math.h>

struct rates cost_model;

static const double AVX512_RATE = 35e9;

static double core_rate(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return AVX512_RATE;
    if (__builtin_cpu_supports("avx2"))
        return 25e9;
#endif
    return 12e9;
}

bool cores_have_avx512(void)
{
    return core_rate() == AVX512_RATE;
}

void cost_set_up(int cores)
{
    const struct gpu *gpu = gpus.count ? gpus.used[0] : &(struct gpu){0};
    const double share_of_peak = 0.85;
    cost_model = (struct rates){
        .cores = cores,
        .of[CPU] = {core_rate(), 2 * core_rate(), .memory_rate = 6e9, .task_latency = 3e-6,
                    .column_latency = 0.3e-6},
        .of[GPU] = {share_of_peak * gpu->double_peak, share_of_peak * gpu->single_peak,
                    .memory_rate = 5e11, .task_latency = 20e-6, .column_latency = 2.5e-6},
        .bus_rate = fmin(40e9, 3e9 * cores),
        .page_locked_rate = fmin(40e9, 3e9 * cores),
        .strided_rate = 31e9,
        .bus_latency = 20e-6,
    };
}

double gpu_relative_rate(const struct gpu *gpu, yoke_type type)
{
    return is_single(type) ? gpu->single_peak / gpus.used[0]->single_peak
                           : gpu->double_peak / gpus.used[0]->double_peak;
}

double gpus_relative_rate(unsigned set, yoke_type type)
{
    double relative_rate = 0;
    FOR_EACH_GPU (gpu, set)
        relative_rate += gpu_relative_rate(gpu, type);
    return relative_rate;
}

bool cost_gpu_dwarfs_cores(yoke_type type)
{
    return cost_rate(GPU, type) >=
           NOT_WORTH_SHARING / 2.0 * cost_model.cores * cost_rate(CPU, type);
}

double cost_rate(enum processor where, yoke_type type)
{
    return estimate_rate(&cost_model, where, type);
}

double cost_of_transfer(double bytes)
{
    return estimate_copy(&cost_model, bytes);
}

double cost_of_task(const struct gpu *gpu, yoke_type type, double flops, double bytes)
{
    struct work work = {type, flops, bytes,
                        1,    1,     .efficiency = gpu ? gpu_relative_rate(gpu, type) : 1};
    return estimate_kernels(&cost_model, gpu ? GPU : CPU, &work);
}

/* Each further thread adds less. */
double cost_share_of_staging(int threads)
{
    return fmin(1, pow((double)threads / resources.staging_threads, 0.75));
}
