/* Calling LAPACK through its Fortran symbols. */
#pragma once

#include <yoke.h>

/* Calls the routine for the type, by its name without the first letter. */
#define LAPACK(type, real_name, complex_name, ...)                                                 \
    ((type) == YOKE_F32    ? s##real_name##_                                                       \
     : (type) == YOKE_F64  ? d##real_name##_                                                       \
     : (type) == YOKE_CF32 ? c##complex_name##_                                                    \
                           : z##complex_name##_)(__VA_ARGS__)

#define INT(value) (&(const int){(int)(value)})

/* The hidden length of a string, which follows the other arguments. */
#define LETTER ((size_t)1)
