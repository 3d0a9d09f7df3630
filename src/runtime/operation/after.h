/* The external dependency of a yoke_after: a future that is not ready. All under order_lock. */
#pragma once

#include "operation.h"

/* Sets op->dependency until its request's future is ready. False without memory. */
bool after_begin(struct operation *op);

/* Stops waiting for the future, and lets the operation proceed. */
void after_end(struct operation *op);

/* Any operation that is waiting so, or NULL. */
struct operation *after_any(void);
