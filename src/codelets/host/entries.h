/* Single entries of a block in host memory, in any type and form. */
#pragma once

#include "codelets/common/elements.h"
#include "runtime/task/block.h"

#include <complex.h>

static inline int64_t offset_of(struct block block, int64_t i, int64_t j)
{
    return i * block_step_down(block) + j * block_step_across(block);
}

static inline double complex entry_at(struct block block, int64_t i, int64_t j)
{
    struct number x = load_any(block.type, block.data, offset_of(block, i, j));
    return CMPLX(x.re, block.conjugated ? -x.im : x.im);
}

static inline void set_entry(struct block block, int64_t i, int64_t j, double complex value)
{
    store_any(block.type, block.data, offset_of(block, i, j),
              number_of(creal(value), cimag(value)));
}

static inline bool is_finite_number(double complex x)
{
    return isfinite(creal(x)) && isfinite(cimag(x));
}
