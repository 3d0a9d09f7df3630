/* Sticky errors: a failed operation leaves its failure on its outputs, and those who read them fail
 * too. The manual calls such a matrix "marked as failed". All of this is under order_lock. */
#pragma once

#include "operation.h"

/* When it begins. False without memory. */
bool errors_take_items(struct operation *op);

/* Returns the earliest of its inputs' errors, with no reference. It also notes their first failed
 * item. */
struct failure *errors_read_inputs(struct operation *op);

/* When it commits its status, and if it fails after that. */
void errors_set_outputs(struct operation *op);
void errors_set_late(struct operation *op);

/* For its future. It takes no references. */
struct outcome errors_outcome(const struct operation *op);

/* Keeps whichever failure is of the first item. */
void errors_keep_first(struct failure **kept, struct failure *other);

/* For a failed call that has no operation. */
void errors_set_out_of_turn(struct storage *storage, struct failure *failure, uint64_t order);

/* Whether none of the operation's matrices has an error, and no writer that has yet to commit has
 * failed or touches its elements. If not, `to_wait_for` may get such a writer. */
bool errors_may_ignore_writers(const struct operation *op, struct operation **to_wait_for);
