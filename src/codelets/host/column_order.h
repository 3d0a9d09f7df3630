/* The order of the columns in a pivoted QR, as tasks on the cores. Those that return a count wait
 * for it. `swaps` is a column of I32, as swap_rows takes it. */
#pragma once

#include "runtime/task/dag.h"

struct column_order;

/* NULL without memory. */
struct column_order *column_order_new(struct dag *dag, struct view a);

/* Finds the swaps that bring the marked columns to the front, and returns how many those are. */
int64_t column_order_begin(struct dag *dag, struct column_order *order, struct view marks,
                           struct view swaps);

/* Finds the next pivots, up to the length of `swaps`, from the lower triangle of the Gram matrix of
 * the columns from `first` on, which it destroys. It finds none only after a failure. */
int64_t column_order_extend(struct dag *dag, struct column_order *order, int64_t first,
                            struct view gram, struct view swaps);

/* How many of those pivots, from the first, really had the largest remainder; at least 1. r has
 * their rows of R, and `norms` those of what is left of the other columns, if anything is. */
int64_t column_order_confirm(struct dag *dag, struct column_order *order, struct view r,
                             struct view norms, int exponent);

/* Instead of all those: the whole factorization, by LAPACK on one core. */
void column_order_by_lapack(struct dag *dag, struct column_order *order, struct view marks,
                            struct view a, struct view tau);

/* Stores the order, counted from 1. It is also returned, counted from 0, for later tasks. */
const int32_t *column_order_end(struct dag *dag, struct column_order *order, struct view columns);
