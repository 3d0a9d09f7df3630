/* The threads that unroll operations into tasks, within a bounded window. */
#ifndef YOKE_PLANNER_H
#define YOKE_PLANNER_H

#include <stdbool.h>
#include <stdint.h>

struct grid;
struct operation;
struct starpu_task;

/* These four under order_lock. */

/* The operation's turn has come. False if there is no thread to take it. */
bool submitter_enqueue(struct operation *op);

/* Frees a grid later, off the caller's thread. */
void submitter_retire(struct grid *grid);

/* At exit: waits for the grid being freed, and frees no more that are on the GPU. False if the
 * deadline came first. */
bool submitter_leave_gpu(int64_t deadline);

/* An operation that used a GPU has finished, with tiles of that many bytes. */
void submitter_note_gpu_use(double bytes);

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
void submitter_task_added(struct operation *op, bool computes);
void submitter_task_ended(struct operation *op, bool computes);

#endif
