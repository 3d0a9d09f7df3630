/* Element-wise steps on several inputs, and scalars that are matrices. */
#include "algorithms.h"

#include "codelets/tile/combine.h"
#include "codelets/tile/panels.h"
#include "parts.h"

/* An input with one row is repeated, and so makes no cuts. */
static struct view unless_repeated(struct view input)
{
    return input.rows > 1 ? input : (struct view){0};
}

static struct view part_for(struct view input, struct span rows, struct span cols)
{
    input = input.rows > 1 ? rows_in(input, rows) : input;
    return input.cols > 1 ? cols_in(input, cols) : input;
}

void combination(struct dag *dag, const struct arguments *args)
{
    struct arguments all = *args;
    if (all.with.alpha == 0)
        all.a = all.b = all.d = (struct view){0};
    const struct view a = all.a, b = all.b, c = all.c;
    FOR_EACH_SPAN (cols, dag, transpose(c), unless_repeated(transpose(a)),
                   unless_repeated(transpose(b)))
        FOR_EACH_SPAN (rows, dag, c, unless_repeated(a), unless_repeated(b)) {
            all.a = part_for(a, rows, cols);
            all.b = part_for(b, rows, cols);
            all.c = rows_in(cols_in(c, cols), rows);
            submit_combine(dag, &all);
        }
}

/* BLAS takes no scalar from a tile, so with a factor for alpha the product goes to scratch. */
static void with_factors(struct dag *dag, algorithm *product, const struct arguments *args)
{
    struct arguments plain = {args->a, args->b, args->c, .with = args->with};
    struct arguments sum = {.c = args->c, args->d, args->e, args->with};
    if (args->d.storage && args->with.alpha != 0 && args->a.cols > 0) {
        plain.c = sum.a = scratch_like(dag, type_of(args->c), args->c);
        plain.with.alpha = 1, plain.with.beta = 0;
        product(dag, &plain);
        combination(dag, &sum);
        return;
    }
    if (args->e.storage) {
        sum.with.alpha = 0, plain.with.beta = 1;
        combination(dag, &sum);
    }
    product(dag, &plain);
}

void general_product_with_factors(struct dag *dag, const struct arguments *args)
{
    with_factors(dag, general_product, args);
}

void vector_product_with_factors(struct dag *dag, const struct arguments *args)
{
    with_factors(dag, vector_product, args);
}

void read_diagonal(struct dag *dag, const struct arguments *args)
{
    const struct view square = leading_square(args->a);
    FOR_EACH_SPAN (span, dag, square, transpose(square), args->c)
        submit_get_diagonal(dag, diagonal_block(square, span), rows_in(args->c, span));
}

void update_diagonal(struct dag *dag, const struct arguments *args)
{
    const struct view square = leading_square(args->c);
    struct arguments all = *args;
    all.with.on_diagonal = true;
    FOR_EACH_SPAN (span, dag, square, transpose(square), unless_repeated(args->a)) {
        all.a = part_for(args->a, span, span);
        all.c = diagonal_block(square, span);
        submit_combine(dag, &all);
    }
}

void gathering(struct dag *dag, const struct arguments *args)
{
    require_valid_indices(dag, args->b, args->a.rows);
    FOR_EACH_SPAN (cols, dag, transpose(args->c), transpose(args->a))
        FOR_EACH_SPAN (rows, dag, args->c, args->b)
            if (args->a.rows > 0)
                submit_gather(dag, cols_in(args->a, cols), rows_in(args->b, rows),
                              rows_in(cols_in(args->c, cols), rows));
}
