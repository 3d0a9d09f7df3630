/* A readers-writer lock in which forks are the writers. Each side waits only so long, since the
 * other may be waiting for a lock of its own, as when a library's constructor forks. */
#include "fork_gate.h"

#include "runtime/base/base.h"

#include <pthread.h>
#include <stdatomic.h>

enum { HOLDER_WAITS_SECONDS = 1, FORK_WAITS_SECONDS = 10 };

static atomic_int holders, forks;
static _Thread_local int depth;
static _Thread_local int forks_here; /* another library's fork handler may call BLAS */

static void wait_until_at_most(const atomic_int *count, int most, int64_t seconds)
{
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    for (int64_t end = nanoseconds_now() + seconds * 1000000000;
         *count > most && nanoseconds_now() < end;)
        nap(100);
    pthread_setcancelstate(cancellable, NULL);
}

void hold_forks(void)
{
    if (depth++ > 0)
        return;
    int64_t end = 0;
    for (holders++; forks > forks_here; holders++) {
        if (!end)
            end = nanoseconds_now() + HOLDER_WAITS_SECONDS * INT64_C(1000000000);
        else if (nanoseconds_now() >= end)
            return;
        holders--;
        wait_until_at_most(&forks, forks_here, HOLDER_WAITS_SECONDS);
    }
}

void hold_forks_at_once(void)
{
    holders += depth++ == 0;
}

void allow_forks(void)
{
    if (--depth == 0)
        holders--;
}

void allow_forks_entirely(void)
{
    while (depth > 0)
        allow_forks();
}

/* These may be registered more than once. */
static void before_fork(void)
{
    if (forks_here)
        return;
    forks_here = 1;
    forks++;
    wait_until_at_most(&holders, depth > 0, FORK_WAITS_SECONDS);
}

static void after_fork_in_parent(void)
{
    forks -= forks_here;
    forks_here = 0;
}

static void after_fork_in_child(void)
{
    forks = forks_here = 0;
    holders = depth > 0;
}

__attribute__((constructor)) void fork_gate_go_first(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
