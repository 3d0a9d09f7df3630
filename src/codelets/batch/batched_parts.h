/* What batched.c, batched_cpu.c and batched_gpu.c share. */
#pragma once

#include "batched.h"

/* Stops the run, unless the error is NULL. */
void batched_fail(struct run *run, const char *error);

/* The view's block in the run's first item. */
struct block batched_block(struct view view);

/* A kernel call for the run, with its blocks still unset. */
struct kernel_call batched_call(const struct run *run);

/* batched_run_on_* runs the algorithm, which calls batched_step_on_* for each task. `any_failed`
 * says that some items had failed in an earlier operation. */
void batched_run_on_cores(struct run *run, const struct arguments *arguments, bool any_failed);
void batched_step_on_cores(struct run *run, const struct codelet *codelet,
                           const struct arguments *views, const struct kernel_call *first);
bool batched_drop_pending_error(struct dag *dag);

void batched_run_on_gpu(struct run *run, const struct arguments *arguments, bool any_failed);
void batched_step_on_gpu(struct run *run, const struct codelet *codelet, struct kernel_call *call);
