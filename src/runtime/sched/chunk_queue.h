/* Chunks that either side may run are not dealt out by their estimates, which are a third off on
 * some hosts. They are offered, and each side takes one when it has room. */
#ifndef YOKE_CHUNK_QUEUE_H
#define YOKE_CHUNK_QUEUE_H

#include "sched_task.h"

void sharing_appraise(struct ticket *ticket);

/* From here on, under scheduler_lock. */

void sharing_offer(struct ticket *ticket);

/* For that GPU, or without one for the cores. NULL if there is none more urgent than the rival,
 * which may be NULL, or if the other side would end them all sooner. Unless it is `idle`, one that
 * has enough under way takes none. */
struct ticket *sharing_take(const struct gpu *gpu, const struct ticket *rival, bool idle);

void sharing_ended(const struct ticket *ticket);

/* The workers from this number on leave their cores to staging. */
int sharing_computing_cores(void);

/* For the calling worker: whether it may take offers and join any team. */
bool sharing_leaves_free(int worker);

/* Without the lock from here on. */

/* The calling thread drives the GPU, or submits chunks. */
enum feeder { DRIVER, SUBMITTER, FEEDERS };
void sharing_note_feeder(enum feeder feeder, bool at_work);

/* The cores that compute while that many stage, and one more drives the GPU. */
int sharing_cores_beside(int staging_threads);

/* Hints, unless under the lock. */
bool sharing_has_offer_for(const struct gpu *gpu);
bool sharing_gpu_is_done(void);

#endif
