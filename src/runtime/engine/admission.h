/* Makes each operation's plan. */
#ifndef YOKE_ADMISSION_H
#define YOKE_ADMISSION_H

#include "runtime/operation/operation.h"

/* Tiles the operands and picks the route. If that is impossible, it fails `op`. */
bool plan_make(struct operation *op);

/* Under order_lock, when the operation has finished. */
void plan_conclude(struct operation *op);

/* Likewise: no admitted operation computes on one. */
bool plan_gpus_are_idle(void);

#endif
