/* Giving a call to the engine. */
#ifndef YOKE_DROPIN_HAND_OVER_H
#define YOKE_DROPIN_HAND_OVER_H

#include "call.h"

/* Returns the seconds that the run took, less any start, or a negative number if the call is still
 * to be answered. `only_hope` says that no other library could. */
double hand_over(struct call *call, bool needs_gpu, bool only_hope);

#endif
