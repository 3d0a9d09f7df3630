/* The program's own BLAS: the routine that a caller would have reached without the drop-in. */
#pragma once

#include "program_threads.h"
#include "symbol.h"

enum { CONSIDER, FORWARD };
enum { UNKNOWN_WIDTH = -1 };

/* A routine of the program's BLAS, for a range of callers: modules may each have loaded another. */
struct program_routine {
    uintptr_t first_caller, caller_span;
    any_routine *ways[2]; /* FORWARD is the routine, or NULL if no library has it */
    int width;            /* of those callers' integers */
    bool is_openblas;
    thread_counter *threads;
    uint64_t
        until_load; /* if not 0, it is valid until the count of libraries ever loaded changes */
    struct program_routine *next;
};

/* What is known for one symbol, or for one module's import of it. No answer is changed or freed
 * while it can be reached, so no lock is needed. */
struct binding {
    void *entry;        /* where a stub jumps */
    uintptr_t importer; /* the module's start; 0 if the return address must tell */
    const struct program_routine *_Atomic latest; /* never one whose routine is NULL */
    struct program_routine *_Atomic all;
    struct program_routine unbound; /* serves nobody */
};

#define BINDING(self, consider)                                                                    \
    {                                                                                              \
        .latest = &(self).unbound, .unbound = {.ways = {(any_routine *)(void *)(consider)} }       \
    }

static inline bool serves(const struct program_routine *blas, uintptr_t caller)
{
    return caller - blas->first_caller < blas->caller_span;
}

struct program_routine program_routine_for(const struct symbol *symbol, struct binding *binding,
                                           uintptr_t caller);

/* Without one it ends the process, as the loader does for a missing symbol. */
void *program_routine_or_exit(const struct symbol *symbol, struct binding *binding,
                              uintptr_t caller);

/* Whether the program started with a library that has it, which all modules then share. */
bool is_alike_for_all_callers(const char *name);

/* Another routine of the library that holds this one, by its Fortran name; NULL if it has none. */
any_routine *program_sibling(const struct program_routine *blas, const char *stem);

/* Makes OpenBLAS map its buffer before the engine starts. Afterwards there may be no address space
 * left, and OpenBLAS would retry for ever. */
void program_reserve_buffer(const struct program_routine *blas);

/* The xerbla that the program's own BLAS would call, if it is one that all libraries can see. */
any_routine *visible_xerbla(const struct symbol *symbol);

/* Whether it is in a library that was loaded with the program, or by the time that the drop-in
 * was. */
bool is_from_startup(uintptr_t address);
