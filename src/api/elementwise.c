/* Copy, fill, element-wise arithmetic and norms. */
#include "algorithms/algorithms.h"
#include "call.h"

static int use_of(yoke_uplo uplo)
{
    return uplo == YOKE_ALL ? 0 : TRIANGLE;
}

yoke_future *yoke_lacpy(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(LACPY);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, true);
        struct view a = call_matrix(&call, 2, "A", A, READS | use_of(uplo));
        struct view b = call_matrix(&call, 3, "B", B, WRITES | use_of(uplo));
        call_require_one_size(&call, 3, "A", a, "B", b);
        call_describe(&call, scaled_add,
                      (struct arguments){.a = a, .c = b, .with = {.alpha = 1, .part = uplo}},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_laset(yoke_uplo uplo, yoke_scalar alpha, yoke_scalar beta, yoke_matrix *A)
{
    struct request call = call_begin(LASET);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, true);
        struct view a = call_matrix(&call, 4, "A", A, WRITES | use_of(uplo));
        struct parameters with = {.alpha = call_scalar(&call, 2, "alpha", alpha, false),
                                  .part = uplo};
        with.beta = call_scalar(&call, 3, "beta", beta, false);
        call_describe(&call, fill, (struct arguments){.c = a, .with = with}, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_geadd(yoke_trans trans, yoke_scalar alpha, yoke_matrix *A, yoke_scalar beta,
                        yoke_matrix *B)
{
    struct request call = call_begin(GEADD);
    while (call_next_shape(&call)) {
        struct view a = call_trans(&call, 1, "trans", trans, call_matrix(&call, 3, "A", A, READS));
        struct view b = call_matrix(&call, 5, "B", B, WRITES);
        struct parameters with = call_alpha_and_beta(&call, 2, alpha, 4, beta);
        with.part = YOKE_ALL;
        call_require_one_size(&call, 5, NAME_WITH(trans, A), a, "B", b);
        call_describe(&call, scaled_add, (struct arguments){.a = a, .c = b, .with = with},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_geadd_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                           yoke_matrix *A, yoke_scalar beta, yoke_matrix *beta_factor,
                           yoke_matrix *B)
{
    struct request call = call_begin(GEADD_BY);
    while (call_next_shape(&call)) {
        struct arguments all = {
            .a = call_trans(&call, 1, "trans", trans, call_matrix(&call, 4, "A", A, READS))};
        all.c = call_matrix(&call, 7, "B", B, WRITES);
        all.with = call_alpha_and_beta(&call, 2, alpha, 5, beta);
        call_factors(&call, &all, 2, alpha_factor, 5, beta_factor);
        call_require_one_size(&call, 7, NAME_WITH(trans, A), all.a, "B", all.c);
        call_describe(&call, combination, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_scal(yoke_scalar alpha, yoke_matrix *A)
{
    struct request call = call_begin(SCAL);
    while (call_next_shape(&call)) {
        struct arguments all = {.c = call_matrix(&call, 2, "A", A, WRITES)};
        all.with = (struct parameters){.beta = call_scalar(&call, 1, "alpha", alpha, false),
                                       .part = YOKE_ALL};
        call_scales_output(&call, all.with.beta);
        call_describe(&call, scaled_add, all, (struct sizes){0});
    }
    return call_submit(&call);
}

static yoke_future *outer_product(enum routine_id routine, yoke_trans trans, yoke_scalar alpha,
                                  yoke_matrix *alpha_factor, yoke_matrix *x, yoke_matrix *y,
                                  yoke_matrix *A)
{
    const int of_x = routine == GER ? 3 : 4;
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        call_require(&call, trans == YOKE_TRANS || trans == YOKE_CONJ_TRANS, 1,
                     "trans is %d, but must be YOKE_TRANS or YOKE_CONJ_TRANS", (int)trans);
        struct arguments all = {.c = call_matrix(&call, of_x + 2, "A", A, READS | WRITES)};
        all.a = call_column(&call, of_x, "x", x, READS, all.c.rows);
        all.b = mirror(call_column(&call, of_x + 1, "y", y, READS, all.c.cols),
                       trans == YOKE_CONJ_TRANS);
        all.with = (struct parameters){call_scalar(&call, 2, "alpha", alpha, false), 1,
                                       .join = JOIN_TIMES};
        call_factors(&call, &all, 2, alpha_factor, 0, NULL);
        call_describe(&call, combination, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_ger(yoke_trans trans, yoke_scalar alpha, yoke_matrix *x, yoke_matrix *y,
                      yoke_matrix *A)
{
    return outer_product(GER, trans, alpha, NULL, x, y, A);
}

yoke_future *yoke_ger_by(yoke_trans trans, yoke_scalar alpha, yoke_matrix *alpha_factor,
                         yoke_matrix *x, yoke_matrix *y, yoke_matrix *A)
{
    return outer_product(GER_BY, trans, alpha, alpha_factor, x, y, A);
}

static yoke_future *hadamard(enum routine_id routine, enum join join, yoke_trans trans,
                             yoke_matrix *A, yoke_matrix *B, yoke_matrix *C)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        const struct view a = call_matrix(&call, 2, "A", A, READS);
        const struct view given_b = call_matrix(&call, 3, "B", B, READS | MAY_BE_REAL);
        const struct view b = call_trans(&call, 1, "trans", trans, given_b);
        const struct view c = call_matrix(&call, 4, "C", C, WRITES | IN_PLACE);
        call_require_one_size(&call, 4, "A", a, "C", c);
        call_require(&call, (b.rows == a.rows || b.rows == 1) && (b.cols == a.cols || b.cols == 1),
                     3, "A is " SIZE " and %s is " SIZE ", but each side of %s must be A's or 1",
                     SIZE_OF(a), NAME_WITH(trans, B), SIZE_OF(b), NAME_WITH(trans, B));
        call_require(&call, trans == YOKE_NO_TRANS || !views_overlap(given_b, c), 4,
                     "B and C share elements, so trans must be YOKE_NO_TRANS");
        call_describe(&call, combination,
                      (struct arguments){a, b, c, .with = {.alpha = 1, .join = join}},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_hadamard_product(yoke_trans trans, yoke_matrix *A, yoke_matrix *B, yoke_matrix *C)
{
    return hadamard(HADAMARD_PRODUCT, JOIN_TIMES, trans, A, B, C);
}

yoke_future *yoke_hadamard_quotient(yoke_trans trans, yoke_matrix *A, yoke_matrix *B,
                                    yoke_matrix *C)
{
    return hadamard(HADAMARD_QUOTIENT, JOIN_OVER, trans, A, B, C);
}

static void check_norm(struct request *call, yoke_norm norm)
{
    call_require(call,
                 norm == YOKE_ONE_NORM || norm == YOKE_INF_NORM || norm == YOKE_MAX_NORM ||
                     norm == YOKE_FROBENIUS_NORM,
                 1,
                 "norm is %d, but must be YOKE_ONE_NORM, YOKE_INF_NORM, YOKE_MAX_NORM or "
                 "YOKE_FROBENIUS_NORM",
                 (int)norm);
}

yoke_future *yoke_lange(yoke_norm norm, yoke_matrix *A, yoke_matrix *result)
{
    struct request call = call_begin(LANGE);
    while (call_next_shape(&call)) {
        check_norm(&call, norm);
        struct view a = call_matrix(&call, 2, "A", A, READS);
        struct view c = call_number(&call, 3, "result", result, WRITES);
        call_describe(&call, matrix_norm,
                      (struct arguments){.a = a, .c = c, .with = {.part = YOKE_ALL, .norm = norm}},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_lantr(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *result)
{
    struct request call = call_begin(LANTR);
    while (call_next_shape(&call)) {
        check_norm(&call, norm);
        struct arguments all = call_triangle(&call, 4, uplo, diag, A);
        all.c = call_number(&call, 5, "result", result, WRITES);
        all.with.norm = norm;
        call_describe(&call, matrix_norm, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_column_norms(yoke_norm norm, yoke_matrix *A, yoke_matrix *x)
{
    struct request call = call_begin(COLUMN_NORMS);
    while (call_next_shape(&call)) {
        check_norm(&call, norm);
        struct arguments all = {.a = call_matrix(&call, 2, "A", A, READS), .with = {.norm = norm}};
        all.c = call_column(&call, 3, "x", x, WRITES | REAL, all.a.cols);
        call_describe(&call, norms_by_column, all, (struct sizes){0});
    }
    return call_submit(&call);
}
