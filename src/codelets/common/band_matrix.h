/* A band matrix as the kernels see it. It is in FP64 whatever the type, with room for the bulges
 * and zeros past the end. */
#pragma once

#include "elements.h"

/* A GPU's kernels are made for a band of this width, or half of it if complex; and for multiples of
 * so many vectors. */
enum { REAL_ROWS_IN_BAND = 64, VECTORS_IN_BLOCK = 128 };

struct band_matrix {
    yoke_type type;
    int64_t order;
    int64_t width; /* the diagonals below the main one, and the length of each reflector */
    double *entries;
    int64_t ld, to_im;
    bool is_hermitian; /* or else it is lower triangular */
};

ELEMENT_FUNCTION double *band_entry(const struct band_matrix *band, int64_t i, int64_t j)
{
    return band->entries + i + j * band->ld;
}
