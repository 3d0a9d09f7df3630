/* Forming and applying blocks of reflectors, tile by tile. */
#include "reflectors.h"

#include "algorithms.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"

struct reflectors reflectors_in(struct dag *dag, struct view v)
{
    struct view square = leading_square(v);
    return (struct reflectors){v, scratch_beside(dag, type_of(v), v, widest_panel(v), 1),
                               CUT_ROWS(dag, square, transpose(square))};
}

struct block_reflector block_at(struct reflectors q, int64_t step)
{
    struct span cols = span_at(q.steps, step);
    return (struct block_reflector){rows_from(cols_in(q.v, cols), cols.first),
                                    top_rows(cols_in(q.t, cols), length_of(cols))};
}

struct view sums_for(struct dag *dag, struct reflectors q, struct view c)
{
    return scratch_beside(dag, type_of(c), c, q.t.rows, dag->plan->ways);
}

static struct view sum_at(const struct dag *dag, struct view sums, int64_t way, int64_t rows)
{
    return subview(sums, way * (sums.rows / dag->plan->ways), 0, rows, sums.cols);
}

/* total += v^H c; or without a c, the upper triangle of v^H v. The terms go to plan->ways partial
 * sums, of which `total` is the first, so that they can run in parallel. Distributed, each sum
 * takes whole tiles, so that it stays on one rank. */
static void add_inner_product(struct dag *dag, struct view v, struct view c, struct view sums,
                              struct view total)
{
    int64_t ways = dag->plan->ways, terms = 0;
    FOR_EACH_SPAN (rows, dag, v, c) {
        const bool continues = is_distributed(dag) && rows.first > 0 &&
                               grid_rows_to_edge(c.storage ? c : v, rows.first - 1) > 1;
        terms -= continues;
        struct view sum = terms % ways ? sum_at(dag, sums, terms % ways, v.cols) : total;
        double old = terms == 0 || terms >= ways || continues;
        if (c.storage)
            submit_gemm(dag, 1, adjoint(rows_in(v, rows)), rows_in(c, rows), old, sum);
        else
            submit_syrk(dag, true, 1, transpose(rows_in(v, rows)), old, transpose(sum));
        terms++;
    }
    for (int64_t way = 1; way < smaller(ways, terms); way++)
        submit_add(
            dag,
            (struct parameters){.alpha = 1, .beta = 1, .part = c.storage ? YOKE_ALL : YOKE_UPPER},
            sum_at(dag, sums, way, v.cols), total);
}

void form_t(struct dag *dag, struct block_reflector h, struct view tau, struct view sums)
{
    int64_t width = h.v.cols;
    struct view top = sum_at(dag, sums, 0, width);
    set_to_identity_times(dag, 1, top);
    /* With .col = 1 the copy is strictly lower, which keeps the ones. */
    submit_add(dag, (struct parameters){.alpha = 1, .part = YOKE_LOWER, .col = 1},
               leading_square(h.v), top);
    submit_syrk(dag, true, 1, transpose(top), 0, transpose(h.t));
    add_inner_product(dag, rows_from(h.v, width), (struct view){0}, sums, h.t);
    FOR_EACH_SPAN (span, dag, tau)
        submit_set_diagonal(dag, rows_in(tau, span), diagonal_block(h.t, span));
    submit_larft(dag, h.t);
}

struct reflectors reflectors_from(struct dag *dag, struct view v, struct view tau)
{
    struct reflectors q = reflectors_in(dag, v);
    struct view sums = sums_for(dag, q, v);
    for (int64_t k = 0; k < q.steps.count; k++) {
        struct span cols = span_at(q.steps, k);
        form_t(dag, block_at(q, k), rows_in(tau, cols), cols_in(sums, cols));
    }
    return q;
}

static void multiply_each_tile(struct dag *dag, yoke_uplo part, bool unit, struct view triangle,
                               struct view w)
{
    FOR_EACH_SPAN (cols, dag, transpose(w))
        submit_trmm(dag, part, unit, 1, triangle, cols_in(w, cols));
}

/* LAPACK's larfb. The columns are one tile wide, unless they are for the INT8 units. */
static void reflect_columns(struct dag *dag, struct block_reflector h, bool backward, struct view c,
                            struct view sums, bool is_wide)
{
    int64_t width = h.v.cols;
    struct view v_top = leading_square(h.v), v_below = rows_from(h.v, width);
    struct view c_top = top_rows(c, width), c_below = rows_from(c, width);
    struct view w = sum_at(dag, sums, 0, width);
    copy_part(dag, YOKE_ALL, c_top, w);
    multiply_each_tile(dag, YOKE_UPPER, true, adjoint(v_top), w);
    if (is_wide)
        add_product(dag, 1, adjoint(v_below), c_below, w);
    else
        add_inner_product(dag, v_below, c_below, sums, w);
    multiply_each_tile(dag, backward ? YOKE_LOWER : YOKE_UPPER, false,
                       backward ? adjoint(h.t) : h.t, w);
    if (is_wide)
        add_product(dag, -1, v_below, w, c_below);
    else
        FOR_EACH_SPAN (rows, dag, v_below, c_below)
            submit_gemm(dag, -1, rows_in(v_below, rows), w, 1, rows_in(c_below, rows));
    multiply_each_tile(dag, YOKE_LOWER, true, v_top, w);
    add_multiple(dag, -1, w, c_top);
}

/* The first tile's columns always go by themselves, since the next panel waits for them. */
void reflect(struct dag *dag, struct block_reflector h, struct span distance, bool backward,
             struct view c, struct view sums)
{
    FOR_EACH_SPAN (cols, dag, transpose(c)) {
        const bool is_wide =
            cols.first > 0 &&
            reflects_with_residues(dag, rows_from(cols_from(c, cols.first), h.v.cols), h.v.cols);
        cols.end = is_wide ? c.cols : cols.end;
        set_panel_priority(dag, (struct span){distance.first, distance.first + h.v.cols},
                           distance.end + cols.first);
        reflect_columns(dag, h, backward, cols_in(c, cols), cols_in(sums, cols), is_wide);
    }
}

void apply_reflectors(struct dag *dag, struct reflectors q, bool backward, struct view c)
{
    struct view sums = sums_for(dag, q, c);
    for (struct span slab = {0}; slab.end < c.cols && !dag_stopped(dag);) {
        slab = column_slab(dag, c, slab.end);
        pin_on_gpu(dag, cols_in(c, slab));
        for (int64_t done = 0; done < q.steps.count; done++) {
            int64_t k = backward ? done : q.steps.count - 1 - done, column = q.steps.at[done];
            struct block_reflector h = block_at(q, k);
            reflect(dag, h, (struct span){column, column + h.v.cols + slab.first}, backward,
                    cols_in(rows_from(c, q.steps.at[k]), slab), cols_in(sums, slab));
        }
    }
    pin_nothing(dag);
}

/* H [S; 0] = [S; 0] - V X, where X = T V^H S is upper triangular too. */
void expand(struct dag *dag, struct block_reflector h, struct view start, struct view work)
{
    struct view top = leading_square(h.v), below = rows_from(h.v, h.v.cols);
    if (start.storage)
        copy_part(dag, YOKE_ALL, start, work);
    else
        set_to_identity_times(dag, 1, work);
    submit_trmm(dag, YOKE_UPPER, true, 1, adjoint(top), work);
    submit_trmm(dag, YOKE_UPPER, false, -1, h.t, work);
    FOR_EACH_SPAN (rows, dag, below)
        submit_trmm(dag, YOKE_LOWER, false, 1, transpose(work), transpose(rows_in(below, rows)));
    submit_trmm(dag, YOKE_LOWER, true, 1, top, work);
    if (start.storage)
        copy_part(dag, YOKE_ALL, start, top);
    else
        set_to_identity_times(dag, 1, top);
    add_multiple(dag, 1, work, top);
}
