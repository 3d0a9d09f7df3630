/* The command line of yoke bench ranks. */
#pragma once

#include "problem.h"

enum { MOST_BLOCK_SIZES = 16 };

extern const char *const task_names[];

struct choices {
    enum task task;
    int n, grid_rows, grid_cols, repeats;
    int blocks[MOST_BLOCK_SIZES], block_count;
    bool with_scalapack, through_dropin;
};

/* Returns -1, or the status to exit with. Only rank 0 prints. */
int read_choices(int argc, char **argv, struct choices *choices);
