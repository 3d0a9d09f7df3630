/* Waits in slices, and looks for signals and for exit between them. */
#include "waiting.h"

#include "dropin/binding/fork_gate.h"
#include "ending.h"
#include "runtime/base/base.h"
#include "runtime/base/exit_hook.h"

#include <pthread.h>
#include <signal.h>

/* glibc's older form of pthread_cleanup_push, whose handlers longjmp runs too. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
// NOLINTEND(bugprone-reserved-identifier)

static const double SLICE_SECONDS = 0.01;
/* How long exit waits for running tasks: of another thread's call, and of the exiting thread's. */
static const double CANCEL_SECONDS = 0.1, EXITING_CANCEL_SECONDS = 0.3;

static _Thread_local struct {
    sigset_t programs_mask, blocked;
    int cancellable;
    void (*abandon)(void *context);
    void *context;
    const struct api *yoke;
    yoke_future *result; /* while it is awaited */
    bool watches_exit;
} thread;

void waiting_begin(void (*abandon)(void *context), void *context)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    static const int requests_to_end[] = {SIGINT, SIGTERM, SIGHUP};
    sigfillset(&thread.blocked);
    for (int i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&thread.blocked, faults[i]);
    for (int i = 0; i < COUNT_OF(requests_to_end); i++) {
        struct sigaction action;
        if (sigaction(requests_to_end[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigdelset(&thread.blocked, requests_to_end[i]);
    }
    pthread_sigmask(SIG_BLOCK, &thread.blocked, &thread.programs_mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread.cancellable);
    thread.abandon = abandon;
    thread.context = context;
}

void waiting_end(void)
{
    pthread_setcancelstate(thread.cancellable, NULL);
    pthread_sigmask(SIG_SETMASK, &thread.programs_mask, NULL);
}

/* After a longjmp the program may free the arrays at once, so the operation must end first. */
static void before_jump(void *unused)
{
    (void)unused;
    pthread_sigmask(SIG_BLOCK, &thread.blocked, &thread.programs_mask);
    yoke_future *result = thread.result;
    thread.result = NULL;
    if (result) {
        thread.yoke->cancel(result);
        thread.yoke->wait(result);
        thread.yoke->release(result);
    }
    allow_forks_entirely();
    thread.abandon(thread.context);
    waiting_end();
}

/* Exit handlers may free the arrays too. A thread that ends with a call unfinished is exiting from
 * a handler. */
static void before_exit(void *unused)
{
    (void)unused;
    if (!thread.result)
        return;
    pthread_sigmask(SIG_BLOCK, &thread.blocked, &thread.programs_mask);
    thread.yoke->cancel(thread.result);
    ending_begin();
    thread.yoke->wait_for(thread.result, EXITING_CANCEL_SECONDS);
    pthread_sigmask(SIG_SETMASK, &thread.programs_mask, NULL);
}

static void run_handlers(void)
{
    sigset_t pending = {0};
    if (sigpending(&pending) != 0 || sigisemptyset(&pending))
        return;
    if (!thread.watches_exit)
        as_this_thread_ends(before_exit);
    thread.watches_exit = true;
    struct _pthread_cleanup_buffer buffer;
    _pthread_cleanup_push(&buffer, before_jump, NULL);
    pthread_sigmask(SIG_SETMASK, &thread.programs_mask, NULL);
    pthread_sigmask(SIG_BLOCK, &thread.blocked, NULL);
    _pthread_cleanup_pop(&buffer, false);
}

yoke_status wait_for_result(const struct api *yoke, yoke_future *future)
{
    yoke_status status;
    thread.yoke = yoke;
    thread.result = future;
    for (int64_t slice = 0;
         (status = yoke->wait_for(future, SLICE_SECONDS)) == YOKE_PENDING && !ending_drops_call();
         slice++) {
        if (slice % 10 == 0)
            ending_go_first();
        run_handlers();
    }
    if (status == YOKE_PENDING) {
        yoke->cancel(future);
        status = yoke->wait_for(future, CANCEL_SECONDS);
    }
    thread.result = NULL;
    if (status == YOKE_PENDING || status == YOKE_CANCELLED)
        ending_stop_thread();
    return status;
}

yoke_status wait_for_start(const struct api *yoke, yoke_future *trial, double seconds)
{
    int64_t end = nanoseconds_now() + (int64_t)(1e9 * seconds);
    yoke_status status = yoke->wait_for(trial, 0);
    while (status == YOKE_PENDING && nanoseconds_now() < end && !ending_has_begun()) {
        run_handlers();
        status = yoke->wait_for(trial, SLICE_SECONDS);
    }
    return status;
}
