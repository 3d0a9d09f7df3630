/* The matrices that may have tiles on a GPU. Only the thread that plans changes the list. */
#ifndef YOKE_RESIDENTS_H
#define YOKE_RESIDENTS_H

#include <stdbool.h>
#include <stdint.h>

struct gpu;
struct grid;

/* Either does nothing if there is nothing to do. */
void residents_add(struct grid *grid);
void residents_remove(struct grid *grid);

/* For workspace: evicts about that many bytes of tiles that no task is using, and says whether
 * there were any. It may wait for the thread that feeds the GPU, so that one must not call it. */
bool residents_evict(const struct gpu *gpu, int64_t bytes);

/* Brings home those that no operation is using, and gives the system the memory that is free. */
void residents_send_home(void);

#endif
