/* Chunks that either side may run are not assigned by their estimates, which are a third off on
 * some hosts. They are offered in a queue, and each side takes one when it is ready for more. */
#pragma once

#include "sched_task.h"

void chunk_queue_appraise(struct sched_task *task);

/* From here on, under scheduler_lock. */

void chunk_queue_offer(struct sched_task *task);

/* For that GPU, or without one for the cores. NULL if there is none more urgent than the rival,
 * which may be NULL, or if the other side would end them all sooner. Unless it is `idle`, one that
 * has enough under way takes none. */
struct sched_task *chunk_queue_take(const struct gpu *gpu, const struct sched_task *rival,
                                    bool idle);

void chunk_queue_ended(const struct sched_task *task);

/* The workers from this number on leave their cores to staging. */
int chunk_queue_computing_cores(void);

/* For the calling worker: whether it may take offers and join any work group. */
bool chunk_queue_leaves_free(int worker);

/* Without the lock from here on. */

/* The calling thread drives the GPU, or submits chunks. */
enum feeder { DRIVER, SUBMITTER, FEEDERS };
void chunk_queue_note_feeder(enum feeder feeder, bool at_work);

/* Hints, unless under the lock. */
bool chunk_queue_has_offer_for(const struct gpu *gpu);
bool chunk_queue_gpu_is_done(void);
