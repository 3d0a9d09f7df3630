/* Checks a call, and gives it to the engine or to the program's own BLAS. */
#include "dispatch.h"

#include "circumstances.h"
#include "forward.h"
#include "hand_over.h"
#include "replies.h"
#include "routines.h"

#include <fenv.h>

/* Why the engine did not take the call. */
static enum reason after_hand_over(const struct call *call, bool needs_gpu)
{
    if (call->was_not_finite)
        return NOT_FINITE_INPUT;
    if (loader_waits_for_user())
        return WAITS_FOR_USER;
    return loader_is_closed() || !loader_has_started() ? ENGINE_CLOSED
           : needs_gpu && !loader_may_have_gpu()       ? NO_GPU
                                                       : ENGINE_REFUSED;
}

static enum entitlement entitlement_by(const struct minimums *settings)
{
    return settings->devices == DEVICES_GPU ? AS_ASKED_FOR : IF_ROOM;
}

static void answer_by_cost(struct call *call, any_routine *blas, const struct minimums *settings,
                           bool needs_gpu)
{
    struct circumstances now = circumstances_of(call, settings);
    if (!costs_could_matter(call, &now)) {
        forward(call, blas, TOO_SMALL, settings);
        return;
    }
    enum reason reason;
    enum side side = costs_choose(call, &now, &reason);
    double seconds = side == ENGINE ? hand_over(call, needs_gpu, entitlement_by(settings)) : -1;
    if (seconds < 0) {
        int64_t start = nanoseconds_now();
        forward(call, blas, side == ENGINE ? after_hand_over(call, needs_gpu) : reason, settings);
        seconds = 1e-9 * (double)(nanoseconds_now() - start);
        side = OWN;
    }
    /* Otherwise it may have stopped early. */
    if (!call->was_not_finite && (!call->info || *(const int32_t *)call->info == 0))
        costs_note(call, &now, side, seconds);
}

/* REASONS if nothing rules the engine out. */
static enum reason first_objection(const struct call *call, const struct minimums *least,
                                   bool needs_gpu)
{
    if (loader_is_closed() || is_within_forwarded(call))
        return ENGINE_CLOSED;
    if (loader_waits_for_user())
        return WAITS_FOR_USER;
    if (fegetround() != FE_TONEAREST) /* the engine has no other mode */
        return ODD_ROUNDING;
    if (least->m)
        return call->m >= least->m && call->n >= least->n && call->k >= least->k ? REASONS
                                                                                 : BELOW_MINIMUM;
    if (call->symbol->is_tiny) /* it is here only to be profiled or logged */
        return TOO_SMALL;
    if (needs_gpu && least->devices == DEVICES_CPU)
        return CORES_ASKED_FOR;
    if (2 * call->multiply_adds_on_cores > call->multiply_adds)
        return MOSTLY_ON_CORES;
    return needs_gpu && !loader_may_have_gpu() ? NO_GPU : REASONS;
}

static void answer_in_device_memory(struct call *call)
{
    minimums_note_device_memory();
    if (hand_over(call, false, AS_ONLY_HOPE) < 0)
        reply_with_loss(call, "it has an array in device memory, and the engine could not take it");
}

/* Other libraries have not been measured. The call must be long enough to repay the start. */
static bool is_worth_it_without_gpu(const struct call *call)
{
    const double least_work = 0x1p32;
    return call->gains_on_cores && call->multiply_adds >= least_work && call->blas->is_openblas &&
           thread_count(call->blas->threads) > 1;
}

static void answer(struct call *call, any_routine *blas, struct minimums least, bool needs_gpu)
{
    enum reason objection = first_objection(call, &least, needs_gpu);
    const bool takes_cores =
        (objection == NO_GPU || objection == CORES_ASKED_FOR) && is_worth_it_without_gpu(call);
    objection = takes_cores ? REASONS : objection;
    if (objection == REASONS || call->on_device)
        call->blas_threads = thread_count(call->blas->threads);
    if (call->on_device)
        answer_in_device_memory(call);
    else if (objection != REASONS)
        forward(call, blas, objection, &least);
    else if (!least.m && !takes_cores)
        answer_by_cost(call, blas, &least, needs_gpu);
    else if (hand_over(call, false, entitlement_by(&least)) < 0)
        forward(call, blas, after_hand_over(call, false), &least);
}

void dispatch_checked(struct call *call, any_routine *blas, bool blas_has_threads)
{
    answer(call, blas, minimums_now(), blas_has_threads);
}

static void answer_alone(struct call *call)
{
    if (call->bad_position || (call->short_position && !call->is_query))
        reply_with_bad_argument(call, NULL);
    else if (call->is_query || call->changes_nothing)
        reply_with_info(call, 0);
    else if (hand_over(call, false, AS_ONLY_HOPE) < 0)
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
    struct program_routine found = program_routine_for(symbol, binding, caller);
    any_routine *blas = found.ways[FORWARD];
    struct call call = {.symbol = symbol,
                        .frame = frame,
                        .type = symbol->type,
                        .width = found.width,
                        .blas = &found};
    /* With an unknown integer width, a BLAS call can be read from the low halves. A LAPACK call
     * cannot be answered, since it writes integers. */
    if (found.width == UNKNOWN_WIDTH && symbol->needs_width) {
        forward(&call, program_routine_or_exit(symbol, binding, caller), WIDTH_UNKNOWN, &least);
        return;
    }
    read_layout(&call);
    symbol->routine->read(&call);
    call.changes_nothing |= has_only_empty_outputs(&call);
    for (int i = 0; i < call.array_count && !call.on_device; i++)
        call.on_device = is_on_device(&call.arrays[i]);
    minimums_note_call();

    /* Libraries differ in how CBLAS reports errors, and in the workspace that they need. */
    bool reports_here = call.bad_position && !symbol->cblas && !call.is_extension;
    any_routine *xerbla = reports_here ? visible_xerbla(symbol) : NULL;
    if (xerbla)
        reply_with_bad_argument(&call, xerbla);
    else if (!blas)
        answer_alone(&call);
    else if (call.bad_position || call.short_position)
        forward(&call, blas, NOT_TO_COMPUTE, &least);
    else if (call.is_left_out && !call.on_device)
        forward(&call, blas, NOT_TAKEN, &least);
    else if (call.changes_nothing)
        reply_with_info(&call, 0);
    else
        answer(&call, blas, least, true);
}
