/* Yoke's scheduling policy inside StarPU. */
#pragma once

#include "sched_task.h"

#include <starpu.h>

extern struct starpu_sched_policy scheduler_policy;

/* Whether StarPU has started with it. */
bool scheduler_is_in_use(void);

/* The name of Yoke's StarPU codelets. Its address tells their tasks from the program's. */
extern const char yoke_codelet_name[];

/* It guards the queues, the offered chunks and the work groups. */
extern pthread_mutex_t scheduler_lock;

void scheduler_task_ended(const struct sched_task *task);

/* For a work group or an offered chunk. */
void scheduler_wake_cores(int64_t count);

/* Of the cores' workers, even those that are just going to sleep. */
void scheduler_wake_all(void);

/* The calling thread has chunks to submit, or no more. Meanwhile its core's worker rests. */
void scheduler_submitting(bool at_work);

/* Whether one is ready for that GPU, or with NULL for the cores. Only a hint on other threads than
 * the GPU's own. */
bool scheduler_has_task_for(const struct gpu *gpu);

/* The threads that drive the GPUs poll while anyone needs them, and sleep otherwise. */
void scheduler_need_gpu(void);
void scheduler_spare_gpu(void);

/* The calling worker's number among the cores', or among its GPU's. */
int scheduler_worker_index(void);
