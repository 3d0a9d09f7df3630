/* The executors that a plan can choose. Those for batches and for ranks run within one of these. */
#pragma once

#include "dag.h"

/* Schedules all but the smallest operations. */
extern const struct executor starpu_executor;

/* Direct dispatch, for a small operation that is alone: StarPU's passing of each tile and task
 * between threads would take longer than the work. The submitting thread queues the copies and
 * kernels on a CUDA device itself. Tiles come from their home and go back there, so StarPU's record
 * of them stays true. There is one at a time. NULL if CUDA refuses something. */
const struct executor *direct_open(const struct operation *op);

/* For the child of a fork, where StarPU cannot be started again. Starting gives the number of
 * workers, and the index is the calling one's. */
extern const struct executor forked_executor;
int forked_workers_start(int wanted);
int forked_worker_index(void);
