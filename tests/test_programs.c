/* Random sequences of operations on overlapping views, against running them one after another. */
#include "support.h"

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

SUITE(programs, TIMES(programs_behave_as_if_run_one_step_at_a_time, 2));
