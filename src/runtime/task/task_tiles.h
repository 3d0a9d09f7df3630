/* The tiles of a task that is being put together. Operands that share a tile share a buffer. */
#ifndef YOKE_TASK_TILES_H
#define YOKE_TASK_TILES_H

#include "task_run.h"

struct buffers {
    uint64_t task_number;
    int count;
    double bytes, largest_operand; /* the first counts what the user's task has to gather, too */
    bool has_fp64;
    struct buffer {
        struct tile *tile;
        const struct grid *grid;
        int64_t bytes;
        enum starpu_data_access_mode mode;
        bool owned;
    } * of, *first_output;
};

/* Both fill in the task's operands, and return the first of its numbers that is still free. */

/* The views are a to e. */
int *task_add_blocks(struct task *task, const struct view views[], bool replaces,
                     struct buffers *buffers);

/* The request's operands: those parts of them, or without any, the task's items. */
int *task_add_requested(struct task *task, const struct view parts[], struct buffers *buffers);

#endif
