/* Describes an operation's work to the cost model, and chooses the cores, the GPUs or both. */
#pragma once

#include "runtime/operation/operation.h"

struct decision {
    enum route route;
    int64_t leaves, ways; /* as in the plan */
    struct estimate estimate;
    bool is_two_stage, reduces_one_tile;
};

/* Its operands have their tiles, and its plan has its devices and its chunks. */
struct decision cost_choose_route(const struct operation *op);
