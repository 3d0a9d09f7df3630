/* Reads a call's arguments, and judges whether the engine may have it. */
#pragma once

#include "grids.h"
#include "routines/scalapack_call.h"

struct symbol {
    struct import import;
    yoke_type type;
    enum routine_id routine;
    const char *arguments; /* as in routines.def */
};

enum { WORK, REAL_WORK, INTEGER_WORK, WORKSPACES };

struct call {
    struct scalapack_call engine;
    const struct symbol *symbol;
    struct process_grid grid;
    int64_t m, n, k; /* as docs/dropin.md has them for the minimum sizes */
    struct sizes sizes;
    bool has_bad_option;
    char range;

    /* The outputs that the engine does not see. Those that the routine lacks are NULL. */
    struct workspace {
        void *data;
        int64_t length, least;
    } workspaces[WORKSPACES];
    int *info, *value_count, *vector_count, *failures, *clusters;
    void *gaps, *scale;
};

/* The context in A's descriptor, without reading the rest. */
int context_of(const struct symbol *symbol, void *const words[WORD_COUNT]);

void read_arguments(struct call *call, void *const words[WORD_COUNT]);

/* checks.c: NULL if this rank's ScaLAPACK would accept the call, and the engine covers it. */
const char *why_irregular(struct call *call);

/* Of all that must be the same on every rank. It is not negative. */
int hash_of(const struct call *call);

/* workspaces.c: sets the least lengths, which are ScaLAPACK's. */
void find_least_workspaces(struct call *call);
