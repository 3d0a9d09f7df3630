/* Balancing a matrix for its eigenvalues, and undoing that in its eigenvectors. */
#pragma once

#include "runtime/task/dag.h"

/* For a finite a, as LAPACK's gebal does. It waits, and returns the indices that were scaled rather
 * than swapped. The real column `factors` gets the factors for those, and the others' swaps. */
struct span balance(struct dag *dag, struct view a, struct view factors);

/* The balanced matrix's eigenvectors become the original's, normalized as by LAPACK's geev. The
 * values are as for yoke_geev. It does nothing if `vectors` has no storage. */
void submit_unbalance(struct dag *dag, yoke_side side, struct span scaled, struct view factors,
                      struct view values, struct view vectors);
