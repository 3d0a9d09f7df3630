/* The tile algorithms. Each takes the few cases that the API reduces its variants to. */
#ifndef YOKE_ALGORITHMS_H
#define YOKE_ALGORITHMS_H

#include "runtime/operation.h"

/* c = alpha a b + beta c */
algorithm general_product;

/* The same, where the lower triangle of a stands for all of it. */
algorithm symmetric_product;

/* The lower triangle of c = alpha a mirror(a) + beta c; with a b, syr2k's or her2k's sum. */
algorithm rank_update;

/* c = alpha a c, and c = alpha inverse(a) c, where with.part of a is triangular. */
algorithm triangular_product, triangular_solve;

/* The lower triangle of c = L L^H is replaced by L. */
algorithm cholesky;

/* c = inverse(a a^H) c, where a is lower triangular. */
algorithm cholesky_solve;

/* cholesky on the lower triangle of a, then cholesky_solve for c, with b as the factor. */
algorithm cholesky_and_solve;

/* with.part of c = alpha a + beta c. With alpha = 0 there need be no a. */
algorithm scaled_add;

/* with.part of c becomes alpha, and beta on the diagonal. */
algorithm fill;

/* c = with.norm of a */
algorithm matrix_norm;

#endif
