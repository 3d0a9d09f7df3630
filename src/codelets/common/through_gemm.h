/* Level 3 kernels that are made of gemm, add and fill. */
#pragma once

#include "kernels.h"

/* The second is syrk without a b, and syr2k with one. */
kernel symm_through_gemm, rank_update_through_gemm, trmm_through_gemm;

/* `leaf` solves from the left with triangles of up to that order. Its a and c have any flags, and
 * its with.part names a's triangle as it is seen. */
const char *trsm_through_gemm(const struct kernel_call *call, kernel *leaf, int64_t order);
