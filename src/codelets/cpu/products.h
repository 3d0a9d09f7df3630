/* The CPU's memory-bound products. */
#pragma once

#include "codelets/common/kernels.h"

kernel cpu_gemv, cpu_spmm;

/* gemm on call->count items. False, with nothing done, where a library does as well. */
bool cpu_tiny_gemm(const struct kernel_call *call);
bool cpu_batch_gemm(const struct kernel_call *call);
