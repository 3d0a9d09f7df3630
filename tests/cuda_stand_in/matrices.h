/* Matrices of any type, for the host versions of kernels. They compute in FP64, as Yoke's do. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_MATRICES_H
#define YOKE_TESTS_CUDA_STAND_IN_MATRICES_H

#include "codelets/common/elements.h"
#include "parts.h"
#include "runtime/base/types.h"

#include <complex.h>

/* Steps are in elements, and may be negative. */
struct matrix {
    yoke_type type;
    char *data;
    int64_t rows, cols, down, across;
};

/* Dies unless the device can reach all of it. */
static inline struct matrix reached(yoke_type type, const void *data, int64_t rows, int64_t cols,
                                    int64_t down, int64_t across)
{
    int64_t height = (rows - 1) * down, width = (cols - 1) * across, size = element_bytes(type);
    if (rows > 0 && cols > 0)
        reach((const char *)data + (smaller(0, height) + smaller(0, width)) * size,
              (labs(height) + labs(width) + 1) * size);
    return (struct matrix){type, (char *)data, rows, cols, down, across};
}

static inline struct matrix part_of(struct matrix a, int64_t i, int64_t j, int64_t rows,
                                    int64_t cols)
{
    a.data += (i * a.down + j * a.across) * element_bytes(a.type);
    a.rows = rows;
    a.cols = cols;
    return a;
}

ELEMENT_FUNCTION double complex get(struct matrix a, int64_t i, int64_t j)
{
    struct number x = load(a.type, a.data, i * a.down + j * a.across);
    return __builtin_complex(x.re, x.im);
}

ELEMENT_FUNCTION void put(struct matrix a, int64_t i, int64_t j, double complex x)
{
    store(a.type, a.data, i * a.down + j * a.across, number_of(creal(x), cimag(x)));
}

/* In long double, where no square of a double is out of range. */
static inline double complex quotient(long double complex x, long double complex y)
{
    return (double complex)(cimagl(y) == 0 ? x / creall(y) : x / y);
}

static inline void swap_rows(struct matrix a, int64_t one, int64_t other)
{
    for (int64_t j = 0; j < a.cols; j++) {
        double complex held = get(a, one, j);
        put(a, one, j, get(a, other, j));
        put(a, other, j, held);
    }
}

static inline void copy_matrix(struct matrix from, struct matrix to)
{
    for (int64_t j = 0; j < to.cols; j++)
        for (int64_t i = 0; i < to.rows; i++)
            put(to, i, j, get(from, i, j));
}

#endif
