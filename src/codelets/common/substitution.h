/* Substitution that is right for every pivot, compiled for the cores and for CUDA alike. The fast
 * kernels multiply by a pivot's reciprocal, and leave extreme pivots to this. */
#pragma once

#include "elements.h"

/* c = alpha inverse(a) c for a lower triangle. Steps are in elements, and may be negative. */
struct substitution {
    yoke_type type;
    const void *a;
    void *c;
    int64_t a_down, a_across, c_down, c_across;
    int order, sides; /* c's rows and columns */
    struct number alpha;
    bool unit, conjugated;
    int64_t count, a_stride, c_stride; /* of the items */
};

ELEMENT_FUNCTION double extreme_size(yoke_type type)
{
    return type == YOKE_F32    ? 0x1p120
           : type == YOKE_F64  ? 0x1p1000
           : type == YOKE_CF32 ? 0x1p60
                               : 0x1p500;
}

/* Whether its reciprocal, or if it is complex its squared modulus, is near the end of the range. */
ELEMENT_FUNCTION bool is_extreme(yoke_type type, struct number pivot)
{
    const double most = extreme_size(type), size = fabs(pivot.re) + fabs(pivot.im);
    return size < 1 / most || size > most;
}

/* Smith's method, scaled so that its sums neither overflow nor lose digits to underflow. */
ELEMENT_FUNCTION struct number divided(struct number x, struct number by)
{
    if (by.im == 0)
        return number_of(x.re / by.re, x.im / by.re);
    if (fabs(by.re) < fabs(by.im)) { /* both times -i */
        x = number_of(x.im, -x.re);
        by = number_of(by.im, -by.re);
    }
    const double scale = fabs(by.re) < 0x1p-60 ? 0x1p60 : fabs(by.re) > 0x1p60 ? 0.25 : 1;
    x = times(number_of(scale, 0), x);
    by = times(number_of(scale, 0), by);
    const double ratio = by.im / by.re, divisor = by.re + by.im * ratio;
    return number_of((x.re + x.im * ratio) / divisor, (x.im - x.re * ratio) / divisor);
}

/* The type is a separate argument so that callers can pass a constant. */
ELEMENT_FUNCTION struct number coefficient(const struct substitution *s, yoke_type type,
                                           int64_t item, int i, int k)
{
    struct number x = load(type, s->a, item * s->a_stride + i * s->a_down + k * s->a_across);
    return number_of(x.re, s->conjugated ? -x.im : x.im);
}

ELEMENT_FUNCTION void substitute_by_division(const struct substitution *s, yoke_type type,
                                             int64_t item, int side)
{
    const int64_t top = item * s->c_stride + side * s->c_across;
    for (int i = 0; i < s->order; i++) {
        struct number x = times(s->alpha, load(type, s->c, top + i * s->c_down));
        for (int k = 0; k < i; k++) {
            struct number term =
                times(coefficient(s, type, item, i, k), load(type, s->c, top + k * s->c_down));
            x = number_of(x.re - term.re, x.im - term.im);
        }
        store(type, s->c, top + i * s->c_down,
              s->unit ? x : divided(x, coefficient(s, type, item, i, i)));
    }
}

#ifndef __CUDACC__
/* For a leaf call of trsm_through_gemm. */
struct substitution substitution_of(const struct kernel_call *call);
#endif
