/* Blocks of Householder reflectors: I - V T V^H, where V has ones on its diagonal and zeros above.
 */
#ifndef YOKE_REFLECTORS_H
#define YOKE_REFLECTORS_H

#include "parts.h"

/* The top square of v lies within a tile, as t does. */
struct block_reflector {
    struct view v, t;
};

/* The product of a block for each step along v's diagonal. t has each one's T under its columns. */
struct reflectors {
    struct view v, t;
    struct cuts steps;
};

/* With room for t. v is not wide. */
struct reflectors reflectors_in(struct dag *dag, struct view v);

/* From V and tau, as LAPACK keeps them. */
struct reflectors reflectors_from(struct dag *dag, struct view v, struct view tau);

struct block_reflector block_at(struct reflectors q, int64_t step);

/* Workspace for applying blocks of q to the columns of c. */
struct view sums_for(struct dag *dag, struct reflectors q, struct view c);

/* Makes h.t. `sums` are for h.v's own columns. */
void form_t(struct dag *dag, struct block_reflector h, struct view tau, struct view sums);

/* c = H c, or H^H c if `backward`. For the ranks, `apart` runs from the block's first column to
 * c's. */
void reflect(struct dag *dag, struct block_reflector h, struct span apart, bool backward,
             struct view c, struct view sums);

/* c = Q c, or Q^H c if `backward`. */
void apply_reflectors(struct dag *dag, struct reflectors q, bool backward, struct view c);

/* Replaces h.v by H times `start` with zeros below. That is an upper triangle with its zeros, or
 * has no storage and stands for the identity. `work` is one tile, of its size. */
void expand(struct dag *dag, struct block_reflector h, struct view start, struct view work);

/* qr.c: factors a, and gives its Q; or with `only_tau`, just what is on the diagonals of t. */
struct reflectors factor_qr(struct dag *dag, struct view a, bool only_tau);

/* tall_qr.c: factors h.v and makes h.t, in parallel if the plan has several ways. */
void factor_panel(struct dag *dag, struct block_reflector h, struct view sums, bool only_tau);

#endif
