/* The baseline on the cores: the system's OpenBLAS, with its own threads. It is called through its
 * Fortran symbols, whose arguments are the same pointers in every type. */
#include "bench.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef void routine_of_pointers(const void *, ...);

/* Loaded only now, so that its threads are not there while the other contenders run. */
static void *find(yoke_type type, const char *name)
{
    static void *library;
    if (!library)
        library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", "sdcz"[type - YOKE_F32], name);
    return library ? dlsym(library, symbol) : NULL;
}

static const char *name_of(const struct job *job, enum routine routine)
{
    bool hermitian = routine == HEMM || routine == HERK || routine == HER2K;
    if (routine == GRAM || routine == GETRS)
        return routine == GRAM ? "gemm" : "getrs";
    if (routine == SYEV || routine == GESVD) /* the fastest of LAPACK's drivers */
        return routine == GESVD ? "gesdd" : is_complex(job->type) ? "heevd" : "syevd";
    return routine_names[hermitian && !is_complex(job->type) ? routine - 1 : routine];
}

static void run_lange(const struct job *job, void *lange, int m, int n)
{
    const void *a = job->matrices[A].data;
    void *norm = job->matrices[C].data;
    if (is_single(job->type))
        *(float *)norm = ((float (*)(const void *, ...))lange)("F", &m, &n, a, &m, NULL, 1L);
    else
        *(double *)norm = ((double (*)(const void *, ...))lange)("F", &m, &n, a, &m, NULL, 1L);
}

/* More than each routine asks for. Its pages cost nothing unless they are used. */
static const char *run_with_workspace(const struct job *job, struct step step,
                                      routine_of_pointers *call)
{
    const struct matrix *x = job->matrices;
    void *a = x[step.a].data, *b = x[step.b].data, *c = x[step.c].data, *column = x[COLUMN].data;
    int m = (int)x[step.a].rows, n = (int)x[step.a].cols, k = (int)x[step.c].cols, info = 0;
    double most = (step.routine >= SYEV ? 5.0 * n * n : 0) + 256.0 * ((double)n + k) + 8192;
    int length = most < INT32_MAX ? (int)most : INT32_MAX;
    const size_t part = length * sizeof(double complex), letter = 1;
    char *work = malloc(3 * part);
    if (!work)
        return "not enough host memory";
    void *reals = work + part, *integers = work + 2 * part;
    bool real = !is_complex(job->type);
    if (step.routine == GEQRF)
        call(&m, &n, a, &m, column, work, &length, &info);
    else if (step.routine == GELS)
        call("N", &m, &n, &k, a, &m, c, &m, work, &length, &info, letter);
    else if (step.routine == SYEV && real)
        call("V", "L", &n, a, &n, column, work, &length, integers, &length, &info, letter, letter);
    else if (step.routine == SYEV)
        call("V", "L", &n, a, &n, column, work, &length, reals, &length, integers, &length, &info,
             letter, letter);
    else if (real)
        call("S", &m, &n, a, &m, column, c, &m, b, &n, work, &length, integers, &info, letter);
    else
        call("S", &m, &n, a, &m, column, c, &m, b, &n, work, &length, reals, integers, &info,
             letter);
    free(work);
    return info ? "LAPACK reported an error" : NULL;
}

static const char *run_step(const struct job *job, struct step step)
{
    void *found = find(job->type, name_of(job, step.routine));
    if (!found)
        return "libopenblas.so.0 is missing, or lacks the routine";
    routine_of_pointers *call = (routine_of_pointers *)found;
    const float single_one[2] = {1};
    const double double_one[2] = {1};
    const void *one = is_single(job->type) ? (const void *)single_one : double_one;
    const struct matrix *x = job->matrices;
    void *a = x[step.a].data, *b = x[step.b].data, *c = x[step.c].data;
    int m = (int)x[step.c].rows, n = (int)x[step.c].cols, k = (int)x[step.a].cols;
    int ldb = (int)x[step.b].rows, info = 0;
    const size_t letter = 1; /* Fortran's hidden length of each string */
    switch (step.routine) {
    case GEMM:
    case GRAM:
        call("N", step.routine == GRAM ? "C" : "N", &m, &n, &k, one, a, &m, b, &ldb, one, c, &m,
             letter, letter);
        break;
    case SYMM:
    case HEMM:
        call("L", "L", &m, &n, one, a, &m, b, &m, one, c, &m, letter, letter);
        break;
    case SYRK:
    case HERK:
        call("L", "N", &n, &k, one, a, &n, one, c, &n, letter, letter);
        break;
    case SYR2K:
    case HER2K:
        call("L", "N", &n, &k, one, a, &n, b, &n, one, c, &n, letter, letter);
        break;
    case TRMM:
    case TRSM:
        call("L", "L", "N", "N", &m, &n, one, a, &m, c, &m, letter, letter, letter, letter);
        break;
    case POTRF:
        call("L", &n, c, &n, &info, letter);
        break;
    case POTRS:
        call("L", &m, &n, a, &m, c, &m, &info, letter);
        break;
    case GETRF:
        call(&m, &n, c, &m, x[COLUMN].data, &info);
        break;
    case GETRS:
        call("N", &m, &n, a, &m, x[COLUMN].data, c, &m, &info, letter);
        break;
    case GEQRF:
    case GELS:
    case SYEV:
    case GESVD:
        return run_with_workspace(job, step, call);
    case LACPY:
        call("A", &m, &n, a, &m, c, &m, letter);
        break;
    case LASET:
        call("A", &m, &n, one, one, c, &m, letter);
        break;
    case GEADD:
        call(&m, &n, one, a, &m, one, c, &m);
        break;
    default:
        run_lange(job, found, (int)job->m, (int)job->n);
    }
    return info ? "LAPACK reported an error" : NULL;
}

const char *run_openblas(struct run *run)
{
    const char *error = NULL;
    double start = seconds_now();
    for (int i = 0; i < run->job->step_count && !error; i++)
        error = run_step(run->job, run->job->steps[i]);
    run->seconds = seconds_now() - start;
    return error;
}
