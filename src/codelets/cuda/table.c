/* The GPU's table, and its kernels on cuBLAS. All queue their work on the call's stream. */
#include "table.h"

#include "blas.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/base/types.h"
#include "runtime/device/cuda/waits.h"
#include "runtime/device/cuda_api.h"

#include <cusolverDn.h>
#include <cusparse.h>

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

/* BLAS ignores the imaginary parts on a Hermitian diagonal, but cuBLAS's cher2k spreads NaN from
 * them. */
static const char *clear_imaginary_diagonal(const struct kernel_call *call)
{
    const struct block c = call->c;
    if (!call->with.hermitian || !is_complex(c.type) || call->with.beta == 0)
        return NULL;
    struct sequence s = {.call = call};
    sequence_clear(&s, YOKE_ALL, true,
                   (struct block){c.data + element_bytes(c.type) / 2, 1, c.cols, 2 * (c.ld + 1),
                                  .type = real_type(c.type)});
    return sequence_end(&s);
}

static const char *syrk(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    const char *error = clear_imaginary_diagonal(call);
    return error ? error
                 : BY_TYPE_AND_SYMMETRY(syrk, herk, x.uplo, x.trans_a, x.n, x.k, ALPHA, x.a, x.lda,
                                        BETA, x.c, x.ldc);
}

static const char *syr2k(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    const char *error = clear_imaginary_diagonal(call);
    return error ? error
                 : BY_TYPE_AND_SYMMETRY(syr2k, her2k, x.uplo, x.trans_a, x.n, x.k, ALPHA, x.a,
                                        x.lda, x.b, x.ldb, BETA, x.c, x.ldc);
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

static const char *residues(const struct kernel_call *call)
{
    const struct residue_work *w = call->with.state;
    const int32_t one = 1, zero = 0;
    const int rows = (int)w->a.vectors, depth = (int)w->a.depth;
    if (w->step == MULTIPLY_PLANES)
        return blas_error(cublasGemmEx(
            blas_of(call).handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, (int)w->strip, depth, &one,
            plane_of(w->a, w->plane), CUDA_R_8I, depth, strip_of_plane(w), CUDA_R_8I, depth, &zero,
            w->sums, CUDA_R_32I, rows, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
    const char *not_launched = launch_residue_step(w, call->stream);
    const cudaError_t error =
        w->step == GUARD_ENTRIES ? cuda_await_stream(call->stream) : cudaSuccess;
    return error == cudaSuccess ? not_launched : cudaGetErrorString(error);
}

const char *cuda_add(const struct kernel_call *call)
{
    return launch_update(elementwise_of(call), call->stream);
}

const char *cuda_fill(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    e.fills = true;
    return launch_update(e, call->stream);
}

const char *cuda_fold(const struct kernel_call *call)
{
    return launch_fold(elementwise_over_a(call), call->stream);
}

const char *cuda_map(const struct kernel_call *call)
{
    return launch_map(elementwise_of(call), call->stream);
}

const char *cuda_combine(const struct kernel_call *call)
{
    return launch_combine(combination_of(call), call->stream);
}

const char *cuda_sum(const struct kernel_call *call)
{
    return launch_sum(combination_over_a(call), call->stream);
}

const char *cuda_scan(const struct kernel_call *call)
{
    return launch_scan(elementwise_over_a(call), call->info, call->stream);
}

static const char *copy(const struct kernel_call *call)
{
    const struct block *from = &call->a, *to = &call->c;
    int64_t words = element_bytes(to->type) / (int64_t)sizeof(uint32_t);
    return launch_copy((struct word_copy){(const uint32_t *)from->data, (uint32_t *)to->data,
                                          words * to->rows, to->cols, call->count, words * from->ld,
                                          words * to->ld, words * from->stride, words * to->stride},
                       call->stream);
}

/* A batch's earlier steps have overwritten its items, so it could not retry after a refusal. */
void *cuda_allocate(const struct kernel_call *call, size_t bytes)
{
    return cuda_scratch_allocate(call->stream_index, call->stream, bytes,
                                 call->in_batch || call->chunk);
}

void cuda_release(const struct kernel_call *call, void *memory)
{
    cuda_scratch_free(memory, call->stream);
}

static void describe(FILE *text)
{
    int runtime = 0, driver = 0;
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    int blas[3] = {0}, solver[3] = {0}, sparse[3] = {0};
    const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    for (int i = 0; i < 3; i++) {
        cublasGetProperty(parts[i], &blas[i]);
        cusolverGetProperty(parts[i], &solver[i]);
        cusparseGetProperty(parts[i], &sparse[i]);
    }
    fprintf(text, "  %-20s%d.%d.%d\n", "cuBLAS", blas[0], blas[1], blas[2]);
    fprintf(text, "  %-20s%d.%d.%d\n", "cuSOLVER", solver[0], solver[1], solver[2]);
    fprintf(text, "  %-20s%d.%d.%d\n", "cuSPARSE", sparse[0], sparse[1], sparse[2]);
    if (runtime)
        fprintf(text, "  %-20s%d.%d\n", "CUDA runtime", runtime / 1000, runtime % 1000 / 10);
    if (driver)
        fprintf(text, "  %-20s%d.%d\n", "CUDA driver", driver / 1000, driver % 1000 / 10);
}

const struct kernels cuda_kernels = {
    .gemm = gemm,
    .symm = symm,
    .syrk = syrk,
    .syr2k = syr2k,
    .trmm = trmm,
    .trsm = cuda_trsm,
    .gemv = cuda_gemv,
    .spmm = cuda_spmm,
    .residues = residues,
    .potrf = cuda_potrf,
    .add = cuda_add,
    .fill = cuda_fill,
    .fold = cuda_fold,
    .map = cuda_map,
    .combine = cuda_combine,
    .sum = cuda_sum,
    .scan = cuda_scan,
    .getrf = cuda_getrf,
    .signed_lu = cuda_getrf, /* which is then given no pivots */
    .geqrt = cuda_geqrt,
    .laswp = cuda_laswp,
    .eliminate = cuda_eliminate,
    .syev = cuda_syev,
    .gesvd = cuda_gesvd,
#if CUSOLVER_VERSION >= 11701 /* CUDA 12.6.2 */
    .geev = cuda_geev,
#endif
    .chase = cuda_chase,
    .solve_merge = cuda_solve_merge,
    .form_merge = cuda_form_merge,
    .sweeps = cuda_sweeps,
    .copy = copy,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .describe = describe,
};
