/* What the files of this folder share. */
#pragma once

#include "runtime/device/opencl_api.h"
#include "runtime/machine/gpus.h"

/* StarPU's, once it has started. */
cl_context opencl_context(const struct gpu *gpu);

cl_int opencl_bus_open(const struct gpu *gpu, cl_device_id device);

/* Drivers give a buffer its memory on first use, when a refusal would come too late. This asks now.
 */
bool opencl_bus_place(const struct gpu *gpu, cl_mem buffer);

void opencl_timers_flush(void);
