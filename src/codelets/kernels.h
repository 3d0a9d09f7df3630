/* One table of kernels for each back end. Only these know the element types. */
#ifndef YOKE_KERNELS_H
#define YOKE_KERNELS_H

#include "runtime/task.h"

#include <stdio.h>

typedef const char *kernel(const struct kernel_call *call);

/* Every kernel gets a plain c: neither transposed nor conjugated. with.part names the stored
 * triangle. */
struct kernels {
    kernel *gemm;         /* a, b: plain, transposed or adjoint */
    kernel *symm;         /* a, b: plain */
    kernel *syrk, *syr2k; /* a, b: both plain, or both mirrored */
    kernel *trmm, *trsm;  /* a: plain, transposed or adjoint */
    kernel *potrf;
    kernel *add, *fill, *fold; /* a: any flags */

    /* Workspace for the kernels called in between. */
    void *(*allocate)(const struct kernel_call *call, size_t bytes);
    void (*release)(const struct kernel_call *call, void *memory);

    /* Names the libraries behind it, for yoke_describe. */
    void (*describe)(FILE *text);
};

extern const struct kernels cpu_kernels, cuda_kernels;

/* NULL for a back end that this build lacks. */
const struct kernels *kernels_for(enum processor processor);

static inline struct block block_transpose(struct block block)
{
    int64_t rows = block.rows;
    block.rows = block.cols;
    block.cols = rows;
    block.transposed = !block.transposed;
    return block;
}

#endif
