/* The GPU's kernels that have files of their own. */
#ifndef YOKE_CUDA_KERNELS_H
#define YOKE_CUDA_KERNELS_H

#include "kernels.h"

/* cuda_solver.c */
kernel cuda_potrf, cuda_syev, cuda_gesvd;

/* cuda_panels.c */
kernel cuda_getrf, cuda_signed_lu, cuda_geqrt, cuda_laswp;

#endif
