/* Checks a call, and gives it to the engine or to the program's own BLAS. */
#include "dispatch.h"

#include "circumstances.h"
#include "hand_over.h"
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

static void answer_by_cost(struct call *call, any_routine *own, uintptr_t caller, bool gpu_wanted,
                           bool needs_gpu)
{
    struct circumstances now = circumstances_of(call, caller);
    now.start_is_free = gpu_wanted;
    if (!costs_could_matter(call, &now)) {
        forward(call, own);
        return;
    }
    double seconds = costs_choose(call, &now) == ENGINE ? hand_over(call, needs_gpu, false) : -1;
    enum side side = seconds >= 0 ? ENGINE : OWN;
    if (side == OWN) {
        int64_t start = nanoseconds_now();
        forward(call, own);
        seconds = 1e-9 * (double)(nanoseconds_now() - start);
    }
    if (!call->info || *(const int32_t *)call->info == 0) /* or it may have stopped early */
        costs_note(call, &now, side, seconds);
}

static void answer(struct call *call, any_routine *own, uintptr_t caller, struct minimums least,
                   bool needs_gpu)
{
    /* The engine always rounds to nearest. */
    bool open = !loader_is_closed() && !is_within_forwarded(call) && fegetround() == FE_TONEAREST;
    if (open && !least.m &&
        (!needs_gpu || (least.devices != DEVICES_CPU && loader_may_have_gpu()))) {
        answer_by_cost(call, own, caller, least.devices == DEVICES_GPU, needs_gpu);
        return;
    }
    bool large = least.m && call->m >= least.m && call->n >= least.n && call->k >= least.k;
    if (!open || !large || hand_over(call, false, false) < 0)
        forward(call, own);
}

void dispatch_checked(struct call *call, any_routine *own, uintptr_t caller, bool own_has_threads)
{
    answer(call, own, caller, minimums_now(), own_has_threads);
}

static void answer_alone(struct call *call)
{
    if (call->bad_position || (call->short_position && !call->is_query))
        reply_with_bad_argument(call, NULL);
    else if (call->is_query || call->changes_nothing)
        reply_with_info(call, 0);
    else if (hand_over(call, false, true) < 0)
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
    /* The low halves of a BLAS call's integers say all, but LAPACK's info could not be written. */
    if (found.width == UNKNOWN_WIDTH && symbol->writes_integers) {
        call_with_frame(own, frame);
        return;
    }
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
        answer(&call, own, caller, least, true);
}
