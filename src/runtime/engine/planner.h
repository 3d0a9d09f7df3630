/* The threads that plan operations and submit their task graphs. */
#pragma once

#include "runtime/operation/request.h"

/* Makes the request an operation. Never NULL. */
yoke_future *planner_submit(const struct request *request);

/* Without any lock: has the planner run residents_send_home, and waits for that. */
void planner_trim(void);

/* At exit, under order_lock: waits for the grid being freed, and frees no more that are on the GPU.
 * False if the deadline came first. */
bool planner_leave_gpu(int64_t deadline);

/* A new output has no pages yet. Several threads fault them in while the inputs are on their way to
 * the GPU. No value changes. The operation does not finish before those threads have. */
struct operation;
void prefault_outputs(struct operation *op);
