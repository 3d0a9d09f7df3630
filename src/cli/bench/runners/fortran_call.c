/* The arguments of the Fortran symbols, which are the same pointers in every type. */
#include "fortran_call.h"

#include "runtime/base/base.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* In a JOB row these stand for the workspaces. A real routine takes neither of the last two. */
static const char work[1], iwork[1], failures[1], rwork[1], lrwork[1];

/* For an argument that this type lacks. */
static const char omitted[1];

static const char *name_of(const struct job *job, enum routine_id routine)
{
    static const char *const names[] = {
#define ROUTINE(ID, name, ...) #name,
#include "routines/table.def"
    };
    if (routine == HEEV || routine == GESVD)
        return routine == GESVD ? "gesdd" : is_complex(job->type) ? "heevd" : "syevd";
    if (routine == HEGVX)
        return names[is_complex(job->type) ? HEGVX : SYGVX];
    bool hermitian = routine == HEMM || routine == HERK || routine == HER2K;
    return names[hermitian && !is_complex(job->type) ? routine - 1 : routine];
}

void fortran_call_lange(const struct fortran_call *call)
{
    const void *const *x = call->arguments.to;
    void *lange = (void *)call->routine, *norm = call->job->matrices[C].data;
    if (is_single(call->job->type))
        *(float *)norm =
            ((float (*)(const void *, ...))lange)(x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
    else
        *(double *)norm =
            ((double (*)(const void *, ...))lange)(x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

/* The variables here are the words in which a JOB row lists its Fortran arguments. */
static struct pointers listed_arguments(struct fortran_call *call, struct step step)
{
    static const float single_one[2] = {1};
    static const double double_one[2] = {1}, zero[1];
    const struct matrix *x = call->job->matrices;
    const void *one = is_single(call->job->type) ? (const void *)single_one : double_one;
    void *a = x[step.a].data, *b = x[step.b].data, *c = x[step.c].data, *column = x[COLUMN].data;
    int *m = &call->m, *n = &call->n, *k = &call->k, *nrhs = &call->nrhs, *info = &call->info;
    int *lda = &call->lda, *ldb = &call->ldb, *ldc = &call->ldc, *lwork = &call->lwork;
    const char *transb = step.adjoint_b ? "C" : "N";
    const char *job = !step.sizes.vectors ? "N" : step.routine == GESVD ? "S" : "V";
    int *found = &call->found;
    const void *imaginary = is_complex(call->job->type) || step.routine != GEEV
                                ? omitted
                                : (char *)column + call->n * element_bytes(call->job->type);
    static const int increment[] = {1};
    static const float single_rcond = JOB_RCOND;
    static const double double_rcond = JOB_RCOND;
    const void *rcond = is_single(call->job->type) ? (const void *)&single_rcond : &double_rcond;
#define POINTERS(...) ((struct pointers){{__VA_ARGS__}})
    switch (step.routine) {
#define JOB(ID, name, arguments, ...)                                                              \
    case ID:                                                                                       \
        return POINTERS arguments;
#include "routines/table.def"
    default: /* getrs, which is only a step of gesv */
        return POINTERS("N", n, nrhs, a, lda, column, c, ldc, info);
    }
}

static const void *resolved(const struct fortran_call *call, const void *argument, size_t part)
{
    const char *const workspaces[] = {work, iwork, rwork, failures};
    for (int i = 0; i < COUNT_OF(workspaces); i++)
        if (argument == workspaces[i])
            return call->workspace + i * part;
    return argument == lrwork ? &call->lwork : argument;
}

/* It allocates more than any routine asks for: pages cost nothing unless they are used. False if
 * there is no memory. */
static bool set_arguments(struct fortran_call *call, struct step step)
{
    const double n = call->n,
                 square = step.routine == HEEV || step.routine == GESVD ? 5 * n * n : 0;
    const double for_tree = step.routine == GELSD ? 16 * n * call->nrhs + 256 * n : 0;
    const double sides = is_least_squares(step.routine) ? call->nrhs : n;
    call->lwork = (int)fmin(square + for_tree + 256 * (n + sides) + 8192, INT32_MAX);
    const size_t part = call->lwork * sizeof(double complex);
    const struct pointers listed = listed_arguments(call, step);
    const void **next = call->arguments.to;
    for (int i = 0; i < COUNT_OF(listed.to) && listed.to[i]; i++) {
        const void *x = listed.to[i];
        if (x == work && !(call->workspace = malloc(4 * part)))
            return false;
        if (x != omitted && (is_complex(call->job->type) || (x != rwork && x != lrwork)))
            *next++ = resolved(call, x, part);
    }
    while (next < call->arguments.to + COUNT_OF(listed.to))
        *next++ = (void *)1; /* Fortran's hidden length of each string */
    return true;
}

const char *fortran_call_prepare(struct fortran_call *call, void *library, const struct job *job,
                                 struct step step)
{
    const struct matrix *x = job->matrices;
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", "sdcz"[job->type - YOKE_F32],
             name_of(job, step.routine));
    *call = (struct fortran_call){library ? dlsym(library, symbol) : NULL,
                                  .m = (int)step.sizes.m,
                                  .n = (int)step.sizes.n,
                                  .k = (int)step.sizes.k,
                                  .nrhs = (int)step.sizes.nrhs,
                                  .lda = (int)x[step.a].rows,
                                  .ldb = (int)larger(1, x[step.b].rows),
                                  .ldc = (int)larger(1, x[step.c].rows),
                                  .job = job};
    if (!call->routine)
        return "the library is missing, or lacks the routine";
    return set_arguments(call, step) ? NULL : "not enough host memory";
}

/* The items are alike, so only the pointers to them differ. */
void fortran_call_each(struct fortran_call *call, int64_t count)
{
    enum { MOST = sizeof call->arguments.to / sizeof *call->arguments.to };
    struct pointers all = call->arguments;
    size_t strides[MOST] = {0};
    for (int i = 0; i < MOST; i++)
        for (int which = 0; which < MATRICES; which++)
            if ((uintptr_t)all.to[i] - (uintptr_t)call->job->matrices[which].data <
                matrix_size(call->job, which))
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
