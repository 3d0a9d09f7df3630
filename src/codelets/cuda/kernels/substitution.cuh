/* What the kernels of substitution share. They compute in the matrix's own precision. */
#pragma once

#include "numbers.cuh"

template <typename Value>
constexpr int LARGEST_ORDER = MOST_SUBSTITUTED / (sizeof(Value) == sizeof(double2) ? 2 : 1);

template <typename Value> INLINE Value less_product(Value x, Value a, Value b)
{
    if constexpr (IS_COMPLEX<Value>)
        return {x.x - a.x * b.x + a.y * b.y, x.y - a.x * b.y - a.y * b.x};
    else
        return x - a * b;
}

/* Multiplying by a complex 1 would turn an infinity into NaN. */
template <typename Value> INLINE Value scaled(struct number alpha, Value x)
{
    const Value factor = value_of<Value>((Real<Value>)alpha.re, (Real<Value>)alpha.im);
    return re(factor) == 1 && im(factor) == 0 ? x : factor * x;
}

/* It is right for every pivot. */
template <typename Value> INLINE Value quotient(Value x, Value pivot)
{
    if constexpr (IS_SINGLE<Value>) { /* `divided` computes in FP64 */
        return im(pivot) == 0 ? x / re(pivot) : x / pivot;
    } else {
        const struct number q = divided(number_of(re(x), im(x)), number_of(re(pivot), im(pivot)));
        return value_of<Value>(q.re, q.im);
    }
}

template <typename Value> INLINE Value pivot_at(const struct substitution &s, int64_t item, int row)
{
    const Value pivot = ((const Value *)s.a)[item * s.a_stride + row * (s.a_down + s.a_across)];
    return s.conjugated ? conjugated(pivot) : pivot;
}

/* The diagonal entry of the thread's row, in the block's item. */
template <typename Value> INLINE Value my_pivot(const struct substitution &s)
{
    const int row = (int)threadIdx.x;
    return row < s.order && !s.unit ? pivot_at<Value>(s, blockIdx.y, row) : value_of<Value>(1);
}

/* is_extreme for the block's pivots, in their own precision. */
template <yoke_type TYPE, typename Value> INLINE bool any_is_extreme(Value pivot)
{
    const Real<Value> most = (Real<Value>)extreme_size(TYPE),
                      size = fabs(re(pivot)) + fabs(im(pivot));
    return __syncthreads_or(size < 1 / most || size > most);
}
