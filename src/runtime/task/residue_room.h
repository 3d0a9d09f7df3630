/* An operation's share of the device memory that the residues of all may take together. */
#pragma once

#include "dag.h"

/* Before the operation's first panel. While others hold the room, it waits or gives up its
 * residues. */
void residue_room_take(struct dag *dag);

/* Once the operation has finished, whether it took any or not. */
void residue_room_release(struct operation *op);
