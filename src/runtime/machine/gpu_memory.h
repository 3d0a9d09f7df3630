/* The device memory that tiles take, within a limit for each GPU. */
#pragma once

#include "gpu.h"

/* The most that this rank takes of it for tiles, where there is no cap. */
int64_t gpu_memory_share(const struct gpu *gpu);

/* What tiles could take under that cap, which is 0 for none, counting what they have already. */
int64_t gpu_memory_available(const struct gpu *gpu, int64_t cap);

/* For an operation like the last, whose tiles take at most `bytes`: an older answer may do. */
int64_t gpu_memory_available_again(const struct gpu *gpu, int64_t cap, int64_t bytes);

void gpu_memory_set_limit(const struct gpu *gpu, int64_t bytes, bool may_lower);

/* For tiles that no limit counts. The driver frees it. */
void *gpu_memory_allocate(const struct gpu *gpu, int64_t bytes);

/* NULL past the limit, which makes StarPU evict. */
void *gpu_tile_allocate(const struct gpu *gpu, int64_t bytes);

/* Whether the driver has refused every tile for so long that StarPU has nothing left to evict. */
bool gpu_memory_is_hopeless(const struct gpu *gpu);

void gpu_tile_free(const struct gpu *gpu, void *tile, int64_t bytes);

int64_t gpu_tile_bytes(const struct gpu *gpu);

/* For workspace: evicts about that many bytes of tiles that no task is using, and says whether
 * there were any. It may wait for the thread that feeds the GPU, so that one must not call it. */
extern bool (*gpu_memory_evict)(const struct gpu *gpu, int64_t bytes);

/* Gives the system all that no tile or kernel has. */
void gpu_memory_trim(const struct gpu *gpu);
