/* The entries of a job's matrices: as generated, and as they stand in memory. */
#pragma once

#include "job.h"

#include <math.h>

/* Both parts lie in [-1/2, 1/2), and are exact in FP32. */
static inline double complex noise(bool with_imaginary, int64_t stream, int64_t i, int64_t j)
{
    uint64_t bits = ((uint64_t)i * 0x9e3779b97f4a7c15U) ^ ((uint64_t)j * 0xc2b2ae3d27d4eb4fU);
    bits = (bits ^ (bits >> 29) ^ (uint64_t)(stream + 1)) * 0xd6e8feb86659fd93U;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    double re = (double)(int32_t)(bits >> 40) * 0x1p-24 - 0.5;
    double im = (double)(int32_t)(bits >> 16 & 0xffffff) * 0x1p-24 - 0.5;
    return __builtin_complex(re, with_imaginary ? im : 0.0);
}

/* A reflector has ones in every JOB_REFLECTORS-th row. Those of a block are then orthogonal, so
 * that its T is diagonal. */
static inline double reflector_or_tau(const struct job *job, int which, int64_t i, int64_t j)
{
    const int64_t ones = (job->m - j + JOB_REFLECTORS - 1) / JOB_REFLECTORS;
    if (i % JOB_REFLECTORS != j % JOB_REFLECTORS)
        return 0;
    return which == B ? 2 / (double)ones : 1;
}

static inline double complex original_entry(const struct job *job, int which, int64_t i, int64_t j)
{
    const struct matrix *matrix = &job->matrices[which];
    if (matrix->has_reflectors)
        return reflector_or_tau(job, which, i, j);
    bool with_imaginary = is_complex(job->type);
    /* The rest of such a matrix has a norm of 0.82 sqrt(n) at most, or very nearly. */
    bool heavy = matrix->pivoting_system
                     ? i == j + matrix->rows / 3 || i + matrix->rows == j + matrix->rows / 3
                     : matrix->definite && i == j;
    if (heavy)
        return ceil(sqrt((double)matrix->rows)) + 1;
    double complex entry = matrix->definite && i < j
                               ? conj(noise(with_imaginary, matrix->like, j, i))
                               : noise(with_imaginary, matrix->like, i, j);
    if (matrix->lower_exponent && i > j)
        entry /= 1 << -matrix->lower_exponent;
    if (job->is_graded && which != C)
        entry *= which == A ? 1 / (double)(1 << j % 30) : 1 << i % 30;
    /* Fill all mantissa bits: a GPU draws less power, and so runs faster, on numbers that have
     * few. */
    return is_single(job->type) ? entry : entry * (1 - 0x1p-10 / 3);
}

static inline double complex load_element(yoke_type type, const void *data, int64_t at)
{
    return type == YOKE_F64    ? ((const double *)data)[at]
           : type == YOKE_F32  ? ((const float *)data)[at]
           : type == YOKE_I32  ? ((const int32_t *)data)[at]
           : type == YOKE_CF32 ? ((const float complex *)data)[at]
                               : ((const double complex *)data)[at];
}

static inline double complex current_entry(const struct job *job, int which, int64_t i, int64_t j)
{
    const struct matrix *matrix = &job->matrices[which];
    return load_element(matrix->type, matrix->data,
                        job->row_major ? i * matrix->cols + j : i + j * matrix->rows);
}
