/* For a matrix whose tiles are larger than its blocks, and so each have a piece on every rank. */
#ifndef YOKE_REGROUP_H
#define YOKE_REGROUP_H

#include "spread.h"

/* Puts that tile together on the rank, in `to`. */
void regroup_tile(struct dag *dag, struct view tile, int rank, struct view to);

/* Each rank's array gets its tiles in place of its blocks, or with `back` the reverse, in all the
 * rounds of tiles that meet that part of the view. */
void regroup_in_place(struct dag *dag, struct view view, yoke_uplo part, bool back);

#endif
