/* Regions, and labels on futures. A future's label is traced when it is ready. */
#include "call.h"

#include "runtime/future/future.h"
#include "runtime/trace/fxt_trace.h"
#include "runtime/trace/regions.h"
#include "runtime/trace/trace.h"

#include <stdlib.h>

yoke_status yoke_region_begin(const char *label)
{
    const struct label text = label_from(label ? label : "");
    if (!region_begin(&text))
        return report(YOKE_INVALID_ARGUMENT, "%s: regions nest only %d deep", __func__,
                      DEEPEST_REGION);
    return label ? YOKE_OK : report(YOKE_INVALID_ARGUMENT, "%s: the label is NULL", __func__);
}

yoke_status yoke_region_end(void)
{
    return region_end()
               ? YOKE_OK
               : report(YOKE_INVALID_ARGUMENT, "%s: this thread is in no region", __func__);
}

struct labelled {
    struct listener listener;
    yoke_future *future;
    struct label label;
};

static void record_future(struct listener *listener)
{
    struct labelled *labelled = (struct labelled *)listener;
    yoke_future *future = labelled->future;
    if (trace_is_on())
        trace_add_label("future", &labelled->label, future->operation, future->made_at,
                        future->ready_at);
    fxt_trace_mark_end(&labelled->label, "future", future->ready_at - future->made_at);
    yoke_release(future);
    free(labelled);
}

yoke_future *yoke_label(yoke_future *future, const char *label)
{
    struct labelled *labelled = future && label ? malloc(sizeof *labelled) : NULL;
    if (!labelled)
        return future;
    *labelled = (struct labelled){{.notify = record_future}, future_ref(future), label_from(label)};
    pthread_mutex_lock(&order_lock);
    future_listen(future, &labelled->listener);
    pthread_mutex_unlock(&order_lock);
    return future;
}
