/* One loop nest for AVX-512, compiled for each real type. With AVX2 it was slower than OpenBLAS. */
#include "gemm_tiles.h"

#include "runtime/base/base.h"

#ifdef __x86_64__
#define UNROLLED _Pragma("GCC unroll 8")

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `element` is a type
#define DEFINE_KERNEL(name, element)                                                               \
    typedef element name##_vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(element))));\
    __attribute__((target("avx512f,fma"), always_inline)) static inline void name##_of(            \
        const struct tile_product p, const int vectors)                                            \
    {                                                                                              \
        name##_vector sums[TILE_COLUMNS][TILE_VECTORS] = {0};                                      \
        const name##_vector *a = p.a;                                                              \
        const element *b[TILE_COLUMNS];                                                            \
        UNROLLED for (int j = 0; j < TILE_COLUMNS; j++)                                            \
            b[j] = (const element *)p.b + smaller(j, p.columns - 1) * p.ldb;                       \
        const char *const *wanted = p.wanted;                                                      \
        for (; p.wanted_end - wanted > p.terms; wanted++)                                          \
            __builtin_prefetch(*wanted, 0, 2);                                                     \
        const int64_t every = 2 * (p.wanted_end - wanted) > p.terms ? 0 : 1;                       \
        for (int64_t k = 0; k < p.terms; k++, a += vectors) {                                      \
            if ((k & every) == 0 && wanted < p.wanted_end)                                         \
                __builtin_prefetch(*wanted++, 0, 2);                                               \
            UNROLLED for (int i = 0; i < vectors; i++)                                             \
                __builtin_prefetch(a + 4L * vectors + i);                                          \
            UNROLLED for (int j = 0; j < TILE_COLUMNS; j++)                                        \
                UNROLLED for (int i = 0; i < vectors; i++)                                         \
                    sums[j][i] += a[i] * b[j][k];                                                  \
        }                                                                                          \
        UNROLLED for (int j = 0; j < TILE_COLUMNS; j++) {                                          \
            name##_vector *c = (void *)((element *)p.c + j * p.ldc);                               \
            UNROLLED for (int i = 0; i < vectors; i++)                                             \
                if (j < p.columns && p.beta == 0)                                                  \
                    c[i] = (element)p.alpha * sums[j][i];                                          \
                else if (j < p.columns)                                                            \
                    c[i] = (element)p.alpha * sums[j][i] + (element)p.beta * c[i];                 \
        }                                                                                          \
    }                                                                                              \
    __attribute__((target("avx512f,fma"))) static void name(const struct tile_product *p)          \
    {                                                                                              \
        if (p->vectors == TILE_VECTORS)                                                            \
            name##_of(*p, TILE_VECTORS);                                                           \
        else if (p->vectors == 1)                                                                  \
            name##_of(*p, 1);                                                                      \
        else if (p->vectors == 2)                                                                  \
            name##_of(*p, 2);                                                                      \
        else                                                                                       \
            name##_of(*p, 3);                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

DEFINE_KERNEL(singles, float)
DEFINE_KERNEL(doubles, double)

tile_kernel *tile_kernel_for(yoke_type type)
{
    if (!__builtin_cpu_supports("avx512f"))
        return NULL;
    return type == YOKE_F32 ? singles : type == YOKE_F64 ? doubles : NULL;
}
#else
tile_kernel *tile_kernel_for(yoke_type type)
{
    (void)type;
    return NULL;
}
#endif
