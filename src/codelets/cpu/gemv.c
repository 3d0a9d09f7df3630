/* gemv on a work-sharing group of cores. It splits the outputs or, if those are few, the terms,
 * whose partial sums are added at the end. */
#include "memory_bound.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "runtime/sched/work_group.h"

#include <cblas.h>
#include <complex.h>
#include <limits.h>

struct product {
    struct block a, x, sums; /* a column of sums for each slice of the terms */
    int64_t slices;
};

static blasint step_of(struct block column)
{
    return (blasint)block_step_down(column);
}

/* y = alpha a x + beta y */
static void multiply(yoke_scalar alpha, struct block a, struct block x, yoke_scalar beta,
                     struct block y)
{
    const float _Complex single_alpha = (float _Complex)alpha, single_beta = (float _Complex)beta;
    CBLAS_TRANSPOSE trans = a.transposed   ? a.conjugated ? CblasConjTrans : CblasTrans
                            : a.conjugated ? CblasConjNoTrans
                                           : CblasNoTrans;
    a = block_as_stored(a);
    for (int64_t i = 0; beta == 0 && i < y.rows; i++) /* some OpenBLAS kernels would keep NaN */
        store(y.type, y.data, i * step_of(y), number_of(0, 0));
#define GEMV(letter, alpha, beta)                                                                  \
    cblas_##letter##gemv(CblasColMajor, trans, (blasint)a.rows, (blasint)a.cols, alpha,            \
                         (const void *)a.data, (blasint)a.ld, (const void *)x.data, step_of(x),    \
                         beta, (void *)y.data, step_of(y))
    if (a.type == YOKE_F32)
        GEMV(s, crealf(single_alpha), crealf(single_beta));
    else if (a.type == YOKE_F64)
        GEMV(d, creal(alpha), creal(beta));
    else if (a.type == YOKE_CF32)
        GEMV(c, &single_alpha, &single_beta);
    else
        GEMV(z, &alpha, &beta);
#undef GEMV
}

static void multiply_slice(void *context, int64_t slice)
{
    const struct product *p = context;
    bool by_terms = p->sums.cols > 1;
    int64_t length = by_terms ? p->a.cols : p->a.rows;
    int64_t first = slice * length / p->slices, count = (slice + 1) * length / p->slices - first;
    struct block a = by_terms ? block_part(p->a, 0, first, p->a.rows, count)
                              : block_part(p->a, first, 0, count, p->a.cols);
    multiply(1, a, block_part(p->x, by_terms ? first : 0, 0, a.cols, 1), 0,
             block_part(p->sums, by_terms ? 0 : first, by_terms ? slice : 0, a.rows, 1));
}

const char *cpu_gemv(const struct kernel_call *call)
{
    enum { LEAST_OUTPUTS = 256 };
    struct sequence s = {.call = call};
    struct block a = call->a;
    struct product p = {
        a,
        .slices = larger(1, smaller(call->cores, a.rows * a.cols * element_bytes(a.type) / MIB))};
    /* OpenBLAS reads past the end of a complex x, which must therefore be a copy. */
    if (p.slices == 1 && !is_complex(a.type) && larger(call->b.ld, call->c.ld) <= INT_MAX) {
        multiply(call->with.alpha, a, call->b, call->with.beta, call->c);
        return NULL;
    }
    p.x = sequence_copy_of(&s, call->b);
    bool by_terms = a.rows < a.cols && a.rows < LEAST_OUTPUTS * p.slices;
    p.sums = sequence_workspace(&s, a.type, a.rows, by_terms ? p.slices : 1);
    if (!s.error)
        work_group_run(call->op, call->cores, p.slices, multiply_slice, &p);
    struct parameters with = call->with;
    for (int64_t k = 0; k < p.sums.cols; k++, with.beta = 1)
        sequence_add(&s, with, block_part(p.sums, 0, k, a.rows, 1), call->c);
    return sequence_end(&s);
}
