/* The program's own BLAS: the routine that a caller would have reached without the drop-in. */
#ifndef YOKE_DROPIN_OWN_BLAS_H
#define YOKE_DROPIN_OWN_BLAS_H

#include "symbol.h"

enum { CONSIDER, FORWARD };
enum { UNKNOWN_WIDTH = -1 };

/* Extension modules may each have loaded a BLAS of their own, so this holds for some callers. */
struct own_routine {
    uintptr_t first_caller, caller_span;
    any_routine *ways[2]; /* FORWARD is the routine, or NULL if no library has it */
    int width;            /* of those callers' integers */
    const struct own_routine *next;
};

/* What is known for one symbol. Nothing is ever freed or changed, so no lock is needed. */
struct binding {
    const struct own_routine *_Atomic latest; /* never one that serves a caller with NULL */
    const struct own_routine *_Atomic all;
    struct own_routine unbound; /* serves nobody */
};

#define BINDING(self, consider)                                                                    \
    {                                                                                              \
        .latest = &(self).unbound, .unbound = {.ways = {consider} }                                \
    }

static inline bool serves(const struct own_routine *own, uintptr_t caller)
{
    return caller - own->first_caller < own->caller_span;
}

struct own_routine own_routine(const struct symbol *symbol, struct binding *binding,
                               uintptr_t caller);

/* Without one it ends the process, as the loader does for a missing symbol. */
void *own_routine_or_exit(const struct symbol *symbol, struct binding *binding, uintptr_t caller);

/* The xerbla that the program's own BLAS would call, if it is one that all libraries can see. */
any_routine *visible_xerbla(const struct symbol *symbol);

#endif
