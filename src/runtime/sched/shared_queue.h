/* The ready tile tasks that either the cores or a GPU may run. All of it is under scheduler_lock.
 */
#pragma once

#include "sched_task.h"

void shared_queue_add(struct sched_task *task);

/* A hint, which needs no lock. */
bool shared_queue_has_tasks(void);

/* One for a free stream of that GPU, unless its rival is more urgent. `claim` is asked for the
 * task's memory, with its `gpu` set. */
struct sched_task *shared_queue_take_for_gpu(const struct gpu *gpu, const struct sched_task *rival,
                                             bool (*claim)(const struct sched_task *task));
void shared_queue_ended_on_gpu(const struct sched_task *task);

/* One for an idle core, unless its rival is due as soon, or all are better left to the GPUs. */
struct sched_task *shared_queue_take_for_core(const struct sched_task *rival);
