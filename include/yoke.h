/* Yoke: asynchronous linear algebra on the cores and the GPU.
 *
 * This header is the reference manual. The rules in brief:
 *
 *  - There is no set-up. Any thread may call any function.
 *  - An operation returns a future at once, never NULL. Release every future.
 *  - Operations behave as if run one after another, in the order submitted.
 *  - A matrix is lent to Yoke while an unfinished operation uses it. Otherwise its memory is yours.
 *    While it is lent it may be page-locked, so give CUDA no address inside it but its first.
 *  - A failure follows the data: a failed operation marks its outputs, and an operation that reads
 *    a marked matrix fails with the first cause.
 *  - Exit cancels what is unfinished.
 *  - The library never exits or aborts, and prints only what a setting asks for, or why it cannot.
 *    StarPU does abort if the GPU itself faults.
 *
 * docs/rules.md has them in full, and docs/limits.md has the limits. Symbols that begin with
 * yoke_private_ pass between the libraries of one release, and are not for programs.
 */
#ifndef YOKE_H
#define YOKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Types ---------------------------------------------------------------------------------- */

typedef struct yoke_matrix yoke_matrix;
typedef struct yoke_future yoke_future;
typedef struct yoke_promise yoke_promise;
typedef struct yoke_task yoke_task;

/* A scalar is rounded to the matrices' precision. Where a real number is needed, one with an
 * imaginary part is refused. */
__extension__ typedef double _Complex yoke_scalar;

/* No two of the options below share a value, so arguments in the wrong order are refused. Those
 * that CBLAS also has carry its values. */
typedef enum {
    YOKE_F32 = 1,  /* float */
    YOKE_F64 = 2,  /* double */
    YOKE_CF32 = 3, /* float _Complex */
    YOKE_CF64 = 4, /* double _Complex */
    YOKE_I32 = 5,  /* int32_t, for indices: arithmetic refuses it */
    YOKE_I64 = 6   /* int64_t, likewise */
} yoke_type;

typedef enum { YOKE_ROW_MAJOR = 101, YOKE_COL_MAJOR = 102 } yoke_layout;
typedef enum { YOKE_NO_TRANS = 111, YOKE_TRANS = 112, YOKE_CONJ_TRANS = 113 } yoke_trans;
/* Only yoke_lacpy and yoke_laset take YOKE_ALL. */
typedef enum { YOKE_UPPER = 121, YOKE_LOWER = 122, YOKE_ALL = 123 } yoke_uplo;
typedef enum { YOKE_NON_UNIT = 131, YOKE_UNIT = 132 } yoke_diag;
typedef enum { YOKE_LEFT = 141, YOKE_RIGHT = 142 } yoke_side;

typedef enum {
    YOKE_ONE_NORM = 171,       /* the largest sum of magnitudes in a column */
    YOKE_FROBENIUS_NORM = 174, /* the root of the sum of squares */
    YOKE_INF_NORM = 175,       /* the largest sum of magnitudes in a row */
    YOKE_MAX_NORM = 177        /* the largest magnitude */
} yoke_norm;

/* Which eigenvectors or singular vectors are wanted. */
typedef enum {
    YOKE_NO_VECTORS = 201,
    YOKE_VECTORS = 202,    /* one for each value */
    YOKE_ALL_VECTORS = 203 /* a square matrix of them; the same, but for yoke_gesvd */
} yoke_job;

/* Which eigenvalues are wanted: those from number `first` on, counted from 0 and the lowest; or
 * with by_value, those with above < w <= up_to. A subset of all zeros gives the lowest. */
typedef struct {
    int64_t first;
    bool by_value;
    double above, up_to;
} yoke_subset;

/* Whether the B of a generalized eigenproblem is given as yoke_potrf has left it. */
typedef enum { YOKE_NOT_FACTORED = 205, YOKE_FACTORED = 206 } yoke_fact;

/* What a mixed-precision solver factors in. TF32 is FP32 whose products keep 11 bits of their
 * factors: several times faster on a GPU with tensor cores, and plain FP32 elsewhere. */
typedef enum { YOKE_FACTOR_IN_FP32 = 211, YOKE_FACTOR_IN_TF32 = 212 } yoke_factor_precision;

/* What a task of your own does with one of its matrices. */
typedef enum {
    YOKE_READ = 221,
    YOKE_WRITE = 222, /* every element that it is given, whose old values are unspecified */
    YOKE_READ_WRITE = 223,
    YOKE_READ_WHOLE = 224, /* each call is given all of this matrix, however the others are cut */
    YOKE_SUM = 225 /* each call on a tile adds to a matrix of this size, and this gets their sum */
} yoke_access;

/* What its function is called for. */
typedef enum {
    YOKE_ONCE = 231,
    YOKE_EACH_TILE = 232,
    YOKE_EACH_LOWER_TILE = 233, /* that has an element on or below the diagonal */
    YOKE_EACH_UPPER_TILE = 234,
    YOKE_EACH_CHUNK = 235 /* of a batch's items */
} yoke_split;

/* Later releases may add statuses: treat every value but the first two as a failure. */
typedef enum {
    YOKE_OK = 0,
    YOKE_PENDING = 1,          /* only from yoke_wait_for: the time ran out */
    YOKE_INVALID_ARGUMENT = 2, /* a bad argument or setting: what it bears on is untouched */
    YOKE_NOT_POSITIVE_DEFINITE = 3,
    YOKE_CANCELLED = 4,
    YOKE_OUT_OF_MEMORY = 5, /* or of threads: the operands are as they were */
    YOKE_NO_ROUTE = 6,      /* none of the devices allowed can run it: nothing was touched */
    YOKE_SYSTEM_ERROR = 7,  /* from the operating system, StarPU or a GPU's libraries */
    YOKE_SINGULAR = 8,      /* a triangular factor has an exact zero on its diagonal */
    YOKE_NOT_FINITE = 9,    /* NaN or infinity was given to a routine that refuses them */
    YOKE_NOT_CONVERGED = 10,
    YOKE_TASK_FAILED = 11,   /* a task of your own said so, or tried to wait */
    YOKE_BROKEN_PROMISE = 12 /* a promise failed, or was released before it had succeeded */
} yoke_status;

/* ---- Matrices ------------------------------------------------------------------------------- */

/* No constructor returns NULL. Bad arguments give a matrix that fails every operation with the
 * constructor's message. Pass every matrix once to yoke_unwrap or yoke_drop. */

/* Names m x n elements of your memory, without copying them. ld is the distance in elements
 * between columns (rows, if row-major). data may be NULL if the matrix is empty, and may be in
 * device memory: see that section.
 *
 * Wraps may interleave in memory. While two wraps share elements both can be read, and writing
 * either is refused: use views of one wrap for that. Wrapping elements that an unfinished
 * operation writes waits for that operation. A new wrap gets the failure mark of any other that
 * shares elements with it. */
yoke_matrix *yoke_wrap(yoke_type type, yoke_layout layout, int64_t m, int64_t n, void *data,
                       int64_t ld);

/* An m x n matrix of zeros that Yoke owns. It stays wherever it was last computed; yoke_lacpy
 * brings it into your memory, unless it holds indices: wrap those if you want to see them. */
yoke_matrix *yoke_new(yoke_type type, int64_t m, int64_t n);

/* The m x n rectangle of A that starts at (row, col), counted from 0. Using a view lends the whole
 * matrix, and a failure marks the whole matrix. */
yoke_matrix *yoke_view(yoke_matrix *A, int64_t row, int64_t col, int64_t m, int64_t n);

/* For bindings with checks of their own: a matrix that fails every operation with that reason. */
yoke_matrix *yoke_invalid_matrix(const char *reason);

/* Waits for the operations on A (on the whole matrix, if A is a view), drops the handle and returns
 * A's failure mark, or YOKE_OK. Yoke's own memory is freed, and yours is not. Views that outlive
 * their matrix fail every operation. NULL is ignored. A task's call that would wait is refused,
 * and keeps the handle. */
yoke_status yoke_unwrap(yoke_matrix *A);

/* Drops the handle without waiting, and so without telling of a failure. The operations so far go
 * on, and Yoke's own memory is freed after them. Yours stays lent until then: wait for their
 * futures, or for yoke_submitted. A write to another wrap of those elements first waits for them.
 * Views that outlive their matrix fail every later operation. NULL is ignored. */
void yoke_drop(yoke_matrix *A);

/* With true, you promise not to write A's memory yourself, so that its tiles can stay on the GPU
 * between operations. Results still come back. With false, the promise ends. A view is refused. */
yoke_status yoke_keep(yoke_matrix *A, bool keep);

/* Removes the failure marks of A (of the whole matrix, if A is a view), in submission order. It
 * does not wait. */
yoke_status yoke_clear(yoke_matrix *A);

/* Each is 0 for NULL, or a matrix whose constructor failed. Where the items of a batch differ, the
 * sizes are the largest. */
int64_t yoke_rows(const yoke_matrix *A);
int64_t yoke_cols(const yoke_matrix *A);
int64_t yoke_count(const yoke_matrix *A); /* of its items: 1 unless it is a batch */
yoke_type yoke_type_of(const yoke_matrix *A);

/* Page-aligned memory that the GPU copies without help from the cores: page-locked where a CUDA GPU
 * is in use and the system allows it. It starts the engine. NULL if there is not enough. */
void *yoke_malloc(size_t bytes);

/* Frees what yoke_malloc gave, after waiting for the operations that use it. A task that would have
 * to wait is refused. A matrix that still wraps any of it can be unwrapped, but operations on it
 * are refused. Any other pointer but NULL is refused. */
yoke_status yoke_free(void *memory);

/* ---- Batches -------------------------------------------------------------------------------- */

/* A batch is a matrix with a count. Every operation but yoke_spmm takes batches, and does to each
 * item what it would do to a matrix. Give all of a call's batches the same count, pivots and
 * values too. An input may be an ordinary matrix instead, which all the items share. A batch of one
 * is an ordinary matrix. Items are counted from 0.
 *
 * An item whose numbers make it fail is marked by itself, and the other items stay good. It fails
 * in later operations too, where its outputs are unspecified, except that a solve leaves them as
 * they were. The future reports the first such item, and yoke_info_at any. A new wrap that shares
 * elements with a failed item is marked as a whole.
 *
 * Items may interleave in memory. Those of an input may also share elements; those of an output may
 * not. The count, and an item's sizes and leading dimension, are below 2^31. An item is never split
 * among processors, so give a few large matrices a call each. */

/* Item i is the m x n matrix at data + i * stride, in elements. With a stride of 0, one matrix is
 * the input of every item. A view of the batch is the same rectangle of each item. */
yoke_matrix *yoke_wrap_batch(yoke_type type, yoke_layout layout, int64_t m, int64_t n, void *data,
                             int64_t ld, int64_t stride, int64_t count);

/* Item i is the m[i] x n[i] matrix at data[i], with ld[i]. The four arrays are copied at once. If
 * the sizes differ, the batch has no views. */
yoke_matrix *yoke_wrap_pointers(yoke_type type, yoke_layout layout, const int64_t *m,
                                const int64_t *n, void *const *data, const int64_t *ld,
                                int64_t count);

/* Like yoke_new. */
yoke_matrix *yoke_new_batch(yoke_type type, int64_t m, int64_t n, int64_t count);

/* A view of a batch of 1 x 1 items as a column with a row for each, for operations on ordinary
 * matrices. One that reads it fails if any item has. */
yoke_matrix *yoke_as_column(yoke_matrix *A);

/* ---- Futures -------------------------------------------------------------------------------- */

/* Waits and returns the status, as often as you like. By then the operations that this one depends
 * on have finished, and its outputs are in your memory, unless a later operation that writes them
 * is already submitted. A call refused for its arguments depends on nothing: after a failure,
 * unwrap the matrices before you free their memory. */
yoke_status yoke_wait(yoke_future *future);

/* Like yoke_wait, but gives YOKE_PENDING after that many seconds. With 0 it does not wait. */
yoke_status yoke_wait_for(yoke_future *future, double seconds);

/* Whether yoke_wait would return at once. */
bool yoke_test(yoke_future *future);

/* Waits until one of the futures is ready, and returns the lowest index of a ready one. NULL
 * entries are passed over; with no other entry the result is -1. */
int64_t yoke_wait_any(yoke_future *const *futures, int64_t count);

/* A future that is ready when all of these are, with the outcome of the first in the array that
 * failed. NULL entries are passed over. You still release each of them. */
yoke_future *yoke_all(yoke_future *const *futures, int64_t count);

/* A future that is ready when every operation that this thread has submitted so far has finished.
 * It has the outcome of the first that failed, among those since the thread's last such call. Each
 * callback, and each call of a task's function, counts as a thread of its own. */
yoke_future *yoke_submitted(void);

/* Calls callback(future, argument) once the future is ready, failed or not, on a thread that is
 * neither yours nor a worker, with the signal mask that you have now. It may submit and wait, and
 * holds up no other callback: a few threads share them, and more start while none returns. If the
 * system refuses a thread for seconds, one that waits in yoke_wait runs it.
 *
 * It holds no data: later operations do not wait for it. Its `ready` is borrowed, not to be
 * released. The future returned is ready when the callback has returned, with the outcome of
 * `future`. */
typedef void yoke_callback(yoke_future *ready, void *argument);
yoke_future *yoke_then(yoke_future *future, yoke_callback *callback, void *argument);

/* Drops what has not begun of this one operation or callback, without waiting. If anything was
 * dropped, the future ends as YOKE_CANCELLED. So does, at once, a future of yoke_all,
 * yoke_submitted, a promise or a stream that is not yet ready. What the future waits for is never
 * affected, nor is an operation on distributed matrices. */
void yoke_cancel(yoke_future *future);

/* Drops the handle. The work goes on. NULL is ignored. */
void yoke_release(yoke_future *future);

/* Waits, and returns LAPACK's info. It is -i if argument i of the Yoke call was refused, and
 * positive if the numbers were at fault: with YOKE_NOT_POSITIVE_DEFINITE the order of that minor,
 * and with YOKE_SINGULAR the position of the first zero, both counted from 1. An operation skipped
 * because of an earlier failure has that failure's status and info.
 *
 * It is 0 only after success. A failure that LAPACK has no number for, such as a cancel or a lack
 * of memory, gives YOKE_INFO_NOT_COMPUTED. */
int64_t yoke_info(yoke_future *future);

/* The same for one item of a batch: 0 only if its results are good. If the operation failed as a
 * whole, each item has its info. So it is with yoke_all, if more than one of its futures failed. An
 * item that the batch lacks gives YOKE_INFO_NO_SUCH_ITEM. */
int64_t yoke_info_at(yoke_future *future, int64_t item);
enum { YOKE_INFO_NOT_COMPUTED = -1010, YOKE_INFO_NO_SUCH_ITEM = -1020 };

/* Waits, and returns a sentence on the failure, or "" after success. It lives until the future is
 * released. */
const char *yoke_message(yoke_future *future);

/* The sentence for this thread's latest failure of a function that returns no future, a constructor
 * too; "" before the first. It lives until the next. A future's failure is yoke_message's. */
const char *yoke_last_message(void);

/* ---- Level 3 BLAS --------------------------------------------------------------------------- */

/* All matrices of a call have one type; layouts mix freely. An output may share no element with an
 * input. op(A) is A, its transpose or its conjugate transpose. With beta = 0 the old C is not read,
 * and with alpha = 0 neither are the values of A and B, though their failure marks count. For real
 * types the Hermitian routines are the symmetric ones. */

/* C = alpha op(A) op(B) + beta C */
yoke_future *yoke_gemm(yoke_trans transa, yoke_trans transb, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C);

/* C = alpha A B + beta C, or alpha B A + beta C on the right. A is symmetric (Hermitian for hemm),
 * and given by one triangle. */
yoke_future *yoke_symm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C);
yoke_future *yoke_hemm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C);

/* One triangle of C = alpha op(A) op(A)^T + beta C. herk has ^H, and real alpha and beta. For
 * complex types, syrk and syr2k refuse YOKE_CONJ_TRANS, and herk and her2k YOKE_TRANS. */
yoke_future *yoke_syrk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C);
yoke_future *yoke_herk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C);

/* One triangle of C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. her2k has ^H, the second
 * alpha conjugated, and a real beta. */
yoke_future *yoke_syr2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C);
yoke_future *yoke_her2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C);

/* B = alpha op(A) B, or alpha B op(A) on the right. A is triangular. */
yoke_future *yoke_trmm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B);

/* Solves op(A) X = alpha B, or X op(A) = alpha B on the right. A is triangular, and X replaces B.
 * As in BLAS, a zero on A's diagonal is no failure: it gives infinities or NaN. */
yoke_future *yoke_trsm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B);

/* ---- Matrix-vector and sparse products ------------------------------------------------------ */

/* These follow the rules of Level 3. They do little with each element of A, so they run where A
 * is: on the GPU if it is kept or Yoke's own, and otherwise mostly on the cores. */

/* y = alpha op(A) x + beta y, for columns x and y. A vector with an increment is a row-major
 * column whose ld is that. Unlike BLAS, it scales y even if x is empty. */
yoke_future *yoke_gemv(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_matrix *x,
                       yoke_scalar beta, yoke_matrix *y);

/* Names an m x n sparse matrix in compressed rows, without copying it; m and n are below 2^31 - 1.
 * `columns` and `values` have `nonzeros` entries, and row i has those from row_starts[i] up to, but
 * without, row_starts[i + 1]. Both arrays of indices are of index_type, and count from base, which
 * is 0 or 1. Rows may be empty or unsorted, and entries in one place are added.
 *
 * The three arrays are yours whenever no unfinished operation uses it, unless it is kept. Only
 * yoke_spmm takes it, and checks the indices before it touches anything. */
yoke_matrix *yoke_wrap_csr(yoke_type type, yoke_type index_type, int base, int64_t m, int64_t n,
                           int64_t nonzeros, const void *row_starts, const void *columns,
                           const void *values);

/* C = alpha op(A) B + beta C, for a sparse A. */
yoke_future *yoke_spmm(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B,
                       yoke_scalar beta, yoke_matrix *C);

/* ---- Cholesky ------------------------------------------------------------------------------- */

/* Replaces one triangle of A by its factor: A = L L^H, or U^H U. If A has none, the status is
 * YOKE_NOT_POSITIVE_DEFINITE. */
yoke_future *yoke_potrf(yoke_uplo uplo, yoke_matrix *A);

/* Solves A X = B with the factor from yoke_potrf. X replaces B. If the factorization failed, B
 * keeps its values. */
yoke_future *yoke_potrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B);

/* yoke_potrf and yoke_potrs as one operation. */
yoke_future *yoke_posv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B);

/* Replaces the factor from yoke_potrf by the same triangle of the inverse of A. */
yoke_future *yoke_potri(yoke_uplo uplo, yoke_matrix *A);

/* Replaces a triangle, L or U, by the same triangle of L^H L or U U^H. */
yoke_future *yoke_lauum(yoke_uplo uplo, yoke_matrix *A);

/* ---- LU ------------------------------------------------------------------------------------- */

/* From here on, a matrix to be factored has fewer than 2^31 rows and columns.
 *
 * `pivots` is a column of YOKE_I32 or YOKE_I64, as long as A's shorter side: row i was swapped with
 * row pivots[i], counted from 1. Rows are those of the matrix, whatever its layout. A pivot outside
 * 1 to n is refused. */

/* Replaces A, of any shape, by L and U of P A = L U, with partial pivoting unless A is
 * distributed over MPI. A singular A is factored to the end, and gives YOKE_SINGULAR. */
yoke_future *yoke_getrf(yoke_matrix *A, yoke_matrix *pivots);

/* Solves op(A) X = B with the results of yoke_getrf. X replaces B. If the factorization failed, B
 * keeps its values. */
yoke_future *yoke_getrs(yoke_trans trans, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);

/* yoke_getrf and yoke_getrs as one operation. */
yoke_future *yoke_gesv(yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);

/* Replaces the factors from yoke_getrf by the inverse of A. */
yoke_future *yoke_getri(yoke_matrix *A, yoke_matrix *pivots);

/* Replaces a triangular A by its inverse. Like yoke_getri and yoke_potri, it leaves a singular A as
 * it was. */
yoke_future *yoke_trtri(yoke_uplo uplo, yoke_diag diag, yoke_matrix *A);

/* Solves op(A) X = B for a triangular A. X replaces B. Unlike in yoke_trsm, a zero on the diagonal
 * gives YOKE_SINGULAR, and B keeps its values. */
yoke_future *yoke_trtrs(yoke_uplo uplo, yoke_trans trans, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *B);

/* ---- Condition numbers ---------------------------------------------------------------------- */

/* `rcond` gets LAPACK's estimate of 1 / (norm(A) norm(inverse(A))), in YOKE_ONE_NORM or
 * YOKE_INF_NORM; it is 0 for a singular A. yoke_gecon takes the factors from yoke_getrf and
 * yoke_pocon that from yoke_potrf, with the norm that A had before in `anorm`. Both numbers are
 * like yoke_lange's result. If NaN or infinity spoils the estimate, the status is YOKE_NOT_FINITE.
 */
yoke_future *yoke_gecon(yoke_norm norm, yoke_matrix *A, yoke_matrix *anorm, yoke_matrix *rcond);
yoke_future *yoke_pocon(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *anorm, yoke_matrix *rcond);
yoke_future *yoke_trcon(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *rcond);

/* ---- Symmetric and Hermitian indefinite systems --------------------------------------------- */

/* A is given by one triangle. The names with sy take it as symmetric, also if it is complex, and
 * those with he as Hermitian. `pivots` is a column as for LU, with LAPACK's meaning: two equal
 * negative entries mark a 2 x 2 block. */

/* Replaces the triangle by the factors of L D L^T or U D U^T (^H for he), with Bunch and Kaufman's
 * pivoting. A singular A is factored to the end, and gives YOKE_SINGULAR. NaN or infinity in A
 * gives YOKE_NOT_FINITE. */
yoke_future *yoke_sytrf(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots);
yoke_future *yoke_hetrf(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots);

/* With those factors, these do what yoke_getrs, yoke_gesv and yoke_getri do with LU's. */
yoke_future *yoke_sytrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);
yoke_future *yoke_hetrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);
yoke_future *yoke_sysv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);
yoke_future *yoke_hesv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B);
yoke_future *yoke_sytri(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots);
yoke_future *yoke_hetri(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots);

/* ---- Mixed precision ------------------------------------------------------------------------ */

/* These solve A X = B in YOKE_F64 or YOKE_CF64, as LAPACK's dsgesv and dsposv do. They factor a
 * copy of A in lower precision, and refine X until it is as good as an FP64 solution. A then keeps
 * its values. If that fails they solve in FP64, and A holds its factors.
 *
 * `iterations` is NULL, or 1 x 1 of YOKE_I32 or YOKE_I64. It gets the number of refinements, or why
 * FP64 was used: -2 if A overflows FP32, -3 if its copy could not be factored, and -31 if the
 * refinement stalled. Expect that once the condition number takes up the factors' digits. */
yoke_future *yoke_gesv_mixed(yoke_factor_precision precision, yoke_matrix *A, yoke_matrix *pivots,
                             yoke_matrix *B, yoke_matrix *X, yoke_matrix *iterations);
yoke_future *yoke_posv_mixed(yoke_factor_precision precision, yoke_uplo uplo, yoke_matrix *A,
                             yoke_matrix *B, yoke_matrix *X, yoke_matrix *iterations);

/* ---- QR and least squares ------------------------------------------------------------------- */

/* Q is a product of k reflectors I - tau[i] v v^H, where `tau` is a column of k, and each v is 1 on
 * A's diagonal and lies below it. The names with `or` and with `un` mean the same, in any type. */

/* Replaces A, of any shape, by R and the reflectors of A = Q R. k is A's shorter side. */
yoke_future *yoke_geqrf(yoke_matrix *A, yoke_matrix *tau);

/* Replaces the m x n matrix A by the first n columns of Q, where m >= n >= k. */
yoke_future *yoke_orgqr(yoke_matrix *A, yoke_matrix *tau);
yoke_future *yoke_ungqr(yoke_matrix *A, yoke_matrix *tau);

/* C = op(Q) C, or C op(Q) on the right. The reflectors are in the first k columns of A. */
yoke_future *yoke_ormqr(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *tau,
                        yoke_matrix *C);
yoke_future *yoke_unmqr(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *tau,
                        yoke_matrix *C);

/* yoke_geqrf and yoke_ormqr, for reflectors in blocks I - V T V^H. `T` has k columns, and holds the
 * blocks' upper triangles side by side. Its count of rows is the size of a block. */
yoke_future *yoke_geqrt(yoke_matrix *A, yoke_matrix *T);
yoke_future *yoke_gemqrt(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *T,
                         yoke_matrix *C);

/* Solves op(A) X = B for an A of full rank: by least squares if op(A) is tall, and for the shortest
 * X if it is wide. B has as many rows as A's longer side: the right-hand sides come in its first
 * rows, and X leaves there. After least squares, the rest of each column has the residual's length.
 * A is replaced by its QR factorization, or LQ if it is wide. An exact zero on that factor's
 * diagonal gives YOKE_SINGULAR, and B keeps its values; but an A of zeros gives an X of zeros. */
yoke_future *yoke_gels(yoke_trans trans, yoke_matrix *A, yoke_matrix *B);

/* ---- Matrices of any rank ------------------------------------------------------------------- */

/* NaN or infinity in A gives YOKE_NOT_FINITE, and nothing is touched. */

/* yoke_geqrf for A P, where each step takes the column with the largest remainder. `columns` has an
 * index for each of A's. Those whose entry is not 0 are moved to the front and stay there. Then
 * column j of A P was column columns[j] of A, counted from 1. */
yoke_future *yoke_geqp3(yoke_matrix *A, yoke_matrix *columns, yoke_matrix *tau);

/* These find the shortest X that minimizes A X - B, where B is as for yoke_gels. `rank` is NULL, or
 * 1 x 1 of YOKE_I32 or YOKE_I64.
 *
 * For the first two, S gets the singular values, and those up to rcond times the largest count as
 * zero. A negative rcond stands for the rounding unit; for yoke_gelsd, so do 0 and all from 1 up.
 * yoke_gelss leaves VT in A's first rows. Otherwise A is left unspecified. */
yoke_future *yoke_gelsd(yoke_matrix *A, yoke_matrix *B, yoke_matrix *S, yoke_scalar rcond,
                        yoke_matrix *rank);
yoke_future *yoke_gelss(yoke_matrix *A, yoke_matrix *B, yoke_matrix *S, yoke_scalar rcond,
                        yoke_matrix *rank);

/* By yoke_geqp3. The rank is the order of R's largest leading triangle whose estimated condition
 * number is at most 1 / rcond. A is left with the complete orthogonal factorization. */
yoke_future *yoke_gelsy(yoke_matrix *A, yoke_matrix *B, yoke_matrix *columns, yoke_scalar rcond,
                        yoke_matrix *rank);

/* ---- Eigenvalues and singular values -------------------------------------------------------- */

/* NaN or infinity in A gives YOKE_NOT_FINITE. Except for yoke_geev, the values go to a real column
 * of A's precision. */

/* The eigenvalues W, ascending, of a real symmetric or a Hermitian A, given
 * by one triangle. The eigenvectors replace all of A, one in each column; without them, the
 * triangle is left unspecified. The names with sy refuse complex types. */
yoke_future *yoke_syev(yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *W);
yoke_future *yoke_heev(yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *W);

/* A subset of them, at a cost that follows its size. W has a row and Z a column for each that is
 * wanted. Z may be NULL, for values alone. A's triangle is left unspecified.
 *
 * By value, `found` gets the number in the interval. If that is more than W's rows, the lowest are
 * given; if less, the rest of W and Z keep their values. It is 1 x 1, holds indices, and may be
 * NULL if the subset is by index. */
yoke_future *yoke_syevx(yoke_uplo uplo, yoke_matrix *A, yoke_subset subset, yoke_matrix *W,
                        yoke_matrix *Z, yoke_matrix *found);
yoke_future *yoke_heevx(yoke_uplo uplo, yoke_matrix *A, yoke_subset subset, yoke_matrix *W,
                        yoke_matrix *Z, yoke_matrix *found);

/* The generalized problem for such an A and a positive definite B, both given by the same triangle:
 * A x = w B x for an itype of 1, A B x = w x for 2, and B A x = w x for 3. The results are as
 * above, but the vectors have X^H B X = I, or X^H inverse(B) X = I for 3. B is replaced by its
 * Cholesky factor. If that fails, yoke_info is A's order plus the minor's, and A keeps its values.
 */
yoke_future *yoke_sygv(int itype, yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                       yoke_matrix *W);
yoke_future *yoke_hegv(int itype, yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                       yoke_matrix *W);

/* A subset of those, as for yoke_syevx. With YOKE_FACTORED, B is only read, so an iteration can
 * factor it once. */
yoke_future *yoke_sygvx(int itype, yoke_fact fact, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                        yoke_subset subset, yoke_matrix *W, yoke_matrix *Z, yoke_matrix *found);
yoke_future *yoke_hegvx(int itype, yoke_fact fact, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                        yoke_subset subset, yoke_matrix *W, yoke_matrix *Z, yoke_matrix *found);

/* Their first step, for a B that yoke_potrf has factored as L L^H or U^H U, where L = U^H. A's
 * triangle is replaced by that of inverse(L) A inverse(L^H) for an itype of 1, and of L^H A L
 * otherwise. */
yoke_future *yoke_sygst(int itype, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B);
yoke_future *yoke_hegst(int itype, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B);

/* The eigenvalues of any square A, in no order, and A is left unspecified. For a complex A, W is a
 * column. For a real one it is n x 2, with the real and the imaginary parts; a conjugate pair is in
 * neighbouring rows, and the positive imaginary part comes first.
 *
 * VL and VR are n x n, and get the left and right eigenvectors. Each has length 1, and its largest
 * entry is real. Of a real A's pair, the two columns hold the real and imaginary parts of the first
 * vector. With YOKE_NO_VECTORS that matrix is not used, and may be NULL. */
yoke_future *yoke_geev(yoke_job jobvl, yoke_job jobvr, yoke_matrix *A, yoke_matrix *W,
                       yoke_matrix *VL, yoke_matrix *VR);

/* Permutes and scales A's rows and columns alike, as yoke_geev does first, and as LAPACK's gebal
 * does with job 'B'. `ilo` and `ihi` are 1 x 1 of YOKE_I32 or YOKE_I64, and count from 1. The real
 * column `scale` gets the factors from ilo to ihi, and the swaps outside. */
yoke_future *yoke_gebal(yoke_matrix *A, yoke_matrix *ilo, yoke_matrix *ihi, yoke_matrix *scale);

/* A = U diag(S) VT, with S descending. A is m x n with a shorter side k, and it is
 * left unspecified. U is m x k for YOKE_VECTORS and m x m for YOKE_ALL_VECTORS; VT is k x n or
 * n x n. With YOKE_NO_VECTORS that matrix is not used, and may be NULL. */
yoke_future *yoke_gesvd(yoke_job jobu, yoke_job jobvt, yoke_matrix *A, yoke_matrix *S,
                        yoke_matrix *U, yoke_matrix *VT);

/* ---- Copy, fill, add and norms -------------------------------------------------------------- */

/* Copies all of A, or its upper or lower part with the diagonal, to B. */
yoke_future *yoke_lacpy(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B);

/* Fills all of A, or its upper or lower part: alpha off the diagonal, beta on it. */
yoke_future *yoke_laset(yoke_uplo uplo, yoke_scalar alpha, yoke_scalar beta, yoke_matrix *A);

/* B = alpha op(A) + beta B */
yoke_future *yoke_geadd(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_scalar beta,
                        yoke_matrix *B);

/* Stores a norm of A in `result`: 1 x 1, real, of A's precision. NaN in A gives NaN. */
yoke_future *yoke_lange(yoke_norm norm, yoke_matrix *A, yoke_matrix *result);

/* The same for a square, triangular A. */
yoke_future *yoke_lantr(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *result);

/* ---- Reductions ----------------------------------------------------------------------------- */

/* These add up in FP64. A result is 1 x 1, and x has a row for each column of A. */

/* The sum of conj(a) b, over all the elements of A and B, or down each column. */
yoke_future *yoke_dot(yoke_matrix *A, yoke_matrix *B, yoke_matrix *result);
yoke_future *yoke_column_dots(yoke_matrix *A, yoke_matrix *B, yoke_matrix *x);

/* yoke_lange of each column, into a real x. YOKE_FROBENIUS_NORM is the Euclidean length. */
yoke_future *yoke_column_norms(yoke_norm norm, yoke_matrix *A, yoke_matrix *x);

/* The sum of a square A's diagonal. */
yoke_future *yoke_trace(yoke_matrix *A, yoke_matrix *result);

/* The determinant is sign exp(logarithm), for the matrix whose factors are in A: those of
 * yoke_getrf with its pivots, or of yoke_potrf if pivots is NULL. logarithm is real. sign may be
 * NULL, and has the magnitude 1; or 0, where the logarithm is minus infinity. */
yoke_future *yoke_logdet(yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *logarithm,
                         yoke_matrix *sign);

/* ---- Element-wise steps --------------------------------------------------------------------- */

/* A = alpha A. With alpha = 0 the old A is not read. */
yoke_future *yoke_scal(yoke_scalar alpha, yoke_matrix *A);

/* Each element of C is A's times op(B)'s, or over it. If op(B) has one row or one column, that is
 * repeated: so a column B scales A's rows, and with YOKE_TRANS its columns. B may be real. C may be
 * A itself, or with YOKE_NO_TRANS B itself. */
yoke_future *yoke_hadamard_product(yoke_trans trans, yoke_matrix *A, yoke_matrix *B,
                                   yoke_matrix *C);
yoke_future *yoke_hadamard_quotient(yoke_trans trans, yoke_matrix *A, yoke_matrix *B,
                                    yoke_matrix *C);

/* A = A + alpha x op(y), for columns x and y. trans is YOKE_TRANS or YOKE_CONJ_TRANS. */
yoke_future *yoke_ger(yoke_trans trans, yoke_scalar alpha, yoke_matrix *x, yoke_matrix *y,
                      yoke_matrix *A);

/* Copies A's diagonal to the column x. */
yoke_future *yoke_get_diagonal(yoke_matrix *A, yoke_matrix *x);

/* A's diagonal becomes alpha x + beta times itself. x is a column, or 1 x 1 for every entry, and
 * may be real. NULL stands for 1, so that with beta = 1 it is a shift by alpha. */
yoke_future *yoke_set_diagonal(yoke_scalar alpha, yoke_matrix *x, yoke_scalar beta, yoke_matrix *A);

/* Copies that triangle of a square A to the other: symmetric for YOKE_TRANS, and Hermitian, with a
 * real diagonal, for YOKE_CONJ_TRANS. */
yoke_future *yoke_mirror(yoke_uplo uplo, yoke_trans trans, yoke_matrix *A);

/* Row i of B is row indices[i] of A, or with YOKE_RIGHT likewise for columns. Indices count from 1,
 * as pivots do, and may repeat. One outside A fails the operation with YOKE_INVALID_ARGUMENT. */
yoke_future *yoke_gather(yoke_side side, yoke_matrix *A, yoke_matrix *indices, yoke_matrix *B);

/* Copies A to a B of any floating-point type. A real B gets the real parts. */
yoke_future *yoke_convert(yoke_matrix *A, yoke_matrix *B);

/* ---- Scalars from matrices ------------------------------------------------------------------ */

/* As without _by, but each scalar is multiplied by its factor, unless that is NULL. A factor is a
 * 1 x 1 matrix, or a batch of those, and may be real. So a scalar can be the result of an earlier
 * operation, with no wait. Where the product is 0, what it multiplies may hold NaN, though its
 * failure marks count. */
yoke_future *yoke_gemm_by(yoke_trans transa, yoke_trans transb, yoke_scalar alpha,
                          yoke_matrix *alpha_factor, yoke_matrix *A, yoke_matrix *B,
                          yoke_scalar beta, yoke_matrix *beta_factor, yoke_matrix *C);
yoke_future *yoke_gemv_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                          yoke_matrix *A, yoke_matrix *x, yoke_scalar beta,
                          yoke_matrix *beta_factor, yoke_matrix *y);
yoke_future *yoke_geadd_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                           yoke_matrix *A, yoke_scalar beta, yoke_matrix *beta_factor,
                           yoke_matrix *B);
yoke_future *yoke_ger_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                         yoke_matrix *x, yoke_matrix *y, yoke_matrix *A);

/* ---- Your own tasks ------------------------------------------------------------------------- */

/* A function runs on one of Yoke's workers, and several calls of it may run at once. It must
 * return, and must not wait for Yoke: a call that would wait is refused, and fails the task.
 *
 * The CUDA version runs on the host too. Its matrices are in device memory, and it queues its work
 * on `stream`, a cudaStream_t. It need not wait for that work, but it may. */
typedef void yoke_task_function(yoke_task *task, void *argument);
typedef void yoke_cuda_function(yoke_task *task, void *stream, void *argument);

/* Runs your function as an operation on `count` dense matrices of any types, up to 8. It is
 * ordered with the others by access[i], and never called on elements that a failed operation was to
 * write, or once a matrix that it reads is marked. Tasks on disjoint views run side by side.
 * Either version may be NULL. `name` is for messages and traces: up to 31 ASCII letters, digits and
 * underscores are kept, and other bytes become underscores.
 *
 * With argument_bytes of 0, the functions get `argument` itself, which must last until the future
 * is ready. Otherwise they share a copy of that many bytes, up to 64 KiB, made at once.
 *
 * Unless split is YOKE_ONCE, the first matrix is cut, and so are the others that are not
 * YOKE_READ_WHOLE or YOKE_SUM. For tiles these have one size, and for chunks one count. Yoke
 * chooses the cuts. Items that have failed are left out of the chunks, but fail a task that is
 * called once. Such a task may have no matrix at all, and takes no batch whose items differ in size
 * or spacing. */
yoke_future *yoke_submit(const char *name, yoke_split split, yoke_task_function *on_cores,
                         yoke_cuda_function *on_gpu, void *argument, size_t argument_bytes,
                         int count, yoke_matrix *const *matrices, const yoke_access *access);

/* This call's part of matrices[i], until the function returns. It has the matrix's layout, and
 * yoke_new's is by columns. Its items have one size, and lie `stride` elements apart. A bad i fails
 * the task, and gives 0 or NULL. */
void *yoke_task_data(yoke_task *task, int i);
yoke_type yoke_task_type(yoke_task *task, int i);
yoke_layout yoke_task_layout(yoke_task *task, int i);
int64_t yoke_task_rows(yoke_task *task, int i);
int64_t yoke_task_cols(yoke_task *task, int i);
int64_t yoke_task_ld(yoke_task *task, int i);
int64_t yoke_task_stride(yoke_task *task, int i);
int64_t yoke_task_count(yoke_task *task, int i); /* 1 unless it is a batch */

/* Where the parts begin in the matrices that are cut, counted from 0. */
int64_t yoke_task_first_row(const yoke_task *task);
int64_t yoke_task_first_col(const yoke_task *task);
int64_t yoke_task_first_item(const yoke_task *task);

/* Fails the operation, with YOKE_TASK_FAILED and an info of 1. Calls that have not begun are
 * dropped. The message is kept like a label, up to 250 bytes. */
void yoke_task_fail(yoke_task *task, const char *message);

/* The same for one item of a chunk, counted from the chunk's first. The other items stay good. */
void yoke_task_fail_item(yoke_task *task, int64_t item, const char *message);

/* Whether this thread is inside such a function. */
bool yoke_in_task(void);

/* ---- Waiting for something outside ---------------------------------------------------------- */

/* An operation that holds later ones on A until `future` is ready, and marks A if that failed. It
 * does not use A's memory: once the earlier operations on A have finished you may write there,
 * until `future` is ready, and the later ones see it. That is not so for a kept matrix. */
yoke_future *yoke_after(yoke_future *future, yoke_matrix *A);

/* A promise has a future that you make ready yourself, from any thread. Never NULL. */
yoke_promise *yoke_promise_new(void);

/* Release it like any other future. */
yoke_future *yoke_promise_future(yoke_promise *promise);

/* Each is refused if the future is ready already, as it is after yoke_cancel. Failing gives it
 * YOKE_BROKEN_PROMISE, and a message that is kept like yoke_task_fail's. */
yoke_status yoke_promise_succeed(yoke_promise *promise);
yoke_status yoke_promise_fail(yoke_promise *promise, const char *message);

/* Drops the handle, and fails the future if it is not ready. NULL is ignored. */
void yoke_promise_release(yoke_promise *promise);

/* ---- Device memory and streams -------------------------------------------------------------- */

/* yoke_wrap and yoke_wrap_batch recognise the memory of a CUDA device, and use it in place. Host
 * and device matrices mix freely in a call, which then runs on that GPU if it can. If the GPU is
 * not in use, such as another rank's, the call fails with YOKE_NO_ROUTE. It starts after the work
 * that CUDA's legacy default stream has when the matrix is lent. For another stream, use
 * yoke_after(yoke_stream_future(stream), A). A stream is a cudaStream_t of your current device.
 * Yoke never resets the device, and leaves a current device that you have chosen as it is. */

/* Ready when the work that the stream has now is done. */
yoke_future *yoke_stream_future(void *stream);

/* What you queue on the stream from now on runs after the future is ready. Returns the future's
 * status, since a stream cannot tell a failure; so it waits like yoke_wait. To keep this thread
 * free, queue the work from a yoke_then. */
yoke_status yoke_stream_wait(void *stream, yoke_future *future);

/* An operation that reads A, of any kind, and so starts its copy to the GPU. The copy lasts while A
 * is lent, kept or Yoke's own: use yoke_keep first. Without a GPU it does nothing, unless devices
 * is gpu: then it fails like any other. */
yoke_future *yoke_prefetch(yoke_matrix *A);

/* Gives back the device memory that no unfinished operation is using, for the program or another
 * process. Matrices that are kept or Yoke's own move to the host, and keep their values. It waits
 * for those copies and for no operation, but a task cannot call it. Memory that no matrix needs
 * goes back by itself, within two seconds of its last use. */
yoke_status yoke_trim(void);

/* ---- Settings ------------------------------------------------------------------------------- */

/* Each setting is also an environment variable, read once: "tile" is YOKE_TILE. Letter case and
 * surrounding spaces do not matter. An operation takes its settings when it is submitted. The
 * default is auto, 0 or none, unless another is given.
 *
 *   tile           auto, or the order of a tile. A matrix keeps its tiles while it is in use, kept
 *                  or owned by Yoke. A chunk of a batch has about as many elements as a tile.
 *   devices        auto, cpu or gpu: who does the arithmetic. With gpu, a task that does not fit
 *                  there runs on the cores all the same. An operation fails with YOKE_NO_ROUTE if
 *                  there is no GPU, or none with its kernels or with room for its tiles.
 *   device_memory  auto, or a cap on the tiles held by each GPU, such as 256M or 8 GiB
 *   cores          auto, or the most cores that an operation keeps busy. auto follows
 *                  OMP_NUM_THREADS, and in the drop-in the threads of the program's own BLAS.
 *   eigensolver    auto, tiled or library: whether eigenvalues and the SVD take two stages of tile
 *                  tasks, or one task that calls cuSOLVER or LAPACK
 *   arithmetic     auto, native or int8. Products take the INT8 units where Yoke can prove their
 *                  accuracy: with auto only if that is faster, and with native never.
 *   page_locks     1 (the default) or 0, for the whole process: whether matrices may be page-locked
 *                  while they are lent
 *   gpus           auto, none, or a list such as 0,1 or cuda,opencl:2: the devices to open, as yoke
 *                  info names them. It is for the whole process, and fixed once the engine starts.
 *   trace          a file for a timeline in Chrome's trace format, for the whole process. It is
 *                  complete when the setting changes, or at exit.
 *   profile        1 or 0, for the whole process. 1 starts the profile from zero, and it is printed
 *                  on stderr at exit unless it is 0 by then.
 *   verbose        1 or 0, likewise: a line on stderr for each call, with its route and tiles
 *   tuning         1 (the default) or 0, likewise: whether what yoke tune measured is used. A
 *                  change takes effect once no operation is running.
 *   reproducible   1 or 0, likewise: the same bits in every run on one machine, at some cost in
 *                  speed. Set it before the first operation; docs/rules.md has the conditions.
 *   min_size       auto, or the size that m, n and k must each reach for the drop-in, libyoke_blas,
 *                  to hand a call to the engine
 *   min_m, min_n, min_k   auto, or the same for one of them
 */

/* Sets it for the process. NULL or "" restores the default, not the variable's value. An unknown
 * name or a bad value is refused, and changes nothing. */
yoke_status yoke_set(const char *name, const char *value);

/* Overrides it for the calling thread's operations. NULL or "" ends the override. A setting that is
 * for the whole process is refused. */
yoke_status yoke_set_local(const char *name, const char *value);

/* The value that this thread's operations get, valid until its next yoke_get. A size is in bytes,
 * and a switch is 1 or 0. NULL if the name is unknown. */
const char *yoke_get(const char *name);

/* ---- Labels and the profile ----------------------------------------------------------------- */

/* A label is any text, and is copied at once. Up to 100 bytes of it are kept: control characters
 * become spaces, and bytes that are not UTF-8 are dropped. */

/* Shows the time from the future's call until it is ready under that label in the traces. It
 * returns the future, so it can wrap a call. NULL for either is ignored. */
yoke_future *yoke_label(yoke_future *future, const char *label);

/* A region is a stretch of the calling thread's time. The operations submitted in it bear its label
 * in the traces and the profile, and its bar in the timeline covers their execution. Regions nest,
 * up to 16 deep, and an operation is in the innermost. End each one, even if its beginning was
 * refused. */
yoke_status yoke_region_begin(const char *label);
yoke_status yoke_region_end(void);

/* The profile as it stands, or as it stood when the setting went to 0. It is a report for people,
 * whose wording may change. Free it with free(); NULL if there is no memory. */
char *yoke_profile(void);

/* One of its totals, or -1 if the name is unknown:
 *
 *   seconds                from the first call to the last result
 *   busy_seconds           with an operation unfinished
 *   calls, failed_calls, no_route_calls      that have finished
 *   forwarded_calls, forwarded_seconds       that the drop-in left to the program's own BLAS
 *   startup_seconds, allocation_seconds
 *   locking_seconds, unlocking_seconds       of the caller's pages, for all threads together
 *   cpu_seconds, staging_seconds             of work, for the average core or staging thread
 *   gpu_seconds                              with a kernel on the GPU
 *   upload_seconds, download_seconds, copy_seconds   with a copy under way: up, down, or either
 *   hidden_copy_seconds                      with both a copy and a kernel
 */
double yoke_profile_value(const char *name);

/* ---- About the engine ----------------------------------------------------------------------- */

/* "major.minor.patch" */
const char *yoke_version(void);

/* The number of GPUs in use. It starts the engine. */
int yoke_gpu_count(void);

/* A report for people: devices, libraries and settings. Its wording may change. It starts the
 * engine. Free it with free(); NULL if there is no memory. */
char *yoke_describe(void);

/* Like yoke_describe: a table of the back ends that can run each operation, in each type. */
char *yoke_routes(void);

/* The path of the tune cache for this machine and its libraries, whether or not the file exists.
 * It starts the engine. NULL if that fails, or if there is no cache directory. */
const char *yoke_tune_file(void);

/* A total since the process started: "cpu_flops", "gpu_flops", "int8_flops" (the part of those
 * two that took the INT8 units), "cpu_tasks", "gpu_tasks",
 * "uploaded_bytes", "downloaded_bytes", "staged_bytes" (the part of those two that the cores
 * carried through page-locked memory), "locked_bytes" (of matrices that were page-locked in place),
 * "peer_bytes" (copied from one GPU straight to another),
 * "evicted_bytes" (of tiles that left a GPU to make room), or "sent_bytes" (of tiles that went to
 * other ranks: see yoke_mpi.h). -1 if the name is unknown. */
double yoke_counter(const char *name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
