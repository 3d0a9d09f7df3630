/* A roofline with a rounded knee, and a pipeline. */
#include "estimate.h"

#include "runtime/base/types.h"

#include <math.h>

double estimate_rate(const struct rates *rates, enum processor where, yoke_type type)
{
    return is_single(type) ? rates->of[where].single_rate : rates->of[where].double_rate;
}

double estimate_kernels(const struct rates *rates, enum processor where, const struct work *work)
{
    double computing = work->flops / (work->efficiency * estimate_rate(rates, where, work->type));
    double moving = work->bytes / rates->of[where].memory_rate;
    return (work->tasks * rates->of[where].task_latency + hypot(computing, moving)) /
               work->processors +
           work->serial_seconds;
}

double estimate_copy(const struct rates *rates, double bytes)
{
    return bytes > 0 ? rates->bus_latency + bytes / rates->bus_rate : 0;
}

double estimate_seconds(const struct rates *rates, enum processor where, const struct work *work)
{
    double kernels = estimate_kernels(rates, where, work),
           copies = estimate_copy(rates, work->copied_bytes);
    return fmax(kernels, copies) + fmin(kernels, copies) / work->tasks;
}
