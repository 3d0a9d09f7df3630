/* A program that knows only BLAS and LAPACK, or an extension module like it. Each word on its
 * command line is something to do. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "integer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dgemm_(const char *, ...);
void dpotrf_(const char *, ...);
void dsyev_(const char *, ...);
void dgees_(const char *, ...) __attribute__((weak));
void dgesv_(const integer *, ...);
void dgeqrf_(const integer *, ...);
void cblas_dgemm_batch_strided(int, ...) __attribute__((weak));

#define INT(value) (&(integer){value})

#ifdef OWN_XERBLA
void xerbla_(const char *name, const integer *position, size_t length)
{
    printf("xerbla \"%.*s\" %d\n", (int)length, name, (int)*position);
}
#endif

static double engine_flops(void)
{
    void *engine = dlopen("libyoke.so.0", RTLD_NOW | RTLD_NOLOAD);
    double (*counter)(const char *) = engine ? dlsym(engine, "yoke_counter") : NULL;
    return counter ? counter("cpu_flops") + counter("gpu_flops") : 0;
}

static void report(int right, double flops_before)
{
    printf("%s, by %s\n", right ? "right" : "WRONG",
           engine_flops() > flops_before ? "the engine" : "another");
}

static void multiply(int times)
{
    double a[16] = {[0] = 2, [15] = 3}, c[16] = {0}, one = 1, before = engine_flops();
    for (int i = 0; i < times; i++)
        dgemm_("N", "N", INT(4), INT(4), INT(4), &one, a, INT(4), a, INT(4), &one, c, INT(4));
    report(c[0] == 4.0 * times && c[15] == 9.0 * times, before);
}

/* Pivots and info of the wrong width would show, and so would the mark after them. */
static void solve(void)
{
    double a[] = {0, 2, 4, 0}, b[] = {8, 6}, before = engine_flops();
    integer out[] = {-1, -1, -1, -1};
    dgesv_(INT(2), INT(1), a, INT(2), out, b, INT(2), &out[2]);
    report(b[0] == 3 && b[1] == 2 && out[0] == 2 && out[1] == 2 && out[2] == 0 && out[3] == -1,
           before);
}

static void err(void)
{
    double x[9] = {0};
    integer info = 0;
    dgemm_("N", "N", INT(-1), INT(2), INT(2), x, x, INT(2), x, INT(2), x, x, INT(2));
    dgesv_(INT(3), INT(1), x, INT(3), x, x, INT(2), &info);
    printf("info %ld\n", (long)info);
    dgeqrf_(INT(3), INT(3), x, INT(3), x, x, INT(2), &info);
    printf("info %ld\n", (long)info);
}

static void query(void)
{
    double length = 0;
    integer info = 1;
    dgeqrf_(INT(9), INT(7), NULL, INT(9), NULL, &length, INT(-1), &info);
    printf("length %s\n", info == 0 && length >= 7 ? "enough" : "WRONG");
}

static void factor(void)
{
    double a[] = {4, 2, 7, 10};
    integer info = 1;
    dpotrf_("L", INT(2), a, INT(2), &info);
    printf("info %d: %g %g %g %g\n", (int)info, a[0], a[1], a[2], a[3]);
}

static void diagonalize(double corner)
{
    double a[] = {corner, 1, 1, 2}, values[2], work[5];
    integer info = 1;
    dsyev_("V", "L", INT(2), a, INT(2), values, work, INT(5), &info);
    printf("info %d: %g %g\n", (int)info, values[0], values[1]);
}

static void find_eigenvalues(void)
{
    double a[] = {2, 1, 1, 2}, values[2], imaginary[2], vectors[4], work[512];
    integer info = 1;
    for (int query = 1; query >= 0; query--)
        dgees_("V", "N", NULL, INT(2), a, INT(2), INT(0), values, imaginary, vectors, INT(2), work,
               INT(query ? -1 : 512), NULL, &info, (size_t)1, (size_t)1);
    printf("info %d: %g %g\n", (int)info, values[values[0] > values[1]],
           values[values[0] < values[1]]);
}

static void multiply_batch(void)
{
    enum { BY_COLUMNS = 102, PLAIN = 111 };
    const integer one = 1, two = 2;
    double a[] = {2, 3}, c[] = {1, 7, 1};
    cblas_dgemm_batch_strided(BY_COLUMNS, PLAIN, PLAIN, one, one, one, 1.0, a, one, one, a, one,
                              one, 1.0, c, one, two, two);
    printf("%g %g %g\n", c[0], c[1], c[2]);
}

void act(const char *word)
{
    if (strcmp(word, "solve") == 0)
        solve();
    else if (strcmp(word, "err") == 0)
        err();
    else if (strcmp(word, "factor") == 0)
        factor();
    else if (strcmp(word, "diagonalize") == 0)
        diagonalize(2);
    else if (strcmp(word, "diagonalize-nan") == 0)
        diagonalize(NAN);
    else if (strcmp(word, "eigenvalues") == 0)
        find_eigenvalues();
    else if (strcmp(word, "batch") == 0)
        multiply_batch();
    else if (strcmp(word, "query") == 0)
        query();
    else
        multiply((int)strtol(word, NULL, 10));
    fflush(stdout);
}

#ifdef AS_IT_LOADS
__attribute__((constructor)) static void act_early(void)
{
    solve();
}
#endif

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        act(argv[i]);
    return 0;
}
