/* Giving a call to the engine. */
#pragma once

#include "call.h"

/* When a call may start the engine under a limit on memory. */
enum entitlement {
    IF_ROOM,
    AS_ASKED_FOR, /* the user wants the GPU, whatever its start takes */
    AS_ONLY_HOPE, /* no other library could answer */
};

/* Returns the seconds that the run took, less any start, or a negative number if the call is still
 * to be answered. */
double hand_over(struct call *call, bool needs_gpu, enum entitlement entitlement);
