/* What the system's files say of its GPUs, without loading any driver. */
#pragma once

#include <stdbool.h>

/* Other than NVIDIA. */
bool other_vendors_gpu_is_present(void);
