/* Facts about the element types. */
#pragma once

#include <yoke.h>

/* For what CUDA's kernels call too. */
#ifdef __CUDACC__
#define ON_BOTH_SIDES static __host__ __device__ __forceinline__
#else
#define ON_BOTH_SIDES static inline
#endif

ON_BOTH_SIDES bool is_complex(yoke_type type)
{
    return type == YOKE_CF32 || type == YOKE_CF64;
}

ON_BOTH_SIDES bool is_single(yoke_type type)
{
    return type == YOKE_F32 || type == YOKE_CF32;
}

static inline bool is_integer(yoke_type type)
{
    return type == YOKE_I32 || type == YOKE_I64;
}

static inline yoke_type real_type(yoke_type type)
{
    return is_single(type) ? YOKE_F32 : YOKE_F64;
}

static inline int64_t element_bytes(yoke_type type)
{
    return type == YOKE_CF64 ? 16 : type == YOKE_F32 || type == YOKE_I32 ? 4 : 8;
}

static inline const char *type_name(yoke_type type)
{
    static const char *const names[] = {"f32", "f64", "cf32", "cf64", "i32", "i64"};
    return names[type - YOKE_F32];
}

/* Real operations in that many multiply-adds. */
static inline double flops_of(yoke_type type, double multiply_adds)
{
    return multiply_adds * (is_complex(type) ? 8 : 2);
}
