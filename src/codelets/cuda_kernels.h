/* The GPU's kernels that have files of their own. */
#ifndef YOKE_CUDA_KERNELS_H
#define YOKE_CUDA_KERNELS_H

#include "kernels.h"

/* cuda_solver.c */
kernel cuda_potrf;

/* Also there. They leave a alone, and always put vectors in workspace at d, and for an SVD at e. */
kernel cuda_syevd, cuda_svd_by_polar_factors, cuda_svd_by_qr_iteration;

/* cuda_spectra.c */
kernel cuda_syev, cuda_gesvd;

/* cuda_panels.c */
kernel cuda_getrf, cuda_geqrt, cuda_laswp;

#endif
