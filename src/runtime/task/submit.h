/* The way into StarPU for an operation's tasks and copies. */
#pragma once

#include "dag.h"

struct starpu_task;

/* Before each task, without any lock: waits while the window is full. */
void submit_wait_for_room(struct dag *dag);

/* As in struct executor. */
void submit_wait_for_tasks(struct dag *dag);
bool submit_drop_pending_error(struct dag *dag);

/* Held around every use of tiles and of StarPU's submission, which can deadlock if concurrent. */
void submit_lock(void);
void submit_unlock(void);

/* Frees a job that is not submitted. */
void submit_discard(struct starpu_task *job);

/* Takes over the job. If StarPU refuses it, this fails `op` and returns false. Otherwise the job's
 * callback must end with submit_task_ended. */
bool submit_job(struct operation *op, struct starpu_task *job, bool computes);
void submit_fail_refused(struct operation *op, int error);
void submit_task_added(struct operation *op, bool computes);
void submit_task_ended(struct operation *op, bool computes);

void fail_if_copies_did(struct operation *op);
