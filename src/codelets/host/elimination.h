/* The task that Bunch and Kaufman's factorization shares with pivoted Cholesky. */
#pragma once

#include "codelets/common/elimination.h"
#include "runtime/task/dag.h"

/* Eliminates as many indices of a as `pivots`, a column in FP64, has rows. It waits, and returns
 * how far it came, or NULL if the operation has stopped. With `is_gram` it takes the largest pivots
 * of a's lower triangle, and leaves nothing of use there. Otherwise with.part of a, which is
 * symmetric or with.hermitian, gets the factors of LAPACK's sytrf. */
const struct elimination_progress *eliminate(struct dag *dag, struct parameters with, bool is_gram,
                                             struct view a, struct view pivots);

/* For a zero in D at that place, counted from 1. */
struct failure *failure_for_zero_in_d(const struct request *request, int64_t place);
