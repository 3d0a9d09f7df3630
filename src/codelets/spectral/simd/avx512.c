/* The kernels of simd.h for AVX-512. */
#ifdef __x86_64__
#define KERNELS avx512_kernels
#define TARGET __attribute__((target("avx512f,fma")))
enum { VECTOR_BYTES = 64, REGISTERS = 32 };
#include "kernels.inc"
#endif
