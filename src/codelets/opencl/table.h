/* The OpenCL kernels that have files of their own. */
#pragma once

#include "codelets/common/sequence.h"
#include "runtime/device/opencl_api.h"

const char *opencl_kernel_error(int status);

/* blas.c. The first takes batches too. */
kernel opencl_gemm, opencl_gemv;

/* CLBlast switches kernels at an m n k that depends on the device, and is at least this. */
enum { CLBLAST_SMALLEST_LARGE_VOLUME = 64 * 64 * 64 };

/* trial.c. An error if the kernel, which adds alpha a b to c, cannot be trusted with the
 * call's sizes. One thread at a time. */
const char *opencl_try_product(const struct kernel_call *call, kernel *add_product);

/* program.c. The first two take batches too. */
kernel opencl_add, opencl_fill;

/* A leaf of trsm_through_gemm. */
kernel opencl_substitute;

/* laswp on a c that is in one piece. */
kernel opencl_swap_rows;
