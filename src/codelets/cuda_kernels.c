/* The GPU's table, and its kernels on cuBLAS. All queue their work on the call's stream. */
#include "cuda_kernels.h"

#include "cuda_launches.h"
#include "runtime/gpu.h"
#include "runtime/types.h"
#include "sequence.h"

#include <complex.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdlib.h>

/* Made on first use, by the thread that has the lane. */
static cublasHandle_t blas_handles[GPU_LANES];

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
    if (*handle)
        cublasSetMathMode(*handle,
                          call->with.tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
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

/* c = alpha a b */
static const char *trmm_from_b(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(trmm, x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, ALPHA, x.a, x.lda, x.b, x.ldb,
                   x.c, x.ldc);
}

/* In place, cuBLAS takes three times as long. */
static const char *trmm(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    sequence_run(&s, trmm_from_b,
                 (struct blocks){call->a, sequence_copy_of(&s, call->c), .c = call->c}, call->with);
    return sequence_end(&s);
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
    return launch_fold(elementwise_over_a(call), call->stream);
}

static const char *map(const struct kernel_call *call)
{
    return launch_map(elementwise_of(call), call->stream);
}

static const char *scan(const struct kernel_call *call)
{
    return launch_scan(elementwise_over_a(call), call->verdict, call->stream);
}

static void *allocate(const struct kernel_call *call, size_t bytes)
{
    return gpu_scratch_allocate(bytes, call->stream);
}

static void release(const struct kernel_call *call, void *memory)
{
    gpu_scratch_free(memory, call->stream);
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
    .gemm = gemm,
    .symm = symm,
    .syrk = syrk,
    .syr2k = syr2k,
    .trmm = trmm,
    .trsm = trsm,
    .potrf = cuda_potrf,
    .add = add,
    .fill = fill,
    .fold = fold,
    .map = map,
    .scan = scan,
    .getrf = cuda_getrf,
    .signed_lu = cuda_getrf, /* which is then given no pivots */
    .geqrt = cuda_geqrt,
    .laswp = cuda_laswp,
    .syev = cuda_syev,
    .gesvd = cuda_gesvd,
    .allocate = allocate,
    .release = release,
    .describe = describe,
};
