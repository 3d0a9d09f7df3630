/* The baseline on the cores: the system's OpenBLAS, with its own threads. It is called through its
 * Fortran symbols, whose arguments are the same pointers in every type. */
#include "bench.h"

#include <dlfcn.h>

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
    if (routine == GRAM)
        return "gemm";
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
