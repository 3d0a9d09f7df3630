/* The LU factorization with partial pivoting, and solving with it. */
#include "algorithms.h"

#include "codelets/panels.h"
#include "codelets/tile_blas.h"
#include "parts.h"

/* c is one tile wide, and has the panel's rows. */
static void eliminate(struct operation *op, struct view panel, struct view pivots, struct view c)
{
    struct view l = rows_from(panel, panel.cols), u = top_rows(c, panel.cols);
    struct view below = rows_from(c, panel.cols);
    submit_laswp(op, 0, false, pivots, c);
    submit_trsm(op, YOKE_LOWER, true, 1, leading_square(panel), u);
    FOR_EACH_SPAN (rows, op, below)
        submit_gemm(op, -1, rows_in(l, rows), u, 1, rows_in(below, rows));
}

/* Each panel's pivots have a tile of their own, so the next panel need not wait for their readers.
 */
void lu(struct operation *op, const struct arguments *args)
{
    struct view a = args->c, square = leading_square(a);
    struct view chosen = transpose(scratch_beside(op, YOKE_I32, square, 1, 1));
    FOR_EACH_SPAN (step, op, square, transpose(square)) {
        struct view rest = rows_from(a, step.first), panel = cols_in(rest, step);
        struct view left = left_cols(rest, step.first), right = cols_from(rest, step.end);
        struct view pivots = rows_in(chosen, step), result = rows_in(args->d, step);
        rank_update_of(op, step.first, step.first);
        submit_getrf(op, step.first, panel, pivots);
        FOR_EACH_SPAN (cols, op, transpose(right)) {
            rank_update_of(op, step.first, step.end + cols.first);
            eliminate(op, panel, pivots, cols_in(right, cols));
        }
        FOR_EACH_SPAN (cols, op, transpose(left))
            submit_laswp(op, 0, false, pivots, cols_in(left, cols));
        FOR_EACH_SPAN (rows, op, result)
            submit_map(op, (struct parameters){.map = MAP_ADD_ROW, .row = step.first},
                       rows_in(pivots, rows), rows_in(result, rows));
    }
}

/* A pivot may name any row, so each task takes them all. */
void swap_rows(struct operation *op, struct view pivots, bool backward, struct view c)
{
    struct cuts parts = CUT_ROWS(op, pivots);
    FOR_EACH_SPAN (cols, op, transpose(c))
        for (int64_t i = 0; i < parts.count; i++) {
            struct span part = span_at(parts, backward ? parts.count - 1 - i : i);
            submit_laswp(op, part.first, backward, rows_in(pivots, part), cols_in(c, cols));
        }
}

void solve_with_lu(struct operation *op, struct view factors, struct view pivots, struct view c)
{
    swap_rows(op, pivots, false, c);
    divide_by(op, YOKE_LOWER, true, factors, c);
    divide_by(op, YOKE_UPPER, false, factors, c);
}

void lu_solve(struct operation *op, const struct arguments *args)
{
    require_valid_pivots(op, args->d);
    if (!args->with.backward) {
        solve_with_lu(op, args->a, args->d, args->c);
        return;
    }
    divide_by(op, YOKE_LOWER, false, args->a, args->c);
    divide_by(op, YOKE_UPPER, true, args->a, args->c);
    swap_rows(op, args->d, true, args->c);
}

void lu_and_solve(struct operation *op, const struct arguments *args)
{
    lu(op, &(struct arguments){.c = args->a, .d = args->d});
    gate_on_last_pivot(op, args->a);
    solve_with_lu(op, args->a, args->d, args->c);
}
