/* A matrix times a vector, on a team of cores. Slices take some of the outputs each; or, where
 * those are few, some of the terms, and their sums are added at the end. */
#include "cpu_products.h"

#include "runtime/team.h"
#include "sequence.h"

#include <cblas.h>
#include <string.h>

struct product {
    struct block a, x, sums; /* a column of sums for each slice of the terms */
    int64_t slices;
};

/* y += a x, for vectors in one piece. */
static void add_product(struct block a, const void *x, void *y)
{
    const float _Complex single_one = 1;
    const double _Complex double_one = 1;
    CBLAS_TRANSPOSE trans = a.transposed   ? a.conjugated ? CblasConjTrans : CblasTrans
                            : a.conjugated ? CblasConjNoTrans
                                           : CblasNoTrans;
    blasint m = (blasint)(a.transposed ? a.cols : a.rows),
            n = (blasint)(a.transposed ? a.rows : a.cols);
#define GEMV(letter, one)                                                                          \
    cblas_##letter##gemv(CblasColMajor, trans, m, n, one, (const void *)a.data, (blasint)a.ld, x,  \
                         1, one, y, 1)
    if (a.type == YOKE_F32)
        GEMV(s, 1);
    else if (a.type == YOKE_F64)
        GEMV(d, 1);
    else if (a.type == YOKE_CF32)
        GEMV(c, &single_one);
    else
        GEMV(z, &double_one);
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
    char *y = block_part(p->sums, by_terms ? 0 : first, by_terms ? slice : 0, 1, 1).data;
    memset(y, 0, a.rows * element_bytes(a.type));
    add_product(a, block_part(p->x, by_terms ? first : 0, 0, 1, 1).data, y);
}

const char *cpu_gemv(const struct kernel_call *call)
{
    enum { LEAST_OUTPUTS = 256 };
    struct sequence s = {.call = call};
    struct block a = call->a;
    /* x is copied, since OpenBLAS reads past the end of a complex one. */
    struct product p = {a, .x = sequence_copy_of(&s, call->b)};
    p.slices = larger(1, smaller(call->cores, a.rows * a.cols * element_bytes(a.type) / MIB));
    bool by_terms = a.rows < a.cols && a.rows < LEAST_OUTPUTS * p.slices;
    p.sums = sequence_workspace(&s, a.type, a.rows, by_terms ? p.slices : 1);
    if (!s.error)
        team_run(call, p.slices, multiply_slice, &p);
    struct parameters with = call->with;
    for (int64_t k = 0; k < p.sums.cols; k++, with.beta = 1)
        sequence_add(&s, with, block_part(p.sums, 0, k, a.rows, 1), call->c);
    return sequence_end(&s);
}
