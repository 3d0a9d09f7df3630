/* The threads that unroll operations into tasks, within a bounded window. */
#ifndef YOKE_SUBMITTER_H
#define YOKE_SUBMITTER_H

#include <stdbool.h>

struct grid;
struct operation;
struct starpu_task;

/* These three under order_lock. */

/* The operation's turn has come. False if there is no thread to take it. */
bool submitter_enqueue(struct operation *op);

/* Frees a grid later, off the caller's thread. */
void submitter_retire(struct grid *grid);

/* At exit: waits for the grid being freed, and frees no more that are on the GPU. */
void submitter_leave_gpu(void);

/* Without any lock: has the thread that plans run residents_send_home, and waits for that. */
void submitter_trim(void);

/* Before each task, without any lock: waits while the window is full. */
void submitter_wait_for_room(struct operation *op);

/* Without any lock, for a request that `waits`: until the kernels submitted so far have ended. */
void submitter_wait_for_tasks(struct operation *op);

/* Held around every use of tiles and StarPU's submission, which can deadlock if concurrent. It is
 * taken before order_lock, never after. */
void submitter_lock(void);
void submitter_unlock(void);

/* Frees a job that is not submitted. */
void submitter_discard(struct starpu_task *job);

/* Takes over the job. If StarPU refuses it, this fails `op` and returns false. Otherwise the job's
 * callback must end with submitter_task_ended. */
bool submitter_submit(struct operation *op, struct starpu_task *job, bool computes);
void submitter_task_ended(struct operation *op, bool computes);

#endif
