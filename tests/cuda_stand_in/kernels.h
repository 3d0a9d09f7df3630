/* Host versions of Yoke's kernels. A new __global__ function needs a row in one of these tables. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_KERNELS_H
#define YOKE_TESTS_CUDA_STAND_IN_KERNELS_H

#include "codelets/cuda/kernels/launches.h"
#include "matrices.h"

enum { MOST_PARAMETERS = 6 };

struct host_kernel {
    const char *name;                    /* without template arguments */
    void (*run)(void *const *arguments); /* it does the whole grid's work */
    size_t sizes[MOST_PARAMETERS];
};

#define ARGUMENT(index, type) (*(type *)arguments[index])

/* The item of a batch, for a kernel that reads that much of its a. */
static inline struct elementwise item_with_input(struct elementwise all, int64_t item, int64_t rows,
                                                 int64_t cols)
{
    if (!all.a)
        die("%s is given NULL for its input", running_for);
    const struct elementwise e = in_item(all, item);
    reached(e.a_type, e.a, rows, cols, e.a_down, e.a_across);
    return e;
}

/* Each ends with an empty row. */
extern const struct host_kernel band_kernels[], elementwise_kernels[], elimination_kernels[],
    factor_kernels[], product_kernels[], swap_kernels[];

#endif
