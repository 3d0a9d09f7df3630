/* The marks of failure on an operation's matrices. All of this is under order_lock. */
#ifndef YOKE_ERRORS_H
#define YOKE_ERRORS_H

#include "operation.h"

/* When it begins. False without memory. */
bool marks_take_items(struct operation *op);

/* Gives the first cause among its inputs, not held; and takes over their first failed item. */
struct failure *marks_read_inputs(struct operation *op);

/* When it settles, and if it fails after that. */
void marks_set_outputs(struct operation *op);
void marks_set_late(struct operation *op);

/* For its future. Nothing in it is held. */
struct outcome marks_outcome(const struct operation *op);

/* Keeps whichever failure is of the first item. */
void marks_keep_first(struct failure **kept, struct failure *other);

/* For a failed call that has no operation. */
void marks_set_out_of_turn(struct storage *storage, struct failure *failure, uint64_t order);

#endif
