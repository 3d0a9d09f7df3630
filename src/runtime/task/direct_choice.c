/* Which operations go express. */
#include "direct.h"

#include "runtime/operation/backlog.h"
#include "runtime/trace/fxt_trace.h"

#include <math.h>

static bool is_small(struct estimate estimate, struct device_set devices)
{
    return estimate.tasks <= SHORT_OPERATION &&
           estimate.bytes <=
               fmin(cost_model.most_direct_bytes, (double)uncounted_bytes(devices.available));
}

/* Nothing else would overlap with it, or use its tiles. */
static bool is_alone(const struct operation *op)
{
    pthread_mutex_lock(&order_lock);
    bool alone = backlog_length() == 1;
    for (int i = 0; i < op->access_count; i++) {
        const struct storage *storage = op->accesses[i].storage;
        alone &= storage->form == DENSE && !storage->kept && !storage->owned && !storage->on_device;
    }
    pthread_mutex_unlock(&order_lock);
    return alone;
}

/* Plain arithmetic, none of whose tasks needs the cores or relies on an earlier one to halt it.
 * Light products are left out, since their estimate does not count whole tiles. */
static bool is_plain(const struct request *request)
{
    return is_heavy_routine(request) && !request->waits && !is_spectral(request);
}

/* Being alone is a matter of timing, and StarPU's own trace would not show it. */
bool direct_suits(const struct operation *op, struct estimate estimate)
{
    const struct request *request = &op->request;
    return estimate.route == ON_GPU && !op->plan.devices.lacks_panels &&
           is_small(estimate, op->plan.devices) && is_plain(request) &&
           !request->settings.reproducible && !fxt_trace_is_on() && is_alone(op);
}
