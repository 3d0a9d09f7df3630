/* Inverses from triangular factors, in place. They follow LAPACK's order of work, and so have its
 * error bounds. A task runs on the rank that has its output, so for distributed matrices the same
 * terms are added right-looking: each step updates many columns, and not only its own. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

static void multiply_by_upper(struct dag *dag, bool unit, double alpha, struct view a,
                              struct view c)
{
    triangular_product(
        dag, &(struct arguments){
                 .a = a, .c = c, .with = {.alpha = alpha, .part = YOKE_UPPER, .unit = unit}});
}

static void invert_upper(struct dag *dag, bool unit, struct view u)
{
    struct view inverses = scratch_for_diagonal(dag, u);
    FOR_EACH_SPAN (span, dag, u, transpose(u)) {
        struct view block = diagonal_block(u, span), inverse = slot_for(inverses, span);
        struct view above = top_rows(cols_in(u, span), span.first);
        if (!is_distributed(dag))
            multiply_by_upper(dag, unit, -1, diagonal_block(u, (struct span){0, span.first}),
                              above);
        divide_by(dag, YOKE_LOWER, unit, transpose(block), transpose(above));
        set_to_identity_times(dag, 1, inverse);
        divide_by(dag, YOKE_LOWER, unit, transpose(block), transpose(inverse));
        /* With .row = 1 the copy is strictly upper, so a unit diagonal is not written. */
        submit_add(dag, (struct parameters){.alpha = 1, .part = YOKE_UPPER, .row = unit}, inverse,
                   block);
        if (is_distributed(dag)) {
            const struct view right = cols_from(u, span.end);
            add_product(dag, -1, above, rows_in(right, span), top_rows(right, span.first));
            multiply_by_upper(dag, unit, -1, block, rows_in(right, span));
        }
    }
}

void triangular_inverse(struct dag *dag, const struct arguments *args)
{
    if (!args->with.unit)
        require_nonzero_diagonal(dag, args->c);
    invert_upper(dag, args->with.unit, args->c);
}

/* Solves X L = inverse(U) from the last block of columns to the first, and undoes the swaps. */
void lu_inverse(struct dag *dag, const struct arguments *args)
{
    struct view a = args->c;
    require_valid_indices(dag, args->d, args->d.rows);
    triangular_inverse(dag, &(struct arguments){.c = a});
    struct view moved =
        transpose(scratch_beside(dag, type_of(a), transpose(a), widest_panel(a), 1));
    struct cuts steps = CUT_ROWS(dag, a, transpose(a));
    for (int64_t k = steps.count - 1; k >= 0 && !dag_stopped(dag); k--) {
        struct span step = span_at(steps, k);
        struct view columns = cols_in(a, step), l = left_cols(moved, length_of(step));
        copy_part(dag, YOKE_ALL, rows_from(columns, step.first), rows_from(l, step.first));
        fill(dag, &(struct arguments){.c = rows_from(columns, step.first + 1),
                                      .with = {.part = YOKE_LOWER}});
        add_product(dag, -1, cols_from(a, step.end), rows_from(l, step.end), columns);
        divide_by(dag, YOKE_UPPER, true, transpose(rows_in(l, step)), transpose(columns));
    }
    swap_rows(dag, args->d, true, transpose(a));
}

/* Each block of rows of L^H L needs only the rows from there down. */
void triangular_gram(struct dag *dag, const struct arguments *args)
{
    struct view l = args->c, triangles = scratch_for_diagonal(dag, l);
    FOR_EACH_SPAN (span, dag, l, transpose(l)) {
        struct view block = diagonal_block(l, span), triangle = slot_for(triangles, span);
        struct view left = left_cols(l, span.first), below = cols_in(rows_from(l, span.end), span);
        if (is_distributed(dag)) {
            rank_update(dag,
                        &(struct arguments){.a = adjoint(rows_in(left, span)),
                                            .c = top_rows(left, span.first),
                                            .with = {.alpha = 1, .beta = 1, .hermitian = true}});
            below.rows = 0; /* later steps add their terms */
        }
        multiply_by_upper(dag, false, 1, adjoint(block), rows_in(left, span));
        add_product(dag, 1, adjoint(below), top_rows(rows_from(left, span.end), below.rows),
                    rows_in(left, span));
        copy_with_zeros(dag, YOKE_LOWER, block, triangle);
        submit_syrk(dag, true, 1, adjoint(triangle), 0, block);
        FOR_EACH_SPAN (rows, dag, below)
            submit_syrk(dag, true, 1, adjoint(rows_in(below, rows)), 1, block);
    }
}

void cholesky_inverse(struct dag *dag, const struct arguments *args)
{
    triangular_inverse(dag, &(struct arguments){.c = transpose(args->c)});
    triangular_gram(dag, args);
}
