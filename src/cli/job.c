/* The shapes, steps and data of each job. */
#include "entries.h"

#include <stddef.h>

const char *const routine_names[] = {"gemm",  "symm",  "hemm",  "syrk",  "herk",  "syr2k",
                                     "her2k", "trmm",  "trsm",  "potrf", "potrs", "posv",
                                     "lacpy", "laset", "geadd", "lange", "chain", NULL};

static struct matrix general(int64_t rows, int64_t cols, bool read, bool written)
{
    return (struct matrix){.rows = rows, .cols = cols, .read = read, .written = written};
}

static struct matrix triangle(int64_t order, bool written)
{
    return (struct matrix){order, order, true, true, .read = true, .written = written};
}

static void add_step(struct job *job, struct step step)
{
    const struct matrix *a = &job->matrices[step.a], *c = &job->matrices[step.c];
    double inner = (double)a->cols, elements = (double)c->rows * (double)c->cols;
    double share = step.routine == POTRF                            ? 1.0 / 6
                   : step.routine == SYRK || step.routine == HERK   ? 0.5
                   : step.routine == TRMM || step.routine == TRSM   ? 0.5
                   : step.routine >= LACPY && step.routine <= LANGE ? 0
                                                                    : 1;
    job->flops += elements * inner * share * (is_complex(job->type) ? 8 : 2);
    job->steps[job->step_count++] = step;
}

static void choose_sizes(struct job *job)
{
    bool solves = job->routine == POTRS || job->routine == POSV || job->routine == CHAIN;
    if (!job->m)
        job->m = solves ? 256 : job->n;
    if (!job->k)
        job->k = job->routine == CHAIN ? (job->n + 7) / 8 : job->n;
}

void job_describe(struct job *job)
{
    choose_sizes(job);
    int64_t m = job->m, n = job->n, k = job->k;
    struct matrix *x = job->matrices;
    switch (job->routine) {
    case GEMM:
    case SYMM:
    case HEMM:
        x[A] = job->routine == GEMM ? general(m, k, true, false) : triangle(m, false);
        x[B] = general(x[A].cols, n, true, false);
        x[C] = general(m, n, true, true);
        break;
    case SYRK:
    case HERK:
    case SYR2K:
    case HER2K:
        x[A] = general(n, k, true, false);
        x[B] = job->routine >= SYR2K ? x[A] : x[B];
        x[C] = triangle(n, true);
        break;
    case TRMM:
    case TRSM:
        x[A] = triangle(m, false);
        x[C] = general(m, n, true, true);
        break;
    case POTRF:
        x[C] = triangle(n, true);
        add_step(job, (struct step){POTRF, C, C, C});
        return;
    case POTRS:
    case POSV:
        x[A] = triangle(n, job->routine == POSV);
        x[C] = general(n, m, true, true);
        if (job->routine == POSV)
            add_step(job, (struct step){POTRF, A, A, A});
        add_step(job, (struct step){POTRS, A, A, C});
        return;
    case CHAIN:
        x[A] = general(n, k, true, false);
        x[B] = general(n, m, true, true);
        x[C] = triangle(n, true);
        x[C].triangle = false; /* gemm updates all of it */
        add_step(job, (struct step){GRAM, A, A, C});
        add_step(job, (struct step){POTRF, C, C, C});
        add_step(job, (struct step){POTRS, C, C, B});
        return;
    default:
        x[A] = job->routine == LASET ? x[A] : general(m, n, true, false);
        x[C] = job->routine == LANGE ? general(1, 1, false, true)
                                     : general(m, n, job->routine == GEADD, true);
    }
    add_step(job, (struct step){job->routine, A, B, C});
}

double job_bytes(const struct job *job, bool written)
{
    double bytes = 0;
    for (int i = 0; i < MATRICES; i++) {
        const struct matrix *matrix = &job->matrices[i];
        if (written ? matrix->written : matrix->read)
            bytes += (double)matrix_size(job, i) * (matrix->triangle ? 0.5 : 1);
    }
    return bytes;
}

static void store_element(yoke_type type, void *data, int64_t at, double complex value)
{
    if (type == YOKE_F64)
        ((double *)data)[at] = creal(value);
    else if (type == YOKE_F32)
        ((float *)data)[at] = (float)creal(value);
    else if (type == YOKE_CF32)
        ((float complex *)data)[at] = (float complex)value;
    else
        ((double complex *)data)[at] = value;
}

static void fill_matrix(const struct job job, int which)
{
    const struct matrix *matrix = &job.matrices[which];
    int64_t runs = job.row_major ? matrix->rows : matrix->cols;
    int64_t length = job.row_major ? matrix->cols : matrix->rows;
#pragma omp parallel for firstprivate(job)
    for (int64_t run = 0; run < runs; run++)
        for (int64_t i = 0; i < length; i++)
            store_element(
                job.type, matrix->data, i + run * length,
                original_entry(&job, which, job.row_major ? run : i, job.row_major ? i : run));
}

void job_fill(struct job *job, bool row_major, bool all)
{
    all |= row_major != job->row_major;
    job->row_major = row_major;
    for (int which = 0; which < MATRICES; which++)
        if (all || job->matrices[which].written)
            fill_matrix(*job, which);
}
