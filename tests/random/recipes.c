/* Short runs of steps. One that factors first makes its window well conditioned, by a sum that
 * still depends on what was there. */
#include "draft.h"

/* QR's last tau jumps from 2 to 0 as its entry becomes real, so TURNED_DIAGONAL keeps it
 * complex. */
enum pattern { HEAVY_DIAGONAL, TURNED_DIAGONAL, HEAVY_CYCLE, RISING_DIAGONAL };
enum flaw { NO_FLAW, NEGATIVE_DIAGONAL, ZERO_COLUMN, INFINITE_DIAGONAL };

static struct program *program_of(struct author *author)
{
    return author->model.program;
}

static double complex some_beta(struct author *author)
{
    return one_in(author, 3) ? 0 : one_in(author, 4) ? 1 : some_number(author) / 2;
}

static struct window scaled_by(struct step step, struct window window, bool partly)
{
    window.partly = partly;
    return step.beta == 0 ? WRITTEN(window) : UPDATED(window);
}

static yoke_trans or_else(yoke_trans trans, yoke_trans only_other)
{
    return trans == YOKE_NO_TRANS ? trans : only_other;
}

static void spoil(struct dense a, int k, enum flaw flaw)
{
    for (int i = 0; flaw == ZERO_COLUMN && i < a.rows; i++)
        AT(a, i, k) = 0;
    if (flaw == NEGATIVE_DIAGONAL || flaw == INFINITE_DIAGONAL)
        AT(a, k, k) = flaw == NEGATIVE_DIAGONAL ? -1 : INFINITY;
}

/* Now and then some items get the flaw. */
static struct window primed(struct author *author, int rows, int cols, enum pattern pattern,
                            enum flaw flaw)
{
    double small = 0.25 / (double)larger(rows, cols);
    struct window to = some_window(author, rows, cols);
    struct window from = given_window(author, program_of(author)->type, rows, cols, small);
    int steps = (int)smaller(rows, cols);
    int shift = pattern == HEAVY_CYCLE ? random_below(&author->model, rows) : 0;
    bool turns = pattern == TURNED_DIAGONAL && is_complex(program_of(author)->type);
    bool spoils = flaw && one_in(author, 6);
    for (int item = 0; item < program_of(author)->items; item++) {
        struct dense a = model_window(&author->model, EXACT, &from, item);
        for (int k = 0; k < steps; k++)
            AT(a, (k + shift) % rows, k) =
                pattern == RISING_DIAGONAL && 2 * k >= steps ? 4 : CMPLX(2, turns);
        if (spoils && (program_of(author)->items == 1 || one_in(author, 2)))
            spoil(a, random_below(&author->model, steps), flaw);
    }
    struct step step = draft(author, spoils || one_in(author, 4) ? LACPY : GEADD);
    step.uplo = YOKE_ALL;
    step.trans = YOKE_NO_TRANS;
    step.beta = step.action == GEADD ? small : 0;
    EMIT(author, step, from, scaled_by(step, to, false));
    return to;
}

static struct step draft_product(struct author *author, int action, int depth)
{
    struct step step = draft(author, action);
    step.alpha = one_in(author, 20) ? 0 : some_number(author) / sqrt(depth + 1);
    step.beta = some_beta(author);
    return step;
}

static void general_product(struct author *author)
{
    int m = some_length(author), k = one_in(author, 20) ? 0 : some_length(author);
    bool sparse = program_of(author)->items == 1 && one_in(author, 5);
    struct step step = draft_product(author, sparse ? SPMM : one_in(author, 4) ? GEMV : GEMM, k);
    int n = step.action == GEMV ? 1 : one_in(author, 30) ? 0 : some_length(author);
    if (step.action == GEMM)
        step.trans_b += random_below(&author->model, 3);
    struct window c = some_window(author, m, n), a = some_window_for(author, step.trans, m, k);
    if (sparse) {
        a = given_window(author, program_of(author)->type, a.rows, a.cols, 1);
        struct dense values = model_window(&author->model, EXACT, &a, 0);
        FOR_EACH (values, i, j)
            AT(values, i, j) *= one_in(author, 3);
    }
    EMIT(author, step, a, some_window_for(author, step.trans_b, k, n), scaled_by(step, c, false));
}

static void symmetric_product(struct author *author)
{
    int m = some_length(author), n = some_length(author);
    struct step step = draft_product(author, SYMM + random_below(&author->model, 2), m + n);
    int order = step.side == YOKE_LEFT ? m : n;
    struct window c = some_window(author, m, n), a = some_window(author, order, order);
    EMIT(author, step, a, some_window(author, m, n), scaled_by(step, c, false));
}

static void rank_update(struct author *author)
{
    int n = some_length(author), k = some_length(author);
    struct step step = draft_product(author, SYRK + random_below(&author->model, 4), 2 * k);
    bool hermitian = step.action == HERK || step.action == HER2K;
    step.trans = or_else(step.trans, hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS);
    step.alpha = step.action == HERK ? creal(step.alpha) : step.alpha;
    step.beta = hermitian ? creal(step.beta) : step.beta;
    struct window c = scaled_by(step, some_window(author, n, n), true);
    struct window a = some_window_for(author, step.trans, n, k);
    if (step.action <= HERK)
        EMIT(author, step, a, c);
    else
        EMIT(author, step, a, some_window_for(author, step.trans, n, k), c);
}

static struct window some_right_hand_sides(struct author *author, yoke_side side, int order)
{
    yoke_trans trans = side == YOKE_LEFT ? YOKE_NO_TRANS : YOKE_TRANS;
    return UPDATED(some_window_for(author, trans, order, some_length(author)));
}

static void apply_triangle(struct author *author, struct window a, yoke_uplo uplo)
{
    struct step step = draft(author, TRMM + random_below(&author->model, 2));
    step.uplo = uplo;
    step.alpha = 0.75 + some_number(author) / 4;
    EMIT(author, step, a, some_right_hand_sides(author, step.side, a.rows));
}

static void triangular(struct author *author)
{
    int n = some_length(author);
    bool checks = one_in(author, 2);
    struct window a = primed(author, n, n, HEAVY_DIAGONAL, checks ? ZERO_COLUMN : NO_FLAW);
    struct step step = draft(author, one_in(author, 3) ? TRTRS : TRTRI);
    if (checks && step.action == TRTRS) {
        EMIT(author, step, a, some_right_hand_sides(author, YOKE_LEFT, n));
        return;
    }
    if (checks)
        EMIT(author, step, UPDATED(a));
    apply_triangle(author, a, step.uplo);
}

static bool wants_mixed_solver(struct author *author)
{
    return !is_single(program_of(author)->type) && one_in(author, 4);
}

static void cholesky(struct author *author)
{
    int n = some_length(author);
    struct window a = primed(author, n, n, HEAVY_DIAGONAL, NEGATIVE_DIAGONAL);
    struct window b = some_right_hand_sides(author, YOKE_LEFT, n);
    struct step step = draft(author, wants_mixed_solver(author) ? POSV_MIXED
                                     : one_in(author, 3)        ? POSV
                                                                : POTRF);
    if (step.action == POSV_MIXED) {
        EMIT(author, step, UPDATED(a), READ(b), WRITTEN(some_window(author, n, b.cols)));
        return;
    }
    emit(author, step, (struct window[]){UPDATED(a), b}, step.action == POSV ? 2 : 1);
    struct step next = draft(author, one_in(author, 3)   ? one_in(author, 3) ? LAUUM : POTRI
                                     : one_in(author, 3) ? HEGST
                                                         : POTRS);
    next.uplo = step.uplo;
    next.itype = 1 + random_below(&author->model, 3);
    if (one_in(author, 3))
        apply_triangle(author, a, step.uplo);
    if (next.action == POTRS)
        EMIT(author, next, a, b);
    else if (next.action == HEGST)
        EMIT(author, next, UPDATED(some_window(author, n, n)), a);
    else
        EMIT(author, next, UPDATED(a));
}

static void lu(struct author *author)
{
    int n = some_length(author), m = one_in(author, 4) ? some_length(author) : n;
    struct window a = primed(
        author, m, n, m > n && one_in(author, 2) ? HEAVY_DIAGONAL : HEAVY_CYCLE, ZERO_COLUMN);
    struct window pivots = some_column_of(author, PIVOTS, (int)smaller(m, n));
    struct window b = some_right_hand_sides(author, YOKE_LEFT, n);
    struct step step = draft(author, m != n                       ? GETRF
                                     : wants_mixed_solver(author) ? GESV_MIXED
                                     : one_in(author, 3)          ? GESV
                                                                  : GETRF);
    step.trans = YOKE_NO_TRANS;
    if (step.action == GESV_MIXED) {
        EMIT(author, step, UPDATED(a), WRITTEN(pivots), READ(b),
             WRITTEN(some_window(author, n, b.cols)));
        return;
    }
    emit(author, step, (struct window[]){UPDATED(a), WRITTEN(pivots), b},
         step.action == GESV ? 3 : 2);
    /* A step that failed may have left pivots that are no use, but they carry its error. */
    if (m != n || step.manner == CANCELLED_RACING || windows_overlap(&a, &b))
        return;
    if (one_in(author, 3))
        EMIT(author, draft(author, GETRI), UPDATED(a), pivots);
    else
        EMIT(author, draft(author, GETRS), a, pivots, b);
}

static void qr(struct author *author)
{
    int m = some_length(author), n = one_in(author, 4) ? 1 + m / 12 : some_length(author);
    struct window a = primed(author, m, n, TURNED_DIAGONAL, NO_FLAW);
    struct step step = draft(author, one_in(author, 3) ? GELS : UNMQR);
    step.trans = or_else(step.trans, YOKE_CONJ_TRANS);
    if (step.action == GELS) {
        EMIT(author, step, UPDATED(a), some_right_hand_sides(author, YOKE_LEFT, (int)larger(m, n)));
        return;
    }
    struct window tau = some_window(author, (int)smaller(m, n), 1);
    EMIT(author, draft(author, GEQRF), UPDATED(a), WRITTEN(tau));
    if (m >= n && one_in(author, 2))
        EMIT(author, draft(author, UNGQR), UPDATED(a), tau);
    else
        EMIT(author, step, a, tau, some_right_hand_sides(author, step.side, m));
}

/* Vectors are not unique, but the product of those for one half of the values is. */
static void multiply_vectors(struct author *author, struct window left, struct window right,
                             yoke_trans trans_b)
{
    struct step step = draft(author, GEMM);
    step.trans = YOKE_NO_TRANS;
    step.trans_b = trans_b;
    int cols = trans_b == YOKE_NO_TRANS ? right.cols : right.rows;
    EMIT(author, step, READ(left), READ(right), WRITTEN(some_window(author, left.rows, cols)));
}

static void forget(struct author *author, struct window window, int first_step)
{
    struct program *program = program_of(author);
    for (int i = first_step; i < program->step_count; i++)
        program->steps[i].after = NULL;
    model_leave_unspecified(&author->model, &window);
}

static void spectrum(struct author *author)
{
    struct step step = draft(author, one_in(author, 2) ? HEEV : GESVD);
    int m = some_length(author), n = step.action == HEEV ? m : some_length(author);
    int k = (int)smaller(m, n);
    struct window a = primed(author, m, n, RISING_DIAGONAL, INFINITE_DIAGONAL);
    struct window values = WRITTEN(some_column_of(author, REALS, k));
    int first_step = program_of(author)->step_count;
    if (step.job == YOKE_NO_VECTORS) {
        EMIT(author, step, UPDATED(a), values);
    } else if (step.action == HEEV) {
        EMIT(author, step, UPDATED(a), values);
        struct window half = a;
        half.cols = (k + 1) / 2;
        multiply_vectors(author, half, half, YOKE_CONJ_TRANS);
        forget(author, a, first_step);
    } else {
        struct window u = some_window(author, m, k), vt = some_window(author, k, n);
        EMIT(author, step, UPDATED(a), values, WRITTEN(u), WRITTEN(vt));
        struct window left = u, right = vt;
        left.cols = right.rows = k / 2;
        multiply_vectors(author, left, right, YOKE_NO_TRANS);
        forget(author, u, first_step);
        forget(author, vt, first_step);
    }
}

static void elementwise(struct author *author)
{
    int m = some_length(author), n = one_in(author, 4) ? m : some_length(author);
    static const int actions[] = {LACPY, LASET, GEADD, PREFETCH};
    struct step step =
        draft_product(author, actions[random_below(&author->model, COUNT_OF(actions))], 1);
    struct window b = some_window(author, m, n);
    if (one_in(author, 2))
        step.uplo = YOKE_ALL;
    b.partly = step.uplo != YOKE_ALL;
    if (step.action == LACPY) {
        EMIT(author, step, some_window(author, m, n), WRITTEN(b));
    } else if (step.action == LASET) {
        EMIT(author, step, WRITTEN(b));
    } else if (step.action == GEADD) {
        if (step.beta == 1 && !author->plain)
            step.manner = FROM_CROWD;
        EMIT(author, step, some_window_for(author, step.trans, m, n), scaled_by(step, b, false));
    } else if (one_in(author, 3)) {
        EMIT(author, step, b);
    } else {
        step.action = m == n && b.partly ? LANTR : LANGE;
        EMIT(author, step, b, WRITTEN(some_column_of(author, REALS, 1)));
    }
}

static void user_task(struct author *author)
{
    int m = some_length(author), n = some_length(author);
    struct step step = draft(author, USER_TASK);
    step.split = program_of(author)->items > 1 ? YOKE_EACH_CHUNK
                 : one_in(author, 3)           ? YOKE_ONCE
                                               : YOKE_EACH_TILE;
    step.task_fails = one_in(author, 6);
    step.on_cores = true;
    struct window b = some_window(author, m, n);
    EMIT(author, step, some_window(author, m, n), UPDATED(b));
}

static void rewrite(struct author *author, int matrix, int action)
{
    struct window all = whole_matrix(author, matrix);
    if (author->model.kept[matrix])
        EMIT(author, draft(author, UNKEEP), all);
    struct window values =
        given_window(author, type_of(program_of(author), matrix), all.rows, all.cols, 1);
    EMIT(author, draft(author, action), all, values);
}

static void housekeeping(struct author *author)
{
    int matrix = random_below(&author->model, MATRICES);
    struct window all = whole_matrix(author, matrix);
    bool owned = program_of(author)->memories[matrix] == OWNED;
    bool failed = has_error(&author->model.errors[matrix]);
    if (one_in(author, 8))
        EMIT(author, draft(author, TRIM), all);
    else if (one_in(author, 8))
        EMIT(author, draft(author, BROKEN_PROMISE), UPDATED(all));
    else if (!owned && one_in(author, 2))
        EMIT(author, draft(author, author->model.kept[matrix] ? UNKEEP : KEEP), all);
    else if (!owned && !author->plain)
        rewrite(author, matrix, !failed && one_in(author, 2) ? REWRITE_LATER : REWRITE);
}

/* Repairs a matrix, or failures and unspecified values would soon cover everything. */
static void mend(struct author *author)
{
    int matrix = random_below(&author->model, MATRICES);
    struct window all = whole_matrix(author, matrix);
    struct step step = draft(author, LACPY);
    step.uplo = YOKE_ALL;
    bool failed = has_error(&author->model.errors[matrix]);
    if (matrix < GENERAL_MATRICES && one_in(author, failed ? 2 : 6))
        EMIT(author, step, given_window(author, program_of(author)->type, all.rows, all.cols, 1),
             WRITTEN(all));
    else if (failed && !author->plain)
        EMIT(author, draft(author, CLEAR), all);
}

void some_recipe(struct author *author)
{
    static void (*const recipes[])(struct author *) = {general_product,
                                                       general_product,
                                                       symmetric_product,
                                                       rank_update,
                                                       triangular,
                                                       cholesky,
                                                       lu,
                                                       qr,
                                                       spectrum,
                                                       elementwise,
                                                       elementwise,
                                                       step_of_iteration,
                                                       step_of_iteration,
                                                       step_of_iteration,
                                                       user_task,
                                                       housekeeping,
                                                       housekeeping};
    for (int i = 0; i < 4; i++)
        mend(author);
    recipes[random_below(&author->model, COUNT_OF(recipes))](author);
}
