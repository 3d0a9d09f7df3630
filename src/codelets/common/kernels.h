/* One table of kernels for each back end. Only these know the element types. */
#pragma once

#include "runtime/task/codelet.h"
#include "runtime/task/dag.h"

#include <stddef.h>
#include <stdio.h>

typedef const char *kernel(const struct kernel_call *call);

/* Every kernel gets plain outputs: neither transposed nor conjugated. Blocks are in one piece, and
 * with.part names the stored triangle. */
struct kernels {
    kernel *gemm;         /* a, b: plain, transposed or adjoint */
    kernel *symm;         /* a, b: plain */
    kernel *syrk, *syr2k; /* a, b: both plain, or both mirrored */
    kernel *trmm, *trsm;  /* a: plain, transposed or adjoint */
    kernel *gemv;         /* a: any flags. Like b and c, it may be transposed and in pieces */
    kernel *spmm;         /* likewise, and a is sparse */
    kernel *residues;     /* with.state: residue_work, whose step it takes */
    kernel *potrf;
    kernel *add, *fill, *fold, *map; /* a: any flags */
    kernel *combine, *sum;           /* see struct combination */
    kernel *scan;                    /* sets the info to the first flaw in the column a */

    /* These three get a c that is not wide. */
    kernel *getrf;     /* d: the pivots, in I32 */
    kernel *signed_lu; /* see submit_signed_lu */
    kernel *geqrt;     /* d: the upper triangle of T, where Q = I - V T V^H */
    kernel *laswp;     /* a: a column of pivots. c may be transposed, and in pieces down its rows */

    kernel *eliminate; /* with.state: an elimination, whose next panel it takes and waits for */

    /* Both get a plain, square a to overwrite, and put the values in c. */
    kernel *syev;  /* a: its lower triangle. d: for the vectors, in any form, if they are wanted */
    kernel *gesvd; /* d and e: for U and VT, both or neither */

    /* Likewise, for a balanced a. A real one's c is one column: the real parts, and then the
     * imaginary. d and e: for the left and right vectors, if they are wanted. No GPU takes a d. */
    kernel *geev;

    /* A device's only, for the second stage in codelets/spectral. */
    kernel *chase;       /* with.state: a band_matrix. The rest is as for submit_chase */
    kernel *solve_merge; /* with.state: a merge, whose secular equation it solves */
    kernel *form_merge;  /* with.state: merge_columns */
    kernel *sweeps; /* in FP64. a: reflectors with no gaps. c: vectors, and zeros for a step more */

    kernel *copy; /* a device's only: c = a, bit for bit, in `count` items of any type */

    /* Workspace for the kernels called in between. */
    void *(*allocate)(const struct kernel_call *call, size_t bytes);
    void (*release)(const struct kernel_call *call, void *memory);

    /* Names the libraries behind it, for yoke_describe. */
    void (*describe)(FILE *text);
};

/* A kernel's bit in a codelet's `needs`. */
#define KERNEL(name) (1U << offsetof(struct kernels, name) / sizeof(kernel *))

extern const struct kernels cpu_kernels, cuda_kernels, cuda_batch_kernels, opencl_kernels,
    opencl_batch_kernels;

/* Where a back end's kernels come from. */
enum library { BLAS_LIBRARY, LAPACK_LIBRARY, SPARSE_LIBRARY, YOKE_KERNELS, LIBRARIES };

struct back_end {
    const struct kernels *kernels, *batch_kernels; /* NULL if this build lacks them */
    unsigned types;                                /* a bit for each, at its value */
    const char *libraries[LIBRARIES];
};

extern struct back_end back_ends[BACK_ENDS];

static inline const struct back_end *back_end_of(const struct kernel_call *call)
{
    return &back_ends[call->gpu ? call->gpu->back_end : CPU_BACK_END];
}

static inline const struct kernels *kernels_of(const struct kernel_call *call)
{
    const struct back_end *back_end = back_end_of(call);
    return call->count > 0 ? back_end->batch_kernels : back_end->kernels;
}

/* One of the items of a batched call, as an ordinary call. */
static inline struct kernel_call item_of(const struct kernel_call *call, int64_t i)
{
    struct kernel_call item = *call;
    struct block *blocks[] = {&item.a, &item.b, &item.c, &item.d, &item.e};
    for (int each = 0; each < COUNT_OF(blocks); each++)
        if (blocks[each]->data)
            blocks[each]->data += i * blocks[each]->stride * element_bytes(blocks[each]->type);
    item.info = call->info ? call->info + i : NULL;
    item.count = 0;
    return item;
}

/* Runs an ordinary kernel on each item in turn. */
static inline const char *each_item(kernel *run, const struct kernel_call *call)
{
    const char *error = NULL;
    for (int64_t i = 0; i < call->count && !error; i++) {
        struct kernel_call item = item_of(call, i);
        error = run(&item);
    }
    return error;
}
