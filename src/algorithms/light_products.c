/* gemv and spmm. They are memory-bound, so each task takes many tiles. */
#include "algorithms.h"

#include "codelets/tile/sparse.h"
#include "codelets/tile/tile_blas.h"
#include "parts.h"

static struct span several_from(struct cuts cuts, int64_t first, int64_t most)
{
    return (struct span){cuts.at[first], cuts.at[smaller(first + most, cuts.count)]};
}

void vector_product(struct dag *dag, const struct arguments *args)
{
    if (only_scaled(dag, args, YOKE_ALL))
        return;
    struct cuts m = CUT_ROWS(dag, args->a), n = CUT_ROWS(dag, transpose(args->a));
    int64_t side = tiles_at_once(dag, args->a);
    for (int64_t i = 0; i < m.count; i += side)
        for (int64_t k = 0; k < n.count && !dag_stopped(dag); k += side) {
            struct span rows = several_from(m, i, side), cols = several_from(n, k, side);
            submit_gemv(dag, args->with.alpha, rows_in(cols_in(args->a, cols), rows),
                        rows_in(args->b, cols), k == 0 ? args->with.beta : 1,
                        rows_in(args->c, rows));
        }
}

/* The result is cached in the grid, so a matrix is checked once while Yoke has it. */
static void require_valid_rows(struct dag *dag, struct grid *grid)
{
    if (!dag->plan->waits)
        return;
    submit_check_indices(dag);
    dag_wait(dag);
    if (!dag_stopped(dag))
        grid->checked = true;
}

/* Each chunk of a's rows yields those rows of c or, if transposed, uses those rows of b. */
void sparse_product(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a;
    struct grid *grid = a.storage->grid;
    require_valid_rows(dag, grid);
    if (only_scaled(dag, args, YOKE_ALL))
        return;
    FOR_EACH_SPAN (cols, dag, transpose(args->c), transpose(args->b))
        for (int64_t i = 0; i < grid->chunks.count; i++) {
            struct span rows = span_at(grid->chunks, i);
            struct view b = cols_in(args->b, cols), c = cols_in(args->c, cols);
            if (a.transposed)
                submit_spmm(dag, args->with.alpha, cols_in(a, rows), rows_in(b, rows),
                            i == 0 ? args->with.beta : 1, c);
            else
                submit_spmm(dag, args->with.alpha, rows_in(a, rows), b, args->with.beta,
                            rows_in(c, rows));
        }
}
