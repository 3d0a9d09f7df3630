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

static inline double squared_magnitude(double complex x)
{
    return creal(x) * creal(x) + cimag(x) * cimag(x);
}

static inline double complex mirrored(double complex x, bool hermitian)
{
    return hermitian ? conj(x) : x;
}

/* Unlike C's product, it keeps a real number real even beside an infinity. */
static inline double complex product_of(double complex factor, double complex x)
{
    struct number product =
        times(number_of(creal(factor), cimag(factor)), number_of(creal(x), cimag(x)));
    return CMPLX(product.re, product.im);
}

static inline double complex quotient_of(double complex x, double complex divisor)
{
    return cimag(divisor) == 0 ? x / creal(divisor) : x / divisor;
}

/* A scalar in any type, as BLAS and LAPACK take it. */
struct typed_scalar {
    union {
        float singles[2];
        double doubles[2];
    };
};

static inline struct typed_scalar typed(yoke_type type, double complex value)
{
    struct typed_scalar scalar = {0};
    store(type, &scalar, 0, number_of(creal(value), cimag(value)));
    return scalar;
}

static inline double complex value_of(yoke_type type, const struct typed_scalar *scalar)
{
    struct number x = load(type, scalar, 0);
    return CMPLX(x.re, x.im);
}
