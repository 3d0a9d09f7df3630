/* An address of its own for each module's import of each symbol. A call through it tells who
 * imported it, which after a tail call the return address does not. */
#pragma once

#include "program_blas.h"

/* A row of the table that symbols.c leaves in the section `yoke_exports`. */
struct export
{
    const char *name;
    void *address;
    void *entry, *consider; /* as in struct binding */
};

/* For the module that has just been loaded at that address. NULL if none is left. Callers hold the
 * dynamic loader's lock. */
void *stub_for(uintptr_t module, const struct export *symbol);
