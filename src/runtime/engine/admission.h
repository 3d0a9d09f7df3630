/* Makes each operation's plan. */
#pragma once

#include "runtime/operation/operation.h"

/* Tiles the operands and picks the route. If that is impossible, it fails `op`. */
bool plan_make(struct operation *op);

/* From direct_choice.c, for one whose matrices had no tiles before. NULL if StarPU should have it.
 */
const struct executor *direct_if_it_suits(const struct operation *op);

/* More are better served by StarPU's streams. Only tests change it. */
extern double most_direct_bytes;

/* Under order_lock, when the operation has finished. */
void plan_conclude(struct operation *op);

/* Likewise: no admitted operation computes on one. */
bool plan_gpus_are_idle(void);
