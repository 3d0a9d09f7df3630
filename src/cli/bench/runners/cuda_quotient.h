/* The division of scalars on the device, which cuBLAS lacks. */
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On the default stream. result[0] gets the quotient, and result[1] its negative. */
cudaError_t launch_quotient(const double *dividend, const double *divisor, double *result);

#ifdef __cplusplus
}
#endif
