/* A tile as StarPU data. Its home is the matrix's own memory. A host matrix's tile is packed on a
 * device, and a device matrix's tile goes to that matrix's shadow on the host. */
#pragma once

#include "runtime/machine/gpu.h"
#include "runtime/matrix/items.h"
#include "runtime/matrix/tile_grid.h"

#include <starpu.h>
#include <stdbool.h>
#include <stdint.h>

/* Registers it with StarPU, given its host copy. Its place in its grid is for StarPU's trace. */
void tile_data_register(struct tile *tile, const struct storage *storage,
                        const struct tile_data *on_host, int64_t row, int64_t col);
void tile_data_unregister(struct tile *tile);

/* One of the tiles that a view meets. */
struct placement {
    struct tile *tile;
    int64_t bytes;
    bool covers_tile;
};

/* Counted down and across the storage, from the tile of the view's first element. */
struct placement grid_place(struct view view, int64_t down, int64_t across);

/* Frees its memory there, if nothing is using it. The host must have its values. */
void tile_data_leave(struct tile *tile, const struct gpu *gpu);

static inline int64_t tile_data_bytes(const struct tile_data *copy)
{
    return gpu_leading_dimension(copy->rows) * copy->cols * copy->element_bytes;
}
