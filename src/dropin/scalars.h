/* Numbers in a caller's memory, whose type is known only at run time. */
#pragma once

#include "runtime/base/types.h"

#include <math.h>

static inline yoke_scalar scalar_at(const void *place, yoke_type type)
{
    if (is_single(type))
        return is_complex(type) ? *(const float _Complex *)place : *(const float *)place;
    return is_complex(type) ? *(const double _Complex *)place : *(const double *)place;
}

/* Rounded up, since programs allocate by the workspace lengths that come back as reals. */
static inline void store_real(yoke_type type, void *place, int64_t at, double value)
{
    const float single = (float)value;
    if (is_single(type))
        ((float *)place)[at] = single < value ? nextafterf(single, INFINITY) : single;
    else
        ((double *)place)[at] = value;
}
