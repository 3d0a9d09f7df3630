/* The tile algorithms. Each takes the few cases that the API reduces its variants to. */
#pragma once

#include "runtime/operation/operation.h"

/* c = alpha a b + beta c */
algorithm general_product;

/* c += alpha a b */
static inline void add_product(struct dag *dag, double alpha, struct view a, struct view b,
                               struct view c)
{
    general_product(dag, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = 1}});
}

/* The same, where b and c are columns; and where a is sparse. */
algorithm vector_product, sparse_product;

/* general_product, where a is symmetric and only its lower triangle is read. */
algorithm symmetric_product;

/* The lower triangle of c = alpha a mirror(a) + beta c; with a b, syr2k's or her2k's sum. */
algorithm rank_update;

/* c = alpha a c, and c = alpha inverse(a) c, where with.part of a is triangular. */
algorithm triangular_product, triangular_solve;

/* triangular_solve, unless a has a zero on its diagonal. */
algorithm checked_triangular_solve;

/* The lower triangle of c = L L^H is replaced by L. */
algorithm cholesky;

/* c = inverse(a a^H) c, where a is lower triangular. */
algorithm cholesky_solve;

/* cholesky on the lower triangle of a, then cholesky_solve for c, with b as the factor. */
algorithm cholesky_and_solve;

/* The lower triangle of c = L is replaced by that of inverse(L L^H). */
algorithm cholesky_inverse;

/* The lower triangle of c = L is replaced by that of L^H L. */
algorithm triangular_gram;

/* P c = L U, with the pivots in d. */
algorithm lu;

/* c = inverse(op(A)) c. a is op() of A's factors, d has the pivots, and with.backward says that
 * op() transposes. */
algorithm lu_solve;

/* lu on a, then lu_solve. */
algorithm lu_and_solve;

/* The factors in c, with the pivots in d, are replaced by their matrix's inverse. */
algorithm lu_inverse;

/* The upper triangle of c is replaced by its inverse. */
algorithm triangular_inverse;

/* c gets the reciprocal of a condition number in with.norm. a has the factors of LU, or Cholesky's
 * L, and b their matrix's norm; or with.part of a is the matrix. */
algorithm lu_condition, cholesky_condition, triangular_condition;

/* with.part of a, which is symmetric or with.hermitian, is replaced by L and D as LAPACK keeps
 * them. The pivots go to d. */
algorithm ldl;

/* c = inverse(A) c, for those factors of A; the same after ldl; and a = inverse(A). */
algorithm ldl_solve, ldl_and_solve, ldl_inverse;

/* c = inverse(a) b, by mixed-precision refinement. It uses LU with the pivots in d, or Cholesky on
 * a's lower triangle if with.hermitian. e gets the iteration count. */
algorithm refined_solve;

/* c = Q R, with tau in d. */
algorithm qr;

/* The reflectors in c, with tau in d, are replaced by the first columns of Q. */
algorithm form_q;

/* c = Q c, or Q^H c with.backward, for the reflectors in a and tau in d. */
algorithm multiply_by_q;

/* qr and multiply_by_q, where d has the blocks' triangles T instead of tau. */
algorithm qr_in_blocks, multiply_by_blocks;

/* c P = Q R, with tau in d, and the columns' marks and then their order in e. */
algorithm pivoted_qr;

/* a, which is not wide, is factored. b is a, or its conjugate. Then c gets the least-squares
 * solution with b, or with.backward the shortest solution with b^H. */
algorithm least_squares;

/* Likewise for an a of any rank, which goes to e if that has storage. with.alpha is rcond. The
 * singular values go to d, and with.vectors the right vectors replace the first rows of b, or of
 * b^H if with.backward. */
algorithm least_squares_by_svd;

/* Likewise, but a has any shape and there is no b. d is as pivoted_qr's e. */
algorithm least_squares_by_pivoting;

/* d gets with.subset of the eigenvalues of with.part of c, e their vectors, and b their count. e
 * may be c, and either of e and b may have no storage. */
algorithm eigenvalues;

/* c gets the eigenvalues of a, as for yoke_geev. d and e get the left and right vectors, if they
 * have storage. */
algorithm nonsymmetric_eigenvalues;

/* c is balanced, as for yoke_gebal. a and b get ilo and ihi, and d the factors and swaps. */
algorithm balanced_form;

/* The lower triangle of c = inverse(a) c inverse(a^H) if with.itype is 1, or else a^H c a, where a
 * is lower triangular. */
algorithm standard_form;

/* eigenvalues, for the pencil of c and with.part of a, which it factors unless with.factored. */
algorithm generalized_eigenvalues;

/* a = d diag(c) e, where a is not wide. Either of d and e may have no storage. */
algorithm singular_values;

/* with.part of c = alpha a + beta c. With alpha = 0 there need be no a. */
algorithm scaled_add;

/* with.part of c becomes alpha, and beta on the diagonal. */
algorithm fill;

/* c = with.norm of with.part of a, which has zeros elsewhere. */
algorithm matrix_norm;

/* c = with.norm of each of a's columns. */
algorithm norms_by_column;

/* c = alpha d join(a, b) + beta e c, as for submit_combine. */
algorithm combination;

/* c = alpha d a b + beta e c, where d and e are 1 x 1, or have no storage. */
algorithm general_product_with_factors, vector_product_with_factors;

/* c = the diagonal of a. */
algorithm read_diagonal;

/* The diagonal of c = alpha a + beta times itself, where a is as for submit_combine. */
algorithm update_diagonal;

/* c = the rows of a at the indices in b. */
algorithm gathering;

/* c = the sum of conj(a) b, over all elements or down each column. */
algorithm dot_product, dots_by_column;

/* c = the sum of a's diagonal. */
algorithm trace;

/* c = log |det| and d its sign, from LU's factors a with the pivots b; or with no b, Cholesky's. */
algorithm log_determinant;

/* The request's on_columns, with a copy for each operand that is a batch seen as a column. */
algorithm through_columns;

/* The request's for_each_item, on every item of its batches. */
algorithm in_chunks;

/* The user's task, on the request's operands. */
algorithm user_tasks;

/* Uploads a to the GPU, whether it is dense, sparse or a batch. */
algorithm prefetch;
