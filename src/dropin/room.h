/* Whether the limits on the process leave room for the engine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Under ulimit -v or -d, what the engine takes is lost to the program for good. So it starts only
 * if that is a small part of what is left. */
bool room_to_start(bool with_gpu);

/* Under those limits: in memory, for workspace as large as the operands, and on the stack. */
bool room_for_call(int64_t operand_bytes);
