/* Handles exit and fork. At exit the workers are left asleep. What matters is that none is inside
 * CUDA or the Fortran runtime when those are torn down. */
#include "process.h"

#include "callbacks.h"
#include "engine.h"
#include "exit_hook.h"
#include "fxt_trace.h"
#include "operation.h"
#include "trace.h"

#include <stdlib.h>

static void leave_gpu(void *unused)
{
    (void)unused;
    engine_leave_gpu();
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    before_exit_handlers(leave_gpu);
}

static _Thread_local bool is_watched;

static void leave_gpu_if_watched(void *unused)
{
    if (is_watched)
        leave_gpu(unused);
}

void process_watch_thread(void)
{
    is_watched = true;
    as_this_thread_ends(leave_gpu_if_watched);
}

void process_unwatch_thread(void)
{
    is_watched = false;
}

/* After the program's exit handlers, and before the libraries that tasks use are torn down. */
__attribute__((destructor)) static void after_exit_handlers(void)
{
    operations_stop(true);
    trace_to("");
    fxt_trace_end();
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
    callbacks_restart_in_child();
    trace_restart_in_child();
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
