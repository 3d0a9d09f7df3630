/* What an operation's residues need besides its plan: cores, and a share of the device memory that
 * those of all operations may take together. */
#pragma once

#include "dag.h"

/* Before its algorithm. It gives up its residues if the program leaves it too few cores. */
void residue_room_check_cores(struct operation *op);

/* Before the operation's first panel. While others hold the room, it waits or gives up its
 * residues. */
void residue_room_take(struct dag *dag);

/* Once the operation has finished, whether it took any or not. */
void residue_room_release(struct operation *op);
