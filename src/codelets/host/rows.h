/* Rearranging the rows of a matrix on the cores, with a task for each column of tiles. */
#pragma once

#include "runtime/task/dag.h"

/* Row i becomes what row order[i] was; or if `backward`, the reverse. The order is read as the
 * tasks run. */
void permute_rows(struct dag *dag, const int32_t *order, bool backward, struct view c);

/* The first row changes places with the last, and so on. */
void reverse_rows(struct dag *dag, struct view c);

/* Each row is divided by its entry in the real column. */
void divide_rows(struct dag *dag, struct view divisors, struct view c);
