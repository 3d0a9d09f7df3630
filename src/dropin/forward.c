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

static struct forwarded_calls forwarded;

enum {
#define DROPIN(library, types, name, ...) COUNTED_##name,
#include "routines/table.def"
    DROPIN_ROWS
};
_Static_assert(4 * (DROPIN_ROWS + 2) < FORWARDED_ROWS,
               "the profile needs a row for each type of each routine and batch");

bool is_within_forwarded(const struct call *call)
{
    if ((uintptr_t)call >= forwarding_from)
        forwarding_from = 0;
    return forwarding_from;
}

void forward(const struct call *call, any_routine *blas, enum reason reason,
             const struct minimums *settings)
{
    bool is_programs = !is_within_forwarded(call) && !call->is_query;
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

__attribute__((visibility("default"))) struct forwarded_calls *yoke_private_forwarded_calls(void)
{
    return &forwarded;
}

IN_FORKED_CHILD(forget_parents_calls)
{
    if (forwarded.first)
        forwarded_clear(&forwarded);
}
