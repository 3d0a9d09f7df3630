/* The cores' factorizations and spectra. Each routine is called through its Fortran symbol, whose
 * arguments are alike in every type. */
#include "lapack.h"

#include "codelets/common/sequence.h"
#include "fortran.h"
#include "openblas_copy.h"
#include "runtime/base/reserve.h"
#include "runtime/base/types.h"

#include <limits.h>
#include <stdlib.h>

typedef void lapack_potrf(const char *uplo, const int *n, void *a, const int *lda, int *info,
                          size_t uplo_length);
typedef void lapack_lu(const int *m, const int *n, void *a, const int *lda, void *column,
                       int *info);
typedef void lapack_geqrf(const int *m, const int *n, void *a, const int *lda, void *tau,
                          void *work, const int *length, int *info);
typedef void lapack_geqrt(const int *m, const int *n, void *a, const int *lda, void *t,
                          const int *ldt, int *info);
lapack_potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
lapack_lu sgetrf2_, dgetrf2_, cgetrf2_, zgetrf2_;
lapack_lu slaorhr_col_getrfnp_, dlaorhr_col_getrfnp_, claunhr_col_getrfnp_, zlaunhr_col_getrfnp_;
lapack_geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
lapack_geqrt sgeqrt2_, dgeqrt2_, cgeqrt2_, zgeqrt2_;
lapack_geqrt sgeqrt3_, dgeqrt3_, cgeqrt3_, zgeqrt3_;

#define SIZES_AND_C INT(call->c.rows), INT(call->c.cols), call->c.data, INT(call->c.ld)

const char *cpu_potrf(const struct kernel_call *call)
{
    if (call->with.part == YOKE_LOWER && cpu_is_small_factor(call->c))
        return cpu_small_potrf(call);
    LAPACK(call->c.type, potrf, potrf, call->with.part == YOKE_LOWER ? "L" : "U", INT(call->c.rows),
           call->c.data, INT(call->c.ld), &call->info->code, LETTER);
    return NULL;
}

/* OpenBLAS's own getrf is no faster on a panel, and does not divide by a subnormal pivot. */
const char *cpu_getrf(const struct kernel_call *call)
{
    int info;
    if (cpu_is_small_factor(call->c))
        return cpu_small_getrf(call);
    LAPACK(call->c.type, getrf2, getrf2, SIZES_AND_C, call->d.data, &info);
    return NULL;
}

const char *cpu_signed_lu(const struct kernel_call *call)
{
    int info;
    void *signs = reserve_malloc(call->c.cols * element_bytes(call->c.type));
    if (!signs)
        return kernel_out_of_memory;
    LAPACK(call->c.type, laorhr_col_getrfnp, launhr_col_getrfnp, SIZES_AND_C, signs, &info);
    free(signs);
    return NULL;
}

static const char *qr_without_t(const struct kernel_call *call)
{
    enum { BLOCK = 32 };
    struct sequence s = {.call = call};
    const struct block c = call->c;
    struct block work = sequence_workspace(&s, c.type, c.cols, 1 + BLOCK);
    int info;
    if (work.data)
        LAPACK(c.type, geqrf, geqrf, SIZES_AND_C, work.data, block_part(work, 0, 1, 1, 1).data,
               INT(BLOCK * c.cols), &info);
    sequence_copy(&s, YOKE_ALL, block_part(work, 0, 0, c.cols, 1), block_diagonal(call->d));
    return sequence_end(&s);
}

/* On a small matrix, the recursive geqrt3 is dominated by call overhead. */
const char *cpu_geqrt(const struct kernel_call *call)
{
    enum { SMALL = 100 };
    int info;
    if (call->c.rows <= SMALL && call->with.only_tau)
        return qr_without_t(call);
    if (call->c.rows <= SMALL)
        LAPACK(call->c.type, geqrt2, geqrt2, SIZES_AND_C, call->d.data, INT(call->d.ld), &info);
    else
        LAPACK(call->c.type, geqrt3, geqrt3, SIZES_AND_C, call->d.data, INT(call->d.ld), &info);
    return NULL;
}

static const char *run_driver(const struct kernel_call *call, spectral_driver *threaded,
                              spectral_driver *serial)
{
    struct kernel_call on_one_core = *call;
    on_one_core.cores = 1;
    if (call->cores > 1)
        openblas_lead_threads(call->op);
    bool done = call->cores > 1 && threaded(call);
    if (!done && !serial(&on_one_core))
        return kernel_out_of_memory;
    return call->info->code < 0 ? "LAPACK refused an argument" : NULL;
}

static const char *syev_in_one_piece(const struct kernel_call *call)
{
    return run_driver(call, openblas_threaded.syev, openblas_for_tiles.syev);
}

const char *cpu_syev(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block d = call->d;
    /* Recent OpenBLAS has its own laed3, whose offsets into the vectors overflow 32 bits. */
    struct block vectors = d.data && d.ld * d.cols > INT_MAX
                               ? sequence_workspace(&s, d.type, d.rows, d.cols)
                               : sequence_in_one_piece(&s, d, false);
    sequence_run(&s, syev_in_one_piece, (struct blocks){.a = call->a, .c = call->c, .d = vectors},
                 call->with);
    sequence_put_back(&s, vectors, d);
    return sequence_end(&s);
}

const char *cpu_gesvd(const struct kernel_call *call)
{
    return run_driver(call, openblas_threaded.gesvd, openblas_for_tiles.gesvd);
}

const char *cpu_geev(const struct kernel_call *call)
{
    return run_driver(call, openblas_threaded.geev, openblas_for_tiles.geev);
}
