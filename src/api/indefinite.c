/* The routines for a symmetric or Hermitian matrix that need not be definite. */
#include "algorithms/algorithms.h"
#include "call.h"

/* A becomes a and the pivots d. A routine that only reads them can fail too, on a bad pivot. */
static struct arguments take_factors(struct request *call, bool hermitian, yoke_uplo uplo,
                                     yoke_matrix *A, int use, yoke_matrix *pivots,
                                     int use_of_pivots)
{
    call_uplo(call, 1, uplo, false);
    struct view a = call_matrix(call, 2, "A", A, use | TRIANGLE);
    call_require_square(call, 2, "A", a);
    call_require_countable(call, 2, a);
    call->factors = call->waits = true;
    return (struct arguments){
        .a = a,
        .d = call_column(call, 3, "pivots", pivots, use_of_pivots | INDICES, a.rows),
        .with = {.part = uplo, .hermitian = hermitian}};
}

static yoke_future *factor(enum routine_id routine, yoke_uplo uplo, yoke_matrix *A,
                           yoke_matrix *pivots)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct arguments all =
            take_factors(&call, routine == HETRF, uplo, A, READS | WRITES, pivots, WRITES);
        call_describe(&call, ldl, all, (struct sizes){.n = all.a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_sytrf(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots)
{
    return factor(SYTRF, uplo, A, pivots);
}

yoke_future *yoke_hetrf(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots)
{
    return factor(HETRF, uplo, A, pivots);
}

static yoke_future *solve(enum routine_id routine, yoke_uplo uplo, yoke_matrix *A,
                          yoke_matrix *pivots, yoke_matrix *B)
{
    const bool factors = routine == SYSV || routine == HESV;
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct arguments all =
            take_factors(&call, routine == HETRS || routine == HESV, uplo, A,
                         factors ? READS | WRITES : READS, pivots, factors ? WRITES : READS);
        all.c = call_right_hand_sides(&call, 4, B, READS | WRITES, all.a);
        call_describe(&call, factors ? ldl_and_solve : ldl_solve, all,
                      (struct sizes){.n = all.a.rows, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_sytrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    return solve(SYTRS, uplo, A, pivots, B);
}

yoke_future *yoke_hetrs(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    return solve(HETRS, uplo, A, pivots, B);
}

yoke_future *yoke_sysv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    return solve(SYSV, uplo, A, pivots, B);
}

yoke_future *yoke_hesv(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    return solve(HESV, uplo, A, pivots, B);
}

static yoke_future *invert(enum routine_id routine, yoke_uplo uplo, yoke_matrix *A,
                           yoke_matrix *pivots)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct arguments all =
            take_factors(&call, routine == HETRI, uplo, A, READS | WRITES, pivots, READS);
        call.solves = true;
        call_describe(&call, ldl_inverse, all, (struct sizes){.n = all.a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_sytri(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots)
{
    return invert(SYTRI, uplo, A, pivots);
}

yoke_future *yoke_hetri(yoke_uplo uplo, yoke_matrix *A, yoke_matrix *pivots)
{
    return invert(HETRI, uplo, A, pivots);
}
