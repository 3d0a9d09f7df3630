/* The bytes in an integer of the plain names. It is compiled once for each library. */
#include "dropin/binding/symbol.h"

#ifdef YOKE_BLAS64
const int plain_width = 8;
#else
const int plain_width = 4;
#endif
