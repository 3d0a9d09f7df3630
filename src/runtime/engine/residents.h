/* The matrices that may have tiles on a GPU. Only the thread that plans changes the list. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gpu;
struct grid;

/* It may be listed already. */
void residents_add(struct grid *grid);

/* No task uses it any more. It does not touch the caller's memory, which may be gone. */
void grid_free(struct grid *grid);

/* The engine's gpu_memory_evict. */
bool residents_evict(const struct gpu *gpu, int64_t bytes);

/* Brings home those that no operation is using, and gives the system the memory that is free. */
void residents_send_home(void);
