/* The tiles of a distributed matrix. They are block-cyclic like its blocks, but may be several
 * blocks long. In each cycle, a grid row or column gets as many indices in tiles as it has in
 * blocks, so it can store its tiles in place of its blocks. That leaves the last cycle's tiles
 * uneven. */
#pragma once

#include "distribution.h"

/* Sets the tiles from the blocks. `wanted` is the setting tile. */
void choose_tiles(struct distribution *layout, int64_t wanted);

/* Whether its tiles lie on other ranks than its blocks. */
bool is_regrouped(const struct distribution *layout);

int64_t tile_count(const struct axis *axis);
int64_t tile_holding(const struct axis *axis, int64_t index);

/* Empty for a tile past the last. */
struct span tile_span(const struct axis *axis, int64_t tile);

/* Like held_before, once the data is in tiles. On a replicated axis, each tile takes its full
 * size. */
counter_of_indices in_tiles_before;
