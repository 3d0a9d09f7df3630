/* Waits under order_lock. */
#include "order.h"

#include "runtime/base/fork.h"
#include "runtime/base/old_glibc.h"
#include "runtime/machine/binding.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

pthread_mutex_t order_lock = PTHREAD_MUTEX_INITIALIZER;
HELD_ACROSS_FORK(order_lock);

struct wakeup order_progress;
atomic_bool order_is_stuck;

static struct timespec timespec_of(int64_t time)
{
    return (struct timespec){.tv_sec = time / 1000000000, .tv_nsec = time % 1000000000};
}

bool order_wait(pthread_cond_t *condition, int64_t deadline)
{
    struct timespec until = timespec_of(deadline);
    return pthread_cond_clockwait(condition, &order_lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

void wake_all(struct wakeup *wakeup)
{
    wakeup->count++;
    if (wakeup->sleepers > 0)
        syscall(SYS_futex, &wakeup->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool order_wait_for(struct wakeup *wakeup, int64_t deadline)
{
    struct timespec until = timespec_of(deadline);
    const int callers_errno = errno;
    wakeup->sleepers++;
    uint32_t seen = wakeup->count;
    pthread_mutex_unlock(&order_lock);
    bool in_time = syscall(SYS_futex, &wakeup->count, FUTEX_WAIT_BITSET_PRIVATE, seen, &until, NULL,
                           FUTEX_BITSET_MATCH_ANY) == 0 ||
                   errno != ETIMEDOUT;
    wakeup->sleepers--;
    pthread_mutex_lock(&order_lock);
    errno = callers_errno;
    return in_time;
}

bool order_wait_as_caller(struct wakeup *wakeup, int64_t deadline)
{
    binding_note_caller(1);
    bool in_time = order_wait_for(wakeup, deadline);
    binding_note_caller(-1);
    return in_time;
}
