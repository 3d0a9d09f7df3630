/* Whole programs: random ones on overlapping views, against running them one step after another,
 * and chains through the factorizations. */
#include "../support/residuals.h"

enum { MATRICES = 3, STEPS = 40, PROGRAMS = 25 };

struct program {
    int64_t order;
    struct placed placed[MATRICES];
    struct plain model[MATRICES];
    yoke_matrix *views[3 * STEPS];
    int view_count;
};

struct window {
    int matrix;
    int64_t row, col;
    struct plain values;
    yoke_matrix *view;
};

static struct window some_window(struct program *p, int matrix, int64_t rows, int64_t cols)
{
    int64_t row = random_below(p->order - rows + 1), col = random_below(p->order - cols + 1);
    yoke_matrix *view = yoke_view(p->placed[matrix].matrix, row, col, rows, cols);
    p->views[p->view_count++] = view;
    return (struct window){matrix, row, col, rectangle_of(p->model[matrix], row, col, rows, cols),
                           view};
}

static int another(int matrix)
{
    return (matrix + 1 + (int)random_below(MATRICES - 1)) % MATRICES;
}

static yoke_future *some_operation(struct program *p)
{
    int64_t m = 1 + random_below(p->order), n = 1 + random_below(p->order);
    int64_t k = 1 + random_below(p->order), kind = random_below(3);
    struct window c = some_window(p, (int)random_below(MATRICES), m, n);
    struct window a = some_window(p, another(c.matrix), kind ? n : m, kind ? m : k);
    double beta = (double)random_below(2) / 2, alpha = 0.5 / (double)p->order;
    yoke_future *future;
    struct plain result;
    if (kind == 0) {
        struct window b = some_window(p, another(c.matrix), k, n);
        future = yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, alpha, a.view, b.view, beta, c.view);
        result = sum_of(alpha, product_of(a.values, b.values), beta, c.values);
    } else if (kind == 1) {
        future = yoke_geadd(YOKE_CONJ_TRANS, 0.5, a.view, beta, c.view);
        result = sum_of(0.5, op_of(YOKE_CONJ_TRANS, a.values), beta, c.values);
    } else {
        double complex value = some_scalar(YOKE_CF64) / 2;
        future = yoke_laset(YOKE_UPPER, value, value, c.view);
        result = merged(YOKE_UPPER, constant(m, n, value), c.values);
    }
    p->model[c.matrix] = with_rectangle(p->model[c.matrix], c.row, c.col, result);
    return future;
}

/* Unwrapping a view waits for the whole matrix, which is then the caller's to check and change. */
static void take_back_and_change(struct program *p, int matrix)
{
    ck_assert_int_eq(yoke_unwrap(yoke_view(p->placed[matrix].matrix, 0, 0, 0, 0)), YOKE_OK);
    assert_holds(p->placed[matrix], p->model[matrix], 1000);
    yoke_keep(p->placed[matrix].matrix, false);
    p->model[matrix] = random_plain(YOKE_CF64, p->order, p->order);
    overwrite(p->placed[matrix], p->model[matrix]);
    yoke_keep(p->placed[matrix].matrix, random_below(2));
}

static void run_program(int64_t order, int64_t smallest_tile)
{
    static const char *const devices[] = {"", "cpu", "gpu"};
    struct program p = {.order = order};
    for (int i = 0; i < MATRICES; i++) {
        p.model[i] = random_plain(YOKE_CF64, order, order);
        p.placed[i] = place(YOKE_CF64, YOKE_ROW_MAJOR + random_below(2), p.model[i]);
    }
    for (int step = 0; step < STEPS; step++) {
        set_tile(smallest_tile + random_below(8));
        yoke_set_local("devices", devices[random_below(2 + yoke_gpu_count())]);
        yoke_release(some_operation(&p));
        if (random_below(8) == 0)
            take_back_and_change(&p, (int)random_below(MATRICES));
    }
    for (int i = 0; i < MATRICES; i++) {
        give_back(p.placed[i]);
        assert_holds(p.placed[i], p.model[i], 1000);
    }
    while (p.view_count > 0)
        yoke_unwrap(p.views[--p.view_count]);
    forget_memory();
}

START_TEST(programs_behave_as_if_run_one_step_at_a_time)
{
    for (int program = 0; program < (_i ? 2 : PROGRAMS); program++)
        run_program(_i ? 230 : 21, _i ? 95 : 3);
}
END_TEST

/* G = Q^H (X X^H) Q has the eigenvalues of X^H X, so the squares of X's singular values; and the
 * inverse of G undoes it. Every step has other tiles, and nothing is waited for until the end. */
START_TEST(factorizations_chain_through_matrices_of_yokes_own)
{
    const int64_t m = 150, n = 37;
    const yoke_trans plain = YOKE_NO_TRANS, adjoint = YOKE_CONJ_TRANS;
    struct placed X = place(TYPE, YOKE_ROW_MAJOR, conditioned(TYPE, m, n, 3));
    struct placed W = place_output(real_type(TYPE), n, 1), S = place_output(real_type(TYPE), n, 1);
    struct placed unit = place_output(TYPE, n, n);
    yoke_matrix *q = yoke_new(TYPE, m, n), *tau = yoke_new(TYPE, n, 1), *r = yoke_new(TYPE, n, n);
    yoke_matrix *g = yoke_new(TYPE, n, n), *pivots = yoke_new(YOKE_I64, n, 1);
    set_tile(16);
    yoke_release(yoke_lacpy(YOKE_ALL, X.matrix, q));
    set_tile(7);
    yoke_release(yoke_geqrf(q, tau));
    yoke_release(yoke_ungqr(q, tau));
    yoke_release(yoke_gemm(adjoint, plain, 1, q, X.matrix, 0, r));
    set_tile(10);
    yoke_release(yoke_gemm(plain, adjoint, 1, r, r, 0, g));
    yoke_release(yoke_lacpy(YOKE_ALL, g, r));
    set_tile(0);
    yoke_release(yoke_getrf(r, pivots));
    yoke_release(yoke_getri(r, pivots));
    yoke_future *ends[] = {
        multiply(r, g, unit.matrix), yoke_heev(YOKE_VECTORS, YOKE_UPPER, g, W.matrix),
        yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, X.matrix, S.matrix, NULL, NULL)};
    for (int i = 0; i < COUNT_OF(ends); i++)
        assert_succeeds(ends[i]);
    assert_holds(unit, identity(n), 10 * n);
    struct plain squares = constant(n, 1, 0), values = contents(S);
    for (int64_t i = 0; i < n; i++)
        AT(squares, n - 1 - i, 0) = AT(values, i, 0) * AT(values, i, 0);
    assert_holds(W, squares, 10 * n);
}
END_TEST

static yoke_future *some_solver(int which, yoke_matrix *a, yoke_matrix *b, yoke_matrix *x,
                                yoke_matrix *pivots)
{
    return which == 0   ? yoke_gesv(a, pivots, x)
           : which == 1 ? yoke_gels(YOKE_NO_TRANS, a, x)
           : which == 2 ? yoke_gesv_mixed(YOKE_FACTOR_IN_FP32, a, pivots, b, x, NULL)
                        : yoke_posv_mixed(YOKE_FACTOR_IN_FP32, YOKE_UPPER, a, b, x, NULL);
}

START_TEST(a_solver_cancelled_at_any_time_is_right_or_says_so)
{
    const int64_t n = 90;
    struct plain a = positive_definite(YOKE_F64, n), b = random_plain(YOKE_F64, n, 5);
    int cancelled = 0, solved = 0;
    set_tile(16);
    for (int64_t delay = 1; solved < 2; delay += 1 + delay / 2) {
        struct placed A = place_f64(a), B = place_f64(b), X = place_f64(b);
        struct indices pivots = place_indices(n);
        yoke_future *future = some_solver(_i, A.matrix, B.matrix, X.matrix, pivots.matrix);
        yoke_wait_for(future, 1e-6 * (double)delay);
        yoke_cancel(future);
        bool ended_well = yoke_wait(future) == YOKE_OK;
        assert_ends(future, ended_well ? YOKE_OK : YOKE_CANCELLED, "");
        if (ended_well)
            assert_solves(YOKE_F64, a, contents(X), b);
        solved += ended_well;
        cancelled += !ended_well;
    }
    ck_assert_int_gt(cancelled, 0);
}
END_TEST

SUITE(programs, BOTH_MODE, TIMES(programs_behave_as_if_run_one_step_at_a_time, 2),
      EACH_TYPE(factorizations_chain_through_matrices_of_yokes_own),
      TIMES(a_solver_cancelled_at_any_time_is_right_or_says_so, 4));
