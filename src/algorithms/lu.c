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
    submit_laswp(op, (struct parameters){0}, pivots, c);
    submit_trsm(op, YOKE_LOWER, true, 1, leading_square(panel), u);
    FOR_EACH_SPAN (rows, op, below)
        submit_gemm(op, -1, rows_in(l, rows), u, 1, rows_in(below, rows));
}

/* Factors one panel, and updates what is right of it. `chosen` gets its pivots, counted within it.
 */
static void take_step(struct operation *op, const struct arguments *args, struct span step,
                      struct view chosen)
{
    struct view rest = rows_from(args->c, step.first), result = rows_in(args->d, step);
    struct view panel = cols_in(rest, step), right = cols_from(rest, step.end);
    rank_update_of(op, step, step.first);
    submit_getrf(op, step.first, panel, chosen);
    FOR_EACH_SPAN (cols, op, transpose(right)) {
        rank_update_of(op, step, step.end + cols.first);
        eliminate(op, panel, chosen, cols_in(right, cols));
    }
    rank_update_of(op, step, args->c.cols + 1);
    FOR_EACH_SPAN (rows, op, result)
        submit_map(op, (struct parameters){.map = MAP_ADD_ROW, .row = step.first},
                   rows_in(chosen, rows), rows_in(result, rows));
}

/* Makes the band's swaps in the panels before them, after which its tiles are complete. */
static void swap_behind(struct operation *op, struct view a, struct view pivots, struct span band)
{
    struct view done = diagonal_block(a, (struct span){0, band.end});
    FOR_EACH_SPAN (step, op, done, transpose(done)) {
        int64_t first = larger(step.end, band.first);
        struct view later = rows_in(pivots, (struct span){first, band.end});
        FOR_EACH_SPAN (part, op, later)
            submit_laswp(op, (struct parameters){.row = part.first, .top = first},
                         rows_in(later, part), rows_from(cols_in(a, step), first));
    }
}

/* Each panel's pivots have a tile of their own, so the next panel need not wait for their readers.
 */
void lu(struct operation *op, const struct arguments *args)
{
    struct view square = leading_square(args->c);
    struct view chosen = transpose(scratch_beside(op, YOKE_I32, square, 1, 1));
    FOR_EACH_SPAN (band, op, square) {
        FOR_EACH_SPAN (within, op, transpose(cols_in(square, band))) {
            struct span step = {band.first + within.first, band.first + within.end};
            take_step(op, args, step, rows_in(chosen, step));
        }
        swap_behind(op, args->c, args->d, band);
    }
}

/* A pivot may name any row, so each task takes them all. */
void swap_rows(struct operation *op, struct view pivots, bool backward, struct view c)
{
    struct cuts parts = CUT_ROWS(op, pivots);
    FOR_EACH_SPAN (cols, op, transpose(c))
        for (int64_t i = 0; i < parts.count; i++) {
            struct span part = span_at(parts, backward ? parts.count - 1 - i : i);
            submit_laswp(op, (struct parameters){.row = part.first, .backward = backward},
                         rows_in(pivots, part), cols_in(c, cols));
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
