/* The operations on single tiles. Each operand lies within one tile, and any input may
 * be transposed or conjugated. Triangular and symmetric operands multiply from the left. */
#pragma once

#include "codelets/common/sequence.h"

/* c = alpha a b + beta c */
void submit_gemm(struct dag *dag, yoke_scalar alpha, struct view a, struct view b, yoke_scalar beta,
                 struct view c);

/* The same for columns x and y. Only here may the operands span many tiles. */
void submit_gemv(struct dag *dag, yoke_scalar alpha, struct view a, struct view x, yoke_scalar beta,
                 struct view y);

/* submit_gemm, where a is symmetric and only its lower triangle is read. */
void submit_symm(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a, struct view b,
                 yoke_scalar beta, struct view c);

/* The lower triangle of c = alpha a mirror(a) + beta c */
void submit_syrk(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a,
                 yoke_scalar beta, struct view c);

/* The lower triangle of c = alpha a mirror(b) + mirror(alpha a mirror(b)) + beta c */
void submit_syr2k(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a, struct view b,
                  yoke_scalar beta, struct view c);

/* c = alpha a c, and c = alpha inverse(a) c */
void submit_trmm(struct dag *dag, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c);
void submit_trsm(struct dag *dag, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c);

/* The lower Cholesky factor of the diagonal block that starts at that row of the matrix. */
void submit_potrf(struct dag *dag, int64_t row, int info_offset, struct view c);

/* These two work on the elements of c that lie in with.part of a matrix, where c starts at
 * (with.row, with.col). */

/* c = alpha a + beta c. The types may differ. With `hermitian`, the diagonal is made real. */
void submit_add(struct dag *dag, struct parameters with, struct view a, struct view c);

/* alpha off the diagonal, and beta on it */
void submit_fill(struct dag *dag, struct parameters with, struct view c);

/* submit_add on all of c, which is then in host memory. */
void submit_add_on_host(struct dag *dag, struct parameters with, struct view a, struct view c);

/* Folds the magnitudes in each row of a into the same row of c, a column in FP64. Here with.part,
 * with.row, with.col and with.hermitian describe a. */
void submit_fold(struct dag *dag, struct parameters with, struct view a, struct view c);

/* ---- As steps of another codelet, on blocks with any flags */

/* c = alpha a b + beta c. Each may be in pieces. With no terms it does nothing. Returns whether any
 * of c was written. */
bool sequence_product(struct sequence *s, yoke_scalar alpha, struct block a, struct block b,
                      yoke_scalar beta, struct block c);

/* c = a b, where a is Hermitian and only its lower triangle is read. */
void sequence_hemm(struct sequence *s, struct block a, struct block b, struct block c);
