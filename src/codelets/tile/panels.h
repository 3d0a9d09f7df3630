/* The tile operations of LU and QR. A panel has rows >= cols, and may span many tiles. */
#pragma once

#include "runtime/operation/operation.h"

/* P c = L U, for the panel that starts at that place on the matrix's diagonal. The pivots, a column
 * of I32 in one piece of memory, count from 1 at the panel's top. */
void submit_getrf(struct dag *dag, int64_t row, struct view panel, struct view pivots);

/* Swaps row with.row + i of c with row pivots[i] of its matrix, counted from 1, for each i in turn.
 * c starts at row with.top of that matrix, and is one tile wide and any number high. */
void submit_laswp(struct dag *dag, struct parameters with, struct view pivots, struct view c);

/* The same for `above` stacked on c. Both are plain, start at a tile's top, and have the same
 * column offset in their tiles. All tiles but c's last are equally high. It runs even after a
 * failure. */
void submit_stacked_laswp(struct dag *dag, struct parameters with, struct view pivots,
                          struct view above, struct view c);

/* panel = (I - V T V^H) R. T is upper triangular, and has tau on its diagonal; with `only_tau`, the
 * rest of it is unspecified. */
void submit_geqrt(struct dag *dag, struct view panel, struct view t, bool only_tau);

/* Makes T from tau on the diagonal of t, and V^H V above it. */
void submit_larft(struct dag *dag, struct view t);

/* c - S = L U without pivoting, where the diagonal S of 1 and -1 keeps every pivot away from 0. */
void submit_signed_lu(struct dag *dag, struct view c);

/* c is transposed only for MAP_NORMALIZE, or as a column for MAP_ADD_ROW. That may have no a. */
void submit_map(struct dag *dag, struct parameters with, struct view a, struct view c);

/* Between a square's diagonal and a column. */
void submit_get_diagonal(struct dag *dag, struct view square, struct view column);
void submit_set_diagonal(struct dag *dag, struct view column, struct view square);

/* These two raise a pending error if the check fails. `row` is where the block starts in its
 * matrix. They count as writing `token`, for gate_tasks. */
void submit_check_diagonal(struct dag *dag, int64_t row, struct view square, struct view token);
void submit_check_pivots(struct dag *dag, int64_t row, int64_t limit, struct view pivots,
                         struct view token);

/* Halts the operation unless the 1 x 1 matrix is finite. It counts as writing it. */
void submit_check_finite(struct dag *dag, struct view number);
