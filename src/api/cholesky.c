/* The routines for a positive definite matrix, and for a triangular one. */
#include "algorithms/algorithms.h"
#include "call.h"

static struct view take_triangle(struct request *call, int position, yoke_uplo uplo, yoke_matrix *A,
                                 int use)
{
    call_uplo(call, position, uplo, false);
    struct view a = call_matrix(call, position + 1, "A", A, use | TRIANGLE);
    call_require_square(call, position + 1, "A", a);
    call->factors = use & WRITES;
    return a;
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
    struct request call = call_begin(POTRF);
    while (call_next_shape(&call)) {
        struct view a = take_triangle(&call, 1, uplo, A, READS | WRITES);
        call_describe(&call, cholesky, (struct arguments){.c = to_factor(uplo, a)},
                      (struct sizes){.n = a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_potrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(POTRS);
    while (call_next_shape(&call)) {
        struct view a = take_triangle(&call, 1, uplo, A, READS);
        struct view b = call_right_hand_sides(&call, 3, B, READS | WRITES, a);
        call_describe(&call, cholesky_solve, (struct arguments){.a = lower_factor(uplo, a), .c = b},
                      (struct sizes){.n = a.rows, .nrhs = b.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_posv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(POSV);
    while (call_next_shape(&call)) {
        struct view a = take_triangle(&call, 1, uplo, A, READS | WRITES);
        struct view b = call_right_hand_sides(&call, 3, B, READS | WRITES, a);
        call_describe(
            &call, cholesky_and_solve,
            (struct arguments){.a = to_factor(uplo, a), .b = lower_factor(uplo, a), .c = b},
            (struct sizes){.n = a.rows, .nrhs = b.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_posv_mixed(yoke_factor_precision precision, yoke_uplo uplo, yoke_matrix *A,
                             yoke_matrix *B, yoke_matrix *X, yoke_matrix *iterations)
{
    struct request call = call_begin(POSV_MIXED);
    while (call_next_shape(&call)) {
        struct view a = lower_factor(uplo, take_triangle(&call, 2, uplo, A, READS | WRITES));
        struct arguments all = call_refinement(&call, precision, a, 4, B, X, iterations);
        all.with.hermitian = true;
        call_describe(&call, refined_solve, all, (struct sizes){.n = a.rows, .nrhs = all.b.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_potri(yoke_uplo uplo, yoke_matrix *A)
{
    struct request call = call_begin(POTRI);
    while (call_next_shape(&call)) {
        struct view a = take_triangle(&call, 1, uplo, A, READS | WRITES);
        call.solves = true;
        call_describe(&call, cholesky_inverse, (struct arguments){.c = to_factor(uplo, a)},
                      (struct sizes){.n = a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_lauum(yoke_uplo uplo, yoke_matrix *A)
{
    struct request call = call_begin(LAUUM);
    while (call_next_shape(&call)) {
        struct view a = take_triangle(&call, 1, uplo, A, READS | WRITES);
        call.solves = true;
        call_describe(&call, triangular_gram, (struct arguments){.c = to_factor(uplo, a)},
                      (struct sizes){.n = a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_trtri(yoke_uplo uplo, yoke_diag diag, yoke_matrix *A)
{
    struct request call = call_begin(TRTRI);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, false);
        call_diag(&call, 2, diag);
        struct view a = call_matrix(&call, 3, "A", A, READS | WRITES | TRIANGLE);
        call_require_square(&call, 3, "A", a);
        call.factors = call.solves = true;
        call_describe(&call, triangular_inverse,
                      (struct arguments){.c = uplo == YOKE_UPPER ? a : transpose(a),
                                         .with = {.unit = diag == YOKE_UNIT}},
                      (struct sizes){.n = a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_trtrs(yoke_uplo uplo, yoke_trans trans, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *B)
{
    struct request call = call_begin(TRTRS);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, false);
        call_trans(&call, 2, "trans", trans, (struct view){0});
        call_diag(&call, 3, diag);
        struct view a = call_matrix(&call, 4, "A", A, READS | TRIANGLE);
        call_require_square(&call, 4, "A", a);
        struct view b = call_right_hand_sides(&call, 5, B, READS | WRITES, a);
        struct parameters with = {.alpha = 1,
                                  .part = trans == YOKE_NO_TRANS ? uplo : flip(uplo),
                                  .unit = diag == YOKE_UNIT};
        call.factors = !with.unit;
        call_describe(
            &call, checked_triangular_solve,
            (struct arguments){.a = call_trans(&call, 2, "trans", trans, a), .c = b, .with = with},
            (struct sizes){.n = a.rows, .nrhs = b.cols});
    }
    return call_submit(&call);
}
