/* Runs tasks on the cores in the child of a fork, where StarPU cannot be started again. */
#ifndef YOKE_FORKED_WORKERS_H
#define YOKE_FORKED_WORKERS_H

#include "task_tiles.h"

/* Returns how many there are. */
int forked_workers_start(int wanted);

/* Under submit_lock. It takes the task over. */
void forked_workers_submit(struct task *task, const struct buffers *buffers);

/* The calling worker's number. */
int forked_worker_index(void);

#endif
