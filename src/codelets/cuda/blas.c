/* cuBLAS's forms of the arguments. */
#include "blas.h"

#include "runtime/device/cuda_api.h"

#include <complex.h>

static cublasHandle_t blas_handle(const struct kernel_call *call)
{
    cublasHandle_t handle = cuda_blas_handle(call->stream_index, call->stream);
    if (handle)
        cublasSetMathMode(handle,
                          call->with.tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
    return handle;
}

static union scalar scalar_of(yoke_type type, yoke_scalar value)
{
    return is_single(type) ? (union scalar){.single = {(float)creal(value), (float)cimag(value)}}
                           : (union scalar){.twice = {creal(value), cimag(value)}};
}

static cublasOperation_t trans_of(struct block block)
{
    return block.conjugated ? CUBLAS_OP_C : block.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

struct blas blas_of(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    return (struct blas){.handle = blas_handle(call),
                         .m = (int)call->c.rows,
                         .n = (int)call->c.cols,
                         .k = (int)call->a.cols,
                         .lda = (int)call->a.ld,
                         .ldb = (int)call->b.ld,
                         .ldc = (int)call->c.ld,
                         .a = call->a.data,
                         .b = call->b.data,
                         .c = call->c.data,
                         .trans_a = trans_of(call->a),
                         .trans_b = trans_of(call->b),
                         .uplo = with->part == YOKE_LOWER ? CUBLAS_FILL_MODE_LOWER
                                                          : CUBLAS_FILL_MODE_UPPER,
                         .side = with->right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                         .diag = with->unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
                         .alpha = scalar_of(call->c.type, with->alpha),
                         .beta = scalar_of(call->c.type, with->beta)};
}

const char *blas_error(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ? NULL : cublasGetStatusString(status);
}
