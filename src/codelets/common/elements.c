/* Turns a kernel call into the plain data that the element-wise kernels take. */
#include "elements.h"
#include "runtime/base/base.h"
#include "runtime/base/types.h"
#include "runtime/task/block.h"
#include "runtime/task/codelet.h"

#include <complex.h>

struct elementwise elementwise_of(const struct kernel_call *call)
{
    const struct block *a = &call->a, *c = &call->c;
    const struct parameters *with = &call->with;
    return (struct elementwise){.a = a->data,
                                .c = c->data,
                                .a_down = block_step_down(*a),
                                .a_across = block_step_across(*a),
                                .ldc = c->ld,
                                .rows = c->rows,
                                .cols = c->cols,
                                .a_type = a->data ? a->type : c->type,
                                .c_type = c->type,
                                .alpha = {creal(with->alpha), cimag(with->alpha)},
                                .beta = {creal(with->beta), cimag(with->beta)},
                                .part = with->part,
                                .diagonal = with->row - with->col,
                                .conjugated = a->conjugated,
                                .real_diagonal = with->hermitian,
                                .fold = with->fold,
                                .map = with->map,
                                .flaw = with->flaw,
                                .row = with->row,
                                .top = with->top,
                                .row_count = with->rows,
                                .backward = with->backward,
                                .count = larger(1, call->count),
                                .a_bytes = a->stride * element_bytes(a->type),
                                .c_bytes = c->stride * element_bytes(c->type),
                                .only_failed = with->only_failed ? call->info : NULL};
}

struct elementwise elementwise_over_a(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    e.rows = call->a.rows;
    e.cols = call->a.cols;
    return e;
}
