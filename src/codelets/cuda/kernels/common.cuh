/* What all of Yoke's CUDA files use. */
#pragma once

#include "launches.h"

#include <limits.h>

enum { WARP = 32 };

static inline unsigned blocks_for(int64_t length, int each)
{
    return (unsigned)((length + each - 1) / each);
}

static inline const char *launch_error()
{
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
