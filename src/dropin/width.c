/* Compiled once for each library. */
#include "symbol.h"

#ifdef YOKE_BLAS64
const int plain_width = 8;
const char library_name[] = "libyoke_blas64.so";
#else
const int plain_width = 4;
const char library_name[] = "libyoke_blas.so";
#endif
