/* Numerical ranks. Each waits for its task, and gives 0 if the operation has failed. */
#pragma once

#include "runtime/task/dag.h"

/* How many magnitudes in the column are above rcond times the largest, and not subnormal. */
int64_t count_significant(struct dag *dag, struct view column, double rcond);

/* The order of the largest leading part of the upper triangle whose condition number is estimated
 * at no more than 1 / rcond. */
int64_t estimate_rank(struct dag *dag, struct view triangle, double rcond);
