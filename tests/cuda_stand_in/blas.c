/* cuBLAS on OpenBLAS. */
#include "libraries.h"

#include "codelets/common/residues.h"

DECLARE(gemm);
DECLARE(symm);
DECLARE(syrk);
DECLARE(syr2k);
DECLARE(trmm);
DECLARE(trsm);
DECLARE(getrf);
fortran chemm_, zhemm_, cherk_, zherk_, cher2k_, zher2k_;

struct call {
    yoke_type type;
    fortran *routine;
    void (*run)(struct call *x);
    char side, uplo, diag, trans_a, trans_b;
    int m, n, k, lda, ldb, ldc;
    const char *a, *b;
    char *c;
    double alpha[2], beta[2]; /* their bytes, in whatever type */
    int count;
    bool has_lists; /* a and c point to the items' addresses */
    int64_t a_stride, b_stride, c_stride;
    int *pivots, *info;
};

static void reach_operand(const struct call *x, const void *data, int ld, char trans, int rows,
                          int cols)
{
    reached(x->type, data, rows, cols, trans == 'N' ? 1 : ld, trans == 'N' ? ld : 1);
}

static void reach_square(const struct call *x)
{
    int order = x->side == 'L' ? x->m : x->n;
    reach_operand(x, x->a, x->lda, 'N', order, order);
}

static void gemm(struct call *x)
{
    reach_operand(x, x->a, x->lda, x->trans_a, x->m, x->k);
    reach_operand(x, x->b, x->ldb, x->trans_b, x->k, x->n);
    x->routine(&x->trans_a, &x->trans_b, &x->m, &x->n, &x->k, x->alpha, x->a, &x->lda, x->b,
               &x->ldb, x->beta, x->c, &x->ldc);
}

static void symm(struct call *x)
{
    reach_square(x);
    reach_operand(x, x->b, x->ldb, 'N', x->m, x->n);
    x->routine(&x->side, &x->uplo, &x->m, &x->n, x->alpha, x->a, &x->lda, x->b, &x->ldb, x->beta,
               x->c, &x->ldc);
}

static void syrk(struct call *x)
{
    reach_operand(x, x->a, x->lda, x->trans_a, x->n, x->k);
    x->routine(&x->uplo, &x->trans_a, &x->n, &x->k, x->alpha, x->a, &x->lda, x->beta, x->c,
               &x->ldc);
}

static void syr2k(struct call *x)
{
    reach_operand(x, x->a, x->lda, x->trans_a, x->n, x->k);
    reach_operand(x, x->b, x->ldb, x->trans_a, x->n, x->k);
    x->routine(&x->uplo, &x->trans_a, &x->n, &x->k, x->alpha, x->a, &x->lda, x->b, &x->ldb, x->beta,
               x->c, &x->ldc);
}

/* cuBLAS's trmm takes its input from b. */
static void triangular(struct call *x)
{
    reach_square(x);
    if (x->b)
        copy_matrix(reached(x->type, x->b, x->m, x->n, 1, x->ldb),
                    reached(x->type, x->c, x->m, x->n, 1, x->ldc));
    x->routine(&x->side, &x->uplo, &x->trans_a, &x->diag, &x->m, &x->n, x->alpha, x->a, &x->lda,
               x->c, &x->ldc);
}

static void getrf(struct call *x)
{
    reach(x->pivots, x->n * sizeof *x->pivots);
    reach(x->info, sizeof *x->info);
    x->routine(&x->n, &x->n, x->c, &x->ldc, x->pivots, x->info);
}

static char *item_of(const struct call *x, const char *all, int64_t stride, int i)
{
    if (!all || !x->has_lists)
        return all ? (char *)all + i * stride * element_bytes(x->type) : NULL;
    reach(all, x->count * sizeof all);
    return ((char *const *)all)[i];
}

static void run_items(void *data)
{
    const struct call *all = data;
    for (int i = 0; i < all->count; i++) {
        struct call x = *all;
        x.a = item_of(all, all->a, all->a_stride, i);
        x.b = item_of(all, all->b, all->b_stride, i);
        x.c = item_of(all, all->c, all->c_stride, i);
        x.pivots = x.pivots ? x.pivots + (int64_t)i * x.n : NULL;
        x.info = x.info ? x.info + i : NULL;
        reach_operand(&x, x.c, x.ldc, 'N', x.m, x.n);
        x.run(&x);
    }
}

#define SUBMIT(...)                                                                                \
    struct call x = {__VA_ARGS__, .c = (char *)c, .ldc = ldc};                                     \
    memcpy(x.alpha, alpha, sizeof *alpha);                                                         \
    memcpy(x.beta, beta, sizeof *beta);                                                            \
    return blas_status(handle_queue(handle, JOB(run_items, x), false))
#define WITH_A .a = (const char *)a, .lda = lda
#define WITH_B .b = (const char *)b, .ldb = ldb
#define SIDE .side = "LR"[side]
#define UPLO .uplo = "LU"[uplo]
#define TRIANGLE SIDE, UPLO, .trans_a = "NTC"[trans], .diag = "NU"[diag], .m = m, .n = n, WITH_A
#define PRODUCT .trans_a = "NTC"[trans_a], .trans_b = "NTC"[trans_b], .m = m, .n = n, .k = k
#define UPDATE UPLO, .trans_a = "NTC"[trans], .m = n, .n = n, .k = k, WITH_A, .count = 1
#define TRIANGLE_PARAMETERS                                                                        \
    cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,  \
        cublasDiagType_t diag, int m, int n

// NOLINTBEGIN(bugprone-macro-parentheses,readability-*-parameter*)
#define SYMM(name, type, routine, T)                                                               \
    cublasStatus_t name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,       \
                        int m, int n, const T *alpha, const T *a, int lda, const T *b, int ldb,    \
                        const T *beta, T *c, int ldc)                                              \
    {                                                                                              \
        SUBMIT(type, routine, symm, SIDE, UPLO, .m = m, .n = n, WITH_A, WITH_B, .count = 1);       \
    }

#define SYRK(name, type, routine, T, Scalar)                                                       \
    cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,     \
                        int n, int k, const Scalar *alpha, const T *a, int lda,                    \
                        const Scalar *beta, T *c, int ldc)                                         \
    {                                                                                              \
        SUBMIT(type, routine, syrk, UPDATE);                                                       \
    }

#define SYR2K(name, type, routine, T, Beta)                                                        \
    cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,     \
                        int n, int k, const T *alpha, const T *a, int lda, const T *b, int ldb,    \
                        const Beta *beta, T *c, int ldc)                                           \
    {                                                                                              \
        SUBMIT(type, routine, syr2k, UPDATE, WITH_B);                                              \
    }

#define ROUTINES(X, type, T, Real)                                                                 \
    cublasStatus_t cublas##X##gemm(cublasHandle_t handle, cublasOperation_t trans_a,               \
                                   cublasOperation_t trans_b, int m, int n, int k, const T *alpha, \
                                   const T *a, int lda, const T *b, int ldb, const T *beta, T *c,  \
                                   int ldc)                                                        \
    {                                                                                              \
        SUBMIT(type, ROUTINE(type, gemm), gemm, PRODUCT, WITH_A, WITH_B, .count = 1);              \
    }                                                                                              \
    cublasStatus_t cublas##X##gemmStridedBatched(                                                  \
        cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, int m, int n, \
        int k, const T *alpha, const T *a, int lda, long long a_stride, const T *b, int ldb,       \
        long long b_stride, const T *beta, T *c, int ldc, long long c_stride, int count)           \
    {                                                                                              \
        SUBMIT(type, ROUTINE(type, gemm), gemm, PRODUCT, WITH_A, WITH_B, .count = count,           \
               .a_stride = a_stride, .b_stride = b_stride, .c_stride = c_stride);                  \
    }                                                                                              \
    cublasStatus_t cublas##X##trmm(TRIANGLE_PARAMETERS, const T *alpha, const T *a, int lda,       \
                                   const T *b, int ldb, T *c, int ldc)                             \
    {                                                                                              \
        const T *beta = alpha;                                                                     \
        SUBMIT(type, ROUTINE(type, trmm), triangular, TRIANGLE, WITH_B, .count = 1);               \
    }                                                                                              \
    cublasStatus_t cublas##X##trsm(TRIANGLE_PARAMETERS, const T *alpha, const T *a, int lda, T *c, \
                                   int ldc)                                                        \
    {                                                                                              \
        const T *beta = alpha;                                                                     \
        SUBMIT(type, ROUTINE(type, trsm), triangular, TRIANGLE, .count = 1);                       \
    }                                                                                              \
    cublasStatus_t cublas##X##trsmBatched(TRIANGLE_PARAMETERS, const T *alpha, const T *const a[], \
                                          int lda, T *const c[], int ldc, int count)               \
    {                                                                                              \
        const T *beta = alpha;                                                                     \
        SUBMIT(type, ROUTINE(type, trsm), triangular, TRIANGLE, .count = count,                    \
               .has_lists = true);                                                                 \
    }                                                                                              \
    cublasStatus_t cublas##X##getrfBatched(cublasHandle_t handle, int n, T *const c[], int ldc,    \
                                           int *pivots, int *info, int count)                      \
    {                                                                                              \
        const T unused = {0}, *alpha = &unused, *beta = &unused;                                   \
        SUBMIT(type, ROUTINE(type, getrf), getrf, .m = n, .n = n, .pivots = pivots, .info = info,  \
               .count = count, .has_lists = true);                                                 \
    }                                                                                              \
    SYMM(cublas##X##symm, type, ROUTINE(type, symm), T)                                            \
    SYRK(cublas##X##syrk, type, ROUTINE(type, syrk), T, T)                                         \
    SYR2K(cublas##X##syr2k, type, ROUTINE(type, syr2k), T, T)

EACH_TYPE(ROUTINES)
SYMM(cublasChemm, YOKE_CF32, chemm_, cuComplex)
SYMM(cublasZhemm, YOKE_CF64, zhemm_, cuDoubleComplex)
SYRK(cublasCherk, YOKE_CF32, cherk_, cuComplex, float)
SYRK(cublasZherk, YOKE_CF64, zherk_, cuDoubleComplex, double)
SYR2K(cublasCher2k, YOKE_CF32, cher2k_, cuComplex, float)
SYR2K(cublasZher2k, YOKE_CF64, zher2k_, cuDoubleComplex, double)
// NOLINTEND(bugprone-macro-parentheses,readability-*-parameter*)

static void integer_product(void *data)
{
    const struct call *x = data;
    reach(x->a, (size_t)x->m * x->k);
    reach(x->b, (size_t)x->n * x->k);
    reach(x->c, sizeof(int32_t) * x->m * x->n);
    multiply_planes_on_host((const int8_t *)x->a, (const int8_t *)x->b, x->m, x->n, x->k,
                            (int32_t *)x->c);
}

/* Only as the products of residues call it. */
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void *alpha,
                            const void *A, cudaDataType Atype, int lda, const void *B,
                            cudaDataType Btype, int ldb, const void *beta, void *C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo)
{
    if (transa != CUBLAS_OP_T || transb != CUBLAS_OP_N || Atype != CUDA_R_8I ||
        Btype != CUDA_R_8I || Ctype != CUDA_R_32I || computeType != CUBLAS_COMPUTE_32I ||
        algo != CUBLAS_GEMM_DEFAULT || *(const int *)alpha != 1 || *(const int *)beta != 0 ||
        lda != k || ldb != k || ldc != m || m % 4 || k % 4)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    struct call x = {.m = m, .n = n, .k = k, .a = A, .b = B, .c = C};
    return blas_status(handle_queue(handle, JOB(integer_product, x), false));
}
