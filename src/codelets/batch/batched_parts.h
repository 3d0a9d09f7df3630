/* What batched.c and its two sides use of each other. */
#ifndef YOKE_BATCHED_PARTS_H
#define YOKE_BATCHED_PARTS_H

#include "batched.h"

/* Stops the run, unless the error is NULL. */
void batched_fail(struct run *run, const char *error);

/* Of the run's first item. */
struct block batched_block(struct view view);

/* With no blocks yet. */
struct kernel_call batched_call(const struct run *run);

/* Each side runs the algorithm, and is then called for each of its steps. `any_failed` is for items
 * that had failed before. */
void batched_run_on_cores(struct run *run, const struct arguments *arguments, bool any_failed);
void batched_step_on_cores(struct run *run, const struct codelet *codelet,
                           const struct arguments *views, const struct kernel_call *first);
bool batched_drop_pending_error(struct dag *dag);

void batched_run_on_gpu(struct run *run, const struct arguments *arguments, bool any_failed);
void batched_step_on_gpu(struct run *run, const struct codelet *codelet, struct kernel_call *call);

#endif
