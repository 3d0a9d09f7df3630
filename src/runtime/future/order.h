/* The lock that guards futures and the order of operations, and waiting under it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Never held while waiting for StarPU or a GPU, or in the user's code. docs/architecture.md has
 * the order of all the locks. */
extern pthread_mutex_t order_lock;

/* A deadline is a time from nanoseconds_now, or this. */
#define FOREVER INT64_MAX

/* For a thread of Yoke's: waits on a condition under order_lock. False if the time ran out. */
bool order_wait(pthread_cond_t *condition, int64_t deadline);

/* What the program's threads wait on. A signal handler may never return to its wait, and then a
 * pthread condition would block whoever signals it. It starts as zeros. */
struct wakeup {
    _Atomic uint32_t count;
    atomic_int sleepers;
};

/* When a future or a matrix that someone waits for gets ready. */
extern struct wakeup order_progress;

void wake_all(struct wakeup *wakeup);

/* Both are like order_wait. With the second, the thread's core is free for a worker meanwhile. */
bool order_wait_for(struct wakeup *wakeup, int64_t deadline);
bool order_wait_as_caller(struct wakeup *wakeup, int64_t deadline);

/* Set while the process exits from a signal handler that has interrupted the holder of a lock.
 * Calls from its exit handlers must then return without taking order_lock. */
extern atomic_bool order_is_stuck;
