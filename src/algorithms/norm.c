/* Every norm reduces (folds) each row to one number, and then reduces those. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"
#include "runtime/matrix/storage.h"

/* A row's tiles are shared among this many running totals, so that they can go in parallel. */
enum { MAX_TOTALS = 16 };

static struct view fold_rows_into(struct dag *dag, enum fold fold, yoke_uplo part, struct view a,
                                  int64_t most_totals)
{
    if (dag_stopped(dag))
        return (struct view){.rows = a.rows, .cols = 1};
    struct cuts n = CUT_ROWS(dag, transpose(a));
    struct shape size = {a.rows, larger(1, smaller(n.count, most_totals))};
    struct view totals =
        scratch_matrix(dag, YOKE_F64, size, (struct shape){grid_tile_seen(a).rows, 1});
    set_to_identity_times(dag, 0, totals);
    for (int64_t j = 0; j < n.count; j++) {
        struct span cols = span_at(n, j);
        struct view column = subview(totals, 0, j % totals.cols, a.rows, 1);
        FOR_EACH_SPAN (rows, dag, a, totals) {
            if (!meets_part(part, rows, cols))
                continue;
            struct parameters with = {.fold = fold,
                                      .part = part,
                                      .hermitian = part != YOKE_ALL,
                                      .row = rows.first,
                                      .col = cols.first};
            submit_fold(dag, with, rows_in(cols_in(a, cols), rows), rows_in(column, rows));
        }
    }
    return totals;
}

struct view fold_rows(struct dag *dag, enum fold fold, yoke_uplo part, struct view a)
{
    struct view totals = fold_rows_into(dag, fold, part, a, MAX_TOTALS);
    return totals.cols == 1 ? totals : fold_rows_into(dag, fold, YOKE_ALL, totals, 1);
}

struct view largest_fold(struct dag *dag, enum fold fold, yoke_uplo part, struct view a)
{
    /* If the direction does not matter, reduce along contiguous memory. */
    bool turned = fold != FOLD_SUM && !a.transposed;
    struct view rows = fold_rows(dag, fold, turned ? flip(part) : part, turned ? transpose(a) : a);
    return fold_rows(dag, fold == FOLD_SUM ? FOLD_MAX : fold, YOKE_ALL, transpose(rows));
}

const double *bring_to_host(struct dag *dag, struct view column)
{
    struct shape size = {column.rows, 1};
    struct view copy = scratch_matrix(dag, YOKE_F64, size, size);
    FOR_EACH_SPAN (rows, dag, column)
        submit_add_on_host(dag, (struct parameters){.alpha = 1, .part = YOKE_ALL},
                           rows_in(column, rows), rows_in(copy, rows));
    return copy.storage ? (const double *)copy.storage->data : NULL;
}

void matrix_norm(struct dag *dag, const struct arguments *args)
{
    if (is_empty(args->a)) {
        set_to_identity_times(dag, 0, args->c);
        return;
    }
    yoke_norm kind = args->with.norm;
    enum fold fold = kind == YOKE_FROBENIUS_NORM ? FOLD_ROOT_SUM_SQUARES
                     : kind == YOKE_MAX_NORM     ? FOLD_MAX
                                                 : FOLD_SUM;
    struct view a = kind == YOKE_ONE_NORM ? transpose(args->a) : args->a;
    copy_part(dag, YOKE_ALL, largest_fold(dag, fold, YOKE_ALL, a), args->c);
}
