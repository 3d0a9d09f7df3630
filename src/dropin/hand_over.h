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

/* Under ulimit -v or -d, what the engine takes is lost to the program for good. So it starts only
 * if that is a small part of what is left. */
bool room_to_start(bool with_gpu);

/* Under those limits: in memory, for workspace as large as the operands, and on the stack. */
bool room_for_call(int64_t operand_bytes);
