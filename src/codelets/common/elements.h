/* The arithmetic of the element-wise kernels, compiled for the cores and for CUDA alike. It is done
 * in FP64 whatever the type. */
#pragma once

#include "runtime/base/types.h"
#include "runtime/matrix/parameters.h"

#include <math.h>

#ifdef __CUDACC__
#define ELEMENT_FUNCTION static __device__ __forceinline__
#else
#define ELEMENT_FUNCTION static inline __attribute__((always_inline))
#endif

struct number {
    double re, im;
};

/* A kernel call as plain data. Element (i, j) of a is at i * a_down + j * a_across. */
struct elementwise {
    const void *a;
    void *c;
    int64_t a_down, a_across, ldc;
    int64_t rows, cols; /* of a for a fold or a scan, else of c */
    yoke_type a_type, c_type;
    struct number alpha, beta;
    yoke_uplo part;
    int64_t diagonal; /* (i, j) is on it if i + diagonal == j */
    bool conjugated, real_diagonal, fills;
    enum fold fold;
    enum map map;
    enum flaw flaw;
    int64_t row, top, row_count; /* with.row, with.top and with.rows */
    bool backward;
    int64_t count, a_bytes, c_bytes; /* of the items, and from one to the next */
    const struct kernel_info *only_failed;
};

ELEMENT_FUNCTION struct elementwise in_item(struct elementwise e, int64_t item)
{
    e.a = e.a ? (const char *)e.a + item * e.a_bytes : e.a;
    e.c = (char *)e.c + item * e.c_bytes;
    return e;
}

ELEMENT_FUNCTION struct number number_of(double re, double im)
{
    struct number number = {re, im};
    return number;
}

ELEMENT_FUNCTION struct number load(yoke_type type, const void *data, int64_t at)
{
    const float *singles = (const float *)data;
    const double *doubles = (const double *)data;
    return type == YOKE_F32    ? number_of(singles[at], 0)
           : type == YOKE_F64  ? number_of(doubles[at], 0)
           : type == YOKE_CF32 ? number_of(singles[2 * at], singles[2 * at + 1])
                               : number_of(doubles[2 * at], doubles[2 * at + 1]);
}

ELEMENT_FUNCTION void store(yoke_type type, void *data, int64_t at, struct number value)
{
    float *singles = (float *)data;
    double *doubles = (double *)data;
    if (type == YOKE_F32) {
        singles[at] = (float)value.re;
    } else if (type == YOKE_F64) {
        doubles[at] = value.re;
    } else if (type == YOKE_CF32) {
        singles[2 * at] = (float)value.re;
        singles[2 * at + 1] = (float)value.im;
    } else {
        doubles[2 * at] = value.re;
        doubles[2 * at + 1] = value.im;
    }
}

/* Exact for every index that can be valid. */
ELEMENT_FUNCTION struct number load_any(yoke_type type, const void *data, int64_t at)
{
    return type == YOKE_I32   ? number_of(((const int32_t *)data)[at], 0)
           : type == YOKE_I64 ? number_of((double)((const int64_t *)data)[at], 0)
                              : load(type, data, at);
}

ELEMENT_FUNCTION void store_any(yoke_type type, void *data, int64_t at, struct number value)
{
    if (type == YOKE_I32)
        ((int32_t *)data)[at] = (int32_t)value.re;
    else if (type == YOKE_I64)
        ((int64_t *)data)[at] = (int64_t)value.re;
    else
        store(type, data, at, value);
}

ELEMENT_FUNCTION bool is_zero(struct number x)
{
    return x.re == 0 && x.im == 0;
}

/* A real factor scales each part by itself, so that a copy keeps infinities. */
ELEMENT_FUNCTION struct number times(struct number factor, struct number x)
{
    return factor.im == 0 ? number_of(factor.re * x.re, factor.re * x.im)
                          : number_of(factor.re * x.re - factor.im * x.im,
                                      factor.re * x.im + factor.im * x.re);
}

/* The rows of column j that lie in the part: from first_row up to, but without, end_row. */
ELEMENT_FUNCTION int64_t first_row(const struct elementwise *e, int64_t j)
{
    return e->part == YOKE_LOWER && j > e->diagonal ? j - e->diagonal : 0;
}

ELEMENT_FUNCTION int64_t end_row(const struct elementwise *e, int64_t j)
{
    return e->part == YOKE_UPPER && j - e->diagonal < e->rows ? j - e->diagonal + 1 : e->rows;
}

/* The types are separate arguments so that callers can pass constants. An operand with a zero
 * factor is not read. */
ELEMENT_FUNCTION void update_element(const struct elementwise *e, yoke_type a_type,
                                     yoke_type c_type, int64_t i, int64_t j)
{
    bool on_diagonal = i + e->diagonal == j;
    struct number value = number_of(0, 0);
    if (e->fills) {
        value = on_diagonal ? e->beta : e->alpha;
    } else {
        if (!is_zero(e->alpha)) {
            struct number a = load(a_type, e->a, i * e->a_down + j * e->a_across);
            value = times(e->alpha, number_of(a.re, e->conjugated ? -a.im : a.im));
        }
        if (!is_zero(e->beta)) {
            struct number c = times(e->beta, load(c_type, e->c, i + j * e->ldc));
            value = number_of(value.re + c.re, value.im + c.im);
        }
        if (on_diagonal && e->real_diagonal)
            value.im = 0;
    }
    store(c_type, e->c, i + j * e->ldc, value);
}

/* hypot neither overflows nor underflows, but it lets an infinity hide a NaN. */
ELEMENT_FUNCTION double fold_two(enum fold fold, double x, double y)
{
    if (fold == FOLD_SUM || isnan(x) || isnan(y))
        return x + y;
    return fold == FOLD_MAX ? (x > y ? x : y) : hypot(x, y);
}

ELEMENT_FUNCTION double magnitude(yoke_type type, struct number x)
{
    return !is_complex(type) ? fabs(x.re) : fold_two(FOLD_ROOT_SUM_SQUARES, x.re, x.im);
}

ELEMENT_FUNCTION struct number entry_to_fold(const struct elementwise *e, yoke_type type, int64_t i,
                                             int64_t j)
{
    if (i < first_row(e, j) || i >= end_row(e, j))
        return number_of(0, 0);
    struct number x = load(type, e->a, i * e->a_down + j * e->a_across);
    return number_of(x.re, e->real_diagonal && i + e->diagonal == j ? 0 : x.im);
}

/* Folds every step-th element of row i of a, from column `first` on. */
ELEMENT_FUNCTION double fold_row(const struct elementwise *e, yoke_type type, int64_t i,
                                 int64_t first, int64_t step)
{
    double total = 0;
    if (e->fold == FOLD_ROOT_SUM_SQUARES) { /* plain squares, unless they leave the safe range */
        for (int64_t j = first; j < e->cols; j += step) {
            struct number x = entry_to_fold(e, type, i, j);
            total += x.re * x.re + x.im * x.im;
        }
        if (total > 1e-250 && total < 1e300)
            return sqrt(total);
        total = 0;
    }
    for (int64_t j = first; j < e->cols; j += step)
        total = fold_two(e->fold, total, magnitude(type, entry_to_fold(e, type, i, j)));
    return total;
}

ELEMENT_FUNCTION struct number entry_of_a(const struct elementwise *e, int64_t i, int64_t j)
{
    return load_any(e->a_type, e->a, i * e->a_down + j * e->a_across);
}

/* MAP_NORMALIZE skips a matrix whose largest magnitude is 0 or near 1. */
ELEMENT_FUNCTION bool changes_nothing(const struct elementwise *e)
{
    double largest = e->map == MAP_NORMALIZE ? entry_of_a(e, 0, 0).re : NAN;
    return largest == 0 || (largest >= 0x1p-10 && largest < 0x1p11);
}

/* A matrix that is not finite becomes zero, since a batch goes on computing its failed items. */
ELEMENT_FUNCTION struct number normalized(const struct elementwise *e, struct number x)
{
    double largest = entry_of_a(e, 0, 0).re;
    if (!isfinite(largest))
        return number_of(0, 0);
    int exponent = e->backward ? ilogb(largest) : -ilogb(largest);
    return number_of(ldexp(x.re, exponent), ldexp(x.im, exponent));
}

ELEMENT_FUNCTION struct number logarithm_of(struct number x)
{
    const double half_turns = x.im == 0 ? x.re < 0 : atan2(x.im, x.re) / M_PI;
    return number_of(log(fold_two(FOLD_ROOT_SUM_SQUARES, x.re, x.im)), half_turns);
}

ELEMENT_FUNCTION struct number sign_of(double logarithm, double half_turns)
{
    if (isnan(logarithm) || logarithm == -INFINITY)
        return number_of(isnan(logarithm) ? logarithm : 0, 0);
    const double angle = remainder(half_turns, 2.0);
    return number_of(cos(angle * M_PI), fabs(angle) == 1 ? 0 : sin(angle * M_PI));
}

ELEMENT_FUNCTION void map_element(const struct elementwise *e, int64_t i, int64_t j)
{
    struct number value;
    if (e->map == MAP_ADD_ROW)
        value = number_of((e->a ? entry_of_a(e, i, j).re : 0) + (double)e->row, 0);
    else if (e->map == MAP_TIMES_DIAGONAL)
        value = times(entry_of_a(e, j, j), entry_of_a(e, i, j));
    else if (e->map == MAP_NORMALIZE)
        value = normalized(e, load(e->c_type, e->c, i + j * e->ldc));
    else if (e->map == MAP_LOGARITHM)
        value = logarithm_of(entry_of_a(e, i, j));
    else if (e->map == MAP_COUNT_SWAPS) {
        value = load(e->c_type, e->c, i + j * e->ldc);
        value.im += entry_of_a(e, i, j).re != (double)(e->row + i + 1);
    } else if (e->map == MAP_SIGN)
        value = sign_of(entry_of_a(e, i, j).re, e->alpha.re * entry_of_a(e, i, j).im);
    else
        value = times(number_of(e->alpha.re * copysign(1.0, entry_of_a(e, i, i).re), 0),
                      load(e->c_type, e->c, i + j * e->ldc));
    store_any(e->c_type, e->c, i + j * e->ldc, value);
}

ELEMENT_FUNCTION bool has_flaw(const struct elementwise *e, int64_t i)
{
    struct number x = entry_of_a(e, i, 0);
    if (e->flaw == FLAW_OUTSIDE_ROWS)
        return x.re < 1 || x.re > (double)e->row_count;
    if (e->flaw == FLAW_NOT_FINITE)
        return !isfinite(x.re);
    if (e->flaw == FLAW_NOT_BELOW_ONE)
        return !(x.re < 1);
    return e->flaw == FLAW_NAN ? isnan(x.re) : is_zero(x);
}

/* Swap i exchanges row e->row + i with this row. */
ELEMENT_FUNCTION int64_t swap_partner(const struct elementwise *e, int64_t i)
{
    return (int64_t)entry_of_a(e, i, 0).re - 1 - e->top;
}

#ifndef __CUDACC__
/* Calls an ELEMENT_FUNCTION with the type as a constant, so that its loops have no branch on it. */
#define WITH_CONSTANT_TYPE(type, function, ...)                                                    \
    ((type) == YOKE_F32    ? function(YOKE_F32, __VA_ARGS__)                                       \
     : (type) == YOKE_F64  ? function(YOKE_F64, __VA_ARGS__)                                       \
     : (type) == YOKE_CF32 ? function(YOKE_CF32, __VA_ARGS__)                                      \
                           : function(YOKE_CF64, __VA_ARGS__))

struct kernel_call;
struct elementwise elementwise_of(const struct kernel_call *call);
struct elementwise elementwise_over_a(const struct kernel_call *call);
#endif
