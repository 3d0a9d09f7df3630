/* Futures. */
#pragma once

#include "item_errors.h"
#include "order.h"
#include "runtime/base/failure.h"

struct outcome {
    const char *function;    /* the call that the message is about */
    struct failure *failure; /* NULL after success */
    bool skipped;            /* the failure is an earlier operation's */
    bool marked;             /* it left a sticky error on an output */
    bool counted;
    int64_t count;                   /* of the operation's items, if it is counted */
    struct item_errors *item_errors; /* a reference, if only some items failed */
};

struct listener {
    struct listener *next;
    void (*notify)(struct listener *listener); /* runs under order_lock */
};

struct yoke_future {
    atomic_long references;
    atomic_bool ready, announced;
    int waiters;
    unsigned generation; /* see fork.h */
    bool is_promise;
    struct outcome outcome;
    char *message; /* made when first asked for */
    struct listener *listeners, *last_listener;
    void (*cancel)(void *source); /* runs under order_lock, only before the future is ready */
    void *source;
    uint64_t operation; /* the operation's number, if it has one. These three are for labels. */
    int64_t made_at, ready_at;
};

/* With one reference for the user and one for whoever completes it. NULL without memory. */
yoke_future *future_new(void (*cancel)(void *source), void *source);

/* A future that is ready already. Never NULL. It takes over the outcome's failure. */
yoke_future *future_failed(struct outcome outcome);

yoke_future *future_ref(yoke_future *future);

/* For what the default stream holds now, on each CUDA device that is followed. NULL if that is
 * nothing. */
yoke_future *future_of_default_stream(void);
void follow_default_stream_of(int device);

/* Wakes the waiters just before it is ready, to spin: waking takes a tenth of a small call. */
void future_announce(yoke_future *future);

/* The caller holds order_lock for these three. */

/* Takes over the outcome's failure, and drops the completer's reference. */
void future_complete(yoke_future *future, struct outcome outcome);

/* Fails it without its completer, whose outcome is then dropped. */
void future_cut_short(yoke_future *future, struct failure *failure);

/* Notifies at once if the future is ready. */
void future_listen(yoke_future *future, struct listener *listener);

static inline struct outcome outcome_copy(struct outcome outcome)
{
    failure_ref(outcome.failure);
    item_errors_ref(outcome.item_errors);
    return outcome;
}

static inline void outcome_unref(struct outcome outcome)
{
    failure_unref(outcome.failure);
    item_errors_unref(outcome.item_errors);
}

/* The outcome of a call that failed by itself, and left no sticky error. */
static inline struct outcome outcome_of(struct failure *failure)
{
    return (struct outcome){.function = failure->function, .failure = failure};
}
