/* A few threads take the callbacks in turn. A callback may wait for a later one, so more threads
 * join for as long as none returns. Those that are idle end. */
#include "callbacks.h"

#include "order.h"
#include "runtime/base/base.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/machine/threads.h"
#include "task_context.h"

enum { FEW_THREADS = 8 };

/* In nanoseconds. */
enum {
    IDLE_TIME = 1000000000,
    PATIENCE = 100000000, /* without a callback that returns, before a thread joins */
    GROWTH_INTERVAL = 1000000,
    LONGEST_LACK = 2000000000,
};

static struct pool {
    struct callback *first_due, *last_due;
    long expected;
    int threads, idle;  /* of those that have joined */
    bool has_candidate; /* one that has started, and is yet to join */
    int64_t grows_at;
} pool;
static _Atomic int64_t lacking_since; /* 0 unless a thread is lacking */
static pthread_cond_t became_due = PTHREAD_COND_INITIALIZER;
static pthread_cond_t time_to_join = PTHREAD_COND_INITIALIZER; /* its waits only time out */

static void *serve(void *unused);

static bool start_candidate(void)
{
    pool.has_candidate = pool.has_candidate || thread_start("yoke-callback", serve, NULL);
    return pool.has_candidate;
}

static void find_thread(void)
{
    if (pool.first_due && pool.idle > 0)
        pthread_cond_signal(&became_due);
    if (!pool.first_due || pool.idle > 0 || start_candidate()) {
        lacking_since = 0;
    } else if (!lacking_since) {
        lacking_since = nanoseconds_now();
        wake_all(&order_progress); /* so that the waiters begin to retry */
    }
}

static void run_first(void)
{
    struct callback *callback = pool.first_due;
    pool.first_due = callback->next;
    find_thread();
    callback->run(callback);
    pool.grows_at = nanoseconds_now() + PATIENCE;
}

/* False if it is not needed after all. */
static bool join(void)
{
    while (pool.threads >= FEW_THREADS && pool.first_due && nanoseconds_now() < pool.grows_at)
        order_wait(&time_to_join, pool.grows_at);
    pool.has_candidate = false;
    if (pool.threads >= FEW_THREADS && (!pool.first_due || pool.idle > 0))
        return false;
    pool.threads++;
    pool.grows_at = nanoseconds_now() + (pool.threads > FEW_THREADS ? GROWTH_INTERVAL : PATIENCE);
    return true;
}

/* The last thread stays while a callback is expected, since no other might start by then. */
static bool wait_for_due(void)
{
    int64_t until = nanoseconds_now() + IDLE_TIME;
    pool.idle++;
    while (!pool.first_due && order_wait(&became_due, until))
        continue;
    while (!pool.first_due && pool.threads == 1 && pool.expected > 0)
        order_wait(&became_due, FOREVER);
    pool.idle--;
    return pool.first_due;
}

static void *serve(void *unused)
{
    exit_watch_thread();
    pthread_mutex_lock(&order_lock);
    if (join()) {
        while (wait_for_due()) {
            turn_on_thread++;
            run_first();
            lacking_since = 0; /* this one is free again */
        }
        pool.threads--;
    }
    pthread_mutex_unlock(&order_lock);
    exit_unwatch_thread();
    return unused;
}

void callbacks_expect(void)
{
    pool.expected++;
    if (pool.threads == 0)
        start_candidate();
}

void callbacks_add(struct callback *callback)
{
    pool.expected--;
    callback->next = NULL;
    *(pool.first_due ? &pool.last_due->next : &pool.first_due) = callback;
    pool.last_due = callback;
    find_thread();
}

bool callbacks_lack_thread(void)
{
    return lacking_since;
}

void callbacks_retry(bool may_run)
{
    find_thread();
    if (may_run && lacking_since && nanoseconds_now() - lacking_since > LONGEST_LACK)
        run_first();
}

bool callbacks_are_idle(void)
{
    return !pool.first_due && pool.idle == pool.threads;
}

/* Those that were due or expected belong to the parent. */
IN_FORKED_CHILD(forget_callbacks)
{
    pool = (struct pool){0};
    lacking_since = 0;
    became_due = time_to_join = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}
