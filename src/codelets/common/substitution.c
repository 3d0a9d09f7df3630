/* Turns a kernel call into the plain data that substitution takes. */
#include "substitution.h"
#include "runtime/base/base.h"
#include "runtime/task/block.h"
#include "runtime/task/codelet.h"

#include <complex.h>

/* An upper triangle is a lower one when it is read from its end. */
struct substitution substitution_of(const struct kernel_call *call)
{
    const struct block a = call->a, c = call->c;
    const int64_t sign = call->with.part == YOKE_UPPER ? -1 : 1, tip = sign < 0 ? c.rows - 1 : 0;
    return (struct substitution){.type = c.type,
                                 .a = block_part(a, tip, tip, 1, 1).data,
                                 .c = block_part(c, tip, 0, 1, 1).data,
                                 .a_down = sign * block_step_down(a),
                                 .a_across = sign * block_step_across(a),
                                 .c_down = sign * block_step_down(c),
                                 .c_across = block_step_across(c),
                                 .order = (int)c.rows,
                                 .sides = (int)c.cols,
                                 .alpha = {creal(call->with.alpha), cimag(call->with.alpha)},
                                 .unit = call->with.unit,
                                 .conjugated = a.conjugated,
                                 .count = larger(1, call->count),
                                 .a_stride = a.stride,
                                 .c_stride = c.stride};
}
