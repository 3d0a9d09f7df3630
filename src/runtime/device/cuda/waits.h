/* Waits for the GPU that do not spin when cores are scarce. */
#pragma once

#include <cuda_runtime_api.h>

/* As cudaEventSynchronize and cudaStreamSynchronize. */
cudaError_t cuda_await_event(cudaEvent_t event);
cudaError_t cuda_await_stream(cudaStream_t stream);
