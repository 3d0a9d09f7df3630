/* Tells CUDA's device memory from the host's. The drop-in shares this. */
#pragma once

enum { ON_HOST = -1 };

/* The number of the GPU that has this address. Page-locked memory is ON_HOST, and so is managed
 * memory if the cores may use it while kernels run. It neither loads nor starts CUDA. */
int device_holding(const void *address);
