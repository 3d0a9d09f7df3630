/* Forwards calls, and counts and logs them. */
#include "forward.h"

#include "runtime/base/fork.h"
#include "runtime/base/private_symbols.h"

#include <inttypes.h>
#include <unistd.h>

/* The frame of a forwarded call. What that library calls in turn is forwarded too. It is an address
 * and not a flag: if a longjmp or an exception skips its reset, the next call from higher on the
 * stack can tell. */
static _Thread_local uintptr_t forwarding_from;

/* Likewise for a watched routine, whose own calls may still go to the engine. */
static _Thread_local uintptr_t watching_from;
static _Thread_local int64_t nanoseconds_in_engine;

static struct forwarded_calls forwarded;

enum {
#define DROPIN(library, types, name, ...) COUNTED_##name,
#define WATCHED(name, ...) COUNTED_##name,
#include "routines/table.def"
    DROPIN_ROWS
};
_Static_assert(4 * (DROPIN_ROWS + 2) < FORWARDED_ROWS,
               "the profile needs a row for each type of each routine and batch");

static bool is_below(const void *place, uintptr_t *frame)
{
    if ((uintptr_t)place >= *frame)
        *frame = 0;
    return *frame;
}

bool is_within_forwarded(const struct call *call)
{
    return is_below(call, &forwarding_from);
}

/* Whether the program made the call itself, rather than its LAPACK. */
static bool is_outermost(const void *place)
{
    bool is_within = is_below(place, &forwarding_from);
    return !is_below(place, &watching_from) && !is_within;
}

void forward(const struct call *call, any_routine *blas, enum reason reason,
             const struct minimums *settings)
{
    bool is_programs = is_outermost(call) && !call->is_query;
    if (settings->verbose && is_programs)
        dprintf(STDERR_FILENO,
                "yoke: %s, m n k %" PRId64 " %" PRId64 " %" PRId64 ": forwarded: %s\n",
                call->symbol->stem, call->m, call->n, call->k, reason_words[reason].why);
    bool counts = settings->profile && is_programs;
    struct forwarded_start start = forwarded_begin(&forwarded, counts ? nanoseconds_now() : 0);
    uintptr_t outer = forwarding_from;
    forwarding_from = outer ? outer : (uintptr_t)call;
    call_with_frame(blas, call->frame);
    forwarding_from = outer;
    if (counts)
        forwarded_end(&forwarded, call->symbol->stem, reason, start, nanoseconds_now());
}

void forward_watched(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
                     const struct frame *frame, int position_of_lwork)
{
    const struct minimums settings = minimums_now();
    any_routine *blas = (any_routine *)program_routine_or_exit(symbol, binding, caller);
    const bool is_query =
        position_of_lwork && *(const int32_t *)frame->words[position_of_lwork - 1] == -1;
    if (!settings.profile || is_query || !is_outermost(frame)) {
        call_with_frame(blas, frame);
        return;
    }
    struct forwarded_start start = forwarded_begin(&forwarded, nanoseconds_now());
    watching_from = (uintptr_t)frame;
    nanoseconds_in_engine = 0;
    call_with_frame(blas, frame);
    watching_from = 0;
    start.time += nanoseconds_in_engine; /* which the engine's own rows have */
    forwarded_end(&forwarded, symbol->stem, NOT_TAKEN, start, nanoseconds_now());
}

void note_time_in_engine(int64_t nanoseconds)
{
    nanoseconds_in_engine += nanoseconds;
    forwarded.has_used_engine = true;
}

__attribute__((visibility("default"))) struct forwarded_calls *yoke_private_forwarded_calls(void)
{
    return &forwarded;
}

IN_FORKED_CHILD(forget_parents_calls)
{
    if (forwarded.first)
        forwarded_clear(&forwarded);
}
