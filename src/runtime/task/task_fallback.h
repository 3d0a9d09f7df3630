/* The cores take a task that its GPU cannot run, as for want of memory. */
#ifndef YOKE_TASK_FALLBACK_H
#define YOKE_TASK_FALLBACK_H

#include "task.h"

/* Queues the task on the call's GPU. If that fails, or there is a `why_not`, this thread computes
 * it on the host and puts the results on the GPU, so that StarPU's records stay true. Returns NULL
 * or the error, and says which side had the task last. */
const char *task_run_with_fallback(struct task *task, void *buffers[],
                                   const struct kernel_call *call, const char *why_not,
                                   enum processor *where);

/* For a task that does not run. StarPU uploads no tile that is only to be written, and would take
 * what the GPU's memory happens to hold for its value. */
void task_keep_outputs(const struct task *task, void *buffers[], const struct gpu *gpu);

#endif
