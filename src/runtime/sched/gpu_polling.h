/* Lets the threads that poll a GPU sleep between their rounds. */
#pragma once

#include "runtime/machine/gpu.h"
#include "runtime/model/estimate.h"

#include <stdatomic.h>

/* Once StarPU has started with Yoke's policy. */
void gpu_polling_install(void);

/* A task or a copy has become ready, or has ended. */
void gpu_polling_note_activity(void);

/* The calling worker is a core's, and is between tasks rather than waiting for a tile. */
void gpu_polling_note_task_for_core(void);

/* Kernels of that estimated length have been given to the GPU; or, if it is negative, are done. */
void gpu_polling_note_queued(const struct gpu *gpu, int64_t nanoseconds);

/* So far, by the kind of worker. For tests. */
extern atomic_long gpu_polling_pauses[PROCESSOR_KINDS];
