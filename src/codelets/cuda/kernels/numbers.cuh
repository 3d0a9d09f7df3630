/* Real and complex numbers on the GPU, written alike. The factorizations widen them to FP64. */
#pragma once

#include "common.cuh"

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

INLINE double widen(float x)
{
    return x;
}
INLINE double widen(double x)
{
    return x;
}
INLINE double2 widen(float2 x)
{
    return {x.x, x.y};
}
INLINE double2 widen(double2 x)
{
    return x;
}
template <typename Stored> using Wide = decltype(widen(Stored()));

INLINE void put(float &to, double x)
{
    to = (float)x;
}
INLINE void put(double &to, double x)
{
    to = x;
}
INLINE void put(float2 &to, double2 x)
{
    to = {(float)x.x, (float)x.y};
}
INLINE void put(double2 &to, double2 x)
{
    to = x;
}
INLINE void put(float2 &to, double x)
{
    to = {(float)x, 0};
}
INLINE void put(double2 &to, double x)
{
    to = {x, 0};
}

template <typename Value> INLINE Value from_real(double x)
{
    Value value;
    put(value, x);
    return value;
}

INLINE double2 operator+(double2 a, double2 b)
{
    return {a.x + b.x, a.y + b.y};
}
INLINE double2 operator-(double2 a, double2 b)
{
    return {a.x - b.x, a.y - b.y};
}
INLINE double2 operator-(double2 a, double b)
{
    return {a.x - b, a.y};
}
INLINE double2 operator*(double2 a, double b)
{
    return {a.x * b, a.y * b};
}
INLINE double2 operator*(double2 a, double2 b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
INLINE float2 operator+(float2 a, float2 b)
{
    return {a.x + b.x, a.y + b.y};
}
INLINE float2 operator*(float2 a, float2 b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
INLINE double2 operator/(double2 a, double b)
{
    return {a.x / b, a.y / b};
}

INLINE double re(double x)
{
    return x;
}
INLINE double re(double2 x)
{
    return x.x;
}
INLINE double im(double)
{
    return 0;
}
INLINE double im(double2 x)
{
    return x.y;
}
INLINE double conjugated(double x)
{
    return x;
}
INLINE double2 conjugated(double2 x)
{
    return {x.x, -x.y};
}
INLINE float conjugated(float x)
{
    return x;
}
INLINE float2 conjugated(float2 x)
{
    return {x.x, -x.y};
}
INLINE double squared(double x)
{
    return x * x;
}
INLINE double squared(double2 x)
{
    return x.x * x.x + x.y * x.y;
}
INLINE double largest_part(double x)
{
    return fabs(x);
}
INLINE double largest_part(double2 x)
{
    return fmax(fabs(x.x), fabs(x.y));
}

/* A power of two that brings x between a half and 1, or as near as one can. It takes no division,
 * which a step of LU would wait for. */
template <typename Value> INLINE double scale_for(Value x)
{
    enum { FRACTION_BITS = 20, EXPONENTS = 0x7ff }; /* in the high word */
    const int exponent = __double2hiint(largest_part(x)) >> FRACTION_BITS & EXPONENTS;
    return __hiloint2double(max(1, EXPONENTS - 2 - exponent) << FRACTION_BITS, 0);
}

/* Scaled first, since the square of a tiny or a huge b is out of range. */
INLINE double2 operator/(double2 a, double2 b)
{
    const double scale = scale_for(b);
    return a * scale * conjugated(b * scale) / squared(b * scale);
}

INLINE double from_lane(double x, int lane)
{
    return __shfl_sync(ALL_LANES, x, lane);
}
INLINE double2 from_lane(double2 x, int lane)
{
    return {from_lane(x.x, lane), from_lane(x.y, lane)};
}
INLINE float from_lane(float x, int lane)
{
    return __shfl_sync(ALL_LANES, x, lane);
}
INLINE float2 from_lane(float2 x, int lane)
{
    return {from_lane(x.x, lane), from_lane(x.y, lane)};
}

/* Every lane gets the same sum. */
template <typename Value> INLINE Value warp_sum(Value x, int lane)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, lane ^ distance);
    return x;
}

/* A NaN wins, so that it spreads rather than hides under a zero pivot. */
template <typename Value> INLINE double pivot_size(Value x)
{
    double size = fabs(re(x)) + fabs(im(x));
    return isnan(size) ? INFINITY : size;
}
