/* For a matrix whose tiles span several blocks, so that each tile has pieces on several ranks. */
#pragma once

#include "proxy.h"

/* Assembles the tile on that rank, in `to`. */
void regroup_tile(struct dag *dag, struct view tile, int rank, struct view to);

/* Overwrites each rank's blocks with its tiles, or with `back` the reverse, in every round of tiles
 * that overlaps that part of the view. */
void regroup_in_place(struct dag *dag, struct view view, yoke_uplo part, bool back);
