/* Inverses from triangular factors, in place. They follow LAPACK's order of work, and so have its
 * error bounds. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

/* Room for each block on a square's diagonal. */
static struct view scratch_for_diagonal(struct operation *op, struct view square)
{
    return scratch_beside(op, type_of(square), square, widest_panel(square), 1);
}

static struct view slot_for(struct view scratch, struct span span)
{
    return top_rows(cols_in(scratch, span), length_of(span));
}

static void multiply_by_upper(struct operation *op, bool unit, double alpha, struct view a,
                              struct view c)
{
    triangular_product(
        op, &(struct arguments){
                .a = a, .c = c, .with = {.alpha = alpha, .part = YOKE_UPPER, .unit = unit}});
}

static void add_product(struct operation *op, double alpha, struct view a, struct view b,
                        struct view c)
{
    general_product(op, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = 1}});
}

static void invert_upper(struct operation *op, bool unit, struct view u)
{
    struct view inverses = scratch_for_diagonal(op, u);
    FOR_EACH_SPAN (span, op, u, transpose(u)) {
        struct view block = diagonal_block(u, span), inverse = slot_for(inverses, span);
        struct view above = top_rows(cols_in(u, span), span.first);
        multiply_by_upper(op, unit, -1, diagonal_block(u, (struct span){0, span.first}), above);
        divide_by(op, YOKE_LOWER, unit, transpose(block), transpose(above));
        set_to_identity_times(op, 1, inverse);
        divide_by(op, YOKE_LOWER, unit, transpose(block), transpose(inverse));
        /* A unit diagonal is not written: to a block one row down, it lies below the diagonal. */
        submit_add(op, (struct parameters){.alpha = 1, .part = YOKE_UPPER, .row = unit}, inverse,
                   block);
    }
}

void triangular_inverse(struct operation *op, const struct arguments *args)
{
    if (!args->with.unit)
        require_nonzero_diagonal(op, args->c);
    invert_upper(op, args->with.unit, args->c);
}

/* Solves X L = inverse(U) from the last block of columns to the first, and undoes the swaps. */
void lu_inverse(struct operation *op, const struct arguments *args)
{
    struct view a = args->c;
    require_valid_pivots(op, args->d);
    triangular_inverse(op, &(struct arguments){.c = a});
    struct view moved = transpose(scratch_beside(op, type_of(a), transpose(a), widest_panel(a), 1));
    struct cuts steps = CUT_ROWS(op, a, transpose(a));
    for (int64_t k = steps.count - 1; k >= 0 && !operation_stopped(op); k--) {
        struct span step = span_at(steps, k);
        struct view columns = cols_in(a, step), l = left_cols(moved, length_of(step));
        copy_part(op, YOKE_ALL, rows_from(columns, step.first), rows_from(l, step.first));
        fill(op, &(struct arguments){.c = rows_from(columns, step.first + 1),
                                     .with = {.part = YOKE_LOWER}});
        add_product(op, -1, cols_from(a, step.end), rows_from(l, step.end), columns);
        divide_by(op, YOKE_UPPER, true, transpose(rows_in(l, step)), transpose(columns));
    }
    swap_rows(op, args->d, true, transpose(a));
}

/* With L inverted, each block of rows of L^H L needs only the rows from there down. */
void cholesky_inverse(struct operation *op, const struct arguments *args)
{
    struct view l = args->c;
    triangular_inverse(op, &(struct arguments){.c = transpose(l)});
    struct view triangles = scratch_for_diagonal(op, l);
    FOR_EACH_SPAN (span, op, l, transpose(l)) {
        struct view block = diagonal_block(l, span), triangle = slot_for(triangles, span);
        struct view left = left_cols(l, span.first), below = cols_in(rows_from(l, span.end), span);
        multiply_by_upper(op, false, 1, adjoint(block), rows_in(left, span));
        add_product(op, 1, adjoint(below), rows_from(left, span.end), rows_in(left, span));
        copy_with_zeros(op, YOKE_LOWER, block, triangle);
        submit_syrk(op, true, 1, adjoint(triangle), 0, block);
        FOR_EACH_SPAN (rows, op, below)
            submit_syrk(op, true, 1, adjoint(rows_in(below, rows)), 1, block);
    }
}
