/* Runs one call on the engine, from wrapping its arrays to its reply. */
#include "hand_over.h"

#include "replies.h"
#include "routines.h"

#include <fenv.h>
#include <signal.h>

/* False if the call is still to be answered, with its inputs intact. */
static bool run_on(const struct api *yoke, struct call *call)
{
    yoke_matrix *x[MAX_ARRAYS];
    for (int i = 0; i < call->array_count; i++) {
        const struct array *array = &call->arrays[i];
        x[i] = call->symbol->routine->wrap ? call->symbol->routine->wrap(yoke, call, i)
                                           : yoke->wrap(array->type, call->layout, array->rows,
                                                        array->cols, array->data, array->ld);
    }
    yoke_future *done = call->symbol->routine->submit(yoke, call, x);
    for (int i = 0; i < call->array_count; i++)
        yoke->unwrap(x[i]);
    bool answered =
        reply_with_outcome(call, yoke->wait(done), yoke->info(done), yoke->message(done));
    yoke->release(done);
    return answered;
}

/* A handler that exits or jumps away would leave the engine waiting, and writing the caller's
 * memory. So those that may do that run after the call. Signals with no handler still end the
 * process. */
static void defer_handlers(sigset_t *previous)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGXCPU};
    sigset_t handled;
    sigemptyset(&handled);
    for (int i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            sigaddset(&handled, signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &handled, previous);
}

/* Loading CUDA must neither trip the program's floating-point traps nor leave it flags. */
double hand_over(struct call *call, bool needs_gpu, bool only_hope)
{
    fenv_t environment;
    sigset_t mask;
    feholdexcept(&environment);
    defer_handlers(&mask);
    const struct api *yoke = loader_enter(call->on_device ? EVEN_BESIDE_TASKS
                                          : only_hope     ? EVEN_IF_CLOSED
                                                          : IF_OPEN);
    int64_t start = nanoseconds_now();
    bool answered = yoke && (!needs_gpu || loader_may_have_gpu()) && run_on(yoke, call);
    int64_t end = nanoseconds_now();
    if (yoke)
        loader_leave();
    fesetenv(&environment);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return answered ? 1e-9 * (double)(end - start) : -1;
}
