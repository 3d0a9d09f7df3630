/* Chunks that either side may run are not dealt out by their estimates, which are a third off on
 * some hosts. They are offered, and each side takes one when it has room. */
#ifndef YOKE_SHARING_H
#define YOKE_SHARING_H

#include "ticket.h"

void sharing_appraise(struct ticket *ticket);

/* From here to the hints, under scheduler_lock. */

void sharing_offer(struct ticket *ticket);

/* NULL if there is none more urgent than the rival, which may be NULL, or if the other side would
 * end them all sooner. Unless it is `idle`, a side that has enough under way takes none. */
struct ticket *sharing_take(enum processor side, const struct ticket *rival, bool idle);

void sharing_ended(const struct ticket *ticket);

/* The workers from this number on stay out of teams, and leave their cores to feeding the GPU. */
int sharing_computing_cores(void);

/* Hints. The second is for when there are chunks, and the GPU has none of them. */
bool sharing_has_offer_for_gpu(void);
bool sharing_gpu_is_unused(void);

#endif
