/* What the kernels of substitution share. They compute in the matrix's own precision. */
#pragma once

#include "numbers.cuh"

template <typename Value>
constexpr int LARGEST_ORDER = MOST_SUBSTITUTED / (sizeof(Value) == sizeof(double2) ? 2 : 1);

template <typename Real> INLINE Real less_product(Real x, Real a, Real b)
{
    return x - a * b;
}

template <typename Pair> INLINE Pair less_complex_product(Pair x, Pair a, Pair b)
{
    return {x.x - a.x * b.x + a.y * b.y, x.y - a.x * b.y - a.y * b.x};
}

INLINE float2 less_product(float2 x, float2 a, float2 b)
{
    return less_complex_product(x, a, b);
}

INLINE double2 less_product(double2 x, double2 a, double2 b)
{
    return less_complex_product(x, a, b);
}

template <typename Value, yoke_type TYPE> INLINE Value value_of(struct number number)
{
    Value value;
    store(TYPE, &value, 0, number);
    return value;
}

/* Multiplying by a complex 1 would turn an infinity into NaN. */
template <typename Value, yoke_type TYPE> INLINE Value scaled(struct number alpha, Value x)
{
    return alpha.re == 1 && alpha.im == 0 ? x : value_of<Value, TYPE>(alpha) * x;
}

/* The diagonal entry of the thread's row, in the block's item. */
template <yoke_type TYPE> INLINE struct number my_pivot(const struct substitution &s)
{
    const int row = (int)threadIdx.x;
    return row < s.order && !s.unit ? coefficient(&s, TYPE, blockIdx.y, row, row) : number_of(1, 0);
}

template <typename Value, yoke_type TYPE> INLINE Value reciprocal_of(struct number pivot)
{
    return value_of<Value, TYPE>(divided(number_of(1, 0), pivot));
}
