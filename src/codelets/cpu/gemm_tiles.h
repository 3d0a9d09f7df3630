/* The microkernel of batch_gemm.c: it keeps a tile of the result in vector registers. */
#pragma once

#include <yoke.h>

enum { VECTOR_BYTES = 64, TILE_VECTORS = 4, TILE_COLUMNS = 6 };

/* c = alpha a b + beta c. Distances are in elements. */
struct tile_product {
    int vectors, columns; /* of c */
    int64_t terms;
    const void *a; /* a column of that many vectors for each term */
    const void *b; /* each column is contiguous */
    void *c;
    int64_t ldb, ldc;
    double alpha, beta;
    const char *const *wanted, *const *wanted_end; /* lines to prefetch meanwhile */
};

typedef void tile_kernel(const struct tile_product *p);

/* For this processor; NULL if there is none. */
tile_kernel *tile_kernel_for(yoke_type type);
