/* Blocks of Householder reflectors: I - V T V^H, where V is unit lower trapezoidal. */
#pragma once

#include "parts.h"

/* The top square of v lies within a tile, as t does. */
struct block_reflector {
    struct view v, t;
};

/* Q, as one block for each step along v's diagonal. Each block's T is in the same columns of t. */
struct reflectors {
    struct view v, t;
    struct cuts steps;
};

/* Allocates t, but does not fill it. v is not wide. */
struct reflectors reflectors_in(struct dag *dag, struct view v);

/* From V and tau, as LAPACK keeps them. */
struct reflectors reflectors_from(struct dag *dag, struct view v, struct view tau);

struct block_reflector block_at(struct reflectors q, int64_t step);

/* Workspace for applying blocks of q to the columns of c. */
struct view sums_for(struct dag *dag, struct reflectors q, struct view c);

/* Computes h.t. `sums` is the workspace for h.v's columns. */
void form_t(struct dag *dag, struct block_reflector h, struct view tau, struct view sums);

/* c = H c, or H^H c if `backward`. `distance`, from H's first column to c's, sets priorities. */
void reflect(struct dag *dag, struct block_reflector h, struct span distance, bool backward,
             struct view c, struct view sums);

/* c = Q c, or Q^H c if `backward`. */
void apply_reflectors(struct dag *dag, struct reflectors q, bool backward, struct view c);

/* h.v = H [start; 0]. `start` is upper triangular with explicit zeros, or the identity if it has no
 * storage. `work` is one tile of the same size. */
void expand(struct dag *dag, struct block_reflector h, struct view start, struct view work);

/* qr.c: factors a and returns Q. With `only_tau`, only the diagonals of t are sure to be valid. */
struct reflectors factor_qr(struct dag *dag, struct view a, bool only_tau);

/* qr.c: factors the columns of a that are q.v, and updates the others. */
void factor_leading_columns(struct dag *dag, struct view a, struct reflectors q, struct view sums);

/* qr.c: from the diagonals of q.t. */
void store_tau(struct dag *dag, struct reflectors q, struct view tau);

/* pivoted_qr.c: as pivoted_qr, for an a that is finite, and not tiny. Returns the place that each
 * column came from, counted from 0; NULL without memory or columns. */
const int32_t *factor_with_pivoting(struct dag *dag, struct view a, struct view tau,
                                    struct view columns);

/* tall_qr.c: factors h.v and computes h.t, by TSQR if it is tall and plan->leaves > 1. */
void factor_panel(struct dag *dag, struct block_reflector h, struct view sums, bool only_tau);
