/* Real and complex numbers on the GPU, written alike. A Value is a float, a double, or a pair of
 * either. Arithmetic stays in its precision, since most cards are far slower in FP64. It relies on
 * nvcc's defaults: subnormals are kept, and quotients are correctly rounded. */
#pragma once

#include "common.cuh"

#include <limits>
#include <type_traits>

#define INLINE static __device__ __forceinline__

static const unsigned ALL_LANES = 0xffffffff;

INLINE int my_lane()
{
    return (int)threadIdx.x % WARP;
}

INLINE int my_warp()
{
    return (int)threadIdx.x / WARP;
}

template <typename Value> constexpr bool IS_COMPLEX = !std::is_floating_point_v<Value>;
template <typename Value>
constexpr bool IS_SINGLE = std::is_same_v<Value, float> || std::is_same_v<Value, float2>;
template <typename Value> using Real = std::conditional_t<IS_SINGLE<Value>, float, double>;

/* Normal numbers have exponents from 1 - MOST_EXPONENT to MOST_EXPONENT. */
template <typename Value>
constexpr int MOST_EXPONENT = std::numeric_limits<Real<Value>>::max_exponent - 1;
template <typename Value>
constexpr int FRACTION_BITS = std::numeric_limits<Real<Value>>::digits - 1;

template <typename Value> INLINE Value value_of(Real<Value> re, Real<Value> im = 0)
{
    if constexpr (IS_COMPLEX<Value>)
        return {re, im};
    else
        return re;
}

template <typename Value> INLINE Real<Value> re(Value x)
{
    if constexpr (IS_COMPLEX<Value>)
        return x.x;
    else
        return x;
}

template <typename Value> INLINE Real<Value> im(Value x)
{
    if constexpr (IS_COMPLEX<Value>)
        return x.y;
    else
        return 0;
}

/* A template for float2 and double2 only. */
#define FOR_PAIRS template <typename Pair, typename = decltype(Pair::y)> INLINE

FOR_PAIRS Pair operator+(Pair a, Pair b)
{
    return {a.x + b.x, a.y + b.y};
}
FOR_PAIRS Pair operator-(Pair a, Pair b)
{
    return {a.x - b.x, a.y - b.y};
}
FOR_PAIRS Pair operator-(Pair a, Real<Pair> b)
{
    return {a.x - b, a.y};
}
FOR_PAIRS Pair operator*(Pair a, Real<Pair> b)
{
    return {a.x * b, a.y * b};
}
FOR_PAIRS Pair operator*(Pair a, Pair b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
FOR_PAIRS Pair operator/(Pair a, Real<Pair> b)
{
    return {a.x / b, a.y / b};
}

template <typename Value> INLINE Value conjugated(Value x)
{
    return value_of<Value>(re(x), -im(x));
}

template <typename Value> INLINE Real<Value> squared(Value x)
{
    return IS_COMPLEX<Value> ? re(x) * re(x) + im(x) * im(x) : re(x) * re(x);
}

template <typename Value> INLINE Real<Value> largest_part(Value x)
{
    return IS_COMPLEX<Value> ? fmax(fabs(re(x)), fabs(im(x))) : fabs(re(x));
}

/* The 32 bits that hold the sign and the exponent, and how many of them are fraction. */
template <typename Value> constexpr int HIGH_FRACTION_BITS = FRACTION_BITS<Value> % 32;

template <typename Part> INLINE int high_word(Part x)
{
    return IS_SINGLE<Part> ? __float_as_int((float)x) : __double2hiint(x);
}

/* It is 0 below the normal numbers. */
template <typename Value> INLINE Real<Value> power_of_two(int exponent)
{
    const int high = max(0, exponent + MOST_EXPONENT<Value>) << HIGH_FRACTION_BITS<Value>;
    return IS_SINGLE<Value> ? __int_as_float(high) : (Real<Value>)__hiloint2double(high, 0);
}

/* A power of two that brings x between a half and 1, or as near as one can. It takes no division,
 * which a step of LU would wait for. */
template <typename Value> INLINE Real<Value> scale_for(Value x)
{
    constexpr int most = MOST_EXPONENT<Value>;
    const int biased = high_word(largest_part(x)) >> HIGH_FRACTION_BITS<Value> & (2 * most + 1);
    return power_of_two<Value>(max(1 - most, most - 1 - biased));
}

/* Scaled first, since the square of a tiny or a huge b is out of range. */
FOR_PAIRS Pair operator/(Pair a, Pair b)
{
    const Real<Pair> scale = scale_for(b);
    return a * scale * conjugated(b * scale) / squared(b * scale);
}

template <typename Value> INLINE Value from_lane(Value x, int lane)
{
    if constexpr (IS_COMPLEX<Value>)
        return {from_lane(x.x, lane), from_lane(x.y, lane)};
    else
        return __shfl_sync(ALL_LANES, x, lane);
}

/* Every lane gets the same sum. */
template <typename Value> INLINE Value warp_sum(Value x, int lane)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, lane ^ distance);
    return x;
}

/* A NaN wins, so that it spreads rather than hides under a zero pivot. */
template <typename Value> INLINE Real<Value> pivot_size(Value x)
{
    const Real<Value> size = fabs(re(x)) + fabs(im(x));
    return isnan(size) ? INFINITY : size;
}
