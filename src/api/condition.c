/* Estimates of condition numbers. */
#include "algorithms/algorithms.h"
#include "call.h"

static void check_norm(struct request *call, yoke_norm norm)
{
    call_require(call, norm == YOKE_ONE_NORM || norm == YOKE_INF_NORM, 1,
                 "norm is %d, but must be YOKE_ONE_NORM or YOKE_INF_NORM", (int)norm);
}

/* Each multiply-add reads one element of A, and that is what takes the time. */
static void describe(struct request *call, algorithm *estimate, struct arguments all)
{
    call_require_countable(call, call->operands[0].position, all.a);
    call->factors = call->waits = true;
    call_describe(call, estimate, all, (struct sizes){.n = all.a.rows});
    if (!call->refusal)
        call->traffic = call->flops / flops_of(call->type, 1) * (double)element_bytes(call->type);
}

static struct arguments take_factors(struct request *call, yoke_matrix *A, int use,
                                     yoke_matrix *anorm, yoke_matrix *rcond)
{
    struct arguments all = {.a = call_matrix(call, 2, "A", A, use)};
    call_require_square(call, 2, "A", all.a);
    all.b = call_number(call, 3, "anorm", anorm, READS);
    all.c = call_number(call, 4, "rcond", rcond, WRITES);
    return all;
}

yoke_future *yoke_gecon(yoke_norm norm, yoke_matrix *A, yoke_matrix *anorm, yoke_matrix *rcond)
{
    struct request call = call_begin(GECON);
    while (call_next_shape(&call)) {
        check_norm(&call, norm);
        struct arguments all = take_factors(&call, A, READS, anorm, rcond);
        all.with.norm = norm;
        describe(&call, lu_condition, all);
    }
    return call_submit(&call);
}

yoke_future *yoke_pocon(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *anorm, yoke_matrix *rcond)
{
    struct request call = call_begin(POCON);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, false);
        struct arguments all = take_factors(&call, A, READS | TRIANGLE, anorm, rcond);
        all.a = uplo == YOKE_LOWER ? all.a : adjoint(all.a);
        describe(&call, cholesky_condition, all);
    }
    return call_submit(&call);
}

yoke_future *yoke_trcon(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, yoke_matrix *A,
                        yoke_matrix *rcond)
{
    struct request call = call_begin(TRCON);
    while (call_next_shape(&call)) {
        check_norm(&call, norm);
        struct arguments all = call_triangle(&call, 4, uplo, diag, A);
        all.c = call_number(&call, 5, "rcond", rcond, WRITES);
        all.with.norm = norm;
        describe(&call, triangular_condition, all);
    }
    return call_submit(&call);
}
