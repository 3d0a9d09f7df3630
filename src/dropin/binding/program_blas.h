/* The program's own BLAS: the routine that a caller would have reached without the drop-in. */
#ifndef YOKE_PROGRAM_BLAS_H
#define YOKE_PROGRAM_BLAS_H

#include "program_threads.h"
#include "symbol.h"

enum { CONSIDER, FORWARD };
enum { UNKNOWN_WIDTH = -1 };

/* Extension modules may each have loaded a BLAS of their own, so this holds for some callers. */
struct own_routine {
    uintptr_t first_caller, caller_span;
    any_routine *ways[2]; /* FORWARD is the routine, or NULL if no library has it */
    int width;            /* of those callers' integers */
    bool is_openblas;
    thread_counter *threads;
    uint64_t until_load; /* if not 0, it holds only while just so many libraries were ever loaded */
    struct own_routine *next;
};

/* What is known for one symbol, or for one module's import of it. No answer is changed or freed
 * while it can be reached, so no lock is needed. */
struct binding {
    void *entry;        /* where a stub jumps */
    uintptr_t importer; /* the module's start; 0 if the return address must tell */
    const struct own_routine *_Atomic latest; /* never one that serves a caller with NULL */
    struct own_routine *_Atomic all;
    struct own_routine unbound; /* serves nobody */
};

#define BINDING(self, consider)                                                                    \
    {                                                                                              \
        .latest = &(self).unbound, .unbound = {.ways = {(any_routine *)(void *)(consider)} }       \
    }

static inline bool serves(const struct own_routine *own, uintptr_t caller)
{
    return caller - own->first_caller < own->caller_span;
}

struct own_routine own_routine(const struct symbol *symbol, struct binding *binding,
                               uintptr_t caller);

/* Without one it ends the process, as the loader does for a missing symbol. */
void *own_routine_or_exit(const struct symbol *symbol, struct binding *binding, uintptr_t caller);

/* Whether the program started with a library that has it, which all modules then share. */
bool is_alike_for_all_callers(const char *name);

/* Another routine of the library that holds this one, by its Fortran name; NULL if it has none. */
any_routine *own_sibling(const struct own_routine *own, const char *stem);

/* Has OpenBLAS map its buffer, as the call that goes to the engine would have. Later there may be
 * no room, and then it tries for ever. */
void own_reserve_buffer(const struct own_routine *own);

/* The xerbla that the program's own BLAS would call, if it is one that all libraries can see. */
any_routine *visible_xerbla(const struct symbol *symbol);

#endif
