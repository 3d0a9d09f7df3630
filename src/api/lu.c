/* The routines for a general matrix, by LU. */
#include "algorithms/algorithms.h"
#include "call.h"

/* A becomes c and the pivots d. A routine that only reads them can fail too, on a bad pivot. */
static struct arguments take_factors(struct request *call, int position, yoke_matrix *A, int use,
                                     bool square, yoke_matrix *pivots, int use_of_pivots)
{
    struct view a = call_matrix(call, position, "A", A, use);
    if (square)
        call_require_square(call, position, "A", a);
    call_require_countable(call, position, a);
    call->factors = true;
    if (use_of_pivots == WRITES) {
        call->critical_path = LU_PANELS;
        call->panelled = a;
    }
    return (struct arguments){.c = a,
                              .d = call_column(call, position + 1, "pivots", pivots,
                                               use_of_pivots | INDICES, shorter_side(a))};
}

yoke_future *yoke_getrf(yoke_matrix *A, yoke_matrix *pivots)
{
    struct request call = call_begin(GETRF);
    while (call_next_shape(&call)) {
        struct arguments all = take_factors(&call, 1, A, READS | WRITES, false, pivots, WRITES);
        call_describe(&call, lu, all, (struct sizes){.m = all.c.rows, .n = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_getrs(yoke_trans trans, yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    struct request call = call_begin(GETRS);
    while (call_next_shape(&call)) {
        call_trans(&call, 1, "trans", trans, (struct view){0});
        struct arguments all = take_factors(&call, 2, A, READS, true, pivots, READS);
        all.a = call_trans(&call, 1, "trans", trans, all.c);
        all.c = call_right_hand_sides(&call, 4, B, READS | WRITES, all.a);
        all.with.backward = trans != YOKE_NO_TRANS;
        call_describe(&call, lu_solve, all, (struct sizes){.n = all.a.rows, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_gesv(yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *B)
{
    struct request call = call_begin(GESV);
    while (call_next_shape(&call)) {
        struct arguments all = take_factors(&call, 1, A, READS | WRITES, true, pivots, WRITES);
        all.a = all.c;
        all.c = call_right_hand_sides(&call, 3, B, READS | WRITES, all.a);
        call_describe(&call, lu_and_solve, all,
                      (struct sizes){.n = all.a.rows, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_gesv_mixed(yoke_factor_precision precision, yoke_matrix *A, yoke_matrix *pivots,
                             yoke_matrix *B, yoke_matrix *X, yoke_matrix *iterations)
{
    struct request call = call_begin(GESV_MIXED);
    while (call_next_shape(&call)) {
        struct arguments factors = take_factors(&call, 2, A, READS | WRITES, true, pivots, WRITES);
        struct arguments all = call_refinement(&call, precision, factors.c, 4, B, X, iterations);
        all.d = factors.d;
        call_describe(&call, refined_solve, all,
                      (struct sizes){.n = all.a.rows, .nrhs = all.c.cols});
    }
    return call_submit(&call);
}

yoke_future *yoke_getri(yoke_matrix *A, yoke_matrix *pivots)
{
    struct request call = call_begin(GETRI);
    while (call_next_shape(&call)) {
        struct arguments all = take_factors(&call, 1, A, READS | WRITES, true, pivots, READS);
        call.solves = true;
        if (call.communicator) /* see distributed/inverse.c */
            call.scratch_bytes =
                element_count(all.c) * (double)element_bytes(call.type) / call.communicator->size;
        call_describe(&call, lu_inverse, all, (struct sizes){.n = all.c.rows});
    }
    return call_submit(&call);
}
