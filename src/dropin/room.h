/* Whether the process's limits leave room for the engine beside the program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Under ulimit -v or -d, what the engine takes is lost to the program for good. So it starts only
 * if that is a small part of what is left. */
bool room_to_start(bool with_gpu);

/* In memory, for workspace as large as the operands, and on the calling thread's stack. */
bool room_for_call(int64_t operand_bytes);
