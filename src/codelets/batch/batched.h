/* The batched executor. Within one task, it runs an algorithm on a run of items of equal size. The
 * algorithm sees one-tile matrices, and each task that it submits is executed at once, as a step
 * over all the items. So batches share every routine and check with single matrices. */
#pragma once

#include "codelets/common/item_info.h"

enum { MAX_RUN_ON_CORES = 256 };

struct run {
    struct dag dag;
    const struct kernel_call *call;
    const char *error;
    struct span items; /* counted from the batch's first */
    struct storage operands[MAX_OPERANDS];
    struct block shared[MAX_OPERANDS]; /* the operands that are matrices, each in one piece */
    struct workspace *workspaces;

    /* For the CPU, where each step skips the items that have failed. */
    struct item_infos pending_error; /* it has no codelet if there is none to publish */
    struct kernel_info infos[MAX_RUN_ON_CORES];
    enum { GOOD, ERROR_PENDING, HALTED } states[MAX_RUN_ON_CORES];
};

void batched_begin(struct run *run, const struct kernel_call *call);

/* The items have equal sizes, and count from the chunk's first. An algorithm that waits gets
 * one. */
void batched_run(struct run *run, struct span items);

/* Records the errors that the GPU's kernels reported, once they have ended. */
void batched_conclude(struct operation *op, void *unfinished);
