/* The factorization of LAPACK's sytrf and hetrf, as one task that the cores share. */
#pragma once

#include "runtime/task/dag.h"

/* For with.part of a, which is symmetric or with.hermitian. It waits, and returns whether the
 * factors can be solved with. If not, the operation has an error. */
bool factor_by_bunch_kaufman(struct dag *dag, struct parameters with, struct view a,
                             struct view pivots);

/* For a zero in D at that place, counted from 1. */
struct failure *failure_for_zero_in_d(const struct request *request, int64_t place);
