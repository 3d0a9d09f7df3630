/* What intake.c and the planner need of operation.c. All under order_lock. */
#pragma once

#include "operation.h"

/* Queues it on the storage of each of its accesses. It may be gone when this returns. */
void stages_enter(struct operation *op);

/* At exit. Then a new operation must be refused. */
bool stages_are_closed(void);

/* operation_fail, for a caller that has the lock. */
void stages_fail(struct operation *op, struct failure *failure);

/* For its future, whose source is the operation. */
void stages_cancel(void *source);

/* Frees or releases all that the request owns, but for its refusal. */
void request_drop(const struct request *request);
