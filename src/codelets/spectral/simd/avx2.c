/* The kernels of simd.h for AVX2. */
#ifdef __x86_64__
#define KERNELS avx2_kernels
#define TARGET __attribute__((target("avx2,fma")))
enum { VECTOR_BYTES = 32, REGISTERS = 16 };
#include "kernels.inc"
#endif
