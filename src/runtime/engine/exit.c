/* Stops the engine at exit, within a second and from any thread or signal handler. Idle workers are
 * left asleep. What matters is that none is inside a library when that is torn down.
 *
 * A signal handler may have interrupted malloc, or a call of Yoke's that holds a lock. So a thread
 * of its own, the keeper, does the stopping, and the one that exits waits only so long. */

#include "engine.h"
#include "planner.h"
#include "profile_figures.h"
#include "runtime/base/exit_hook.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/machine/threads.h"
#include "runtime/operation/backlog.h"
#include "runtime/operation/operation.h"
#include "runtime/trace/fxt_trace.h"
#include "runtime/trace/trace.h"

#include <semaphore.h>
#include <signal.h>

/* In nanoseconds: for running tasks, for them again after the exit handlers, and for the keeper. */
enum { PATIENCE = 500000000, LAST_PATIENCE = 100000000, GRACE = 150000000 };

static struct keeper {
    sem_t called;
    atomic_bool is_wanted, is_running, has_request;
    bool for_good;
    int64_t deadline;
    pid_t exiting_thread;
} keeper;

/* In nanoseconds: how long other threads are held back, for the exit handlers and for the rest. */
enum { HANDLERS_LEAD = 200000000, DESTRUCTORS_LEAD = 2000000000 };

/* ---- Threads that were left at work ---- */

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction programs_actions[NSIG];

static void stop_faulting_thread(int number)
{
    while ((is_engine_thread() || has_drivers_name()) && gettid() != keeper.exiting_thread)
        pause();
    sigaction(number, &programs_actions[number], NULL);
    raise(number);
}

/* Their libraries and matrices are about to be freed, which must not change the process's status.
 */
static void leave_work(void)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    exit_state.has_left_work = true;
    keeper.exiting_thread = gettid();
    if (atomic_flag_test_and_set(&is_done))
        return;
    for (int i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = stop_faulting_thread},
                  &programs_actions[faults[i]]);
}

/* ---- Stopping ---- */

/* Under order_lock. */
static void stop_all(bool for_good, int64_t deadline)
{
    bool has_stopped = operations_stop(for_good, deadline);
    has_stopped &= planner_leave_gpu(deadline);
    has_stopped &= engine_await_start(deadline);
    exit_state.has_left_work = exit_state.has_left_work || !has_stopped;
}

static bool stop_if_idle(bool for_good)
{
    if (pthread_mutex_trylock(&order_lock) != 0)
        return false;
    bool is_idle = backlog_length() == 0;
    if (is_idle)
        stop_all(for_good, keeper.deadline);
    pthread_mutex_unlock(&order_lock);
    return is_idle;
}

static void serve_request(void)
{
    pthread_mutex_lock(&order_lock);
    stop_all(keeper.for_good, keeper.deadline);
    pthread_mutex_unlock(&order_lock);
    order_is_stuck = keeper.has_request = false;
}

static void stop(bool for_good, int64_t patience)
{
    if (order_is_stuck)
        return;
    keeper.for_good = for_good;
    keeper.deadline = nanoseconds_now() + patience;
    if (!stop_if_idle(for_good)) {
        keeper.has_request = true;
        if (keeper.is_running)
            sem_post(&keeper.called);
        else if (keeper.is_wanted)
            serve_request();
        while (keeper.is_wanted && keeper.has_request &&
               nanoseconds_now() < keeper.deadline + GRACE)
            nap(200);
        order_is_stuck = keeper.has_request;
    }
    if (exit_state.has_left_work || order_is_stuck)
        leave_work();
}

static void leave_gpu(void)
{
    if (atomic_exchange(&exit_state.has_begun, true))
        return;
    has_called_exit = true;
    exit_state.holds_back_until = FOREVER;
    watchdog_note_exit();
    stop(false, PATIENCE);
    exit_state.holds_back_until = nanoseconds_now() + HANDLERS_LEAD;
    gpus_flush_events();
    if (!order_is_stuck)
        profile_print_at_exit();
}

/* After the program's exit handlers, and before the libraries that tasks use are torn down. */
__attribute__((destructor)) static void after_exit_handlers(void)
{
    exit_state.has_ended = has_called_exit = true;
    exit_state.holds_back_until = nanoseconds_now() + DESTRUCTORS_LEAD;
    stop(true, exit_state.has_left_work ? 0 : exit_state.has_begun ? LAST_PATIENCE : PATIENCE);
    trace_to("");
    fxt_trace_end(!exit_state.has_left_work);
}

/* ---- Running before the other exit handlers ---- */

static void *keep(void *unused)
{
    for (;;)
        if (sem_wait(&keeper.called) == 0)
            serve_request();
    return unused;
}

static void leave_gpu_with_status(int status, void *unused)
{
    (void)unused;
    watchdog_note_status(status);
    leave_gpu();
}

/* A second exit would overtake the first, and end the process with its own status. */
static void leave_gpu_with_thread(void *unused)
{
    (void)unused;
    while (exit_state.has_begun && !has_called_exit)
        pause();
    leave_gpu();
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    sem_init(&keeper.called, 0, 0);
    exit_state.as_handler = leave_gpu_with_status;
    exit_state.as_thread_destructor = leave_gpu_with_thread;
    before_exit_handlers(leave_gpu_with_thread);
}

IN_FORKED_CHILD(forget_keeper)
{
    keeper = (struct keeper){0};
    sem_init(&keeper.called, 0, 0);
    exit_state.has_begun = exit_state.has_left_work = false;
    exit_state.holds_back_until = 0;
}

void exit_watch(void)
{
    if (atomic_exchange(&keeper.is_wanted, true))
        return;
    exit_go_first();
    keeper.is_running = thread_start("yoke-keeper", keep, NULL);
    watchdog_start();
}
