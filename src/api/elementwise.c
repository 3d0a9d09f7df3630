/* Copy, fill, scaled add and norms. */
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
