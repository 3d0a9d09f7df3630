/* Host versions of Yoke's kernels. A new __global__ function needs a row in one of these tables. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_KERNELS_H
#define YOKE_TESTS_CUDA_STAND_IN_KERNELS_H

#include "codelets/cuda_launches.h"
#include "matrices.h"

enum { MOST_PARAMETERS = 6 };

struct host_kernel {
    const char *name;                    /* without template arguments */
    void (*run)(void *const *arguments); /* it does the whole grid's work */
    size_t sizes[MOST_PARAMETERS];
};

#define ARGUMENT(index, type) (*(type *)arguments[index])

/* Each ends with an empty row. */
extern const struct host_kernel elementwise_kernels[], factor_kernels[], product_kernels[],
    swap_kernels[];

#endif
