/* The floating-point flags that a product owes its caller. A GPU has none, and the workers' are
 * their own, so they are worked out from the result. */
#pragma once

#include "call.h"
#include "loader.h"

/* Once the call is submitted. If its result is large, the engine then finds the largest entry, by
 * the time that the call's matrices are unwrapped. */
void overflow_survey(const struct api *yoke, struct call *call, yoke_future *product);

/* After a call that succeeded: FE_OVERFLOW, FE_INVALID, both or 0. */
int overflow_flags(const struct call *call);
