/* Triangular solves on the GPU. cuBLAS's is a long row of short kernels, and a solve with
 * few right-hand sides waits for each. So such a one is halved until a kernel of Yoke's can take
 * its triangles, with gemm between the halves. */
#include "cuda_kernels.h"

#include "cuda_blas.h"
#include "cuda_launches.h"

#include <complex.h>

/* a x = alpha c. One from the right is seen transposed. */
struct system {
    struct sequence steps;
    struct block a, c;
    bool backward;
};

static struct block rows_of(struct block block, struct span rows)
{
    return block_part(block, rows.first, 0, length_of(rows), block.cols);
}

static struct block part_of(struct block block, struct span rows, struct span cols)
{
    return block_part(block, rows.first, cols.first, length_of(rows), length_of(cols));
}

/* An upper triangle is a lower one when it is read from its end. */
static void substitute(struct system *s, struct span rows, double alpha)
{
    const int64_t first = s->backward ? rows.end - 1 : rows.first, sign = s->backward ? -1 : 1;
    const struct substitution leaf = {.type = s->c.type,
                                      .a = block_part(s->a, first, first, 1, 1).data,
                                      .c = block_part(s->c, first, 0, 1, 1).data,
                                      .a_down = sign * block_step_down(s->a),
                                      .a_across = sign * block_step_across(s->a),
                                      .c_down = sign * block_step_down(s->c),
                                      .c_across = block_step_across(s->c),
                                      .order = (int)length_of(rows),
                                      .count = (int)s->c.cols,
                                      .alpha = alpha,
                                      .unit = s->steps.call->with.unit};
    if (!s->steps.error)
        s->steps.error = launch_substitution(leaf, s->steps.call->stream);
}

static void subtract(struct system *s, struct span solved, struct span rest, double alpha)
{
    struct block a = part_of(s->a, rest, solved), x = rows_of(s->c, solved);
    struct block c = rows_of(s->c, rest);
    if (c.transposed)
        sequence_gemm(&s->steps, -1, block_transpose(x), block_transpose(a), alpha,
                      block_transpose(c));
    else
        sequence_gemm(&s->steps, -1, a, x, alpha, c);
}

static void solve(struct system *s, struct span rows, double alpha)
{
    if (length_of(rows) <= MOST_SUBSTITUTED) {
        substitute(s, rows, alpha);
        return;
    }
    int64_t middle = rows.first + round_up(divide_up(length_of(rows), 2), MOST_SUBSTITUTED);
    const struct span halves[] = {{rows.first, middle}, {middle, rows.end}};
    solve(s, halves[s->backward], alpha);
    subtract(s, halves[s->backward], halves[!s->backward], alpha);
    solve(s, halves[!s->backward], 1);
}

static const char *solve_by_cublas(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(trsm, x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, ALPHA, x.a, x.lda, x.c,
                   x.ldc);
}

/* On an H200, cuBLAS was faster for one column and for most complex tiles, and as fast for wide
 * ones. */
static bool gains_by_substitution(struct block c)
{
    enum { MOST_COLUMNS = 1024 };
    return !is_complex(c.type) && c.rows > 0 && c.cols > 1 && c.cols <= MOST_COLUMNS;
}

const char *cuda_trsm(const struct kernel_call *call)
{
    struct system s = {{.call = call},
                       .a = call->with.right ? block_transpose(call->a) : call->a,
                       .c = call->with.right ? block_transpose(call->c) : call->c};
    if (!gains_by_substitution(s.c))
        return solve_by_cublas(call);
    s.backward = (call->with.part == YOKE_UPPER) != s.a.transposed;
    solve(&s, (struct span){0, s.c.rows}, creal(call->with.alpha));
    return sequence_end(&s.steps);
}
