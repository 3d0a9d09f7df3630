/* Checks a call's arguments and builds its request. The first refusal stands, and later checks are
 * harmless, so a function can list them without branching. Positions count from 1.
 *
 *     struct request call = call_begin(GEMM);
 *     while (call_next_shape(&call)) {
 *         ...checks...
 *         call_describe(&call, ...);
 *     }
 *     return call_submit(&call);
 */
#pragma once

#include "routines/table.h"
#include "runtime/base/types.h"
#include "runtime/operation/operation.h"

#include <inttypes.h>

/* For printing a view's size. */
#define SIZE "%" PRId64 " x %" PRId64
#define SIZE_OF(view) (view).rows, (view).cols

enum use {
    READS = 1,
    WRITES = 2,
    TRIANGLE = 4, /* only a triangle is used */
    REAL = 8,     /* of the real type that goes with the other matrices' */
    INDICES = 16, /* of I32 or I64; never the call's first matrix */
    CSR = 32,
    MAY_BE_REAL = 64,    /* of the other matrices' type, or of the real one that goes with it */
    ANY_PRECISION = 128, /* and real or complex */
    IN_PLACE = 256,      /* an output that may be the very same view as an input */
    REPLICATED = 512,    /* an ordinary matrix, even if the others are distributed */
};

struct request call_begin(enum routine_id routine);

/* True once, and again for each further shape in a batch of mixed sizes. */
bool call_next_shape(struct request *call);

/* Whether any matrix checked so far is a batch of mixed sizes. */
bool call_has_mixed_sizes(const struct request *call);

/* An empty view if the matrix is refused. */
struct view call_matrix(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use);

/* The first half of call_matrix, which takes any type and form. NULL if there is no matrix. */
struct operand *call_any_matrix(struct request *call, int position, const char *name,
                                yoke_matrix *matrix, int use);

/* An output must overlap neither itself nor an earlier operand. */
void call_require_apart(struct request *call, struct operand *operand, bool in_place);

void call_require(struct request *call, bool holds, int position, const char *format, ...)
    PRINTF_LIKE(4, 5);
void call_require_square(struct request *call, int position, const char *name, struct view view);

void call_require_size(struct request *call, int position, const char *name, struct view view,
                       int64_t rows, int64_t cols);

void call_require_one_size(struct request *call, int position, const char *a_name, struct view a,
                           const char *b_name, struct view b);

/* call_matrix for a column that goes with the call's first matrix. */
struct view call_column(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use, int64_t length);

/* call_matrix for a 1 x 1 matrix. */
struct view call_one_by_one(struct request *call, int position, const char *name,
                            yoke_matrix *matrix, int use);

/* The factors of alpha and beta, as d and e. Each comes just after its scalar, and may be NULL. */
void call_factors(struct request *call, struct arguments *all, int position_of_alpha,
                  yoke_matrix *alpha_factor, int position_of_beta, yoke_matrix *beta_factor);

/* call_matrix for one real number. */
struct view call_number(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use);

/* The square A, at that position, of which uplo and diag name a triangle. They come just before. */
struct arguments call_triangle(struct request *call, int position, yoke_uplo uplo, yoke_diag diag,
                               yoke_matrix *A);

/* The right-hand sides B, which the solution replaces unless they are only read. */
struct view call_right_hand_sides(struct request *call, int position, yoke_matrix *B, int use,
                                  struct view a);

/* Both sizes must fit in 32 bits, for kernels that take whole rows or columns. */
void call_require_countable(struct request *call, int position, struct view a);

/* For A's eigenvalues or SVD, since an item of a batch is always one call of a library. */
void call_require_batch_order(struct request *call, int position, struct view a, int most_in_batch);

/* The arguments that the mixed-precision solvers share, from B on. */
struct arguments call_refinement(struct request *call, yoke_factor_precision precision,
                                 struct view a, int position, yoke_matrix *B, yoke_matrix *X,
                                 yoke_matrix *iterations);

/* Rounds it to the precision of the matrices, which must have been named before. */
yoke_scalar call_scalar(struct request *call, int position, const char *name, yoke_scalar value,
                        bool must_be_real);

/* Notes that the output is also read, unless beta is zero. */
void call_scales_output(struct request *call, yoke_scalar beta);

/* call_scalar for alpha and beta, and then call_scales_output. */
struct parameters call_alpha_and_beta(struct request *call, int position_of_alpha,
                                      yoke_scalar alpha, int position_of_beta, yoke_scalar beta);

/* op(view) */
struct view call_trans(struct request *call, int position, const char *name, yoke_trans trans,
                       struct view view);

/* What to call op(matrix) in a message, such as "A" or "A^T". */
#define NAME_WITH(trans, name)                                                                     \
    ((trans) == YOKE_NO_TRANS ? #name : (trans) == YOKE_TRANS ? #name "^T" : #name "^H")

void call_uplo(struct request *call, int position, yoke_uplo uplo, bool may_be_all);
void call_side(struct request *call, int position, yoke_side side);
void call_diag(struct request *call, int position, yoke_diag diag);

/* The sizes are those of one item, and give its flops. */
void call_describe(struct request *call, algorithm *algorithm, struct arguments arguments,
                   struct sizes sizes);

yoke_future *call_submit(struct request *call);

/* call_begin and call_submit for an operation that is not in the table of routines. The caller sets
 * its algorithm and its services. */
struct request call_begin_unlisted(const char *function);
yoke_future *call_submit_unlisted(struct request *call);
