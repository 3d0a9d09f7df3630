/* The Cholesky factorization, and solving with it. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

/* For step k's work on column j. Look-ahead: the next panel precedes the rest of the update. */
static void set_step_priority(struct dag *dag, int64_t k, int64_t j)
{
    set_priority(dag, (struct priority){.step = 3 * k + j, .result = j});
}

/* Tiles upload in submission order, and row by row makes the most work ready soonest. Priorities
 * decide the order in which the tasks run. */
static void factor_slab(struct dag *dag, struct tiled a, struct span slab, int info_offset)
{
    for (int64_t i = slab.first; i < a.rows.count; i++)
        for (int64_t j = slab.first; j <= i && j < slab.end && !dag_stopped(dag); j++) {
            for (int64_t k = slab.first; k < j; k++) {
                set_step_priority(dag, k, j);
                if (j == i)
                    submit_syrk(dag, true, -1, tile(a, i, k), 1, tile(a, i, i));
                else
                    submit_gemm(dag, -1, tile(a, i, k), adjoint(tile(a, j, k)), 1, tile(a, i, j));
            }
            set_step_priority(dag, j, j);
            if (j == i)
                submit_potrf(dag, a.rows.at[i], info_offset, tile(a, i, i));
            else /* X L^H = A, transposed */
                submit_trsm(dag, YOKE_LOWER, false, 1, conjugate(tile(a, j, j)),
                            transpose(tile(a, i, j)));
        }
}

void cholesky(struct dag *dag, const struct arguments *args)
{
    struct view a = args->c;
    struct cuts n = CUT_ROWS(dag, a, transpose(a));
    for (struct span slab = {0}; slab.end < n.count && !dag_stopped(dag);) {
        slab = triangle_slab(dag, a, a, slab.end, n.count);
        struct span cols = span_over(n, slab);
        struct view below = rows_from(a, cols.end);
        pin_on_gpu(dag, diagonal_block(a, cols));
        factor_slab(dag, (struct tiled){a, n, n}, slab, args->with.info_offset);
        pin_nothing(dag);
        if (slab.end < n.count)
            rank_update(dag,
                        &(struct arguments){.a = cols_in(below, cols),
                                            .c = cols_from(below, cols.end),
                                            .with = {.alpha = -1, .beta = 1, .hermitian = true}});
    }
}

void cholesky_solve(struct dag *dag, const struct arguments *args)
{
    divide_by(dag, YOKE_LOWER, false, args->a, args->c);
    divide_by(dag, YOKE_UPPER, false, adjoint(args->a), args->c);
}

void cholesky_and_solve(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a;
    cholesky(dag, &(struct arguments){.c = a});
    /* The right-hand side stays intact until the last pivot has proved positive. */
    gate_on_last_pivot(dag, a);
    cholesky_solve(dag, &(struct arguments){.a = args->b, .c = args->c});
}
