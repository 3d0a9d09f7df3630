/* The jobs of kept.h on cuBLAS and cuSPARSE, with everything on the GPU and in columns. */
#include "cli/bench/kept.h"
#include "cuda_typed.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

/* Made once, outside the timing, and left to the end of the process. */
static cublasHandle_t blas;
static cusparseHandle_t sparse;

struct resident {
    const struct job *job;
    const void *alpha, *zero;
    void *a, *x[2], *indices, *workspace;
    cusparseSpMatDescr_t of_a;
    cusparseDnMatDescr_t of_x[2];
    cusparseSpMMAlg_t method;
};

static cudaDataType type_of(const struct job *job)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[job->type - YOKE_F32];
}

#define SPMM_ARGUMENTS(from)                                                                       \
    sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, r->alpha, r->of_a, \
        r->of_x[from], r->zero, r->of_x[1 - (from)], type_of(r->job), r->method

static bool upload(void **device, const void *host, size_t bytes)
{
    return !cudaMalloc(device, bytes) && !cudaMemcpy(*device, host, bytes, cudaMemcpyHostToDevice);
}

static bool prepare_sparse(struct resident *r)
{
    const struct job *job = r->job;
    const struct pattern *pattern = kept_pattern(job);
    int64_t n = job->n, nonzeros = job->matrices[A].rows;
    size_t bytes = 0;
    bool good = pattern && (sparse || !cusparseCreate(&sparse)) &&
                upload(&r->indices, pattern->row_starts, (n + 1 + nonzeros) * sizeof(int32_t)) &&
                !cusparseCreateCsr(&r->of_a, n, n, nonzeros, r->indices,
                                   (int32_t *)r->indices + n + 1, r->a, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_of(job));
    for (int i = 0; i < 2 && good; i++)
        good = !cusparseCreateDnMat(&r->of_x[i], n, job->k, n, r->x[i], type_of(job),
                                    CUSPARSE_ORDER_COL);
    return good && !cusparseSpMM_bufferSize(SPMM_ARGUMENTS(0), &bytes) &&
           !cudaMalloc(&r->workspace, bytes);
}

static bool multiply(const struct resident *r, int from)
{
    int n = (int)r->job->n;
    if (r->job->routine == SPMM)
        return !cusparseSpMM(SPMM_ARGUMENTS(from), r->workspace);
    return !FOR_TYPE(r->job->type, cublas, gemv, gemv, blas, CUBLAS_OP_N, n, n, r->alpha, r->a, n,
                     r->x[from], 1, r->zero, r->x[1 - from], 1);
}

static void release(struct resident *r)
{
    if (r->of_a)
        cusparseDestroySpMat(r->of_a);
    for (int i = 0; i < 2; i++) {
        if (r->of_x[i])
            cusparseDestroyDnMat(r->of_x[i]);
        cudaFree(r->x[i]);
    }
    cudaFree(r->a), cudaFree(r->indices), cudaFree(r->workspace);
}

/* The runs take turns with the two methods of cuSPARSE that suit columns. */
const char *run_kept_resident(struct run *run)
{
    static int runs;
    const struct job *job = run->job;
    const struct matrix *x = job->matrices;
    const cuFloatComplex single_alpha = {(float)kept_alpha(job), 0};
    const cuDoubleComplex double_alpha = {kept_alpha(job), 0}, zero = {0, 0};
    struct resident r = {job, is_single(job->type) ? (const void *)&single_alpha : &double_alpha,
                         &zero,
                         .method = runs++ % 2 ? CUSPARSE_SPMM_CSR_ALG3 : CUSPARSE_SPMM_CSR_ALG1};
    bool good = (blas || !cublasCreate(&blas)) && upload(&r.a, x[A].data, matrix_size(job, A)) &&
                upload(&r.x[0], x[B].data, matrix_size(job, B)) &&
                upload(&r.x[1], x[B].data, matrix_size(job, B)) &&
                (job->routine == GEMV || prepare_sparse(&r)) && multiply(&r, 0) &&
                !cudaDeviceSynchronize();
    double start = seconds_now();
    for (int i = 0; i < PRODUCTS && good; i++)
        good = multiply(&r, i % 2);
    good = good && !cudaDeviceSynchronize();
    run->seconds = seconds_now() - start;
    good = good &&
           !cudaMemcpy(x[C].data, r.x[PRODUCTS % 2], matrix_size(job, C), cudaMemcpyDeviceToHost);
    release(&r);
    return good ? NULL : "CUDA reported an error, or it does not fit on the GPU";
}
