/* The products expand their triangle to a full square. The solve recurses on halves. */
#include "through_gemm.h"

#include "sequence.h"

#include <complex.h>

static struct block mirror_of(struct block block, bool hermitian)
{
    return hermitian ? block_adjoint(block) : block_transpose(block);
}

static void multiply_from_side(struct sequence *s, struct block square, struct block b,
                               yoke_scalar beta)
{
    const struct kernel_call *call = s->call;
    bool right = call->with.right;
    sequence_gemm(s, call->with.alpha, right ? b : square, right ? square : b, beta, call->c);
}

const char *symm_through_gemm(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    struct sequence s = {.call = call};
    struct block full = sequence_workspace(&s, call->a.type, call->a.rows, call->a.rows);
    sequence_copy(&s, flip(with->part), mirror_of(call->a, with->hermitian), full);
    sequence_add(&s, (struct parameters){1, .part = with->part, .hermitian = with->hermitian},
                 call->a, full);
    multiply_from_side(&s, full, call->b, with->beta);
    return sequence_end(&s);
}

const char *rank_update_through_gemm(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    struct block a = call->a, b = call->b.data ? call->b : a;
    struct sequence s = {.call = call};
    struct block full = sequence_workspace(&s, a.type, a.rows, a.rows);
    sequence_gemm(&s, with->alpha, a, mirror_of(b, with->hermitian), 0, full);
    if (call->b.data)
        sequence_gemm(&s, with->hermitian ? conj(with->alpha) : with->alpha, b,
                      mirror_of(a, with->hermitian), 1, full);
    sequence_add(&s, (struct parameters){1, with->beta, with->part, .hermitian = with->hermitian},
                 full, call->c);
    return sequence_end(&s);
}

const char *trmm_through_gemm(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    struct sequence s = {.call = call};
    struct block stored = call->a;
    stored.transposed = stored.conjugated = false;
    struct block full = sequence_copy_of(&s, stored);
    if (with->unit)
        sequence_run(&s, kernels_of(call)->fill, (struct blocks){.c = full},
                     (struct parameters){.beta = 1, .part = flip(with->part)});
    else
        sequence_clear(&s, flip(with->part), false, full);
    full.transposed = call->a.transposed;
    full.conjugated = call->a.conjugated;
    multiply_from_side(&s, full, sequence_copy_of(&s, call->c), 0);
    return sequence_end(&s);
}

/* c = beta c - a b, where c may be transposed. */
static void subtract_product(struct sequence *s, struct block a, struct block b, yoke_scalar beta,
                             struct block c)
{
    if (c.transposed)
        sequence_gemm(s, -1, block_transpose(b), block_transpose(a), beta, block_transpose(c));
    else
        sequence_gemm(s, -1, a, b, beta, c);
}

struct leaves {
    kernel *solve;
    int64_t order;
};

static void solve_by_halves(struct sequence *s, struct leaves leaves, struct parameters with,
                            struct block a, struct block c)
{
    if (a.rows <= leaves.order) {
        sequence_run(s, leaves.solve, (struct blocks){.a = a, .c = c}, with);
        return;
    }
    const int64_t early = round_up(divide_up(a.rows, 2), leaves.order), late = a.rows - early;
    const int64_t first = with.part == YOKE_LOWER ? 0 : late;
    const int64_t second = with.part == YOKE_LOWER ? early : 0;
    struct block solved = block_part(c, first, 0, early, c.cols);
    struct block rest = block_part(c, second, 0, late, c.cols);
    solve_by_halves(s, leaves, with, block_part(a, first, first, early, early), solved);
    subtract_product(s, block_part(a, second, first, late, early), solved, with.alpha, rest);
    with.alpha = 1;
    solve_by_halves(s, leaves, with, block_part(a, second, second, late, late), rest);
}

const char *trsm_through_gemm(const struct kernel_call *call, kernel *leaf, int64_t order)
{
    struct sequence s = {.call = call};
    struct parameters with = call->with;
    struct block a = with.right ? block_transpose(call->a) : call->a;
    struct block c = with.right ? block_transpose(call->c) : call->c;
    with.part = a.transposed ? flip(with.part) : with.part;
    if (c.rows > 0 && c.cols > 0)
        solve_by_halves(&s, (struct leaves){leaf, order}, with, a, c);
    return sequence_end(&s);
}
