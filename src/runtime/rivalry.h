/* A core can compute a pageable chunk, or stage it for the GPU, and both are bound by the host's
 * memory. Which takes less differs from host to host, so both are measured. */
#ifndef YOKE_RIVALRY_H
#define YOKE_RIVALRY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct rivalry {
    /* Estimates, for all of an operation. The GPU's time is that with no staging. */
    double staged_bytes, core_seconds, gpu_seconds;

    int stagers;                      /* threads that keep the GPU fed; 0 if nothing is staged */
    atomic_bool on_trial;             /* only the cores work, and are timed */
    bool cores_won;                   /* for the rest of the operation */
    _Atomic int64_t estimated, taken; /* nanoseconds, in the trial */
};

/* Completes one that has its estimates. False if the GPU could not help even if they are off. */
bool rivalry_begin(struct rivalry *rivalry, double longest_item);

/* During the trial. */
void rivalry_note_slice(struct rivalry *rivalry, double estimated_seconds, int64_t nanoseconds);

/* As far as is known by now. Under scheduler_lock. */
bool rivalry_favours_cores(struct rivalry *rivalry);

/* The cores that compute while that many stage. One more drives the GPU. */
int cores_beside(int stagers);

#endif
