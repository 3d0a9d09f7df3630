/* Level 3 kernels for a table that has only gemm, add and fill. */
#ifndef YOKE_THROUGH_GEMM_H
#define YOKE_THROUGH_GEMM_H

#include "kernels.h"

/* The second is syrk without a b, and syr2k with one. */
kernel symm_through_gemm, rank_update_through_gemm, trmm_through_gemm;

#endif
