/* The generalized Hermitian eigenproblem, by way of a standard one. The reductions go a block at a
 * time as LAPACK's do, which takes half the flops of two whole solves. Distributed, the
 * products with all of the factor are spread over the steps, as in inverse.c. */
#include "two_stage.h"

#include "algorithms/algorithms.h"
#include "codelets/tile/tile_blas.h"

/* Applies l from both sides to a diagonal block of a, on a copy that has both triangles. */
static void transform_block(struct dag *dag, bool inverts, struct view l, struct view block,
                            struct view copy)
{
    const struct parameters lower = {.alpha = 1, .part = YOKE_LOWER, .hermitian = true};
    set_to_identity_times(dag, 0, copy);
    submit_add(dag, (struct parameters){.alpha = 1, .part = YOKE_UPPER, .row = 1}, adjoint(block),
               copy);
    submit_add(dag, lower, block, copy);
    if (inverts) {
        divide_by(dag, YOKE_LOWER, false, l, copy);
        divide_by(dag, YOKE_LOWER, false, conjugate(l), transpose(copy));
    } else {
        multiply_by(dag, YOKE_UPPER, adjoint(l), copy);
        multiply_by(dag, YOKE_UPPER, transpose(l), transpose(copy));
    }
    submit_add(dag, lower, copy, block);
}

/* c += alpha a b, where a is Hermitian */
static void add_hermitian_product(struct dag *dag, double alpha, struct view a, struct view b,
                                  struct view c)
{
    symmetric_product(
        dag, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = 1, .hermitian = true}});
}

/* The lower triangle of c += alpha (a b^H + b a^H) */
static void add_rank_2k(struct dag *dag, double alpha, struct view a, struct view b, struct view c)
{
    rank_update(
        dag, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = 1, .hermitian = true}});
}

/* Finishes a's columns in `step`, and updates what is right of them. Products from the right are
 * transposed. */
static void divide_from_both_sides(struct dag *dag, struct view a, struct view l, struct span step,
                                   struct view copy)
{
    const struct span rest = {step.end, a.rows};
    struct view block = diagonal_block(a, step), below = cols_in(rows_in(a, rest), step);
    struct view l_below = cols_in(rows_in(l, rest), step);
    transform_block(dag, true, diagonal_block(l, step), block, copy);
    if (is_distributed(dag)) {
        const struct view left = left_cols(a, step.first);
        divide_by(dag, YOKE_LOWER, false, diagonal_block(l, step), rows_in(left, step));
        add_product(dag, -1, l_below, rows_in(left, step), rows_in(left, rest));
    }
    if (is_empty(below))
        return;
    divide_by(dag, YOKE_LOWER, false, conjugate(diagonal_block(l, step)), transpose(below));
    add_hermitian_product(dag, -0.5, conjugate(block), transpose(l_below), transpose(below));
    add_rank_2k(dag, -1, below, l_below, diagonal_block(a, rest));
    add_hermitian_product(dag, -0.5, conjugate(block), transpose(l_below), transpose(below));
    if (!is_distributed(dag))
        divide_by(dag, YOKE_LOWER, false, diagonal_block(l, rest), below);
}

/* Extends the finished leading square of a by the rows in `step`. */
static void multiply_from_both_sides(struct dag *dag, struct view a, struct view l,
                                     struct span step, struct view copy)
{
    const struct span done = {0, step.first};
    struct view block = diagonal_block(a, step), left = cols_in(rows_in(a, step), done);
    struct view l_left = cols_in(rows_in(l, step), done);
    if (is_distributed(dag)) {
        const struct view later = rows_from(a, step.end);
        add_product(dag, 1, cols_in(later, step), l_left, cols_in(later, done));
        multiply_by(dag, YOKE_UPPER, transpose(diagonal_block(l, step)),
                    transpose(cols_in(later, step)));
    } else if (!is_empty(left)) {
        multiply_by(dag, YOKE_UPPER, transpose(diagonal_block(l, done)), transpose(left));
    }
    if (!is_empty(left)) {
        add_hermitian_product(dag, 0.5, block, l_left, left);
        add_rank_2k(dag, 1, adjoint(left), adjoint(l_left), diagonal_block(a, done));
        add_hermitian_product(dag, 0.5, block, l_left, left);
        multiply_by(dag, YOKE_UPPER, adjoint(diagonal_block(l, step)), left);
    }
    transform_block(dag, false, diagonal_block(l, step), block, copy);
}

void standard_form(struct dag *dag, const struct arguments *args)
{
    struct view a = args->c, l = args->a, copies = scratch_for_diagonal(dag, a);
    FOR_EACH_SPAN (step, dag, a, transpose(a), l, transpose(l))
        (args->with.itype == 1 ? divide_from_both_sides
                               : multiply_from_both_sides)(dag, a, l, step, slot_for(copies, step));
}

/* With the upper triangles it reduces the transposed problem, whose factor is the conjugate. */
void solve_pencil(struct dag *dag, const struct arguments *args, eigensolver *solve)
{
    const bool is_lower = args->with.part == YOKE_LOWER;
    struct view a = args->c, factor = is_lower ? args->a : transpose(args->a);
    if (!args->with.factored) {
        cholesky(dag, &(struct arguments){.c = factor, .with = {.info_offset = (int)a.rows}});
        gate_on_last_pivot(dag, factor); /* so that a stays intact unless every pivot is positive */
    }
    standard_form(dag, &(struct arguments){
                           .a = factor, .c = is_lower ? a : transpose(a), .with = args->with});
    struct view vectors = solve(dag, args);
    if (is_empty(vectors))
        return;

    struct view l = is_lower ? factor : conjugate(factor);
    if (args->with.itype == 3)
        multiply_by(dag, YOKE_LOWER, l, vectors);
    else
        divide_by(dag, YOKE_UPPER, false, adjoint(l), vectors);
}

void generalized_eigenvalues(struct dag *dag, const struct arguments *args)
{
    solve_pencil(dag, args, find_eigenpairs);
}
