/* Chooses the widest vectors that the processor has. */
#include "simd.h"

#include <stddef.h>

extern const struct simd_kernels avx512_kernels, avx2_kernels, portable_kernels;

const struct simd_kernels *simd;

const struct simd_kernels *const *simd_choices(void)
{
#ifdef __x86_64__
    static const struct simd_kernels *const all[] = {&avx512_kernels, &avx2_kernels,
                                                     &portable_kernels, NULL};
    __builtin_cpu_init();
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return all + (!has_avx2 ? 2 : __builtin_cpu_supports("avx512f") ? 0 : 1);
#else
    static const struct simd_kernels *const all[] = {&portable_kernels, NULL};
    return all;
#endif
}

__attribute__((constructor)) static void choose_kernels(void)
{
    simd = simd_choices()[0];
}
