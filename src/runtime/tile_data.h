/* A tile as StarPU data: at home in the matrix's own memory, and packed on a device. */
#ifndef YOKE_TILE_DATA_H
#define YOKE_TILE_DATA_H

#include "items.h"

#include <starpu.h>
#include <stdbool.h>
#include <stdint.h>

/* One copy of a tile, column-major. */
struct tile_data {
    char *data;
    int64_t rows, cols, ld, element_bytes;
    bool wants_packing;
    struct items items; /* of a chunk. On a device the tile is a column of bytes: their image. */
};

/* Its place in its grid is for StarPU's trace. */
starpu_data_handle_t tile_data_register(const struct tile_data *home, int64_t row, int64_t col);

#endif
