/* How a tile moves between the host and a GPU, and between GPUs. */
#ifndef YOKE_TILE_COPIES_H
#define YOKE_TILE_COPIES_H

#include <starpu.h>

extern const struct starpu_data_copy_methods tile_copy_methods;

#endif
