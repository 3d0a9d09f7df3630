/* At exit the workers are left asleep. What matters is that none is inside CUDA or OpenBLAS when
 * those are torn down. */
#include "process.h"

#include "engine.h"
#include "operation.h"

#include <stdlib.h>
#include <unistd.h>

/* glibc's hook for the destructors of thread-local objects. */
extern void *__dso_handle; // NOLINT(bugprone-reserved-identifier)
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);

static void before_exit_handlers(void *unused)
{
    (void)unused;
    engine_leave_gpu();
}

/* cuBLAS registers exit handlers whenever it first uses a part of itself, and those would run
 * before any of Yoke's. The main thread's own destructors run before all of them, and only at exit.
 */
__attribute__((constructor)) static void watch_main_thread(void)
{
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(before_exit_handlers, NULL, &__dso_handle);
}

/* After the program's exit handlers, and before the private OpenBLAS frees its buffers. */
__attribute__((destructor)) static void after_exit_handlers(void)
{
    operations_stop(true);
    trace_to("");
}

static bool forked;

bool process_is_forked(void)
{
    return forked;
}

static void before_fork(void)
{
    pthread_mutex_lock(&order_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&order_lock);
}

static void after_fork_in_child(void)
{
    forked = true;
    trace_forget();
    pthread_mutex_unlock(&order_lock);
}

static void register_handlers(void)
{
    atexit(engine_leave_gpu);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void process_watch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
}
