/* Tasks that call the user's function. */
#pragma once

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

/* NULL without memory. */
const struct codelet *user_codelet(struct dag *dag);
