/* The GPU's kernels that have files of their own. */
#pragma once

#include "codelets/common/sequence.h"

#include <library_types.h>

static inline cudaDataType cuda_type_of(yoke_type type)
{
    return is_complex(type)  ? is_single(type) ? CUDA_C_32F : CUDA_C_64F
           : is_single(type) ? CUDA_R_32F
                             : CUDA_R_64F;
}

/* table.c. These serve batches too. */
kernel cuda_add, cuda_fill, cuda_fold, cuda_map, cuda_combine, cuda_sum, cuda_scan;
void *cuda_allocate(const struct kernel_call *call, size_t bytes);
void cuda_release(const struct kernel_call *call, void *memory);

/* batches.c: a list of a block's items. */
void *cuda_pointers_to(struct sequence *s, struct block block);

/* products.c */
kernel cuda_gemv, cuda_spmm;

/* trsm.c. It serves batches too. */
kernel cuda_trsm;

/* solver.c */
kernel cuda_potrf, cuda_potrf_batch;

/* solver.c. They keep a intact, and always write vectors to d, and for an SVD to e. */
kernel cuda_syevd, cuda_svd_by_polar_factors, cuda_svd_by_qr_iteration;
kernel cuda_syevd_batch, cuda_svd_batch;

/* solver.c. It keeps a intact too, and always writes the right vectors to e. */
kernel cuda_xgeev;

/* spectra.c. They serve batches too. */
kernel cuda_syev, cuda_gesvd;

/* spectra.c */
kernel cuda_geev;

/* panels.c */
kernel cuda_getrf, cuda_geqrt, cuda_laswp, cuda_eliminate;

/* band.c */
kernel cuda_chase, cuda_solve_merge, cuda_form_merge, cuda_sweeps;
