/* What the drivers for eigenvalues share. */
#pragma once

#include "dropin/routines.h"

void read_itype(struct call *call);
yoke_job job_of(char letter);

/* Of that array, in a matrix of the engine's. */
yoke_matrix *copy_of(const struct api *yoke, struct call *call, int array);

/* Copies a result to the start of that array, if `done` succeeds. It waits first, since a queued
 * copy could run before a failure is known. */
yoke_future *then_replace(const struct api *yoke, struct call *call, yoke_future *done,
                          yoke_matrix *result, int array);

/* Replaces geevx's balanced matrix by its Schur form, or fails. `vectors` are the right ones of the
 * original, and `balancing` is ilo, ihi, scale and the norm. */
yoke_future *reduce_to_schur_form(const struct api *yoke, struct call *call, yoke_matrix *balanced,
                                  yoke_matrix *values, yoke_matrix *vectors,
                                  yoke_matrix *const balancing[4]);
