/* BLACS's contexts, and what their ranks agree on. */
#pragma once

#include "program.h"

#include <stdbool.h>

/* The same on all of a context's ranks, so that they forward small calls without a message. */
struct policy {
    int least_m, least_n, least_k; /* all 0 unless a rank has such a setting */
    int lacks_gpu;                 /* some rank does */
};

struct process_grid {
    int context, rows, cols, my_row, my_col;
    struct policy policy;
    uintptr_t caller;
};

/* Collective, for a context that BLACS has just made. */
void grid_note_new(const int *context, uintptr_t caller);

/* False if this rank is in no such grid, or if its integers have 64 bits. */
bool grid_find(int context, uintptr_t caller, struct process_grid *grid);

/* Collective: each value, which is not negative, becomes the largest that any rank has there. */
void grid_take_largest(const struct process_grid *grid, int *values, int count);

/* Fortran's handle of a communicator of its ranks. */
int grid_communicator(const struct process_grid *grid);
