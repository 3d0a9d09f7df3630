/* The eviction plan of an out-of-core operation: which tiles each GPU will hold, task by task. All
 * but the first of these do nothing for any other operation, and need submit_lock. */
#pragma once

#include "dag.h"
#include "task.h"

/* Without memory, it fails `dag`. */
void eviction_open(struct dag *dag);

/* After its last task. */
void eviction_close(struct dag *dag);

/* Pins the tiles under these views, so that they are evicted last. Either may have no storage. */
void eviction_pin(struct dag *dag, struct view one, struct view other);

/* Before a task on that GPU, in this order. */
void eviction_prepare(struct dag *dag, const struct gpu *gpu, const struct buffers *buffers,
                      int64_t workspace);

/* Frees memory for one of its tiles. Returns the tile whose eviction that waits for, or NULL. */
struct tile *eviction_admit(struct dag *dag, const struct gpu *gpu, const struct buffer *buffer);
