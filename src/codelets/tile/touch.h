/* Tasks that only read their operand, which brings it to where they run. */
#pragma once

#include "runtime/operation/operation.h"

/* The part lies within a tile, or is one chunk of a sparse matrix's rows. */
void submit_touch(struct dag *dag, struct view part);

/* For each chunk of the operation's batch. */
void submit_touch_chunks(struct dag *dag);
