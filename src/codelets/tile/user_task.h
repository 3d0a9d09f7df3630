/* Tasks that call the user's function. */
#ifndef YOKE_TILE_USER_TASK_H
#define YOKE_TILE_USER_TASK_H

#include "codelets/common/kernels.h"

struct part {
    struct block block;
    int64_t count;
};

/* One call of the function. */
struct yoke_task {
    struct operation *op;
    struct part parts[MAX_OPERANDS];
    int64_t row, col;
    struct span items;
    int64_t first_failed; /* of those items */
};

/* On those rows and columns of the matrices that are cut. */
void submit_user_tile(struct operation *op, struct span rows, struct span cols);
void submit_user_whole(struct operation *op);
void submit_user_chunks(struct operation *op);

#endif
