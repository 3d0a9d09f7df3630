/* Runs one call on the engine, from wrapping its arrays to its reply. */
#include "hand_over.h"

#include "dropin/binding/fork_gate.h"
#include "dropin/binding/program_blas.h"
#include "ending.h"
#include "replies.h"
#include "room.h"
#include "routines.h"
#include "waiting.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* What a call has of the engine's, until it is answered or abandoned. */
struct stay {
    struct call *call;
    const struct api *yoke;
    bool overrides_cores;
};

/* The engine looks for the drop-ins among the libraries, to tell them. */
static bool override_cores(const struct api *yoke, const char *value)
{
    hold_forks();
    yoke_status status = yoke->set_local("cores", value);
    allow_forks();
    return status == YOKE_OK;
}

/* Unless the user has chosen, the engine gets as many cores as the program's BLAS would use. */
static void limit_cores(struct stay *stay)
{
    char count[16];
    const char *chosen = stay->call->own_threads ? stay->yoke->get("cores") : NULL;
    if (!chosen || strcmp(chosen, "auto") != 0)
        return;
    snprintf(count, sizeof count, "%d", stay->call->own_threads);
    stay->overrides_cores = override_cores(stay->yoke, count);
}

/* The thread had no override, unless one of `auto` hid the process's number. */
static void restore_cores(const struct api *yoke)
{
    override_cores(yoke, NULL);
    if (strcmp(yoke->get("cores"), "auto") != 0)
        override_cores(yoke, "auto");
}

static void leave(void *argument)
{
    const struct stay *stay = argument;
    while (stay->call->matrix_count > 0)
        stay->yoke->unwrap(stay->call->matrices[--stay->call->matrix_count]);
    if (stay->overrides_cores)
        restore_cores(stay->yoke);
    ending_leave_call();
}

static yoke_future *call_routine(const struct api *yoke, const struct call *call)
{
    const struct routine_options *options = &(struct routine_options){.side = call->side,
                                                                      .uplo = call->uplo,
                                                                      .trans = call->trans,
                                                                      .transa = call->trans,
                                                                      .transb = call->transb,
                                                                      .diag = call->diag,
                                                                      .alpha = call->alpha,
                                                                      .beta = call->beta};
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

static int64_t operand_bytes(const struct call *call)
{
    double bytes = 0;
    for (const struct array *x = call->arrays; x < call->arrays + call->array_count; x++)
        bytes += volume(x->rows, x->cols, element_bytes(x->type));
    return (int64_t)fmin(bytes, 0x1p60);
}

static const struct api *engine_for(const struct call *call, bool needs_gpu,
                                    enum entitlement entitlement)
{
    if (entitlement != AS_ONLY_HOPE && !room_for_call(operand_bytes(call)))
        return NULL;
    if (entitlement == IF_ROOM && !loader_has_started() && !room_to_start(loader_may_have_gpu()))
        return NULL;
    if (!loader_has_started())
        own_reserve_buffer(call->own);
    const struct api *yoke = loader_enter(call->on_device               ? EVEN_BESIDE_TASKS
                                          : entitlement == AS_ONLY_HOPE ? EVEN_IF_CLOSED
                                                                        : IF_OPEN);
    return yoke && (!needs_gpu || loader_may_have_gpu()) ? yoke : NULL;
}

/* Loading CUDA must neither trip the program's floating-point traps nor leave it flags. */
double hand_over(struct call *call, bool needs_gpu, enum entitlement entitlement)
{
    if (ending_is_inside_call()) /* a signal handler has interrupted another */
        return -1;
    const int programs_errno = errno;
    struct stay stay = {.call = call};
    fenv_t environment;
    feholdexcept(&environment);
    waiting_begin(leave, &stay);
    ending_enter_call();
    const struct api *yoke = stay.yoke = engine_for(call, needs_gpu, entitlement);
    int64_t start = nanoseconds_now();
    yoke_future *done = NULL;
    if (yoke) {
        limit_cores(&stay);
        done = submit(yoke, call);
        wait_for_result(yoke, done);
    }
    leave(&stay);
    bool answered =
        yoke && reply_with_outcome(call, yoke->wait(done), yoke->info(done), yoke->message(done));
    if (yoke)
        yoke->release(done);
    int64_t end = nanoseconds_now();
    fesetenv(&environment);
    waiting_end();
    errno = programs_errno;
    return answered ? 1e-9 * (double)(end - start) : -1;
}
