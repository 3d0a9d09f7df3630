/* Checks a call, and gives it to the engine or to the program's own BLAS. */
#include "dispatch.h"

#include "circumstances.h"
#include "minimums.h"
#include "replies.h"
#include "routines.h"

#include <fenv.h>

/* The frame of a forwarded call. What that library calls in turn is forwarded too. An address, not
 * a flag, so that a longjmp or an exception that skips its reset is noticed from further out. */
static _Thread_local uintptr_t forwarding_from;

static bool is_within_forwarded(const struct call *call)
{
    if ((uintptr_t)call >= forwarding_from)
        forwarding_from = 0;
    return forwarding_from;
}

static void forward(const struct call *call, any_routine *own)
{
    uintptr_t outer = forwarding_from;
    forwarding_from = outer ? outer : (uintptr_t)call;
    call_with_frame(own, call->frame);
    forwarding_from = outer;
}

/* False if the call is still to be answered, with its inputs intact. */
static bool run_on(const struct api *yoke, struct call *call)
{
    yoke_matrix *x[MAX_ARRAYS];
    for (int i = 0; i < call->array_count; i++) {
        const struct array *array = &call->arrays[i];
        x[i] =
            yoke->wrap(array->type, call->layout, array->rows, array->cols, array->data, array->ld);
    }
    yoke_future *done = call->symbol->routine->submit(yoke, call, x);
    for (int i = 0; i < call->array_count; i++)
        yoke->unwrap(x[i]);
    bool answered =
        reply_with_outcome(call, yoke->wait(done), yoke->info(done), yoke->message(done));
    yoke->release(done);
    return answered;
}

/* Gives the time of the run alone, or a negative one if the call is still to be answered. Loading
 * CUDA must neither trip the program's floating-point traps nor leave it flags. */
static double try_engine(struct call *call, bool needs_gpu, bool only_hope)
{
    fenv_t callers;
    feholdexcept(&callers);
    const struct api *yoke = loader_enter(only_hope);
    int64_t start = nanoseconds_now();
    bool answered = yoke && (!needs_gpu || loader_may_have_gpu()) && run_on(yoke, call);
    int64_t end = nanoseconds_now();
    if (yoke)
        loader_leave();
    fesetenv(&callers);
    return answered ? 1e-9 * (double)(end - start) : -1;
}

static void answer_by_cost(struct call *call, any_routine *own, uintptr_t caller, bool gpu_wanted)
{
    struct circumstances now = circumstances_of(call, caller);
    now.start_is_free = gpu_wanted;
    if (!costs_could_matter(call, &now)) {
        forward(call, own);
        return;
    }
    double seconds = costs_choose(call, &now) == ENGINE ? try_engine(call, true, false) : -1;
    if (seconds >= 0) {
        costs_note(call, &now, ENGINE, seconds);
        return;
    }
    int64_t start = nanoseconds_now();
    forward(call, own);
    costs_note(call, &now, OWN, 1e-9 * (double)(nanoseconds_now() - start));
}

static void answer(struct call *call, any_routine *own, uintptr_t caller, struct minimums least)
{
    bool open = !loader_is_closed() && !is_within_forwarded(call);
    if (open && !least.m && least.devices != DEVICES_CPU && loader_may_have_gpu()) {
        answer_by_cost(call, own, caller, least.devices == DEVICES_GPU);
        return;
    }
    bool large = least.m && call->m >= least.m && call->n >= least.n && call->k >= least.k;
    if (!open || !large || try_engine(call, false, false) < 0)
        forward(call, own);
}

static void answer_alone(struct call *call)
{
    if (call->bad_position || (call->short_position && !call->is_query))
        reply_with_bad_argument(call, NULL);
    else if (call->is_query || call->changes_nothing)
        reply_with_info(call, 0);
    else if (try_engine(call, false, true) < 0)
        reply_with_loss(call, "neither the engine nor any BLAS, not even OpenBLAS, could take it");
}

static bool has_only_empty_outputs(const struct call *call)
{
    for (const struct array *x = call->arrays; x < call->arrays + call->array_count; x++)
        if ((x->use & WRITES) && x->rows > 0 && x->cols > 0)
            return false;
    return true;
}

void dispatch(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
              const struct frame *frame)
{
    struct minimums least = minimums_now();
    struct own_routine found = own_routine(symbol, binding, caller);
    any_routine *own = found.ways[FORWARD];
    struct call call = {
        .symbol = symbol, .frame = frame, .type = symbol->type, .width = found.width};
    read_layout(&call);
    symbol->routine->read(&call);
    call.changes_nothing |= has_only_empty_outputs(&call);

    /* Libraries differ in how CBLAS reports errors, and in the workspace that they need. */
    bool reports_here = call.bad_position && !symbol->cblas && !call.is_extension;
    any_routine *xerbla = reports_here ? visible_xerbla(symbol) : NULL;
    if (xerbla)
        reply_with_bad_argument(&call, xerbla);
    else if (!own)
        answer_alone(&call);
    else if (call.bad_position || call.short_position)
        call_with_frame(own, frame);
    else if (call.changes_nothing)
        reply_with_info(&call, 0);
    else
        answer(&call, own, caller, least);
}
