/* The arguments of the Fortran symbols, which are the same pointers in every type. */
#include "fortran_call.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define POINTERS(...) ((struct pointers){{__VA_ARGS__}})
#define LETTER ((void *)1) /* Fortran's hidden length of each string */

static const char *name_of(const struct job *job, enum routine routine)
{
    bool hermitian = routine == HEMM || routine == HERK || routine == HER2K;
    if (routine == GRAM || routine == GETRS)
        return routine == GRAM ? "gemm" : "getrs";
    if (routine == SYEV || routine == GESVD) /* the fastest of LAPACK's drivers */
        return routine == GESVD ? "gesdd" : is_complex(job->type) ? "heevd" : "syevd";
    return routine_names[hermitian && !is_complex(job->type) ? routine - 1 : routine];
}

void fortran_call_lange(const struct fortran_call *call)
{
    const struct job *job = call->job;
    void *lange = (void *)call->routine, *a = job->matrices[A].data, *norm = job->matrices[C].data;
    int m = (int)job->m, n = (int)job->n;
    if (is_single(job->type))
        *(float *)norm = ((float (*)(const void *, ...))lange)("F", &m, &n, a, &m, NULL, LETTER);
    else
        *(double *)norm = ((double (*)(const void *, ...))lange)("F", &m, &n, a, &m, NULL, LETTER);
}

/* More than each routine asks for. Its pages cost nothing unless they are used. */
static struct pointers with_workspace(struct fortran_call *call, struct step step)
{
    const struct matrix *x = call->job->matrices;
    void *a = x[step.a].data, *b = x[step.b].data, *c = x[step.c].data, *column = x[COLUMN].data;
    int *m = &call->m, *n = &call->n, *k = &call->k, *length = &call->length, *info = &call->info;
    *m = (int)x[step.a].rows, *n = (int)x[step.a].cols, *k = (int)x[step.c].cols;
    double most = (step.routine >= SYEV ? 5.0 * *n * *n : 0) + 256.0 * ((double)*n + *k) + 8192;
    *length = most < INT32_MAX ? (int)most : INT32_MAX;
    const size_t part = *length * sizeof(double complex);
    char *work = call->workspace = malloc(3 * part);
    if (!work)
        return POINTERS(NULL);
    void *reals = work + part, *integers = work + 2 * part;
    bool real = !is_complex(call->job->type);
    if (step.routine == GEQRF)
        return POINTERS(m, n, a, m, column, work, length, info);
    if (step.routine == GELS)
        return POINTERS("N", m, n, k, a, m, c, m, work, length, info, LETTER);
    if (step.routine == SYEV)
        return real ? POINTERS("V", "L", n, a, n, column, work, length, integers, length, info,
                               LETTER, LETTER)
                    : POINTERS("V", "L", n, a, n, column, work, length, reals, length, integers,
                               length, info, LETTER, LETTER);
    return real
               ? POINTERS("S", m, n, a, m, column, c, m, b, n, work, length, integers, info, LETTER)
               : POINTERS("S", m, n, a, m, column, c, m, b, n, work, length, reals, integers, info,
                          LETTER);
}

static struct pointers arguments_of(struct fortran_call *call, struct step step)
{
    static const float single_one[2] = {1};
    static const double double_one[2] = {1};
    const void *one = is_single(call->job->type) ? (const void *)single_one : double_one;
    const struct matrix *x = call->job->matrices;
    void *a = x[step.a].data, *b = x[step.b].data, *c = x[step.c].data;
    int *m = &call->m, *n = &call->n, *k = &call->k, *ldb = &call->ldb, *info = &call->info;
    *m = (int)x[step.c].rows, *n = (int)x[step.c].cols, *k = (int)x[step.a].cols;
    *ldb = (int)x[step.b].rows;
    switch (step.routine) {
    case GEMM:
    case GRAM:
        return POINTERS("N", step.routine == GRAM ? "C" : "N", m, n, k, one, a, m, b, ldb, one, c,
                        m, LETTER, LETTER);
    case GEMV:
        return POINTERS("N", m, k, one, a, m, b, n, one, c, n, LETTER);
    case SYMM:
    case HEMM:
        return POINTERS("L", "L", m, n, one, a, m, b, m, one, c, m, LETTER, LETTER);
    case SYRK:
    case HERK:
        return POINTERS("L", "N", n, k, one, a, n, one, c, n, LETTER, LETTER);
    case SYR2K:
    case HER2K:
        return POINTERS("L", "N", n, k, one, a, n, b, n, one, c, n, LETTER, LETTER);
    case TRMM:
    case TRSM:
        return POINTERS("L", "L", "N", "N", m, n, one, a, m, c, m, LETTER, LETTER, LETTER, LETTER);
    case POTRF:
        return POINTERS("L", n, c, n, info, LETTER);
    case POTRS:
        return POINTERS("L", m, n, a, m, c, m, info, LETTER);
    case GETRF:
        return POINTERS(m, n, c, m, x[COLUMN].data, info);
    case GETRS:
        return POINTERS("N", m, n, a, m, x[COLUMN].data, c, m, info, LETTER);
    case LACPY:
        return POINTERS("A", m, n, a, m, c, m, LETTER);
    case LASET:
        return POINTERS("A", m, n, one, one, c, m, LETTER);
    case GEADD:
        return POINTERS(m, n, one, a, m, one, c, m);
    case LANGE:
        return POINTERS(a); /* it returns its result, and has a call of its own */
    default:
        return with_workspace(call, step);
    }
}

const char *fortran_call_prepare(struct fortran_call *call, void *library, const struct job *job,
                                 struct step step)
{
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", "sdcz"[job->type - YOKE_F32],
             name_of(job, step.routine));
    *call = (struct fortran_call){library ? dlsym(library, symbol) : NULL, .job = job};
    if (!call->routine)
        return "the library is missing, or lacks the routine";
    call->arguments = arguments_of(call, step);
    return call->arguments.to[0] ? NULL : "not enough host memory";
}

/* The items are alike, so only the pointers to them differ. */
void fortran_call_each(struct fortran_call *call, int64_t count)
{
    enum { MOST = sizeof call->arguments.to / sizeof *call->arguments.to };
    struct pointers all = call->arguments;
    size_t strides[MOST] = {0};
    for (int i = 0; i < MOST; i++)
        for (int which = 0; which < MATRICES; which++)
            if (all.to[i] == call->job->matrices[which].data && matrix_size(call->job, which))
                strides[i] = matrix_size(call->job, which);
    for (; count > 0 && !call->info; count--) {
        fortran_call_with(call, &all);
        for (int i = 0; i < MOST; i++)
            all.to[i] = (const char *)all.to[i] + strides[i];
    }
}

const char *fortran_call_end(struct fortran_call *call)
{
    free(call->workspace);
    return call->info ? "LAPACK reported an error" : NULL;
}
