/* potrf, potrs and posv. */
#include "algorithms/algorithms.h"
#include "call.h"

static struct view take_triangle(struct request *call, yoke_uplo uplo, yoke_matrix *A, int use)
{
    call_uplo(call, 1, uplo, false);
    struct view a = call_matrix(call, 2, "A", A, use | TRIANGLE);
    call_require_square(call, 2, "A", a);
    call->factors = use & WRITES;
    return a;
}

static struct view take_right_hand_side(struct request *call, struct view a, yoke_matrix *B)
{
    struct view b = call_matrix(call, 3, "B", B, READS | WRITES);
    call_require(call, a.rows == b.rows, 3,
                 "A is " SIZE " and B is " SIZE ", but they must have as many rows", SIZE_OF(a),
                 SIZE_OF(b));
    call->solves = true;
    return b;
}

/* A = U^H U means A^T = L L^H for L = U^T, so the output is only ever transposed. */
static struct view to_factor(yoke_uplo uplo, struct view a)
{
    return uplo == YOKE_LOWER ? a : transpose(a);
}

/* The L of A = L L^H. */
static struct view lower_factor(yoke_uplo uplo, struct view a)
{
    return uplo == YOKE_LOWER ? a : adjoint(a);
}

yoke_future *yoke_potrf(yoke_uplo uplo, yoke_matrix *A)
{
    struct request call = call_begin(__func__);
    struct view a = take_triangle(&call, uplo, A, READS | WRITES);
    return call_submit(&call, cholesky, (struct arguments){.c = to_factor(uplo, a)},
                       element_count(a) * (double)a.rows / 6);
}

yoke_future *yoke_potrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(__func__);
    struct view a = take_triangle(&call, uplo, A, READS);
    struct view b = take_right_hand_side(&call, a, B);
    return call_submit(&call, cholesky_solve,
                       (struct arguments){.a = lower_factor(uplo, a), .c = b},
                       element_count(a) * (double)b.cols);
}

yoke_future *yoke_posv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(__func__);
    struct view a = take_triangle(&call, uplo, A, READS | WRITES);
    struct view b = take_right_hand_side(&call, a, B);
    return call_submit(
        &call, cholesky_and_solve,
        (struct arguments){.a = to_factor(uplo, a), .b = lower_factor(uplo, a), .c = b},
        element_count(a) * ((double)a.rows / 6 + (double)b.cols));
}
