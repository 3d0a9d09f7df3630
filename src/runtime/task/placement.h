/* Where each task runs. */
#ifndef YOKE_PLACEMENT_H
#define YOKE_PLACEMENT_H

#include "task.h"

/* Under submit_lock: completes the task's scheduling record. A task for the GPUs alone gets its GPU
 * now. */
void placement_choose(struct task *task, const struct buffers *buffers);

/* When it has ended, or will never be submitted. */
void placement_note_ended(const struct sched_task *sched);

#endif
