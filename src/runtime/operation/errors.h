/* The marks of failure on an operation's matrices. All of this is under order_lock. */
#ifndef YOKE_ERRORS_H
#define YOKE_ERRORS_H

#include "operation.h"

/* When it begins. False without memory. */
bool errors_take_items(struct operation *op);

/* Gives the first cause among its inputs, not held; and takes over their first failed item. */
struct failure *errors_read_inputs(struct operation *op);

/* When it settles, and if it fails after that. */
void errors_set_outputs(struct operation *op);
void errors_set_late(struct operation *op);

/* For its future. Nothing in it is held. */
struct outcome errors_outcome(const struct operation *op);

/* Keeps whichever failure is of the first item. */
void errors_keep_first(struct failure **kept, struct failure *other);

/* For a failed call that has no operation. */
void errors_set_out_of_turn(struct storage *storage, struct failure *failure, uint64_t order);

#endif
