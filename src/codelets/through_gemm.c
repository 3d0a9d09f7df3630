/* Each writes its square operand or result out in full. */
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
