/* QR, its Q, and least squares. */
#include "algorithms/algorithms.h"
#include "call.h"

static struct view take_panels(struct request *call, int position, yoke_matrix *A, int use)
{
    struct view a = call_matrix(call, position, "A", A, use);
    call_require_countable(call, position, a);
    return call->panelled = a;
}

static struct view take_tau(struct request *call, int position, yoke_matrix *tau, struct view a)
{
    struct view column = call_matrix(call, position, "tau", tau, READS | REPLICATED);
    call_require(call, column.cols == 1 && column.rows <= shorter_side(a), position,
                 "A is " SIZE " and tau is " SIZE ", but tau must be a column of at most %" PRId64,
                 SIZE_OF(a), SIZE_OF(column), shorter_side(a));
    return column;
}

yoke_future *yoke_geqrf(yoke_matrix *A, yoke_matrix *tau)
{
    struct request call = call_begin(GEQRF);
    while (call_next_shape(&call)) {
        struct view a = take_panels(&call, 1, A, READS | WRITES);
        struct view column =
            call_column(&call, 2, "tau", tau, WRITES | REPLICATED, shorter_side(a));
        call.critical_path = QR_PANELS;
        call_describe(&call, qr, (struct arguments){.c = a, .d = column},
                      (struct sizes){.m = a.rows, .n = a.cols});
    }
    return call_submit(&call);
}

static struct view take_t(struct request *call, int position, yoke_matrix *T, int use,
                          struct view a)
{
    struct view t = call_matrix(call, position, "T", T, use);
    const bool fits = use == READS ? t.cols <= shorter_side(a) : t.cols == shorter_side(a);
    call_require(call, fits && (t.rows > 0 || t.cols == 0), position,
                 "A is " SIZE " and T is " SIZE ", but T must have a row or more, and %s%" PRId64
                 " columns",
                 SIZE_OF(a), SIZE_OF(t), use == READS ? "at most " : "", shorter_side(a));
    call->waits = true; /* which keeps it from the executors that run every task on a GPU */
    return t;
}

yoke_future *yoke_geqrt(yoke_matrix *A, yoke_matrix *T)
{
    struct request call = call_begin(GEQRT);
    while (call_next_shape(&call)) {
        struct view a = take_panels(&call, 1, A, READS | WRITES),
                    t = take_t(&call, 2, T, WRITES, a);
        call.critical_path = QR_PANELS;
        call_describe(&call, qr_in_blocks, (struct arguments){.c = a, .d = t},
                      (struct sizes){.m = a.rows, .n = a.cols});
    }
    return call_submit(&call);
}

static yoke_future *generate(enum routine_id routine, yoke_matrix *A, yoke_matrix *tau)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct view a = take_panels(&call, 1, A, READS | WRITES);
        call_require(&call, a.rows >= a.cols, 1,
                     "A is " SIZE ", but cannot have more columns than rows", SIZE_OF(a));
        struct view column = take_tau(&call, 2, tau, a);
        call_describe(&call, form_q, (struct arguments){.c = a, .d = column},
                      (struct sizes){.m = a.rows, .n = a.cols, .k = column.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_orgqr(yoke_matrix *A, yoke_matrix *tau)
{
    return generate(ORGQR, A, tau);
}

yoke_future *yoke_ungqr(yoke_matrix *A, yoke_matrix *tau)
{
    return generate(UNGQR, A, tau);
}

/* C op(Q) is (op(Q)^T C^T)^T. Q^T is the adjoint of conj(Q), which has conjugate reflectors. */
static yoke_future *multiply(enum routine_id routine, yoke_side side, yoke_trans trans,
                             yoke_matrix *A, yoke_matrix *tau, yoke_matrix *C)
{
    const bool in_blocks = routine == GEMQRT; /* then tau is T */
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        call_side(&call, 1, side);
        struct view form = call_trans(&call, 2, "trans", trans, (struct view){0});
        struct view a = take_panels(&call, 3, A, READS);
        struct view factors =
            in_blocks ? take_t(&call, 4, tau, READS, a) : take_tau(&call, 4, tau, a);
        const int64_t count = in_blocks ? factors.cols : factors.rows;
        struct view given = call_matrix(&call, 5, "C", C, READS | WRITES), c = given;
        if (side == YOKE_RIGHT) {
            c = transpose(c);
            form = transpose(form);
        }
        call_require(&call, a.rows == c.rows, 5,
                     "A is " SIZE " and C is " SIZE ", but A's rows must match C's %s", SIZE_OF(a),
                     SIZE_OF(given), side == YOKE_RIGHT ? "columns" : "rows");
        a.conjugated = factors.conjugated = form.conjugated != form.transposed;
        call.panelled = left_cols(a, count);
        call_describe(
            &call, in_blocks ? multiply_by_blocks : multiply_by_q,
            (struct arguments){.a = a, .c = c, .d = factors, .with = {.backward = form.transposed}},
            (struct sizes){.m = c.rows, .n = c.cols, .k = count});
    }
    return call_submit(&call);
}

yoke_future *yoke_ormqr(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *tau,
                        yoke_matrix *C)
{
    return multiply(ORMQR, side, trans, A, tau, C);
}

yoke_future *yoke_unmqr(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *tau,
                        yoke_matrix *C)
{
    return multiply(UNMQR, side, trans, A, tau, C);
}

yoke_future *yoke_gemqrt(yoke_side side, yoke_trans trans, yoke_matrix *A, yoke_matrix *T,
                         yoke_matrix *C)
{
    return multiply(GEMQRT, side, trans, A, T, C);
}

/* The QR factorization of A^T, seen untransposed, is LAPACK's LQ of A. */
yoke_future *yoke_gels(yoke_trans trans, yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(GELS);
    while (call_next_shape(&call)) {
        struct view form = call_trans(&call, 1, "trans", trans, (struct view){0});
        struct view a = take_panels(&call, 2, A, READS | WRITES);
        struct view b = call_matrix(&call, 3, "B", B, READS | WRITES);
        bool wide = a.rows < a.cols, underdetermined = wide != form.transposed;
        struct view tall = call.panelled = wide ? transpose(a) : a, factors = tall;
        call_require_size(&call, 3, "B", b, tall.rows, b.cols);
        factors.conjugated = form.conjugated != underdetermined;
        call.critical_path = QR_PANELS;
        call.factors = call.waits = true;
        call_describe(&call, least_squares,
                      (struct arguments){tall, factors, b, .with = {.backward = underdetermined}},
                      (struct sizes){.m = a.rows, .n = a.cols, .nrhs = b.cols});
    }
    return call_submit(&call);
}
