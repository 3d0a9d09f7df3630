/* Runs one call on the engine, from wrapping its arrays to its reply. */
#include "hand_over.h"

#include "dropin/binding/fork_gate.h"
#include "dropin/binding/program_blas.h"
#include "ending.h"
#include "forward.h"
#include "overflow.h"
#include "replies.h"
#include "room.h"
#include "routines.h"
#include "waiting.h"

#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What must be undone when the call is answered or abandoned. */
struct cleanup {
    struct call *call;
    const struct api *yoke;
    bool overrides_cores;
};

/* Forks wait, since yoke_set_local walks the loaded libraries to notify the drop-ins. */
static bool override_cores(const struct api *yoke, const char *value)
{
    hold_forks();
    yoke_status status = yoke->set_local("cores", value);
    allow_forks();
    return status == YOKE_OK;
}

/* Unless the user has chosen, the engine gets as many cores as the program's BLAS would use. */
static void limit_cores(struct cleanup *cleanup)
{
    char count[16];
    const char *chosen = cleanup->call->blas_threads ? cleanup->yoke->get("cores") : NULL;
    if (!chosen || strcmp(chosen, "auto") != 0)
        return;
    snprintf(count, sizeof count, "%d", cleanup->call->blas_threads);
    cleanup->overrides_cores = override_cores(cleanup->yoke, count);
}

/* Ends the override. If the process has a count of cores, the thread had overridden it with `auto`,
 * so that is put back. */
static void restore_cores(const struct api *yoke)
{
    override_cores(yoke, NULL);
    if (strcmp(yoke->get("cores"), "auto") != 0)
        override_cores(yoke, "auto");
}

static void clean_up(void *argument)
{
    const struct cleanup *cleanup = argument;
    while (cleanup->call->matrix_count > 0)
        cleanup->yoke->unwrap(cleanup->call->matrices[--cleanup->call->matrix_count]);
    if (cleanup->overrides_cores)
        restore_cores(cleanup->yoke);
    ending_leave_call();
}

static yoke_future *call_routine(const struct api *yoke, const struct call *call)
{
    const struct routine_options *options = &call->options;
    yoke_matrix *const *matrices = call->matrices;
    switch (call->symbol->routine->id) {
#define ROUTINE(ID, name, arguments, ...)                                                          \
    case ID:                                                                                       \
        return yoke->name arguments;
#include "routines/table.def"
    default:
        return NULL;
    }
}

static yoke_future *submit(const struct api *yoke, struct call *call)
{
    const struct routine *routine = call->symbol->routine;
    hold_forks(); /* a wrap looks for CUDA's driver among the libraries */
    for (int i = 0; i < call->array_count; i++) {
        const struct array *x = &call->arrays[i];
        keep_until_done(call, routine->wrap ? routine->wrap(yoke, call, i)
                                            : yoke->wrap(x->type, call->layout, x->rows, x->cols,
                                                         x->data, x->ld));
    }
    allow_forks();
    return routine->submit ? routine->submit(yoke, call, call->matrices) : call_routine(yoke, call);
}

static const struct api *engine_for(const struct call *call, bool needs_gpu,
                                    enum entitlement entitlement)
{
    if (entitlement != AS_ONLY_HOPE && !room_for_call(operand_bytes(call)))
        return NULL;
    if (entitlement == IF_ROOM && !loader_has_started() && !room_to_start(loader_may_have_gpu()))
        return NULL;
    if (!loader_has_started())
        program_reserve_buffer(call->blas);
    const struct api *yoke = loader_enter(call->on_device               ? EVEN_BESIDE_TASKS
                                          : entitlement == AS_ONLY_HOPE ? EVEN_IF_CLOSED
                                                                        : IF_OPEN);
    return yoke && (!needs_gpu || loader_may_have_gpu()) ? yoke : NULL;
}

/* Loading CUDA must neither trip the program's floating-point traps nor leave it flags. */
double hand_over(struct call *call, bool needs_gpu, enum entitlement entitlement)
{
    /* The second holds if a signal handler has interrupted another call. */
    if (call->is_beyond_engine || ending_is_inside_call())
        return -1;
    const int programs_errno = errno;
    const int64_t entered = nanoseconds_now();
    struct cleanup cleanup = {.call = call};
    fenv_t environment;
    feholdexcept(&environment);
    waiting_begin(clean_up, &cleanup);
    ending_enter_call();
    const struct api *yoke = cleanup.yoke = engine_for(call, needs_gpu, entitlement);
    int64_t start = nanoseconds_now();
    yoke_future *done = NULL;
    if (yoke) {
        limit_cores(&cleanup);
        done = submit(yoke, call);
        overflow_survey(yoke, call, done);
        wait_for_result(yoke, done);
    }
    clean_up(&cleanup);
    bool answered =
        yoke && reply_with_outcome(call, yoke->wait(done), yoke->info(done), yoke->message(done));
    const int flags = answered && yoke->wait(done) == YOKE_OK ? overflow_flags(call) : 0;
    if (yoke)
        yoke->release(done);
    int64_t end = nanoseconds_now();
    if (yoke)
        note_time_in_engine(end - entered);
    fesetenv(&environment);
    waiting_end();
    errno = programs_errno;
    if (flags)
        feraiseexcept(flags);
    return answered ? 1e-9 * (double)(end - start) : -1;
}
