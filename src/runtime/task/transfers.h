/* The copies that Yoke asks for ahead of need: inputs up, and results back to the caller. */
#pragma once

#include "dag.h"
#include "runtime/matrix/tile_grid.h"

struct starpu_task;

/* All under submit_lock. */

/* For a task on that GPU: starts the tile's upload if it is due, and holds the task, if
 * given, back till then. A tile that is not read only gets its memory. Either waits for the
 * eviction of `after`, unless that is NULL. */
struct arrival {
    const struct gpu *gpu;
    bool is_read;
    struct tile *after;
};
void transfers_before_use(struct dag *dag, struct tile *tile, struct arrival arrival,
                          struct starpu_task *user);

/* `gpu` is NULL unless the task is sure to run there. */
void transfers_note_write(struct dag *dag, struct tile *tile, const struct gpu *gpu, bool owned);

/* After the operation's last task on the tiles that it has written so far: each leaves as soon as
 * it is complete. */
void transfers_write_back(struct dag *dag);

/* After the tasks so far, the tile goes home, and its memory on that GPU is freed. */
void transfers_evict(struct dag *dag, struct tile *tile, const struct gpu *gpu);

/* Later tasks on the tile wait for the earlier ones, and only the host keeps a copy. False if the
 * operation has failed instead. */
bool transfers_barrier(struct dag *dag, struct tile *tile);
