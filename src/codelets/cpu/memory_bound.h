/* The cores' memory-bound kernels. */
#pragma once

#include "codelets/common/kernels.h"

kernel cpu_add, cpu_fill, cpu_fold, cpu_map, cpu_scan;

/* combine.c */
kernel cpu_combine, cpu_sum;

/* swaps.c */
kernel cpu_laswp;

/* gemv.c and sparse.c */
kernel cpu_gemv, cpu_spmm;

/* gemm on call->count items. False, with nothing done, where a library does as well. */
bool cpu_tiny_gemm(const struct kernel_call *call);
bool cpu_batch_gemm(const struct kernel_call *call);
