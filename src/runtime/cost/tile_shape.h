/* The shape of a matrix's tiles. `devices.available` is 0 for the cores alone. */
#pragma once

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"

/* Each stream may hold three tiles while it waits for a fourth. */
enum { TILES_FOR_STREAMS = 3 * GPU_STREAMS + 1 };

struct shape tile_shape_for(const struct request *request, const struct storage *storage,
                            struct device_set devices);

/* Unless the setting asks for less. */
enum { SMALLEST_TILE = 128 };

/* The least device memory in which a GPU can work with such tiles. */
double memory_for_tiles(struct shape tile, yoke_type type);

/* The device memory that is left once every stream has its tiles. Negative if those do not fit. */
int64_t memory_beside_tiles(struct shape tile, yoke_type type, int64_t available);
