/* A BLAS that says at exit how it was called. Its dgesv calls its dgemm, as a LAPACK does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "integer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static long calls, from_dropin;
static void *last_caller;

#ifndef PARTIAL
integer isamax_(const integer *n)
{
    return *n > 0 ? 2 : 0;
}
#endif

void dgemm_(const char *transa, const char *transb, const integer *m, const integer *n,
            const integer *k, const double *alpha, const double *a, const integer *lda,
            const double *b, const integer *ldb, const double *beta, double *c, const integer *ldc)
{
    (void)transa, (void)transb, (void)alpha, (void)beta;
    static int is_dropin;
    Dl_info caller;
    if (last_caller != __builtin_return_address(0)) {
        last_caller = __builtin_return_address(0);
        is_dropin = dladdr(last_caller, &caller) && strstr(caller.dli_fname, "libyoke_blas");
    }
    calls++;
    from_dropin += is_dropin;
    for (integer j = 0; j < *n; j++)
        for (integer i = 0; i < *m; i++)
            for (integer l = 0; l < *k; l++)
                c[i + j * *ldc] += a[i + l * *lda] * b[l + j * *ldb];
}

/* Only for the program's one system, whose matrix is antidiagonal. */
void dgesv_(const integer *n, const integer *sides, const double *a, const integer *lda,
            integer *pivots, double *b, const integer *ldb, integer *info)
{
    const integer three = 3;
    const double one = 1, x[9] = {0};
    double y[9] = {0}, first = b[1] / a[1];
    (void)sides, (void)lda, (void)ldb;
    dgemm_("N", "N", &three, &three, &three, &one, x, &three, x, &three, &one, y, &three);
    b[1] = b[0] / a[2];
    b[0] = first;
    pivots[0] = pivots[1] = *n;
    *info = 0;
}

#ifndef NO_BATCH
/* It only counts, as a thousand products a call. */
void cblas_dgemm_batch_strided(void)
{
    calls += 1000;
}
#endif

#ifdef THREAD_COUNTER
/* It gains a thread whenever it is asked. */
int THREAD_COUNTER(void)
{
    static int threads = 2;
    return ++threads;
}
#endif

/* Only so that the program links. */
void dgeqrf_(void)
{
}
void dpotrf_(void) __attribute__((alias("dgeqrf_")));
void dsyev_(void) __attribute__((alias("dgeqrf_")));

__attribute__((destructor)) static void report(void)
{
    printf("mock%d: %ld products, %ld with the drop-in on the stack\n", 8 * (int)sizeof(integer),
           calls, from_dropin);
}
