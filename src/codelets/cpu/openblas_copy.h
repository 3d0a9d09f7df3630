/* Yoke has two private copies of OpenBLAS, since each has one count of threads for all its callers.
 * The first is single-threaded and serves every tile. The second lends all the cores to one task at
 * a time: the Makefile links openblas_copy.c with it, and hides every other symbol. */
#pragma once

#include "runtime/task/codelet.h"

/* As in struct kernels. False, with nothing touched, for want of memory or threads. */
typedef bool spectral_driver(const struct kernel_call *call);

struct openblas_copy {
    spectral_driver *syev, *gesvd, *geev;
};

extern const struct openblas_copy openblas_for_tiles, openblas_threaded;

/* Before a call of the second: the operation that its threads work for, in the trace and the
 * profile. */
void openblas_lead_threads(const struct operation *op);
