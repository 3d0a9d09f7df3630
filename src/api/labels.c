/* Regions, and labels on futures. A label is traced when its region or future ends. */
#include "call.h"

#include "runtime/future/future.h"
#include "runtime/trace/fxt_trace.h"
#include "runtime/trace/trace.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST = 16 };

/* The depth goes on past the limit, so that each end still matches its beginning. */
static _Thread_local int64_t depth;
static _Thread_local struct {
    struct label label;
    int64_t begun_at;
} regions[DEEPEST];

static void record(const char *kind, const struct label *label, uint64_t operation, int64_t start,
                   int64_t end)
{
    if (trace_is_on())
        trace_add_label(kind, label, operation, start, end);
    if (!fxt_trace_is_on())
        return;
    char words[64];
    snprintf(words, sizeof words, "(%s) ends after %lld us", kind, (long long)(end - start) / 1000);
    fxt_trace_mark(label, words);
}

struct label current_region(void)
{
    return depth > 0 ? regions[smaller(depth, DEEPEST) - 1].label : (struct label){""};
}

yoke_status yoke_region_begin(const char *label)
{
    if (++depth > DEEPEST)
        return report(YOKE_INVALID_ARGUMENT, "%s: regions nest only %d deep", __func__, DEEPEST);
    regions[depth - 1].label = label_from(label ? label : "");
    regions[depth - 1].begun_at = nanoseconds_now();
    fxt_trace_mark(&regions[depth - 1].label, "(region) begins");
    return label ? YOKE_OK : report(YOKE_INVALID_ARGUMENT, "%s: the label is NULL", __func__);
}

yoke_status yoke_region_end(void)
{
    if (depth == 0)
        return report(YOKE_INVALID_ARGUMENT, "%s: this thread is in no region", __func__);
    if (--depth < DEEPEST)
        record("region", &regions[depth].label, 0, regions[depth].begun_at, nanoseconds_now());
    return YOKE_OK;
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
    record("future", &labelled->label, future->operation, future->made_at, future->ready_at);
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
