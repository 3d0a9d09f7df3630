/* Every norm folds each row into one number, and then those into one. */
#include "algorithms.h"

#include "codelets/codelets.h"
#include "runtime/tiling.h"

/* A row's tiles are shared among this many running totals, so that they can go in parallel. */
enum { MAX_TOTALS = 16 };

static struct view fold_rows_into(struct operation *op, enum fold fold, struct view view,
                                  int64_t most_totals)
{
    if (operation_stopped(op))
        return view;
    struct cuts own = CUT_ROWS(op, view), n = CUT_ROWS(op, transpose(view));
    int64_t tile_rows = 1;
    for (int64_t i = 0; i < own.count; i++)
        tile_rows = larger(tile_rows, own.at[i + 1] - own.at[i]);
    struct view totals =
        plan_scratch_columns(op, view.rows, smaller(n.count, most_totals), tile_rows);
    if (operation_stopped(op))
        return view;
    struct cuts m = CUT_ROWS(op, view, totals);
    struct tiled a = {view, m, n}, c = {totals, m, CUT_ROWS(op, transpose(totals))};
    for (int64_t j = 0; j < n.count; j++)
        for (int64_t i = 0; i < m.count && !operation_stopped(op); i++)
            submit_fold(op, fold, tile(a, i, j), tile(c, i, j % totals.cols));
    return totals;
}

static struct view fold_rows(struct operation *op, enum fold fold, struct view view)
{
    struct view totals = fold_rows_into(op, fold, view, MAX_TOTALS);
    return totals.cols == 1 ? totals : fold_rows_into(op, fold, totals, 1);
}

void matrix_norm(struct operation *op, const struct arguments *args)
{
    if (is_empty(args->a)) {
        fill(op, &(struct arguments){.c = args->c, .with = {.part = YOKE_ALL}});
        return;
    }
    yoke_norm kind = args->with.norm;
    enum fold outer = kind == YOKE_FROBENIUS_NORM ? FOLD_ROOT_SUM_SQUARES : FOLD_MAX;
    enum fold inner = kind == YOKE_ONE_NORM || kind == YOKE_INF_NORM ? FOLD_SUM : outer;
    /* Where the direction makes no difference, rows are made to run along the memory. */
    struct view a = kind == YOKE_INF_NORM   ? args->a
                    : kind == YOKE_ONE_NORM ? transpose(args->a)
                                            : transpose(as_stored(args->a));
    struct view total = fold_rows(op, outer, transpose(fold_rows(op, inner, a)));
    submit_add(op, (struct parameters){.alpha = 1, .part = YOKE_ALL}, total, args->c);
}
