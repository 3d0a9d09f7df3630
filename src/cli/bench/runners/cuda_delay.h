/* A kernel that only takes time. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues thread blocks that together occupy the whole of the current device for that long. */
cudaError_t launch_delay(int64_t nanoseconds, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
