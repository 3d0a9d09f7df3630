/* Level 3 BLAS, gemv and spmm. Transposing the equation turns right into left, and upper into
 * lower. */
#include "algorithms/algorithms.h"
#include "call.h"

#include <complex.h>

/* With alpha = 0 nothing is multiplied. */
static struct sizes product_sizes(struct parameters with, int64_t m, int64_t n, int64_t k)
{
    return with.alpha == 0 ? (struct sizes){0} : (struct sizes){.m = m, .n = n, .k = k};
}

struct scalars {
    yoke_scalar alpha, beta;
    yoke_matrix *alpha_factor, *beta_factor;
    int between; /* 1 if the call has an argument for each factor */
};

/* C = alpha a b + beta C. The five come in that order, from that position on. */
static struct arguments take_product(struct request *call, int position, const char *a_name,
                                     struct view a, const char *b_name, struct view b,
                                     const char *c_name, yoke_matrix *C, struct scalars scalars)
{
    const int of_beta = position + 3 + scalars.between, of_c = of_beta + 1 + scalars.between;
    struct view c = call_matrix(call, of_c, c_name, C, WRITES);
    struct arguments all = {
        a, b, c, .with = call_alpha_and_beta(call, position, scalars.alpha, of_beta, scalars.beta)};
    call_factors(call, &all, position, scalars.alpha_factor, of_beta, scalars.beta_factor);
    if (all.d.storage && item_count(call) == 1)
        call->scratch_bytes = element_count(c) * (double)element_bytes(call->type);
    call_require(call, a.cols == b.rows, of_beta - 1,
                 "%s is " SIZE " and %s is " SIZE ", but %s's columns must match %s's rows", a_name,
                 SIZE_OF(a), b_name, SIZE_OF(b), a_name, b_name);
    call_require(call, c.rows == a.rows && c.cols == b.cols, of_c,
                 "%s is " SIZE ", but the product of %s and %s is " SIZE, c_name, SIZE_OF(c),
                 a_name, b_name, a.rows, b.cols);
    return all;
}

static yoke_future *gemm(enum routine_id routine, yoke_trans transa, yoke_trans transb,
                         struct scalars scalars, yoke_matrix *A, yoke_matrix *B, yoke_matrix *C)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct view a = call_trans(&call, 1, "transa", transa,
                                   call_matrix(&call, 4 + scalars.between, "A", A, READS));
        struct view b = call_trans(&call, 2, "transb", transb,
                                   call_matrix(&call, 5 + scalars.between, "B", B, READS));
        struct arguments all = take_product(&call, 3, NAME_WITH(transa, A), a, NAME_WITH(transb, B),
                                            b, "C", C, scalars);
        call.overlaps = !is_complex(call.type);
        call_describe(&call, general_product_with_factors, all,
                      product_sizes(all.with, a.rows, b.cols, a.cols));
    }
    return call_submit(&call);
}

yoke_future *yoke_gemm(yoke_trans transa, yoke_trans transb, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return gemm(GEMM, transa, transb, (struct scalars){alpha, .beta = beta}, A, B, C);
}

yoke_future *yoke_gemm_by(yoke_trans transa, yoke_trans transb, yoke_scalar alpha,
                          yoke_matrix *alpha_factor, yoke_matrix *A, yoke_matrix *B,
                          yoke_scalar beta, yoke_matrix *beta_factor, yoke_matrix *C)
{
    return gemm(GEMM_BY, transa, transb,
                (struct scalars){alpha, beta, alpha_factor, beta_factor, 1}, A, B, C);
}

static yoke_future *gemv(enum routine_id routine, yoke_trans trans, struct scalars scalars,
                         yoke_matrix *A, yoke_matrix *x, yoke_matrix *y)
{
    const int of_x = 4 + scalars.between;
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct view a =
            call_trans(&call, 1, "trans", trans, call_matrix(&call, of_x - 1, "A", A, READS));
        struct view b = call_matrix(&call, of_x, "x", x, READS);
        call_require(&call, b.cols == 1, of_x, "x is " SIZE ", but must be a column", SIZE_OF(b));
        struct arguments all =
            take_product(&call, 2, NAME_WITH(trans, A), a, "x", b, "y", y, scalars);
        call.traffic =
            all.with.alpha == 0 ? 0 : element_count(a) * (double)element_bytes(call.type);
        call_describe(&call, vector_product_with_factors, all,
                      product_sizes(all.with, a.rows, a.cols, 0));
    }
    return call_submit(&call);
}

yoke_future *yoke_gemv(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_matrix *x,
                       yoke_scalar beta, yoke_matrix *y)
{
    return gemv(GEMV, trans, (struct scalars){alpha, .beta = beta}, A, x, y);
}

yoke_future *yoke_gemv_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                          yoke_matrix *A, yoke_matrix *x, yoke_scalar beta,
                          yoke_matrix *beta_factor, yoke_matrix *y)
{
    return gemv(GEMV_BY, trans, (struct scalars){alpha, beta, alpha_factor, beta_factor, 1}, A, x,
                y);
}

yoke_future *yoke_spmm(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B,
                       yoke_scalar beta, yoke_matrix *C)
{
    struct request call = call_begin(SPMM);
    struct view a =
        call_trans(&call, 1, "trans", trans, call_matrix(&call, 3, "A", A, READS | CSR));
    struct view b = call_matrix(&call, 4, "B", B, READS);
    struct arguments all = take_product(&call, 2, NAME_WITH(trans, A), a, "B", b, "C", C,
                                        (struct scalars){alpha, .beta = beta});
    int64_t nonzeros = a.storage ? a.storage->nonzeros : 0;
    call.traffic = ((double)nonzeros * (double)(b.cols + 2) + 2 * element_count(b) +
                    2 * element_count(all.c)) *
                   (double)element_bytes(call.type);
    call_describe(&call, sparse_product, all, (struct sizes){.n = b.cols, .k = nonzeros});
    return call_submit(&call);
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

static yoke_future *symm_or_hemm(enum routine_id routine, yoke_side side, yoke_uplo uplo,
                                 yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B,
                                 yoke_scalar beta, yoke_matrix *C)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        call_side(&call, 1, side);
        call_uplo(&call, 2, uplo, false);
        struct view a = call_matrix(&call, 4, "A", A, READS | TRIANGLE);
        struct view b = call_matrix(&call, 5, "B", B, READS);
        struct view c = call_matrix(&call, 7, "C", C, WRITES);
        struct parameters with = call_alpha_and_beta(&call, 3, alpha, 6, beta);
        with.hermitian = routine == HEMM;
        require_fit(&call, side, 4, a, b);
        call_require_one_size(&call, 7, "B", b, "C", c);
        if (side == YOKE_RIGHT)
            a = transpose(a), b = transpose(b), c = transpose(c);
        if ((side == YOKE_RIGHT ? flip(uplo) : uplo) == YOKE_UPPER)
            a = mirror(a, with.hermitian);
        call_describe(&call, symmetric_product, (struct arguments){a, b, c, .with = with},
                      product_sizes(with, c.rows, c.cols, 0));
    }
    return call_submit(&call);
}

yoke_future *yoke_symm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return symm_or_hemm(SYMM, side, uplo, alpha, A, B, beta, C);
}

yoke_future *yoke_hemm(yoke_side side, yoke_uplo uplo, yoke_scalar alpha, yoke_matrix *A,
                       yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return symm_or_hemm(HEMM, side, uplo, alpha, A, B, beta, C);
}

static yoke_future *update(enum routine_id routine, yoke_uplo uplo, yoke_trans trans,
                           yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B, yoke_scalar beta,
                           yoke_matrix *C)
{
    bool hermitian = routine == HERK || routine == HER2K;
    bool has_b = routine == SYR2K || routine == HER2K;
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, false);
        struct view given_a = call_matrix(&call, 4, "A", A, READS);
        struct view given_b = has_b ? call_matrix(&call, 5, "B", B, READS) : (struct view){0};
        struct view c = call_matrix(&call, 6 + has_b, "C", C, WRITES | TRIANGLE);
        struct view a = call_trans(&call, 2, "trans", trans, given_a);
        struct view b = call_trans(&call, 2, "trans", trans, given_b);
        call_require(&call,
                     !is_complex(call.type) || trans != (hermitian ? YOKE_TRANS : YOKE_CONJ_TRANS),
                     2, "for complex matrices trans must be YOKE_NO_TRANS or %s",
                     hermitian ? "YOKE_CONJ_TRANS" : "YOKE_TRANS");
        struct parameters with = {.alpha =
                                      call_scalar(&call, 3, "alpha", alpha, hermitian && !has_b),
                                  .hermitian = hermitian};
        with.beta = call_scalar(&call, 5 + has_b, "beta", beta, hermitian);
        call_scales_output(&call, with.beta);
        if (has_b)
            call_require_one_size(&call, 5, "A", given_a, "B", given_b);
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
        call_describe(&call, rank_update, (struct arguments){a, b, c, .with = with},
                      product_sizes(with, c.rows, c.cols, a.cols));
    }
    return call_submit(&call);
}

yoke_future *yoke_syrk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C)
{
    return update(SYRK, uplo, trans, alpha, A, NULL, beta, C);
}

yoke_future *yoke_herk(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                       yoke_scalar beta, yoke_matrix *C)
{
    return update(HERK, uplo, trans, alpha, A, NULL, beta, C);
}

yoke_future *yoke_syr2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return update(SYR2K, uplo, trans, alpha, A, B, beta, C);
}

yoke_future *yoke_her2k(yoke_uplo uplo, yoke_trans trans, yoke_scalar alpha, yoke_matrix *A,
                        yoke_matrix *B, yoke_scalar beta, yoke_matrix *C)
{
    return update(HER2K, uplo, trans, alpha, A, B, beta, C);
}

static yoke_future *triangular(enum routine_id routine, algorithm *algorithm, yoke_side side,
                               yoke_uplo uplo, yoke_trans trans, yoke_diag diag, yoke_scalar alpha,
                               yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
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
        call.solves = algorithm == triangular_solve;
        call_describe(&call, algorithm, (struct arguments){.a = a, .c = b, .with = with},
                      product_sizes(with, b.rows, b.cols, 0));
    }
    return call_submit(&call);
}

yoke_future *yoke_trmm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B)
{
    return triangular(TRMM, triangular_product, side, uplo, trans, diag, alpha, A, B);
}

yoke_future *yoke_trsm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag,
                       yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B)
{
    return triangular(TRSM, triangular_solve, side, uplo, trans, diag, alpha, A, B);
}
