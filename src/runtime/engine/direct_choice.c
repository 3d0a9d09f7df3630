/* Which operations are dispatched directly. */
#include "runtime/task/executors.h"

#include "admission.h"
#include "runtime/cost/spectral_cost.h"
#include "runtime/operation/backlog.h"
#include "runtime/trace/fxt_trace.h"

#include <math.h>

double most_direct_bytes = 128 << 20;

static bool is_small(struct estimate estimate, struct device_set devices)
{
    return estimate.tasks <= SHORT_OPERATION &&
           estimate.bytes <= fmin(most_direct_bytes, (double)uncounted_bytes(devices.available));
}

/* Nothing else would overlap with it, or use its tiles. */
static bool is_alone(const struct operation *op)
{
    pthread_mutex_lock(&order_lock);
    bool alone = backlog_length() == 1;
    for (int i = 0; i < op->access_count; i++) {
        const struct storage *storage = op->accesses[i].storage;
        alone &= storage->form == DENSE && !storage->kept && !storage->owned;
    }
    pthread_mutex_unlock(&order_lock);
    return alone;
}

/* Compute-bound routines, none of whose tasks needs the cores or waits for another's numbers. If
 * cuSOLVER's eigenvectors fail their check, one core has to redo them. */
static bool is_plain(const struct request *request)
{
    enum { MOST_FOR_ONE_CORE = 1024 };
    return is_heavy_routine(request) && !request->waits &&
           (!is_spectral(request) ||
            (request->critical_path == EIGENVALUES && order_of(request) <= MOST_FOR_ONE_CORE));
}

/* Not for reproducible runs, since being alone depends on timing; nor if StarPU's trace should show
 * it. */
const struct executor *direct_if_it_suits(const struct operation *op)
{
    const struct plan *plan = &op->plan;
    bool suits = plan->route == ON_GPU && !plan->is_two_stage && !plan->devices.lacks_panels &&
                 is_small(plan->estimate, plan->devices) && is_plain(&op->request) &&
                 !op->request.settings.reproducible && !fxt_trace_is_on() && is_alone(op);
#ifdef YOKE_WITH_CUDA
    return suits ? direct_open(op) : NULL;
#else
    return (void)suits, NULL;
#endif
}
