/* Finds out when a GPU is far slower than its peak says. */
#pragma once

#include "runtime/operation/request.h"

/* For the planner, while no operation is admitted. It may correct the cost model. */
void gpu_rate_check(const struct request *request);

/* The cost model has been set up afresh. */
void gpu_rate_forget(void);

/* Only tests change these. */
extern struct gpu_rate_limits {
    double least_flops; /* of a call that is checked */
    double patience;    /* seconds for one measurement, and for its repeats together */
    double lifetime;    /* seconds after which far smaller calls check a low rate again */
} gpu_rate_limits;
