/* From the factors of LAPACK's sytrf to P^T A P = L D L^T with a plain lower L, whichever triangle
 * they are in. Rows and columns of L and D count in the order of elimination. */
#pragma once

#include "runtime/task/dag.h"

struct ldl_factors;

/* Reads the pivots and D, and waits for that. NULL if the operation has failed: on a bad pivot, or
 * if `inverts` on a zero in D. `with` has the part, and whether it is Hermitian. */
const struct ldl_factors *ldl_factors_read(struct dag *dag, struct parameters with, struct view a,
                                           struct view pivots, bool inverts);

/* A's row for each of L's. */
const int32_t *ldl_order(const struct ldl_factors *f);

/* Fills those columns of l, below the diagonal. */
void submit_unpack_l(struct dag *dag, const struct ldl_factors *f, struct view a, struct span cols,
                     struct view l);

/* c = inverse(D) c, where c has the rows from `first` on, and those above it are zero. */
void divide_by_d(struct dag *dag, const struct ldl_factors *f, int64_t first, struct view c);

/* Fills those columns of a's triangle from P x P^T, where x is given by its lower triangle. */
void submit_store_inverse(struct dag *dag, const struct ldl_factors *f, struct view x,
                          struct span cols, struct view a);
