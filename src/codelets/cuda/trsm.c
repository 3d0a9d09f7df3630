/* Triangular solves on the GPU. cuBLAS's multiply by the pivots' reciprocals, which may be out of
 * range, and the host cannot look at the pivots without stalling the stream. */
#include "table.h"

#include "codelets/common/through_gemm.h"
#include "codelets/cuda/kernels/launches.h"

static const char *substitute(const struct kernel_call *call)
{
    enum { MOST_ALONE = 32 };
    const struct substitution s = substitution_of(call);
    return (s.sides * s.count <= MOST_ALONE ? launch_trsv : launch_substitution)(s, call->stream);
}

/* With few right-hand sides, launch latency dominates. With many, more work should go to gemm. */
static int64_t leaf_order(const struct kernel_call *call)
{
    enum { SMALL = 32 };
    if (call->count > 1 && call->a.rows <= 2L * SMALL)
        return SMALL;
    const int64_t sides = call->with.right ? call->c.rows : call->c.cols;
    const bool few = has_few_sides(sides, larger(1, call->count));
    return few && call->c.type != YOKE_CF64 ? MOST_SUBSTITUTED : MOST_SUBSTITUTED / 2;
}

const char *cuda_trsm(const struct kernel_call *call)
{
    return trsm_through_gemm(call, substitute, leaf_order(call));
}
