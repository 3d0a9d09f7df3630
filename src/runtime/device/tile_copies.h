/* How a tile moves between the host and a GPU, and between GPUs. */
#pragma once

#include "staging.h"
#include "tile_data.h"

extern const struct starpu_data_copy_methods tile_copy_methods;

/* Describes the copy, and adds it to the counters. */
struct transfer tile_transfer(enum direction direction, const struct tile_data *host,
                              const struct tile_data *device);

/* Between a copy on that GPU and the host's, outside StarPU's records. It waits. */
void tile_copy_now(enum direction direction, const struct gpu *gpu, const struct tile_data *device);
