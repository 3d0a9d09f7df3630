/* What the system's files say of its GPUs, without loading any driver. */
#ifndef YOKE_GPU_PRESENCE_H
#define YOKE_GPU_PRESENCE_H

#include <stdbool.h>

/* Other than NVIDIA. */
bool other_vendors_gpu_is_present(void);

#endif
