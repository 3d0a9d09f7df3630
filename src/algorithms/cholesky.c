/* The Cholesky factorization, and solving with it. */
#include "algorithms.h"

#include "codelets/tile_blas.h"
#include "parts.h"

/* Step k's work on column j. The next panel outranks the rest of a step: that is the look-ahead. */
static void rank_step(struct operation *op, int64_t k, int64_t j)
{
    rank_tasks(op, (struct rank){.step = 3 * k + j, .result = j});
}

/* Row by row, which is the order of the uploads: the rows that have arrived then offer the most
 * work. The ranks decide the order in which the tasks run. */
void cholesky(struct operation *op, const struct arguments *args)
{
    struct cuts n = CUT_ROWS(op, args->c, transpose(args->c));
    struct tiled a = {args->c, n, n};
    for (int64_t i = 0; i < n.count; i++)
        for (int64_t j = 0; j <= i && !operation_stopped(op); j++) {
            for (int64_t k = 0; k < j; k++) {
                rank_step(op, k, j);
                if (j == i)
                    submit_syrk(op, true, -1, tile(a, i, k), 1, tile(a, i, i));
                else
                    submit_gemm(op, -1, tile(a, i, k), adjoint(tile(a, j, k)), 1, tile(a, i, j));
            }
            rank_step(op, j, j);
            if (j == i)
                submit_potrf(op, n.at[i], tile(a, i, i));
            else /* X L^H = A, transposed */
                submit_trsm(op, YOKE_LOWER, false, 1, conjugate(tile(a, j, j)),
                            transpose(tile(a, i, j)));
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
