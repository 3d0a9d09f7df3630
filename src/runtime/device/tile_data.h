/* A tile as StarPU data: at home in the matrix's own memory. From the host it comes to a device
 * packed; from the device it comes to the matrix's shadow. */
#ifndef YOKE_TILE_DATA_H
#define YOKE_TILE_DATA_H

#include "runtime/machine/gpu.h"
#include "runtime/matrix/items.h"

#include <starpu.h>
#include <stdbool.h>
#include <stdint.h>

struct storage;

/* One copy of a tile, column-major. */
struct tile_data {
    char *data;
    int64_t rows, cols, ld, element_bytes;
    bool wants_packing, may_be_cached; /* see struct transfer */
    struct items items; /* of a chunk. On a device the tile is a column of bytes: their image. */
    char *on_device;    /* its home, if that is there. Then no copy is packed. */
    struct tile *tile;
    bool is_home;
    bool is_absent; /* its GPU had no memory for it, so its values are in the host's copy */
};

/* From its copy on the host. Its place in its grid is for StarPU's trace. */
void tile_data_register(struct tile *tile, const struct storage *storage,
                        const struct tile_data *on_host, int64_t row, int64_t col);
void tile_data_unregister(struct tile *tile);

/* Frees its memory there, if nothing is using it. The host must have its values. */
void tile_data_leave(struct tile *tile, const struct gpu *gpu);

static inline int64_t tile_data_bytes(const struct tile_data *copy)
{
    return gpu_leading_dimension(copy->rows) * copy->cols * copy->element_bytes;
}

#endif
