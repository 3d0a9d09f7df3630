/* yoke_all: a future of several futures. */
#include "future.h"

#include <inttypes.h>
#include <stdlib.h>

struct member {
    struct listener listener;
    struct gathering *gathering;
    yoke_future *future;
};

/* Frees itself when its last member is ready. */
struct gathering {
    yoke_future *future; /* NULL once cancelled */
    int64_t count, missing;
    struct member members[];
};

static void count_down(struct gathering *gathering)
{
    if (--gathering->missing > 0)
        return;
    struct outcome outcome = {0};
    for (int64_t i = 0; i < gathering->count; i++) {
        yoke_future *member = gathering->members[i].future;
        if (outcome.failure && member->outcome.failure) { /* no item is known to be good in both */
            item_errors_unref(outcome.item_errors);
            outcome.item_errors = NULL;
        } else if (gathering->future && member->outcome.failure) {
            outcome = outcome_copy(member->outcome);
        }
        yoke_release(member);
    }
    if (gathering->future)
        future_complete(gathering->future, outcome);
    free(gathering);
}

static void member_ready(struct listener *listener)
{
    count_down(((struct member *)listener)->gathering);
}

static void cancel_gathering(void *source)
{
    struct gathering *gathering = source;
    yoke_future *future = gathering->future;
    gathering->future = NULL;
    future_complete(future, outcome_of(failure_cancelled("yoke_all")));
}

yoke_future *yoke_all(yoke_future *const *futures, int64_t count)
{
    if (count < 0 || count > INT32_MAX)
        return future_failed(outcome_of(
            failure_new(YOKE_INVALID_ARGUMENT, -2, __func__,
                        "count is %" PRId64 ", but must be from 0 to %d", count, INT32_MAX)));
    if (count > 0 && !futures)
        return future_failed(
            outcome_of(failure_new(YOKE_INVALID_ARGUMENT, -1, __func__, "futures is NULL")));
    struct gathering *gathering = malloc(sizeof *gathering + count * sizeof(struct member));
    yoke_future *all = gathering ? future_new(cancel_gathering, gathering) : NULL;
    if (!all) {
        free(gathering);
        return future_failed(outcome_of(failure_out_of_memory()));
    }
    *gathering = (struct gathering){.future = all, .missing = 1};
    pthread_mutex_lock(&order_lock);
    for (int64_t i = 0; i < count; i++) {
        if (!futures[i])
            continue;
        struct member *member = &gathering->members[gathering->count++];
        *member = (struct member){{.notify = member_ready}, gathering, future_ref(futures[i])};
        gathering->missing++;
        future_listen(futures[i], &member->listener);
    }
    count_down(gathering);
    pthread_mutex_unlock(&order_lock);
    return all;
}
