/* Pivoted QR, and least squares for a matrix of any rank. */
#include "algorithms/algorithms.h"
#include "call.h"
#include "runtime/cost/spectral_cost.h"

#include <complex.h>
#include <float.h>

static struct view take_a(struct request *call, yoke_matrix *A)
{
    struct view a = call_matrix(call, 1, "A", A, READS | WRITES);
    call_require_countable(call, 1, a);
    call->critical_path = QR_PANELS;
    call->factors = call->waits = true;
    return call->panelled = a;
}

yoke_future *yoke_geqp3(yoke_matrix *A, yoke_matrix *columns, yoke_matrix *tau)
{
    struct request call = call_begin(GEQP3);
    while (call_next_shape(&call)) {
        struct arguments all = {.c = take_a(&call, A)};
        all.e = call_column(&call, 2, "columns", columns, READS | WRITES | INDICES, all.c.cols);
        all.d = call_column(&call, 3, "tau", tau, WRITES, shorter_side(all.c));
        call_describe(&call, pivoted_qr, all, (struct sizes){.m = all.c.rows, .n = all.c.cols});
    }
    return call_submit(&call);
}

/* A and B become a and c. */
static struct arguments take_system(struct request *call, yoke_matrix *A, yoke_matrix *B)
{
    struct arguments all = {.a = take_a(call, A)};
    all.c = call_matrix(call, 2, "B", B, READS | WRITES);
    call_require_size(call, 2, "B", all.c, larger(all.a.rows, all.a.cols), all.c.cols);
    return all;
}

static void take_rcond_and_rank(struct request *call, struct arguments *all, yoke_scalar rcond,
                                yoke_matrix *rank)
{
    all->with.alpha = call_scalar(call, 4, "rcond", rcond, true);
    call_require(call, !isnan(creal(rcond)), 4, "rcond is NaN");
    if (rank)
        all->e = call_column(call, 5, "rank", rank, WRITES | INDICES, 1);
}

/* LAPACK's two routines differ in what stands for the default, and by a factor of 2 in that. */
static double threshold_for(enum routine_id routine, yoke_type type, double rcond)
{
    const double epsilon = is_single(type) ? FLT_EPSILON : DBL_EPSILON;
    if (routine == GELSS)
        return rcond < 0 ? epsilon : rcond;
    return rcond <= 0 || rcond >= 1 ? epsilon / 2 : rcond;
}

/* A wide A is transposed, as for yoke_gels. */
static yoke_future *solve_by_svd(enum routine_id routine, yoke_matrix *A, yoke_matrix *B,
                                 yoke_matrix *S, yoke_scalar rcond, yoke_matrix *rank)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct arguments all = take_system(&call, A, B);
        const struct view a = all.a;
        call_require_batch_order(&call, 1, a, MOST_FOR_LIBRARY_SVD);
        all.d = call_column(&call, 3, "S", S, WRITES | REAL, shorter_side(a));
        take_rcond_and_rank(&call, &all, rcond, rank);
        all.with.alpha = threshold_for(routine, call.type, creal(all.with.alpha));
        all.with.vectors = routine == GELSS;
        all.with.backward = a.rows < a.cols;
        all.a = call.panelled = all.with.backward ? transpose(a) : a;
        all.b = all.with.backward ? adjoint(a) : a;
        call.critical_path = SINGULAR_VALUES;
        call_describe(&call, least_squares_by_svd, all,
                      (struct sizes){.m = a.rows, .n = a.cols, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_gelsd(yoke_matrix *A, yoke_matrix *B, yoke_matrix *S, yoke_scalar rcond,
                        yoke_matrix *rank)
{
    return solve_by_svd(GELSD, A, B, S, rcond, rank);
}

yoke_future *yoke_gelss(yoke_matrix *A, yoke_matrix *B, yoke_matrix *S, yoke_scalar rcond,
                        yoke_matrix *rank)
{
    return solve_by_svd(GELSS, A, B, S, rcond, rank);
}

yoke_future *yoke_gelsy(yoke_matrix *A, yoke_matrix *B, yoke_matrix *columns, yoke_scalar rcond,
                        yoke_matrix *rank)
{
    struct request call = call_begin(GELSY);
    while (call_next_shape(&call)) {
        struct arguments all = take_system(&call, A, B);
        all.d = call_column(&call, 3, "columns", columns, READS | WRITES | INDICES, all.a.cols);
        take_rcond_and_rank(&call, &all, rcond, rank);
        call_describe(&call, least_squares_by_pivoting, all,
                      (struct sizes){.m = all.a.rows, .n = all.a.cols, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}
