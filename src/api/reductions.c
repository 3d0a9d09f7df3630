/* Dot products, the trace and the determinant. */
#include "algorithms/algorithms.h"
#include "call.h"

static struct arguments call_pair(struct request *call, yoke_matrix *A, yoke_matrix *B)
{
    struct arguments all = {.a = call_matrix(call, 1, "A", A, READS)};
    all.b = call_matrix(call, 2, "B", B, READS);
    call_require_one_size(call, 2, "A", all.a, "B", all.b);
    return all;
}

yoke_future *yoke_dot(yoke_matrix *A, yoke_matrix *B, yoke_matrix *result)
{
    struct request call = call_begin(DOT);
    while (call_next_shape(&call)) {
        struct arguments all = call_pair(&call, A, B);
        all.c = call_one_by_one(&call, 3, "result", result, WRITES);
        call_describe(&call, dot_product, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_column_dots(yoke_matrix *A, yoke_matrix *B, yoke_matrix *x)
{
    struct request call = call_begin(COLUMN_DOTS);
    while (call_next_shape(&call)) {
        struct arguments all = call_pair(&call, A, B);
        all.c = call_column(&call, 3, "x", x, WRITES, all.a.cols);
        call_describe(&call, dots_by_column, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_trace(yoke_matrix *A, yoke_matrix *result)
{
    struct request call = call_begin(TRACE);
    while (call_next_shape(&call)) {
        struct arguments all = {.a = call_matrix(&call, 1, "A", A, READS | TRIANGLE)};
        call_require_square(&call, 1, "A", all.a);
        all.c = call_one_by_one(&call, 2, "result", result, WRITES);
        call_describe(&call, trace, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_logdet(yoke_matrix *A, yoke_matrix *pivots, yoke_matrix *logarithm,
                         yoke_matrix *sign)
{
    struct request call = call_begin(LOGDET);
    while (call_next_shape(&call)) {
        struct arguments all = {.a = call_matrix(&call, 1, "A", A, READS | TRIANGLE)};
        call_require_square(&call, 1, "A", all.a);
        if (pivots)
            all.b = call_column(&call, 2, "pivots", pivots, READS | INDICES, all.a.rows);
        all.c = call_number(&call, 3, "logarithm", logarithm, WRITES);
        if (sign)
            all.d = call_one_by_one(&call, 4, "sign", sign, WRITES);
        call_describe(&call, log_determinant, all, (struct sizes){0});
    }
    return call_submit(&call);
}
