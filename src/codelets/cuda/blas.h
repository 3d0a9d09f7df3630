/* Calling cuBLAS for a kernel call. */
#pragma once

#include "codelets/common/kernels.h"

#include <cublas_v2.h>

/* A real routine reads the first half of a complex scalar. */
union scalar {
    cuFloatComplex single;
    cuDoubleComplex twice;
};

/* The arguments of a call, in the forms that cuBLAS takes. */
struct blas {
    cublasHandle_t handle; /* NULL if it could not be made, which cuBLAS then reports */
    int m, n, k, lda, ldb, ldc;
    const void *a, *b;
    void *c;
    cublasOperation_t trans_a, trans_b;
    cublasFillMode_t uplo;
    cublasSideMode_t side;
    cublasDiagType_t diag;
    union scalar alpha, beta;
};

struct blas blas_of(const struct kernel_call *call);
const char *blas_error(cublasStatus_t status);

/* Each calls the routine for the call's type, with arguments from `x`. */
#define BY_TYPE(routine, ...)                                                                      \
    blas_error(call->c.type == YOKE_F32    ? cublasS##routine(x.handle, __VA_ARGS__)               \
               : call->c.type == YOKE_F64  ? cublasD##routine(x.handle, __VA_ARGS__)               \
               : call->c.type == YOKE_CF32 ? cublasC##routine(x.handle, __VA_ARGS__)               \
                                           : cublasZ##routine(x.handle, __VA_ARGS__))
#define BY_TYPE_AND_SYMMETRY(symmetric, if_hermitian, ...)                                         \
    (!call->with.hermitian || !is_complex(call->c.type) ? BY_TYPE(symmetric, __VA_ARGS__)          \
     : call->c.type == YOKE_CF32 ? blas_error(cublasC##if_hermitian(x.handle, __VA_ARGS__))        \
                                 : blas_error(cublasZ##if_hermitian(x.handle, __VA_ARGS__)))
#define ALPHA ((const void *)&x.alpha)
#define BETA ((const void *)&x.beta)
