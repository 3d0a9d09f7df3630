/* The LU factorization with partial pivoting, and solving with it. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "parts.h"

/* c is one tile wide, and has the panel's rows. */
static void eliminate(struct dag *dag, struct view panel, struct view pivots, struct view c)
{
    struct view l = rows_from(panel, panel.cols), u = top_rows(c, panel.cols);
    struct view below = rows_from(c, panel.cols);
    submit_laswp(dag, (struct parameters){0}, pivots, c);
    submit_trsm(dag, YOKE_LOWER, true, 1, leading_square(panel), u);
    FOR_EACH_SPAN (rows, dag, below)
        submit_gemm(dag, -1, rows_in(l, rows), u, 1, rows_in(below, rows));
}

/* `in_panel` has each panel's pivots, relative to the panel, in a separate tile, so that the next
 * panel need not wait for their readers. `result` is the caller's ipiv. */
struct pivots {
    struct view in_panel, result;
};

static struct view panel_at(const struct panels *p, struct span step)
{
    return cols_in(rows_from(p->a, step.first), step);
}

static void update_with_panel(const struct panels *p, int64_t k, struct span cols)
{
    const struct pivots *pivots = p->context;
    struct span step = span_at(p->steps, k);
    struct view right = cols_in(rows_from(p->a, step.first), cols);
    FOR_EACH_SPAN (part, p->dag, transpose(right)) {
        set_panel_priority(p->dag, step, cols.first + part.first);
        eliminate(p->dag, panel_at(p, step), rows_in(pivots->in_panel, step), cols_in(right, part));
    }
}

static void factor_panel_at(const struct panels *p, int64_t k)
{
    const struct pivots *pivots = p->context;
    struct span step = span_at(p->steps, k);
    struct view in_panel = rows_in(pivots->in_panel, step), result = rows_in(pivots->result, step);
    set_panel_priority(p->dag, step, step.first);
    submit_getrf(p->dag, step.first, panel_at(p, step), in_panel);
    set_panel_priority(p->dag, step, p->a.cols + 1);
    FOR_EACH_SPAN (rows, p->dag, result)
        submit_map(p->dag, (struct parameters){.map = MAP_ADD_ROW, .row = step.first},
                   rows_in(in_panel, rows), rows_in(result, rows));
}

/* Applies the band's row swaps to the panels on their left. The band's rows are then final. */
static void swap_in_earlier_panels(struct dag *dag, struct view a, struct view pivots,
                                   struct span band)
{
    struct view done = diagonal_block(a, (struct span){0, band.end});
    FOR_EACH_SPAN (step, dag, done, transpose(done)) {
        int64_t first = larger(step.end, band.first);
        struct view later = rows_in(pivots, (struct span){first, band.end});
        FOR_EACH_SPAN (part, dag, later)
            submit_laswp(dag, (struct parameters){.row = part.first, .top = first},
                         rows_in(later, part), rows_from(cols_in(a, step), first));
    }
}

/* The columns from that band on. Only products of residues need slabs, so otherwise it is all. */
static struct span slab_from(const struct dag *dag, struct view a, struct cuts bands, int64_t first)
{
    const int64_t start = bands.at[first];
    const struct shape tile = grid_tile_seen(a);
    const int64_t tiles = residue_slab(dag, a, a.rows - start, a.cols - start);
    if (tiles >= divide_up(a.cols - start, tile.cols))
        return (struct span){start, a.cols};
    const int64_t end = first + larger(1, tiles * tile.cols / tile.rows);
    return (struct span){start, end < bands.count ? bands.at[end] : a.cols};
}

/* Applies all of a finished slab's panels to the columns right of it. */
static void update_with_slab(struct dag *dag, struct view a, struct view pivots, struct span slab)
{
    const struct view right = rows_from(cols_from(a, slab.end), slab.first),
                      swaps = rows_in(pivots, slab);
    const struct view u = top_rows(right, length_of(slab));
    FOR_EACH_SPAN (cols, dag, transpose(right))
        FOR_EACH_SPAN (part, dag, swaps)
            submit_laswp(dag, (struct parameters){.row = part.first, .top = slab.first},
                         rows_in(swaps, part), cols_in(right, cols));
    divide_by(dag, YOKE_LOWER, true, diagonal_block(a, slab), u);
    add_product(dag, -1, rows_from(cols_in(a, slab), slab.end), u, rows_from(right, u.rows));
}

/* Out of core, the swaps left of each panel are deferred to one pass at the end. */
void lu(struct dag *dag, const struct arguments *args)
{
    struct view a = args->c, square = leading_square(a);
    const struct pivots pivots = {transpose(scratch_beside(dag, YOKE_I32, square, 1, 1)), args->d};
    const struct panels p = {
        dag,    a, CUT_ROWS(dag, square, transpose(square)), factor_panel_at, update_with_panel,
        &pivots};
    if (!fits_on_gpu(dag, a)) {
        factor_in_slabs(&p);
        swap_in_earlier_panels(dag, a, args->d, (struct span){0, square.rows});
        return;
    }
    const struct cuts bands = CUT_ROWS(dag, square);
    struct span slab = {0};
    for (int64_t i = 0, k = 0; i < bands.count && !dag_stopped(dag); i++) {
        const struct span band = span_at(bands, i);
        if (band.first == slab.end)
            slab = slab_from(dag, a, bands, i);
        for (; k < p.steps.count && p.steps.at[k] < band.end; k++) {
            factor_panel_at(&p, k);
            update_with_panel(&p, k, (struct span){p.steps.at[k + 1], slab.end});
        }
        set_panel_priority(dag, span_at(p.steps, k - 1), a.cols + 1);
        swap_in_earlier_panels(dag, a, args->d, band);
        if (band.end == slab.end && slab.end < a.cols)
            update_with_slab(dag, a, args->d, slab);
    }
}

/* A pivot may name any row, so each task takes a whole column of tiles. */
void swap_rows(struct dag *dag, struct view pivots, bool backward, struct view c)
{
    struct cuts parts = CUT_ROWS(dag, pivots);
    FOR_EACH_SPAN (cols, dag, transpose(c))
        for (int64_t i = 0; i < parts.count; i++) {
            struct span part = span_at(parts, backward ? parts.count - 1 - i : i);
            submit_laswp(dag, (struct parameters){.row = part.first, .backward = backward},
                         rows_in(pivots, part), cols_in(c, cols));
        }
}

void solve_with_lu(struct dag *dag, struct view factors, struct view pivots, struct view c)
{
    swap_rows(dag, pivots, false, c);
    divide_by(dag, YOKE_LOWER, true, factors, c);
    divide_by(dag, YOKE_UPPER, false, factors, c);
}

void lu_solve(struct dag *dag, const struct arguments *args)
{
    require_valid_indices(dag, args->d, args->d.rows);
    if (!args->with.backward) {
        solve_with_lu(dag, args->a, args->d, args->c);
        return;
    }
    divide_by(dag, YOKE_LOWER, false, args->a, args->c);
    divide_by(dag, YOKE_UPPER, true, args->a, args->c);
    swap_rows(dag, args->d, true, args->c);
}

void lu_and_solve(struct dag *dag, const struct arguments *args)
{
    lu(dag, &(struct arguments){.c = args->a, .d = args->d});
    gate_on_last_pivot(dag, args->a);
    solve_with_lu(dag, args->a, args->d, args->c);
}
