/* Every norm reduces (folds) each row to one number, and then reduces those. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"
#include "runtime/matrix/storage.h"

/* A row's tiles are shared among this many running totals, so that they can go in parallel. */
enum { MAX_TOTALS = 16 };

/* `what` has the fold and the part, and says whether that is Hermitian or has a unit diagonal. */
static struct view fold_rows_into(struct dag *dag, struct parameters what, struct view a,
                                  int64_t most_totals)
{
    if (dag_stopped(dag))
        return (struct view){.rows = a.rows, .cols = 1};
    struct cuts n = CUT_ROWS(dag, transpose(a));
    struct shape size = {a.rows, larger(1, smaller(n.count, most_totals))};
    struct view totals =
        scratch_matrix(dag, YOKE_F64, size, (struct shape){grid_tile_seen(a).rows, 1});
    set_to_identity_times(dag, 0, totals);
    if (what.unit) /* the totals start with its ones, and the part is moved off the diagonal */
        fill(dag, &(struct arguments){.c = left_cols(totals, 1),
                                      .with = {.alpha = 1, .beta = 1, .part = YOKE_ALL}});
    for (int64_t j = 0; j < n.count; j++) {
        struct span cols = span_at(n, j);
        struct view column = subview(totals, 0, j % totals.cols, a.rows, 1);
        FOR_EACH_SPAN (rows, dag, a, totals) {
            if (!meets_part(what.part, rows, cols))
                continue;
            what.row = rows.first + (what.unit && what.part == YOKE_UPPER);
            what.col = cols.first + (what.unit && what.part == YOKE_LOWER);
            submit_fold(dag, what, rows_in(cols_in(a, cols), rows), rows_in(column, rows));
        }
    }
    return totals;
}

static struct parameters folding(enum fold fold, yoke_uplo part)
{
    return (struct parameters){.fold = fold, .part = part, .hermitian = part != YOKE_ALL};
}

static struct view fold_each_row(struct dag *dag, struct parameters what, struct view a)
{
    struct view totals = fold_rows_into(dag, what, a, MAX_TOTALS);
    return totals.cols == 1 ? totals : fold_rows_into(dag, folding(what.fold, YOKE_ALL), totals, 1);
}

struct view fold_rows(struct dag *dag, enum fold fold, yoke_uplo part, struct view a)
{
    return fold_each_row(dag, folding(fold, part), a);
}

static struct view fold_all(struct dag *dag, struct parameters what, struct view a)
{
    /* If the direction does not matter, reduce along contiguous memory. */
    bool turned = what.fold != FOLD_SUM && !a.transposed;
    struct view rows =
        fold_each_row(dag, turned ? transposed_place(what) : what, turned ? transpose(a) : a);
    return fold_rows(dag, what.fold == FOLD_SUM ? FOLD_MAX : what.fold, YOKE_ALL, transpose(rows));
}

struct view largest_fold(struct dag *dag, enum fold fold, yoke_uplo part, struct view a)
{
    return fold_all(dag, folding(fold, part), a);
}

static enum fold fold_for(yoke_norm norm)
{
    return norm == YOKE_FROBENIUS_NORM ? FOLD_ROOT_SUM_SQUARES
           : norm == YOKE_MAX_NORM     ? FOLD_MAX
                                       : FOLD_SUM;
}

struct view norm_of_part(struct dag *dag, yoke_norm norm, yoke_uplo part, bool unit, struct view a)
{
    struct parameters what = {.part = part, .unit = unit, .fold = fold_for(norm)};
    return norm == YOKE_ONE_NORM ? fold_all(dag, transposed_place(what), transpose(a))
                                 : fold_all(dag, what, a);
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
    const struct parameters *with = &args->with;
    if (is_empty(args->a))
        set_to_identity_times(dag, 0, args->c);
    else
        copy_part(dag, YOKE_ALL, norm_of_part(dag, with->norm, with->part, with->unit, args->a),
                  args->c);
}

void norms_by_column(struct dag *dag, const struct arguments *args)
{
    const enum fold fold = args->with.norm == YOKE_INF_NORM ? FOLD_MAX : fold_for(args->with.norm);
    if (is_empty(args->a))
        set_to_identity_times(dag, 0, args->c);
    else
        copy_part(dag, YOKE_ALL, fold_rows(dag, fold, YOKE_ALL, transpose(args->a)), args->c);
}
