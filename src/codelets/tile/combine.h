/* Element-wise steps and sums on single tiles. Inputs may be transposed or conjugated, and one with
 * a single row or column is repeated. */
#pragma once

#include "runtime/operation/operation.h"

/* c = alpha d join(a, b) + beta e c, where d and e are 1 x 1. An input without storage stands
 * for 1. With with.on_diagonal, only c's diagonal is used, as a column. */
void submit_combine(struct dag *dag, const struct arguments *all);

/* c gets the rows of a, which may span tiles, at the indices in the column. They count from 1. */
void submit_gather(struct dag *dag, struct view a, struct view indices, struct view c);

/* c = beta c + the sum of a's entries, each times b's if that has storage. With `by_column`, c has
 * a row for each column. */
void submit_sum(struct dag *dag, bool by_column, struct view a, struct view b, double beta,
                struct view c);

/* Between a column and the 1 x 1 view of a batch's items, from item `first` on. */
void submit_copy_items(struct dag *dag, struct view batch, int64_t first, struct view column,
                       bool back);
