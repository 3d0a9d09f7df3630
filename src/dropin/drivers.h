/* Whether the engine could find a GPU, as far as can be told without starting it. */
#ifndef YOKE_DROPIN_DRIVERS_H
#define YOKE_DROPIN_DRIVERS_H

#include <stdbool.h>

/* It looks only once. */
bool gpu_driver_is_present(void);

#endif
