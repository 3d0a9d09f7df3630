/* What keeps a yoke_after from beginning: a future that is not ready. All under order_lock. */
#ifndef YOKE_AFTER_H
#define YOKE_AFTER_H

#include "operation.h"

/* Sets op->hold until its request's future is ready. False without memory. */
bool after_begin(struct operation *op);

/* At once, and the operation advances. */
void after_end(struct operation *op);

/* An operation that is held, or NULL. */
struct operation *after_any(void);

#endif
