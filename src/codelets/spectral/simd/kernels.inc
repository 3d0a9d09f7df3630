/* One table of simd.h. The file that includes this says for which processor. */
#include "simd.h"

#include <math.h>
#include <stddef.h>

/* Their flags and counts are constants wherever these are inlined. */
#define INLINE TARGET __attribute__((always_inline)) static inline
#define UNROLLED _Pragma("GCC unroll 8")

/* sum += a b, and sum += conj(a) b, on scalars or vectors that have a .re and an .im. The latter is
 * left alone unless the variable is_complex is set. */
#define ADD_TERMS(sum, a, b, plus, minus)                                                          \
    do {                                                                                           \
        (sum).re += (a).re * (b).re;                                                               \
        if (is_complex) {                                                                          \
            (sum).re minus (a).im * (b).im;                                                        \
            (sum).im += (a).re * (b).im;                                                           \
            (sum).im plus (a).im * (b).re;                                                         \
        }                                                                                          \
    } while (0)
#define ADD_PRODUCT(sum, a, b) ADD_TERMS(sum, a, b, +=, -=)
#define ADD_CONJUGATE_PRODUCT(sum, a, b) ADD_TERMS(sum, a, b, -=, +=)

#include "chase.inc"
#include "secular.inc"

/* In a row of a strip. Three quarters of the registers hold sums. */
enum {
    REAL_VECTORS = 3 * REGISTERS / 4 / SWEEPS_AT_ONCE,
    COMPLEX_VECTORS = REAL_VECTORS / 2,
};

#define real float
#define NAMED(name) name##_singles
#include "strips.inc"
#undef real
#undef NAMED

#define real double
#define NAMED(name) name##_doubles
#include "strips.inc"

const struct simd_kernels KERNELS = {
    {real_hermitian_step, complex_hermitian_step},
    {real_general_step, complex_general_step},
    {reflect_real_singles, reflect_real_doubles, reflect_complex_singles, reflect_complex_doubles},
    {REAL_VECTORS * VECTOR_BYTES, 2 * COMPLEX_VECTORS * VECTOR_BYTES},
    secular_sum,
    ratio_product,
    secular_vector,
    three_dots};
