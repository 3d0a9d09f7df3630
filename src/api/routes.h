/* Which back ends can serve which operations. */
#pragma once

#include "codelets/common/kernels.h"
#include "routines/table.h"

/* What a routine needs of a back end. */
struct needs {
    enum routine_id routine;
    const char *function, *operation; /* "yoke_gemm" and "gemm" */
    unsigned kernels; /* that its algorithm may call, besides the element-wise ones */
    enum library library;
    unsigned types_refused; /* a bit for each, at its value */
    bool branches;     /* or has tasks in codelets/host, so the cores take a batch item by item */
    bool is_for_cores; /* whatever the route */
    bool distributes;
};

extern const struct needs routine_needs[ROUTINE_COUNT];

unsigned kernels_needed(const struct needs *needs, bool batch);

struct service service_for(const struct needs *needs, yoke_type type, bool batch,
                           enum back_end_id id);

/* Each records in the request which back ends can serve it, for the planner. */
void routes_look_up(struct request *call);
void routes_of_user_task(struct request *call, bool on_cores, bool on_gpu);
void routes_of_copy(struct request *call);
