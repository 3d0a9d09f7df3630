/* The cores' kernels that come from LAPACK. */
#pragma once

#include "codelets/common/kernels.h"

kernel cpu_potrf, cpu_getrf, cpu_signed_lu, cpu_geqrt, cpu_syev, cpu_gesvd, cpu_geev;

/* elimination.c */
kernel cpu_eliminate;

/* small_factors.c: faster than LAPACK if cpu_is_small_factor. Its potrf takes a lower triangle. */
bool cpu_is_small_factor(struct block a);
kernel cpu_small_getrf, cpu_small_potrf;
