/* The Cholesky factorization, and solving with it. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

/* Step k's work on column j. The next panel outranks the rest of a step: that is the look-ahead. */
static void rank_step(struct operation *op, int64_t k, int64_t j)
{
    set_priority(op, (struct priority){.step = 3 * k + j, .result = j});
}

/* Row by row, which is the order of the uploads: the rows that have arrived then offer the most
 * work. The ranks decide the order in which the tasks run. */
static void factor_slab(struct operation *op, struct tiled a, struct span slab)
{
    for (int64_t i = slab.first; i < a.rows.count; i++)
        for (int64_t j = slab.first; j <= i && j < slab.end && !operation_stopped(op); j++) {
            for (int64_t k = slab.first; k < j; k++) {
                rank_step(op, k, j);
                if (j == i)
                    submit_syrk(op, true, -1, tile(a, i, k), 1, tile(a, i, i));
                else
                    submit_gemm(op, -1, tile(a, i, k), adjoint(tile(a, j, k)), 1, tile(a, i, j));
            }
            rank_step(op, j, j);
            if (j == i)
                submit_potrf(op, a.rows.at[i], tile(a, i, i));
            else /* X L^H = A, transposed */
                submit_trsm(op, YOKE_LOWER, false, 1, conjugate(tile(a, j, j)),
                            transpose(tile(a, i, j)));
        }
}

void cholesky(struct operation *op, const struct arguments *args)
{
    struct view a = args->c;
    struct cuts n = CUT_ROWS(op, a, transpose(a));
    for (struct span slab = {0}; slab.end < n.count && !operation_stopped(op);) {
        slab = triangle_slab(slab.end, n.count, TILES_THAT_FIT(op, a));
        struct span cols = span_over(n, slab);
        struct view below = rows_from(a, cols.end);
        pin_on_gpu(op, diagonal_block(a, cols));
        factor_slab(op, (struct tiled){a, n, n}, slab);
        pin_nothing(op);
        if (slab.end < n.count)
            rank_update(op,
                        &(struct arguments){.a = cols_in(below, cols),
                                            .c = cols_from(below, cols.end),
                                            .with = {.alpha = -1, .beta = 1, .hermitian = true}});
    }
}

void cholesky_solve(struct operation *op, const struct arguments *args)
{
    divide_by(op, YOKE_LOWER, false, args->a, args->c);
    divide_by(op, YOKE_UPPER, false, adjoint(args->a), args->c);
}

void cholesky_and_solve(struct operation *op, const struct arguments *args)
{
    struct view a = args->a;
    cholesky(op, &(struct arguments){.c = a});
    /* The right-hand side stays intact until the last pivot has proved positive. */
    gate_on_last_pivot(op, a);
    cholesky_solve(op, &(struct arguments){.a = args->b, .c = args->c});
}
