/* --slow-gpu: follows each of libyoke's FP64 calls of cuBLAS's Level 3 and of cuSOLVER's potrf with
 * a delay for its flops. Yoke is not told, and the card's settings are not touched. */
#include "cli/bench/bench.h"
#include "cuda_delay.h"
#include "runtime/base/base.h"
#include "runtime/base/relocations.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MEASURED_ORDER = 4096, WARM_UP_ORDER = 256 };

static double delay_a_flop; /* seconds, beyond what the real kernel takes */
static atomic_bool has_caught_a_call;

/* Yoke would recover from an error here, and the figures would then be those of a fast GPU. */
static void delay_for(double flops, cudaStream_t stream)
{
    const double shortest = 2e-6; /* seconds: a launch alone takes longer */
    has_caught_a_call = true;
    if (flops * delay_a_flop < shortest)
        return;
    cudaError_t error = launch_delay(llround(1e9 * flops * delay_a_flop), stream);
    if (error)
        _Exit(complain("the GPU cannot be slowed: %s", cudaGetErrorString(error)));
}

static cublasStatus_t delayed(cublasHandle_t handle, double flops, cublasStatus_t status)
{
    cudaStream_t stream;
    if (!status && !(status = cublasGetStream(handle, &stream)))
        delay_for(flops, stream);
    return status;
}

static cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const double *alpha,
                           const double *a, int lda, const double *b, int ldb, const double *beta,
                           double *c, int ldc)
{
    return delayed(
        handle, 2.0 * m * n * k,
        cublasDgemm(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

static cublasStatus_t symm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                           int m, int n, const double *alpha, const double *a, int lda,
                           const double *b, int ldb, const double *beta, double *c, int ldc)
{
    return delayed(handle, 2.0 * m * n * (side == CUBLAS_SIDE_LEFT ? m : n),
                   cublasDsymm(handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc));
}

static cublasStatus_t syrk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                           int n, int k, const double *alpha, const double *a, int lda,
                           const double *beta, double *c, int ldc)
{
    return delayed(handle, 1.0 * n * n * k,
                   cublasDsyrk(handle, uplo, trans, n, k, alpha, a, lda, beta, c, ldc));
}

static cublasStatus_t syr2k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                            int n, int k, const double *alpha, const double *a, int lda,
                            const double *b, int ldb, const double *beta, double *c, int ldc)
{
    return delayed(handle, 2.0 * n * n * k,
                   cublasDsyr2k(handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

static cublasStatus_t trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                           cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                           const double *alpha, const double *a, int lda, const double *b, int ldb,
                           double *c, int ldc)
{
    return delayed(
        handle, 1.0 * m * n * (side == CUBLAS_SIDE_LEFT ? m : n),
        cublasDtrmm(handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, c, ldc));
}

static cusolverStatus_t potrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, double *a,
                              int lda, double *work, int length, int *info)
{
    cudaStream_t stream;
    cusolverStatus_t status = cusolverDnDpotrf(handle, uplo, n, a, lda, work, length, info);
    if (!status && !(status = cusolverDnGetStream(handle, &stream)))
        delay_for(1.0 * n * n * n / 3, stream);
    return status;
}

static void redirect(const struct import *import, const void *context)
{
    static const struct {
        const char *name;
        void *to;
    } slowed[] = {{"cublasDgemm_v2", gemm}, {"cublasDsymm_v2", symm},
                  {"cublasDsyrk_v2", syrk}, {"cublasDsyr2k_v2", syr2k},
                  {"cublasDtrmm_v2", trmm}, {"cusolverDnDpotrf", potrf}};
    (void)context;
    for (int i = 0; i < COUNT_OF(slowed); i++)
        if (strcmp(import->name, slowed[i].name) == 0)
            import_redirect(import, slowed[i].to);
}

static int redirect_if_yoke(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    if (strstr(basename(library->dlpi_name), "libyoke.so"))
        for_each_import(library, redirect, context);
    return 0;
}

static const char *measure_gemm(int64_t order, enum contender who, runner *go, double *rate)
{
    double seconds[2] = {0};
    const char *error = time_auxiliary(GEMM, order, who, go, COUNT_OF(seconds), seconds);
    *rate = 2 * pow((double)order, 3) / fmin(seconds[0], seconds[1]);
    return error;
}

const char *slow_the_gpu(const struct options *options, struct gemm_rates *rates)
{
    static char message[128];
    if (yoke_gpu_count() == 0)
        return "--slow-gpu needs a GPU, and yoke info says why none is in use";
    const int64_t order = larger(WARM_UP_ORDER, smaller(options->job.n, MEASURED_ORDER));
    const char *error = measure_gemm(order, OPENBLAS, run_openblas, &rates->cores);
    if (error || (error = measure_gemm(order, RESIDENT, run_resident, &rates->gpu)))
        return error;
    rates->slowed = options->slow_gpu * rates->cores;
    if (rates->slowed > rates->gpu) {
        snprintf(message, sizeof message,
                 "--slow-gpu is %g, but the GPU has only %.3g times the cores' rate",
                 options->slow_gpu, rates->gpu / rates->cores);
        return message;
    }
    if (yoke_set("arithmetic", "native")) /* no delay would follow the INT8 units' products */
        return yoke_last_message();
    delay_a_flop = 1 / rates->slowed - 1 / rates->gpu;
    dl_iterate_phdr(redirect_if_yoke, NULL);
    error =
        time_auxiliary(options->job.routine, WARM_UP_ORDER, GPU_ALONE, run_on_gpu, 1, &(double){0});
    return error || has_caught_a_call
               ? error
               : "--slow-gpu slows only cuBLAS and cuSOLVER, and Yoke called neither for this job";
}
