/* A copy that a kernel makes. */
#pragma once

#include "runtime/base/geometry.h"

#include <cuda_runtime_api.h>

struct triangle_copy {
    uint32_t *to;
    const uint32_t *from;
    int64_t to_ld, from_ld, words;     /* in a column of each, and in an element */
    struct span rows, cols, diagonals; /* of elements, as in struct dirty */
};

cudaError_t launch_triangle_copy(struct triangle_copy copy, cudaStream_t stream);
