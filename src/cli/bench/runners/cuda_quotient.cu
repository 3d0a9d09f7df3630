#include "cuda_quotient.h"

static __global__ void quotient(const double *dividend, const double *divisor, double *result)
{
    result[0] = *dividend / *divisor;
    result[1] = -result[0];
}

cudaError_t launch_quotient(const double *dividend, const double *divisor, double *result)
{
    void *arguments[] = {&dividend, &divisor, &result};
    return cudaLaunchKernel((const void *)quotient, 1, 1, arguments, 0, NULL);
}
