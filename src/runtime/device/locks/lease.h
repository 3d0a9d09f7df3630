/* Page-locks the caller's memory in place, ahead of its copies, when staging alone is too slow. It
 * changes only their speed: a copy uses the locks that it finds, and has the rest staged. */
#pragma once

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"

struct starpu_task;

/* For the setting page_locks. */
bool page_locks_switch(bool on);

/* An operation's claim on its matrices' locks. It counts as one of the operation's tasks, and ends
 * when its copies are done and no lock is left for their sake. NULL if nothing could be locked,
 * which the other functions accept. */
struct lease *lease_open(struct operation *op);
void lease_close(struct lease *lease); /* no more copies will be added */

/* Whether locks are wanted from the start. Then each upload should wait behind a gate. */
bool lease_has_gates(const struct lease *lease);

/* Each copy of a tile is added as it is submitted, and removed when it is done. */
void lease_add_copy(struct lease *lease, const struct tile *tile, enum direction direction);
void lease_remove_copy(struct lease *lease, const struct tile *tile);

/* Submits that empty task once the copies added so far have their locks. */
void lease_add_gate(struct starpu_task *gate);

/* Tests replace the measured rates, and lock smaller matrices. */
extern struct lock_limits {
    int64_t smallest_piece; /* in bytes. A matrix needs two. */
    double staging_rate;    /* 0 for the measured one */
} lock_limits;
