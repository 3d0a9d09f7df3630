/* Level 3 BLAS. Transposing the equation turns right into left, and upper into lower. */
#include "algorithms/algorithms.h"
#include "call.h"

#include <complex.h>

/* With alpha = 0 nothing is multiplied. */
static double multiply_adds(struct parameters with, struct view c, double for_each_element)
{
    return with.alpha == 0 ? 0 : element_count(c) * for_each_element;
}

yoke_future *yoke_gemm(yoke_trans transa, yoke_trans transb, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    struct request call = call_begin(__func__);
    struct view a = call_trans(&call, 1, "transa", transa, call_matrix(&call, 4, "A", A, READS));
    struct view b = call_trans(&call, 2, "transb", transb, call_matrix(&call, 5, "B", B, READS));
    struct view c = call_matrix(&call, 7, "C", C, WRITES);
    struct parameters with = {.alpha = call_scalar(&call, 3, "alpha", alpha, false)};
    with.beta = call_scalar(&call, 6, "beta", beta, false);
    call_scales_output(&call, with.beta);
    const char *a_name = NAME_WITH(transa, A), *b_name = NAME_WITH(transb, B);
    call_require(&call, a.cols == b.rows, 5,
                 "%s is " SIZE " and %s is " SIZE ", but %s's columns must match %s's rows", a_name,
                 SIZE_OF(a), b_name, SIZE_OF(b), a_name, b_name);
    call_require(&call, c.rows == a.rows && c.cols == b.cols, 7,
                 "C is " SIZE ", but the product of %s and %s is " SIZE, SIZE_OF(c), a_name, b_name,
                 a.rows, b.cols);
    return call_submit(&call, general_product, (struct arguments){a, b, c, .with = with},
                       multiply_adds(with, c, (double)a.cols));
}

/* A is square, and multiplies B from one side. */
static void require_fit(struct request *call, yoke_side side, int position_of_a, struct view a,
                        struct view b)
{
    call_require_square(call, position_of_a, "A", a);
    call_require(call, a.rows == (side == YOKE_LEFT ? b.rows : b.cols), position_of_a + 1,
                 "A is " SIZE " and B is " SIZE ", but on the %s, A's order must match B's %s",
                 SIZE_OF(a), SIZE_OF(b), side == YOKE_LEFT ? "left" : "right",
                 side == YOKE_LEFT ? "rows" : "columns");
}

static yoke_future *symm_or_hemm(const char *function, bool hermitian, yoke_side side,
                                 yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B,
                                 yoke_scalar beta, yoke_matrix *C)
{
    struct request call = call_begin(function);
    call_side(&call, 1, side);
    call_uplo(&call, 2, uplo, false);
    struct view a = call_matrix(&call, 4, "A", A, READS | TRIANGLE);
    struct view b = call_matrix(&call, 5, "B", B, READS);
    struct view c = call_matrix(&call, 7, "C", C, WRITES);
    struct parameters with = {.alpha = call_scalar(&call, 3, "alpha", alpha, false),
                              .hermitian = hermitian};
    with.beta = call_scalar(&call, 6, "beta", beta, false);
    call_scales_output(&call, with.beta);
    require_fit(&call, side, 4, a, b);
    call_require(&call, c.rows == b.rows && c.cols == b.cols, 7,
                 "B is " SIZE " and C is " SIZE ", but they must have one size", SIZE_OF(b),
                 SIZE_OF(c));
    if (side == YOKE_RIGHT) {
        a = transpose(a), b = transpose(b), c = transpose(c);
        uplo = flip(uplo);
    }
    if (uplo == YOKE_UPPER)
        a = mirror(a, hermitian);
    return call_submit(&call, symmetric_product, (struct arguments){a, b, c, .with = with},
                       multiply_adds(with, c, (double)a.cols));
}

yoke_future *yoke_symm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return symm_or_hemm(__func__, false, side, uplo, alpha, A, B, beta, C);
}

yoke_future *yoke_hemm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return symm_or_hemm(__func__, true, side, uplo, alpha, A, B, beta, C);
}

enum { HERMITIAN = 1, WITH_B = 2 };

static yoke_future *update(const char *function, int kind, yoke_uplo uplo, yoke_trans trans,
                           yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B, yoke_scalar beta,
                           yoke_matrix *C)
{
    bool hermitian = kind & HERMITIAN, has_b = kind & WITH_B;
    struct request call = call_begin(function);
    call_uplo(&call, 1, uplo, false);
    struct view given_a = call_matrix(&call, 4, "A", A, READS);
    struct view given_b = has_b ? call_matrix(&call, 5, "B", B, READS) : (struct view){0};
    struct view c = call_matrix(&call, 6 + has_b, "C", C, WRITES | TRIANGLE);
    struct view a = call_trans(&call, 2, "trans", trans, given_a);
    struct view b = call_trans(&call, 2, "trans", trans, given_b);
    call_require(&call,
                 !is_complex(call.type) || trans != (hermitian ? YOKE_TRANS : YOKE_CONJ_TRANS), 2,
                 "for complex matrices trans must be YOKE_NO_TRANS or %s",
                 hermitian ? "YOKE_CONJ_TRANS" : "YOKE_TRANS");
    struct parameters with = {.alpha = call_scalar(&call, 3, "alpha", alpha, hermitian && !has_b),
                              .hermitian = hermitian};
    with.beta = call_scalar(&call, 5 + has_b, "beta", beta, hermitian);
    call_scales_output(&call, with.beta);
    call_require(&call, !has_b || (a.rows == b.rows && a.cols == b.cols), 5,
                 "A is " SIZE " and B is " SIZE ", but they must have one size", SIZE_OF(given_a),
                 SIZE_OF(given_b));
    call_require_square(&call, 6 + has_b, "C", c);
    call_require(&call, c.rows == a.rows, 6 + has_b,
                 "%s is " SIZE " and C is " SIZE ", but they must have as many rows",
                 NAME_WITH(trans, A), SIZE_OF(a), SIZE_OF(c));
    if (uplo == YOKE_UPPER) {
        c = transpose(c);
        if (hermitian) { /* C^T is the conjugate of C */
            a = conjugate(a), b = conjugate(b);
            with.alpha = conj(with.alpha);
        }
    }
    return call_submit(&call, rank_update, (struct arguments){a, b, c, .with = with},
                       multiply_adds(with, c, (double)a.cols * (has_b ? 1 : 0.5)));
}

yoke_future *yoke_syrk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C)
{
    return update(__func__, 0, uplo, trans, alpha, A, NULL, beta, C);
}

yoke_future *yoke_herk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C)
{
    return update(__func__, HERMITIAN, uplo, trans, alpha, A, NULL, beta, C);
}

yoke_future *yoke_syr2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return update(__func__, WITH_B, uplo, trans, alpha, A, B, beta, C);
}

yoke_future *yoke_her2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return update(__func__, HERMITIAN | WITH_B, uplo, trans, alpha, A, B, beta, C);
}

static yoke_future *triangular(const char *function, algorithm *unroll, yoke_side side,
                               yoke_uplo uplo, yoke_trans trans, yoke_diag diag, yoke_scalar alpha,
                               yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(function);
    call_side(&call, 1, side);
    call_uplo(&call, 2, uplo, false);
    call_diag(&call, 4, diag);
    struct view given_a = call_matrix(&call, 6, "A", A, READS | TRIANGLE);
    struct view a = call_trans(&call, 3, "trans", trans, given_a);
    struct view b = call_matrix(&call, 7, "B", B, WRITES);
    struct parameters with = {.alpha = call_scalar(&call, 5, "alpha", alpha, false),
                              .part = trans == YOKE_NO_TRANS ? uplo : flip(uplo),
                              .unit = diag == YOKE_UNIT};
    call_scales_output(&call, with.alpha);
    require_fit(&call, side, 6, given_a, b);
    if (side == YOKE_RIGHT) {
        a = transpose(a), b = transpose(b);
        with.part = flip(with.part);
    }
    call.solves = unroll == triangular_solve;
    return call_submit(&call, unroll, (struct arguments){.a = a, .c = b, .with = with},
                       multiply_adds(with, b, (double)a.cols / 2));
}

yoke_future *yoke_trmm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B)
{
    return triangular(__func__, triangular_product, side, uplo, trans, diag, alpha, A, B);
}

yoke_future *yoke_trsm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B)
{
    return triangular(__func__, triangular_solve, side, uplo, trans, diag, alpha, A, B);
}
