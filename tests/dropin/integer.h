/* A BLAS's integer: 64 bits with -DWIDE. */
#include <stdint.h>

#ifdef WIDE
typedef int64_t integer;
#else
typedef int32_t integer;
#endif
