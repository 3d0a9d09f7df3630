/* Takes no lock, since exit may be called from a signal handler. */
#include "ending.h"

#include "dropin/binding/fork_gate.h"
#include "runtime/base/base.h"
#include "runtime/base/exit_hook.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>

/* atexit, with a key by which the handler can be run and removed early. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_atexit(void (*handler)(void *), void *argument, void *key);
void __cxa_finalize(void *key);
// NOLINTEND(bugprone-reserved-identifier)

enum { GRACE_NANOSECONDS = 100000000 };

static atomic_bool begun, grace_is_over;
static atomic_long calls_inside;
static _Thread_local bool inside, is_exiting, is_moving_hook;

bool ending_is_inside_call(void)
{
    return inside;
}

void ending_enter_call(void)
{
    inside = true;
    calls_inside++;
}

void ending_leave_call(void)
{
    inside = false;
    calls_inside--;
}

void ending_begin(void)
{
    is_exiting = true;
    if (atomic_exchange(&begun, true))
        return;
    int64_t end = nanoseconds_now() + GRACE_NANOSECONDS;
    while (calls_inside > inside && nanoseconds_now() < end)
        nap(1000);
    grace_is_over = true;
}

bool ending_has_begun(void)
{
    return begun;
}

bool ending_drops_call(void)
{
    return grace_is_over && !is_exiting;
}

/* The thread cannot return, and an exit handler may join it. So it ends, but not by pthread_exit,
 * whose unwinding aborts a C++ program at a noexcept or a catch (...). The main thread only sleeps,
 * since /proc/self needs it. */
void ending_stop_thread(void)
{
    if (is_exiting)
        return;
    ending_leave_call();
    if (gettid() != getpid())
        syscall(SYS_exit, 0);
    for (;;)
        pause();
}

static void at_exit(void *unused)
{
    (void)unused;
    if (!is_moving_hook)
        ending_begin();
}

void ending_watch(void)
{
    before_exit_handlers(at_exit);
    atexit(ending_begin);
}

void ending_go_first(void)
{
    static char key;
    hold_forks(); /* a child would inherit the lock on the list */
    is_moving_hook = true;
    __cxa_finalize(&key);
    is_moving_hook = false;
    __cxa_atexit(at_exit, NULL, &key);
    allow_forks();
}

static void after_fork_in_child(void)
{
    calls_inside = inside;
}

__attribute__((constructor)) static void watch_process(void)
{
    ending_watch();
    pthread_atfork(NULL, NULL, after_fork_in_child);
}
