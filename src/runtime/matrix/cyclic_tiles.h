/* The tiles of a distributed matrix. They are dealt to the lines in turn, as its blocks are, but
 * may be several blocks long. In each round of tiles a line gets as many indices as its blocks
 * there have, so that it can hold the one in place of the other. That leaves the last round uneven.
 */
#ifndef YOKE_CYCLIC_TILES_H
#define YOKE_CYCLIC_TILES_H

#include "distribution.h"

/* Sets the tiles from the blocks. `wanted` is the setting tile. */
void choose_tiles(struct distribution *layout, int64_t wanted);

/* Whether its tiles lie on other ranks than its blocks. */
bool is_regrouped(const struct distribution *layout);

int64_t tile_count(const struct axis *axis);
int64_t tile_holding(const struct axis *axis, int64_t index);

/* It is empty from the count on. */
struct span tile_span(const struct axis *axis, int64_t tile);

/* Like held_before, for a rank that holds its tiles. If it has all, each takes a full tile's room.
 */
counter_of_indices in_tiles_before;

#endif
