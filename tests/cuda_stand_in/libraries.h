/* What the stand-ins for cuBLAS, cuSOLVER and cuSPARSE share. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_LIBRARIES_H
#define YOKE_TESTS_CUDA_STAND_IN_LIBRARIES_H

#include "matrices.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

/* Queues the job on the stream of any of their handles. It takes the lock. */
cudaError_t handle_queue(const void *handle, struct job job, bool waits);

/* For a call that queues nothing. The handle may not be NULL. */
cudaError_t handle_check(const char *function, const void *handle);

cublasStatus_t blas_status(cudaError_t error);
cusolverStatus_t solver_status(cudaError_t error);
cusparseStatus_t sparse_status(cudaError_t error);

static inline yoke_type type_of(cudaDataType type)
{
    return type == CUDA_R_32F   ? YOKE_F32
           : type == CUDA_R_64F ? YOKE_F64
           : type == CUDA_C_32F ? YOKE_CF32
                                : YOKE_CF64;
}

/* Of the stand-in's private OpenBLAS. */
typedef void fortran();
#define OF_TYPE(type, s, d, c, z)                                                                  \
    ((type) == YOKE_F32 ? (s) : (type) == YOKE_F64 ? (d) : (type) == YOKE_CF32 ? (c) : (z))
#define ROUTINE(type, name) OF_TYPE(type, s##name##_, d##name##_, c##name##_, z##name##_)
#define DECLARE(name) fortran s##name##_, d##name##_, c##name##_, z##name##_

/* Gives each type's letter, constant, element and real element. */
#define EACH_TYPE(each)                                                                            \
    each(S, YOKE_F32, float, float) each(D, YOKE_F64, double, double)                              \
        each(C, YOKE_CF32, cuComplex, float) each(Z, YOKE_CF64, cuDoubleComplex, double)

#endif
