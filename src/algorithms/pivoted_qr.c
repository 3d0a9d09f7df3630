/* QR with column pivoting, at the pace of Level 3. Cholesky with diagonal pivoting on A^H A picks
 * the same columns, until squaring has cost too many digits: compare Fukaya, Nakatsukasa and
 * Yamamoto (IPDPS 2024). So each round takes the pivots that the remainder's Gram matrix can tell,
 * and factors those columns by ordinary Householder QR. R then shows whether each pivot was the
 * largest, and from the first that was not, the round is undone. */
#include "algorithms.h"

#include "codelets/host/column_order.h"
#include "reflectors.h"
#include "routines/table.h"
#include "runtime/base/types.h"

#include <float.h>

struct pivoting {
    struct dag *dag;
    struct view a, tau;
    struct column_order *order;
    struct view t, sums, swaps, gram;
    struct view spare; /* like a, and touched only by rare rounds */
};

static struct view from_corner(struct view a, int64_t first)
{
    return rows_from(cols_from(a, first), first);
}

/* Its tiles are square, and cut like a's columns. */
static struct view scratch_for_gram(struct dag *dag, struct view a)
{
    const int64_t order = smaller(grid_tile_seen(a).rows, grid_tile_seen(a).cols);
    const int64_t before = (grid_tile_seen(a).cols - grid_rows_to_edge(transpose(a), 0)) % order;
    const struct shape size = {before + a.cols, before + a.cols};
    return from_corner(scratch_matrix(dag, type_of(a), size, (struct shape){order, order}), before);
}

static void swap_columns(const struct pivoting *p, int64_t first, int64_t count)
{
    swap_rows(p->dag, top_rows(p->swaps, count), false, transpose(cols_from(p->a, first)));
}

static void factor_columns(const struct pivoting *p, struct span cols)
{
    struct view rest = from_corner(p->a, cols.first), square = diagonal_block(p->a, cols);
    struct reflectors q = {left_cols(rest, length_of(cols)), cols_in(p->t, cols),
                           CUT_ROWS(p->dag, square, transpose(square))};
    factor_leading_columns(p->dag, rest, q, cols_from(p->sums, cols.first));
    store_tau(p->dag, q, rows_in(p->tau, cols));
}

static void unfactor_columns(const struct pivoting *p, struct span cols)
{
    struct view rest = from_corner(p->a, cols.first), factored = left_cols(rest, length_of(cols));
    struct view v = left_cols(from_corner(p->spare, cols.first), factored.cols);
    copy_part(p->dag, YOKE_ALL, factored, v);
    fill(p->dag, &(struct arguments){.c = rows_from(factored, 1), .with = {.part = YOKE_LOWER}});
    apply_reflectors(p->dag, reflectors_from(p->dag, v, rows_in(p->tau, cols)), false, rest);
}

/* Returns how many it has chosen. The entries are scaled by 2^exponent before they are squared. */
static int64_t choose_pivots(const struct pivoting *p, int64_t first, int exponent)
{
    struct view rest = from_corner(p->a, first), gram = from_corner(p->gram, first);
    struct view scaled = exponent ? from_corner(p->spare, first) : rest;
    if (exponent) {
        copy_part(p->dag, YOKE_ALL, rest, scaled);
        scale(p->dag, exponent, YOKE_ALL, scaled);
    }
    rank_update(p->dag, &(struct arguments){.a = adjoint(scaled),
                                            .c = gram,
                                            .with = {.alpha = 1, .hermitian = true}});
    return column_order_extend(p->dag, p->order, first, gram,
                               top_rows(p->swaps, shorter_side(rest)));
}

/* Returns how many more columns are finished, which is at least one. */
static int64_t run_round(const struct pivoting *p, int64_t first)
{
    struct dag *dag = p->dag;
    struct view rest = from_corner(p->a, first);
    const double largest = wait_for_largest(dag, YOKE_ALL, rest);
    const int exponent = exponent_for(largest, is_single(type_of(rest)) ? 20 : 200);
    /* Zeros or an overflow leave nothing to choose by. Subnormal rounding errors no longer shrink,
     * and would take a round for each column. */
    const bool can_choose =
        largest >= (is_single(type_of(rest)) ? FLT_MIN : DBL_MIN) && isfinite(largest);
    const int64_t count = can_choose ? choose_pivots(p, first, exponent) : 0;
    if (count == 0) {
        factor_columns(p, (struct span){first, p->tau.rows});
        return shorter_side(rest);
    }
    swap_columns(p, first, count);
    factor_columns(p, (struct span){first, first + count});
    struct view left = from_corner(rest, count), norms = {0};
    if (!is_empty(left))
        norms = fold_rows(dag, FOLD_ROOT_SUM_SQUARES, YOKE_ALL, transpose(left));
    const int64_t good =
        column_order_confirm(dag, p->order, top_rows(rest, count), norms, exponent);
    if (good < count)
        unfactor_columns(p, (struct span){first + good, first + count});
    return good;
}

static void factor_in_rounds(struct pivoting *p, struct view marks)
{
    struct dag *dag = p->dag;
    const struct view a = p->a;
    p->swaps = scratch_columns(dag, YOKE_I32, transpose(a), 1);
    if (a.rows > 0) {
        struct reflectors q = reflectors_in(dag, left_cols(a, shorter_side(a)));
        p->t = q.t;
        p->sums = sums_for(dag, q, a);
        p->gram = scratch_for_gram(dag, a);
        p->spare = scratch_like(dag, type_of(a), a);
    }
    const int64_t fixed = column_order_begin(dag, p->order, marks, p->swaps);
    int64_t done = smaller(fixed, p->tau.rows);
    if (done > 0) {
        swap_columns(p, 0, fixed);
        factor_columns(p, (struct span){0, done});
    }
    while (done < p->tau.rows && !dag_stopped(dag))
        done += run_round(p, done);
}

const int32_t *factor_with_pivoting(struct dag *dag, struct view a, struct view tau,
                                    struct view columns)
{
    struct pivoting p = {dag, a, tau, .order = column_order_new(dag, a)};
    if (!p.order || a.cols == 0)
        return NULL;
    if (a.rows > 0 && is_too_wide_for_gram(a.rows, a.cols))
        column_order_by_lapack(dag, p.order, columns, a, tau);
    else
        factor_in_rounds(&p, columns);
    return column_order_end(dag, p.order, columns);
}

/* A tiny matrix is scaled up, so that only what is negligible becomes subnormal. */
void pivoted_qr(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->c;
    const int exponent = (int)larger(0, exponent_for(wait_for_finite_largest(dag, a), 40));
    scale(dag, exponent, YOKE_ALL, a);
    factor_with_pivoting(dag, a, args->d, args->e);
    scale(dag, -exponent, YOKE_UPPER, a);
}
