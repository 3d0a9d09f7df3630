/* Bounds the device memory that the residues of all operations take together. */
#pragma once

#include "dag.h"

/* Before the operation's first panel. It waits while others hold the room. */
void residue_room_take(struct dag *dag);

/* Once the operation has finished, whether it took any or not. */
void residue_room_release(struct operation *op);
