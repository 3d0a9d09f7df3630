/* The GPU's kernels, on cuBLAS and cuSOLVER. They queue their work on the call's stream. Handles
 * keep their default math mode, which has no TF32. */
#include "cuda_elementwise.h"
#include "kernels.h"
#include "runtime/gpu.h"
#include "runtime/types.h"

#include <complex.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdlib.h>

/* Made on first use, by the one thread that drives the GPU. */
static cublasHandle_t blas_handles[GPU_LANES];
static cusolverDnHandle_t solver_handles[GPU_LANES];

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

static cublasHandle_t blas_handle(const struct kernel_call *call)
{
    cublasHandle_t *handle = &blas_handles[call->lane];
    if (!*handle && (cublasCreate(handle) != CUBLAS_STATUS_SUCCESS ||
                     cublasSetStream(*handle, call->stream) != CUBLAS_STATUS_SUCCESS))
        *handle = NULL;
    return *handle;
}

static cusolverDnHandle_t solver_handle(const struct kernel_call *call)
{
    cusolverDnHandle_t *handle = &solver_handles[call->lane];
    if (!*handle && (cusolverDnCreate(handle) != CUSOLVER_STATUS_SUCCESS ||
                     cusolverDnSetStream(*handle, call->stream) != CUSOLVER_STATUS_SUCCESS))
        *handle = NULL;
    return *handle;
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

static struct blas blas_of(const struct kernel_call *call)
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

static const char *blas_error(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS        ? NULL
           : status == CUBLAS_STATUS_ALLOC_FAILED ? kernel_out_of_memory
                                                  : cublasGetStatusString(status);
}

/* Each calls the routine for the call's type, with arguments from `x`. */
#define BY_TYPE(routine, ...)                                                                      \
    blas_error(call->c.type == YOKE_F32    ? cublasS##routine(x.handle, __VA_ARGS__)               \
               : call->c.type == YOKE_F64  ? cublasD##routine(x.handle, __VA_ARGS__)               \
               : call->c.type == YOKE_CF32 ? cublasC##routine(x.handle, __VA_ARGS__)               \
                                           : cublasZ##routine(x.handle, __VA_ARGS__))
#define BY_TYPE_AND_SYMMETRY(symmetric, its_twin, ...)                                             \
    (!call->with.hermitian || !is_complex(call->c.type) ? BY_TYPE(symmetric, __VA_ARGS__)          \
     : call->c.type == YOKE_CF32 ? blas_error(cublasC##its_twin(x.handle, __VA_ARGS__))            \
                                 : blas_error(cublasZ##its_twin(x.handle, __VA_ARGS__)))
#define ALPHA ((const void *)&x.alpha)
#define BETA ((const void *)&x.beta)

static const char *gemm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(gemm, x.trans_a, x.trans_b, x.m, x.n, x.k, ALPHA, x.a, x.lda, x.b, x.ldb, BETA,
                   x.c, x.ldc);
}

static const char *symm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE_AND_SYMMETRY(symm, hemm, x.side, x.uplo, x.m, x.n, ALPHA, x.a, x.lda, x.b, x.ldb,
                                BETA, x.c, x.ldc);
}

static const char *syrk(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE_AND_SYMMETRY(syrk, herk, x.uplo, x.trans_a, x.n, x.k, ALPHA, x.a, x.lda, BETA,
                                x.c, x.ldc);
}

static const char *syr2k(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE_AND_SYMMETRY(syr2k, her2k, x.uplo, x.trans_a, x.n, x.k, ALPHA, x.a, x.lda, x.b,
                                x.ldb, BETA, x.c, x.ldc);
}

static const char *trmm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(trmm, x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, ALPHA, x.a, x.lda, x.c, x.ldc,
                   x.c, x.ldc);
}

static const char *trsm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(trsm, x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, ALPHA, x.a, x.lda, x.c,
                   x.ldc);
}

static const char *add(const struct kernel_call *call)
{
    return launch_update(elementwise_of(call), call->stream);
}

static const char *fill(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    e.fills = true;
    return launch_update(e, call->stream);
}

static const char *fold(const struct kernel_call *call)
{
    return launch_fold(elementwise_of(call), call->stream);
}

static void *allocate(const struct kernel_call *call, size_t bytes)
{
    return gpu_scratch_allocate(bytes, call->stream);
}

static void release(const struct kernel_call *call, void *memory)
{
    gpu_scratch_free(memory, call->stream);
}

#define SOLVER_BY_TYPE(routine, ...)                                                               \
    ((call->c.type == YOKE_F32    ? cusolverDnS##routine(__VA_ARGS__)                              \
      : call->c.type == YOKE_F64  ? cusolverDnD##routine(__VA_ARGS__)                              \
      : call->c.type == YOKE_CF32 ? cusolverDnC##routine(__VA_ARGS__)                              \
                                  : cusolverDnZ##routine(__VA_ARGS__)) == CUSOLVER_STATUS_SUCCESS)

static const char *potrf_lower(const struct kernel_call *call)
{
    enum { INFO_BYTES = 256 }; /* before the workspace, which it leaves aligned */
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    cusolverDnHandle_t handle = solver_handle(call);
    int n = (int)call->c.rows, ld = (int)call->c.ld, length;
    void *factor = call->c.data;
    if (!handle || !SOLVER_BY_TYPE(potrf_bufferSize, handle, lower, n, factor, ld, &length))
        return "cuSOLVER could not be set up";
    int *solver_info = allocate(call, INFO_BYTES + length * element_bytes(call->c.type));
    if (!solver_info)
        return kernel_out_of_memory;
    void *workspace = (char *)solver_info + INFO_BYTES;
    const char *error =
        SOLVER_BY_TYPE(potrf, handle, lower, n, factor, ld, workspace, length, solver_info)
            ? launch_potrf_verdict(elementwise_of(call), solver_info, call->info, call->stream)
            : "cuSOLVER reported an error";
    release(call, solver_info);
    return error;
}

static const char *copy_transposed(struct kernel_call call, struct block from, yoke_uplo part,
                                   struct block to)
{
    call.a = block_transpose(from);
    call.c = to;
    call.with = (struct parameters){.alpha = 1, .part = part};
    return add(&call);
}

/* cuSOLVER factors a lower triangle more than twice as fast, which pays for two transposes. */
static const char *potrf(const struct kernel_call *call)
{
    if (call->with.part == YOKE_LOWER)
        return potrf_lower(call);
    struct kernel_call lower = *call;
    lower.c.ld = gpu_leading_dimension(call->c.rows);
    lower.c.data = allocate(call, lower.c.ld * lower.c.cols * element_bytes(lower.c.type));
    if (!lower.c.data)
        return kernel_out_of_memory;
    const char *error = copy_transposed(*call, call->c, YOKE_ALL, lower.c);
    if (!error)
        error = potrf_lower(&lower);
    if (!error)
        error = copy_transposed(*call, lower.c, YOKE_UPPER, call->c);
    release(call, lower.c.data);
    return error;
}

static void describe(FILE *text)
{
    int blas[3] = {0}, solver[3] = {0};
    const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    for (int i = 0; i < 3; i++) {
        cublasGetProperty(parts[i], &blas[i]);
        cusolverGetProperty(parts[i], &solver[i]);
    }
    fprintf(text, "  %-20s%d.%d.%d\n", "cuBLAS", blas[0], blas[1], blas[2]);
    fprintf(text, "  %-20s%d.%d.%d\n", "cuSOLVER", solver[0], solver[1], solver[2]);
}

const struct kernels cuda_kernels = {
    gemm, symm, syrk, syr2k, trmm, trsm, potrf, add, fill, fold, allocate, release, describe,
};
