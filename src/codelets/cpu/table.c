/* The cores' kernels, on a private, single-threaded copy of OpenBLAS. It is linked statically and
 * hidden, so the program's own BLAS keeps its threads and its symbols. */
#include "codelets/common/kernels.h"
#include "codelets/common/residues.h"
#include "codelets/common/substitution.h"
#include "codelets/common/through_gemm.h"
#include "lapack.h"
#include "memory_bound.h"
#include "runtime/base/reserve.h"
#include "runtime/base/types.h"

#include <cblas.h>
#include <complex.h>

/* The arguments of a call, in the forms that CBLAS takes. */
struct blas {
    blasint m, n, k, lda, ldb, ldc;
    const void *a, *b;
    void *c;
    CBLAS_TRANSPOSE trans_a, trans_b;
    CBLAS_UPLO uplo;
    CBLAS_SIDE side;
    CBLAS_DIAG diag;
    float alpha_s, beta_s;
    double alpha_d, beta_d;
    float _Complex alpha_c, beta_c;
    double _Complex alpha_z, beta_z;
};

static CBLAS_TRANSPOSE trans_of(struct block block)
{
    return block.conjugated ? CblasConjTrans : block.transposed ? CblasTrans : CblasNoTrans;
}

static struct blas blas_of(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    return (struct blas){.m = (blasint)call->c.rows,
                         .n = (blasint)call->c.cols,
                         .k = (blasint)call->a.cols,
                         .lda = (blasint)call->a.ld,
                         .ldb = (blasint)call->b.ld,
                         .ldc = (blasint)call->c.ld,
                         .a = call->a.data,
                         .b = call->b.data,
                         .c = call->c.data,
                         .trans_a = trans_of(call->a),
                         .trans_b = trans_of(call->b),
                         .uplo = with->part == YOKE_LOWER ? CblasLower : CblasUpper,
                         .side = with->right ? CblasRight : CblasLeft,
                         .diag = with->unit ? CblasUnit : CblasNonUnit,
                         .alpha_s = (float)creal(with->alpha),
                         .beta_s = (float)creal(with->beta),
                         .alpha_d = creal(with->alpha),
                         .beta_d = creal(with->beta),
                         .alpha_c = (float _Complex)with->alpha,
                         .beta_c = (float _Complex)with->beta,
                         .alpha_z = with->alpha,
                         .beta_z = with->beta};
}

/* Calls the routine for the call's type. ARGUMENTS(alpha, beta) lists its arguments from `x`. */
#define BY_TYPE(routine, ARGUMENTS)                                                                \
    switch (call->c.type) {                                                                        \
    case YOKE_F32:                                                                                 \
        cblas_s##routine(CblasColMajor, ARGUMENTS(x.alpha_s, x.beta_s));                           \
        break;                                                                                     \
    case YOKE_F64:                                                                                 \
        cblas_d##routine(CblasColMajor, ARGUMENTS(x.alpha_d, x.beta_d));                           \
        break;                                                                                     \
    case YOKE_CF32:                                                                                \
        cblas_c##routine(CblasColMajor, ARGUMENTS(&x.alpha_c, &x.beta_c));                         \
        break;                                                                                     \
    default:                                                                                       \
        cblas_z##routine(CblasColMajor, ARGUMENTS(&x.alpha_z, &x.beta_z));                         \
    }

#define GEMM(alpha, beta)                                                                          \
    x.trans_a, x.trans_b, x.m, x.n, x.k, alpha, x.a, x.lda, x.b, x.ldb, beta, x.c, x.ldc
#define SYMM(alpha, beta) x.side, x.uplo, x.m, x.n, alpha, x.a, x.lda, x.b, x.ldb, beta, x.c, x.ldc
#define SYRK(alpha, beta) x.uplo, x.trans_a, x.n, x.k, alpha, x.a, x.lda, beta, x.c, x.ldc
#define SYR2K(alpha, beta)                                                                         \
    x.uplo, x.trans_a, x.n, x.k, alpha, x.a, x.lda, x.b, x.ldb, beta, x.c, x.ldc
#define TRXM(alpha, beta) x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, alpha, x.a, x.lda, x.c, x.ldc

static bool is_hermitian(const struct kernel_call *call, yoke_type type)
{
    return call->with.hermitian && call->c.type == type;
}

static const char *gemm(const struct kernel_call *call)
{
    if (call->count > 0 && (cpu_tiny_gemm(call) || cpu_batch_gemm(call)))
        return NULL;
    struct blas x = blas_of(call);
    const int64_t size = element_bytes(call->c.type);
    for (int64_t i = 0; i < larger(1, call->count); i++) {
        x.a = call->a.data + i * call->a.stride * size;
        x.b = call->b.data + i * call->b.stride * size;
        x.c = call->c.data + i * call->c.stride * size;
        BY_TYPE(gemm, GEMM)
    }
    return NULL;
}

static const char *symm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    if (is_hermitian(call, YOKE_CF32))
        cblas_chemm(CblasColMajor, SYMM(&x.alpha_c, &x.beta_c));
    else if (is_hermitian(call, YOKE_CF64))
        cblas_zhemm(CblasColMajor, SYMM(&x.alpha_z, &x.beta_z));
    else
        BY_TYPE(symm, SYMM)
    return NULL;
}

static const char *syrk(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    if (is_hermitian(call, YOKE_CF32))
        cblas_cherk(CblasColMajor, SYRK(x.alpha_s, x.beta_s));
    else if (is_hermitian(call, YOKE_CF64))
        cblas_zherk(CblasColMajor, SYRK(x.alpha_d, x.beta_d));
    else
        BY_TYPE(syrk, SYRK)
    return NULL;
}

static const char *syr2k(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    if (is_hermitian(call, YOKE_CF32))
        cblas_cher2k(CblasColMajor, SYR2K(&x.alpha_c, x.beta_s));
    else if (is_hermitian(call, YOKE_CF64))
        cblas_zher2k(CblasColMajor, SYR2K(&x.alpha_z, x.beta_d));
    else
        BY_TYPE(syr2k, SYR2K)
    return NULL;
}

static const char *trmm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    BY_TYPE(trmm, TRXM)
    return NULL;
}

static bool has_extreme_pivot(const struct block *a)
{
    for (int64_t i = 0; i < a->rows; i++)
        if (is_extreme(a->type, load(a->type, a->data, i * (a->ld + 1))))
            return true;
    return false;
}

static const char *divide(const struct kernel_call *call)
{
    const struct substitution s = substitution_of(call);
    for (int side = 0; side < s.sides; side++)
        substitute_by_division(&s, s.type, 0, side);
    return NULL;
}

/* OpenBLAS multiplies by the pivots' reciprocals. */
static const char *trsm(const struct kernel_call *call)
{
    enum { SMALL = 8 };
    if (!call->with.unit && has_extreme_pivot(&call->a))
        return trsm_through_gemm(call, divide, SMALL);
    struct blas x = blas_of(call);
    BY_TYPE(trsm, TRXM)
    return NULL;
}

static void *allocate(const struct kernel_call *call, size_t bytes)
{
    (void)call;
    return reserve_malloc(bytes);
}

static void release(const struct kernel_call *call, void *memory)
{
    (void)call;
    reserve_free(memory);
}

static void describe(FILE *text)
{
    fprintf(text, "  %-20s%s\n", "OpenBLAS", openblas_get_config());
    fprintf(text, "  %-20s%s\n", "OpenBLAS kernel", openblas_get_corename());
}

static const char *residues(const struct kernel_call *call)
{
    take_residue_step_on_host(call->with.state);
    return NULL;
}

const struct kernels cpu_kernels = {
    .gemm = gemm,
    .symm = symm,
    .syrk = syrk,
    .syr2k = syr2k,
    .trmm = trmm,
    .trsm = trsm,
    .gemv = cpu_gemv,
    .spmm = cpu_spmm,
    .residues = residues,
    .potrf = cpu_potrf,
    .add = cpu_add,
    .fill = cpu_fill,
    .fold = cpu_fold,
    .map = cpu_map,
    .combine = cpu_combine,
    .sum = cpu_sum,
    .scan = cpu_scan,
    .getrf = cpu_getrf,
    .signed_lu = cpu_signed_lu,
    .geqrt = cpu_geqrt,
    .laswp = cpu_laswp,
    .eliminate = cpu_eliminate,
    .syev = cpu_syev,
    .gesvd = cpu_gesvd,
    .geev = cpu_geev,
    .allocate = allocate,
    .release = release,
    .describe = describe,
};
