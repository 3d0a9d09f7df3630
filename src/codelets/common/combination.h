/* Element-wise steps on several inputs, and sums of them, for the cores and for CUDA alike. They
 * compute in FP64 whatever the types. */
#pragma once

#include "elements.h"

/* Steps are in elements, and 0 where a row or a column is repeated. */
struct stepped {
    char *data; /* NULL for an input that stands for 1 */
    int64_t down, across, item_bytes;
    yoke_type type;
    bool conjugated;
};

/* c = alpha join(a, b) + beta c. For a sum, entry j of the column c takes the whole of column j. */
struct combination {
    struct stepped a, b, c, alpha_factor, beta_factor;
    struct number alpha, beta;
    enum join join;
    int64_t rows, cols, count;
    int64_t first, length; /* of a's rows or columns, among those that a gather's indices count */
};

ELEMENT_FUNCTION struct number entry_as(yoke_type type, const struct stepped *x, int64_t i,
                                        int64_t j)
{
    if (!x->data)
        return number_of(1, 0);
    const struct number entry = load_any(type, x->data, i * x->down + j * x->across);
    return number_of(entry.re, x->conjugated ? -entry.im : entry.im);
}

ELEMENT_FUNCTION void move_to_item_of(struct stepped *x, int64_t item)
{
    x->data = x->data ? x->data + item * x->item_bytes : x->data;
}

/* A scalar of 0 leaves its factor unread. Real times real is real, even if one is infinite. */
ELEMENT_FUNCTION struct number with_factor(struct number scalar, struct stepped factor,
                                           int64_t item)
{
    move_to_item_of(&factor, item);
    if (is_zero(scalar) || !factor.data)
        return scalar;
    const struct number entry = entry_as(factor.type, &factor, 0, 0);
    return scalar.im == 0 && entry.im == 0 ? number_of(scalar.re * entry.re, 0)
                                           : times(scalar, entry);
}

/* With the factors multiplied into the scalars. */
ELEMENT_FUNCTION struct combination for_item(struct combination all, int64_t item)
{
    move_to_item_of(&all.a, item);
    move_to_item_of(&all.b, item);
    move_to_item_of(&all.c, item);
    all.alpha = with_factor(all.alpha, all.alpha_factor, item);
    all.beta = with_factor(all.beta, all.beta_factor, item);
    return all;
}

ELEMENT_FUNCTION struct number plus(struct number x, struct number y)
{
    return number_of(x.re + y.re, x.im + y.im);
}

/* Smith's method, which squares nothing. */
ELEMENT_FUNCTION struct number over(struct number x, struct number y)
{
    if (y.im == 0)
        return number_of(x.re / y.re, x.im / y.re);
    if (fabs(y.re) < fabs(y.im)) {
        x = number_of(x.im, -x.re);
        y = number_of(y.im, -y.re);
    }
    const double ratio = y.im / y.re, size = y.re + y.im * ratio;
    return number_of((x.re + x.im * ratio) / size, (x.im - x.re * ratio) / size);
}

/* The types and the join are separate arguments so that callers can pass constants. */
ELEMENT_FUNCTION struct number joined(const struct combination *e, enum join join, yoke_type a_type,
                                      yoke_type b_type, int64_t i, int64_t j)
{
    const struct number a = entry_as(a_type, &e->a, i, j);
    return join == JOIN_NONE    ? a
           : join == JOIN_TIMES ? times(entry_as(b_type, &e->b, i, j), a)
                                : over(a, entry_as(b_type, &e->b, i, j));
}

/* Adds beta times the old entry, which is not read if beta is 0. */
ELEMENT_FUNCTION void put_in_c(const struct combination *e, yoke_type type, int64_t i, int64_t j,
                               struct number value)
{
    const int64_t at = i * e->c.down + j * e->c.across;
    if (!is_zero(e->beta))
        value = plus(value, times(e->beta, load(type, e->c.data, at)));
    store(type, e->c.data, at, value);
}

/* An index that lies outside a is another call's. */
ELEMENT_FUNCTION void gather_element(const struct combination *e, int64_t i, int64_t j)
{
    const double index = entry_as(e->b.type, &e->b, i, j).re - 1 - (double)e->first;
    const bool of_rows = e->join == JOIN_PICK_ROWS;
    if (index >= 0 && index < (double)e->length)
        put_in_c(
            e, e->c.type, i, j,
            entry_as(e->a.type, &e->a, of_rows ? (int64_t)index : i, of_rows ? j : (int64_t)index));
}

ELEMENT_FUNCTION void combine_as(const struct combination *e, enum join join, yoke_type a_type,
                                 yoke_type b_type, yoke_type c_type, int64_t i, int64_t j)
{
    if (join == JOIN_PICK_ROWS || join == JOIN_PICK_COLS)
        gather_element(e, i, j);
    else
        put_in_c(e, c_type, i, j,
                 is_zero(e->alpha) ? e->alpha
                                   : times(e->alpha, joined(e, join, a_type, b_type, i, j)));
}

ELEMENT_FUNCTION void combine_element(const struct combination *e, int64_t i, int64_t j)
{
    combine_as(e, e->join, e->a.type, e->b.type, e->c.type, i, j);
}

ELEMENT_FUNCTION struct number term_of(const struct combination *e, int64_t i, int64_t j)
{
    return joined(e, e->join, e->a.type, e->b.type, i, j);
}

#ifndef __CUDACC__
/* d and e are the factors. The sizes are c's, or for the second a's. */
struct combination combination_of(const struct kernel_call *call);
struct combination combination_over_a(const struct kernel_call *call);
#endif
