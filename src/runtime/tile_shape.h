/* The shape of a matrix's tiles. `room` is the device memory allowed: 0 for the cores alone. */
#ifndef YOKE_TILE_SHAPE_H
#define YOKE_TILE_SHAPE_H

#include "grid.h"
#include "operation.h"

struct shape tile_shape_for(const struct request *request, const struct storage *storage,
                            int64_t room);

/* What the streams' tasks leave of the room, with such tiles. Negative if those do not fit. */
int64_t tile_shape_leaves(struct shape tile, yoke_type type, int64_t room);

#endif
