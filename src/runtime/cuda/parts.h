/* What the files of this folder share. */
#ifndef YOKE_CUDA_PARTS_H
#define YOKE_CUDA_PARTS_H

#include "runtime/gpu.h"

#include <cuda_runtime_api.h>

cudaError_t device_memory_open(void);
cudaError_t lanes_open(void);
cudaError_t bus_open(int staging_threads, bool *stages);

/* Records an error for gpu_fault. */
void note_fault(cudaError_t error);

#endif
