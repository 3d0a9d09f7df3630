/* Whether the engine could find a GPU, as far as can be told without starting it. */
#pragma once

#include <stdbool.h>

/* It looks only once. */
bool gpu_driver_is_present(void);
