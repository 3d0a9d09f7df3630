/* The batched executor. It runs an algorithm on many items at once, within one task. The algorithm sees matrices
 * of one tile, and each step that it would submit is made at once, on all the items. So a batch has
 * every routine that a matrix has, with the same checks and the same results. */
#ifndef YOKE_BATCHED_H
#define YOKE_BATCHED_H

#include "codelets/common/item_info.h"

enum { MAX_RUN_ON_CORES = 256 };

struct run {
    struct dag dag;
    const struct kernel_call *call;
    const char *error;
    struct span items; /* counted from the batch's first */
    struct storage operands[MAX_OPERANDS];
    struct workspace *workspaces;

    /* On the cores, a step passes over the items that it must not touch. */
    struct step pending_error; /* it has no codelet if there is none to publish */
    struct kernel_info infos[MAX_RUN_ON_CORES];
    enum { GOOD, FOUND_BAD, HALTED } states[MAX_RUN_ON_CORES];
};

void batched_begin(struct run *run, const struct kernel_call *call);

/* The items are alike, and count from the chunk's first. An algorithm that waits gets just one. */
void batched_run(struct run *run, struct span items);

/* Publishes what the GPU's kernels found, when they have ended. */
void batched_conclude(struct operation *op, void *unfinished);

#endif
