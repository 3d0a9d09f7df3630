/* The kernels of simd.h for any processor. */
#define KERNELS portable_kernels
#define TARGET
enum { VECTOR_BYTES = 16, REGISTERS = 16 };
#include "kernels.inc"
