/* The express way: a small operation that is alone skips StarPU, whose passing of each tile and
 * task between threads would take longer than the work. The thread that unrolls it queues its
 * copies and kernels on a CUDA device itself, in the algorithm's order. Its tiles come from the
 * host and go back there, so StarPU's record of them stays true. There is one at a time. */
#ifndef YOKE_DIRECT_H
#define YOKE_DIRECT_H

#include "runtime/cost/cost.h"

struct buffers;
struct task;

/* Of one that is being planned, and whose matrices had no tiles before. */
bool direct_suits(const struct operation *op, struct estimate estimate);

/* For this thread, and tiles of about that many bytes. NULL if CUDA refuses something. */
struct direct *direct_open(const struct gpu *gpu, const struct request *request, int64_t bytes);

/* Queues the task, after the uploads that it needs, and takes it over. */
void direct_queue(struct direct *direct, struct task *task, const struct buffers *buffers);

/* Returns when the results are in the caller's memory. */
void direct_close(struct direct *direct, struct operation *op);

#endif
