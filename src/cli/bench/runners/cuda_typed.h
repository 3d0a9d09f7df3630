/* Calling the vendor's routine for a type. */
#pragma once

#include "cli/bench/job.h"

#define FOR_TYPE(type, library, real, twin, ...)                                                   \
    ((type) == YOKE_F32    ? (int)library##S##real(__VA_ARGS__)                                    \
     : (type) == YOKE_F64  ? (int)library##D##real(__VA_ARGS__)                                    \
     : (type) == YOKE_CF32 ? (int)library##C##twin(__VA_ARGS__)                                    \
                           : (int)library##Z##twin(__VA_ARGS__))
