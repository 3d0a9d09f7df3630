/* What each thread has submitted, for yoke_submitted. All of it is called under order_lock. */
#pragma once

#include "runtime/future/future.h"

/* A thread's operations between two of its calls of yoke_submitted. */
struct epoch;

/* Counts an operation of the calling thread's. NULL without memory, which is then reported. */
struct epoch *epoch_join(void);

/* These take NULL. The first only reads the outcome of the operation with that number. */
void epoch_leave(struct epoch *epoch, uint64_t order, struct outcome outcome);
void epoch_abandon(struct epoch *epoch);
