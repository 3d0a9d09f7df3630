/* Where and how urgently an operation runs, and what its unrolling has to remember. */
#ifndef YOKE_PLAN_H
#define YOKE_PLAN_H

#include "view.h"

struct operation;

enum route { ON_CPU, ON_GPU, ON_BOTH };

/* Lower goes first among an operation's ready tasks. */
struct rank {
    int64_t step;   /* how early the task comes on the critical path */
    int64_t result; /* how early the result that it works on can be complete */
};

struct plan {
    enum route route;
    double seconds, tasks_expected; /* estimates */
    double deadline;                /* on a virtual clock; tasks of the earliest go first */
    bool admitted;
    bool involves_gpu; /* for arithmetic, or to give tiles back */
    bool uploads_ahead;

    /* The submitter's own. */
    int64_t tasks_submitted;
    struct rank rank;
    struct view gate; /* a tile that every further task waits for */
    struct tile *first_written, *last_written;
    struct held *held;
};

/* Tiles the operands and picks the route. If that is impossible, it fails `op`. */
bool plan_make(struct operation *op);

/* Zeroed memory that lasts as long as the operation. Without any, it fails `op` and gives NULL. */
void *plan_allocate(struct operation *op, size_t bytes);

/* Zeros in FP64 that last as long as the operation, in tiles of one column. Without memory, it
 * fails `op` and gives an empty view. */
struct view plan_scratch_columns(struct operation *op, int64_t rows, int64_t cols,
                                 int64_t tile_rows);

/* Under order_lock, when the operation has finished. */
void plan_conclude(struct plan *plan);

#endif
