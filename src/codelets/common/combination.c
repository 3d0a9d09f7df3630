/* Turns a kernel call into the plain data that `combine` and `sum` take. */
#include "combination.h"

#include "runtime/task/codelet.h"

#include <complex.h>

static struct stepped stepped_of(struct block block)
{
    return (struct stepped){block.data,
                            block.rows > 1 ? block_step_down(block) : 0,
                            block.cols > 1 ? block_step_across(block) : 0,
                            block.data ? block.stride * element_bytes(block.type) : 0,
                            block.type,
                            block.conjugated};
}

struct combination combination_of(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    return (struct combination){stepped_of(call->a),
                                stepped_of(call->b),
                                stepped_of(call->c),
                                stepped_of(call->d),
                                stepped_of(call->e),
                                {creal(with->alpha), cimag(with->alpha)},
                                {creal(with->beta), cimag(with->beta)},
                                with->join,
                                call->c.rows,
                                call->c.cols,
                                larger(1, call->count),
                                with->top,
                                with->join == JOIN_PICK_ROWS ? call->a.rows : call->a.cols};
}

struct combination combination_over_a(const struct kernel_call *call)
{
    struct combination all = combination_of(call);
    all.rows = call->a.rows;
    all.cols = call->a.cols;
    return all;
}
