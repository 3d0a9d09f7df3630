/* Task fusion. StarPU starts a task only once it has seen its predecessors end, which leaves a GPU
 * idle for 25 microseconds each time. So brief tasks that would wait for a job in flight are
 * collected into one job, whose kernels are queued on one stream. */
#pragma once

#include "task.h"

enum { MOST_FUSED_TILES = 256 };

/* Under order_lock, as an operation is admitted and as it ends. Nothing is fused while there is one
 * that is not brief, or a task could be held up for long by what only a later one needs. */
void fusion_note_operation(const struct plan *plan, int change);

/* Whether the open job should be flushed, since its predecessor has ended. The planner is woken
 * when that becomes true. */
bool fusion_is_due(void);

extern atomic_long fused_tasks; /* so far, behind others; for the tests */

/* ---- Under submit_lock */

enum fusion { GOES_ALONE, OPENS_JOB, JOINS_JOB };

/* For a task that has been placed. Flushes the open job unless the task is to join it. */
enum fusion fusion_choose(struct task *task, const struct buffers *buffers);

/* `job` is the task's own if it opens one, with room for MOST_FUSED_TILES; otherwise NULL. */
void fusion_add(struct task *task, const struct buffers *buffers, struct starpu_task *job);

/* Submits the open job, if there is one. That must precede any other job. */
void fusion_flush(void);

/* For a numbered job that has ended, or could not be submitted. */
void fusion_note_job_gone(uint64_t number);

/* ---- On the GPU's thread */

/* Concludes the tasks that were fused to this one, or leaves that to the next launch. */
void fusion_note_ended(const struct task *first);
void fusion_note_launched(const struct gpu *gpu);
