/* Recipes for the reductions, the element-wise steps, and scalars from matrices. */
#include "draft.h"

static struct window some_column(struct author *author, int rows)
{
    return some_window(author, rows, 1);
}

static void reduction(struct author *author, struct step step, int m, int n)
{
    const struct window a = some_window(author, step.action >= TRACE ? n : m, n);
    step.norm = YOKE_MAX_NORM;
    if (step.action == COLUMN_NORMS)
        EMIT(author, step, a, WRITTEN(some_column_of(author, REALS, n)));
    else if (step.action == TRACE)
        EMIT(author, step, a, WRITTEN(some_column(author, 1)));
    else if (step.action == LOGDET)
        EMIT(author, step, a, some_column_of(author, PIVOTS, n),
             WRITTEN(some_column_of(author, REALS, 1)), WRITTEN(some_column(author, 1)));
    else
        EMIT(author, step, a, some_window(author, m, n),
             WRITTEN(some_column(author, step.action == DOT ? 1 : n)));
}

/* Its output may be an input, which the model would take for an overlap. */
static void hadamard(struct author *author, struct step step, struct window c)
{
    const int rows = one_in(author, 2) ? 1 : c.rows, cols = one_in(author, 2) ? 1 : c.cols;
    const struct window a = some_window(author, c.rows, c.cols),
                        b = some_window_for(author, step.trans, rows, cols);
    if (!windows_overlap(&a, &c) && !windows_overlap(&b, &c))
        EMIT(author, step, a, b, WRITTEN(c));
}

static void rearrangement(struct author *author, struct step step, struct window c)
{
    const int shorter = (int)smaller(c.rows, c.cols), order = author->model.program->order;
    const bool of_rows = step.side == YOKE_LEFT;
    struct window reals = some_column_of(author, REALS, c.rows);
    if (step.action == GET_DIAGONAL)
        EMIT(author, step, c, WRITTEN(some_column(author, shorter)));
    else if (step.action == SET_DIAGONAL)
        EMIT(author, step, some_column(author, one_in(author, 2) ? 1 : shorter), UPDATED(c));
    else if (step.action == MIRROR)
        EMIT(author, step, UPDATED(some_window(author, shorter, shorter)));
    else if (step.action == GATHER)
        EMIT(author, step, some_window(author, of_rows ? order : c.rows, of_rows ? c.cols : order),
             some_column_of(author, PIVOTS, of_rows ? c.rows : c.cols), WRITTEN(c));
    else
        EMIT(author, step, some_column(author, c.rows), WRITTEN(reals));
}

static void with_factors(struct author *author, struct step step, struct window c)
{
    const int k = some_length(author);
    const struct window alpha = some_column(author, 1), beta = some_column(author, 1);
    c = step.beta == 0 ? WRITTEN(c) : UPDATED(c);
    step.alpha /= sqrt(k);
    if (step.action == GEADD_BY)
        EMIT(author, step, alpha, some_window_for(author, step.trans, c.rows, c.cols), beta, c);
    else if (step.action == GER_BY)
        EMIT(author, step, alpha, some_column(author, c.rows), some_column(author, c.cols),
             UPDATED(c));
    else
        EMIT(author, step, alpha, some_window_for(author, step.trans, c.rows, k),
             some_window(author, k, c.cols), beta, c);
}

void step_of_iteration(struct author *author)
{
    struct step step = draft(author, DOT + random_below(&author->model, GER_BY - DOT + 1));
    const int m = some_length(author), n = step.action == GEMV_BY ? 1 : some_length(author);
    step.alpha = some_number(author);
    step.beta = one_in(author, 3) ? 0 : some_number(author);
    if (step.action == GER || step.action == GER_BY || step.action == MIRROR)
        step.trans = YOKE_TRANS + random_below(&author->model, 2);
    if (step.action <= LOGDET) {
        reduction(author, step, m, n);
        return;
    }
    const struct window c = some_window(author, m, n);
    if (step.action == SCAL)
        EMIT(author, step, step.alpha == 0 ? WRITTEN(c) : UPDATED(c));
    else if (step.action <= HADAMARD_QUOTIENT)
        hadamard(author, step, c);
    else if (step.action == GER)
        EMIT(author, step, some_column(author, m), some_column(author, n), UPDATED(c));
    else
        (step.action <= CONVERT ? rearrangement : with_factors)(author, step, c);
}
