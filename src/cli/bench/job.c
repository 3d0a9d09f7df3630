/* The shapes and steps of each job. */
#include "job.h"

#include "kept.h"

#include <math.h>
#include <stddef.h>

const char *const routine_names[] = {"gemm",  "symm",       "hemm",       "syrk",  "herk",  "syr2k",
                                     "her2k", "trmm",       "trsm",       "potrf", "potrs", "posv",
                                     "lacpy", "laset",      "geadd",      "lange", "chain", "getrf",
                                     "gesv",  "gesv-mixed", "posv-mixed", "geqrf", "gels",  "syev",
                                     "gesvd", "gemv",       "spmm",       NULL};

static struct matrix general(int64_t rows, int64_t cols, bool read, bool written)
{
    return (struct matrix){.rows = rows, .cols = cols, .read = read, .written = written};
}

static struct matrix triangle(int64_t order, bool written)
{
    return (struct matrix){order, order, true, true, .read = true, .written = written};
}

/* By the usual counts; those of syev and gesvd depend on the method, and are only nominal. */
static double multiply_adds(enum routine routine, const struct matrix *a, const struct matrix *c)
{
    double inner = (double)a->cols, elements = (double)c->rows * (double)c->cols;
    double shorter = fmin((double)a->rows, inner);
    double qr = ((double)a->rows * inner - shorter * shorter / 3) * shorter;
    switch (routine) {
    case LACPY:
    case LASET:
    case GEADD:
    case LANGE:
        return 0;
    case POTRF:
        return elements * inner / 6;
    case SYRK:
    case HERK:
    case TRMM:
    case TRSM:
        return elements * inner / 2;
    case GETRF:
        return qr / 2;
    case GEQRF:
        return qr;
    case GELS:
        return qr + 2 * elements * inner;
    case SYEV:
        return 3.5 * qr;
    case GESVD:
        return 3 * qr + 8 * pow(shorter, 3) / 3;
    default:
        return elements * inner;
    }
}

static void add_step(struct job *job, struct step step)
{
    job->flops += flops_of(
        job->type, multiply_adds(step.routine, &job->matrices[step.a], &job->matrices[step.c]));
    job->steps[job->step_count++] = step;
}

static void choose_sizes(struct job *job)
{
    bool solves = job->routine == POTRS || job->routine == POSV || job->routine == CHAIN ||
                  job->routine == GESV || is_mixed(job);
    if (!job->m)
        job->m = solves ? 256 : job->n;
    if (!job->k)
        job->k = job->routine == CHAIN  ? (job->n + 7) / 8
                 : job->routine == GELS ? 1
                 : job->routine == SPMM ? 64
                                        : job->n;
}

/* The steps of a mixed solver are those of its baselines, which start from a copy of B in C. */
static void describe_system(struct job *job)
{
    struct matrix *x = job->matrices;
    bool definite = job->routine == POSV_MIXED;
    x[A] = definite ? triangle(job->n, true) : general(job->n, job->n, true, true);
    x[A].pivoting_system = !definite && !job->random_system;
    x[C] = general(job->n, job->m, true, true);
    x[B] = is_mixed(job) ? general(job->n, job->m, false, false) : x[B];
    x[COLUMN] = general(definite ? 0 : job->n, 1, false, true);
    add_step(job, (struct step){definite ? POTRF : GETRF, A, A, A});
    add_step(job, (struct step){definite ? POTRS : GETRS, A, A, C});
}

static void describe_factorization(struct job *job)
{
    int64_t m = job->routine == SYEV ? job->n : job->m, n = job->n, shorter = m < n ? m : n;
    struct matrix *x = job->matrices;
    bool in_place = job->routine != GELS && job->routine != GESVD;
    x[in_place ? C : A] = general(m, n, true, true);
    x[C].square_system = job->routine == SYEV;
    x[COLUMN] = general(shorter, 1, false, true);
    if (job->routine == GELS)
        x[C] = general(m, job->k, true, true);
    if (job->routine == GESVD) {
        x[B] = general(n, n, false, true);
        x[C] = general(m, n, false, true);
    }
    add_step(job, (struct step){job->routine, in_place ? C : A, B, C});
}

static void describe_product_with_columns(struct job *job)
{
    int64_t n = job->n, width = job->routine == SPMM ? job->k : 1;
    struct matrix *x = job->matrices;
    x[A] = job->routine == SPMM ? general(NONZEROS_IN_A_ROW * n, 1, true, false)
                                : general(n, n, true, false);
    x[B] = general(n, width, true, false);
    x[C] = general(n, width, true, true);
    job->steps[job->step_count++] = (struct step){job->routine, A, B, C};
    job->flops = flops_of(job->type, (double)(x[A].rows * x[A].cols) * (double)width);
}

static void describe_by_blas(struct job *job)
{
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

const char *job_describe(struct job *job)
{
    enum routine routine = job->routine;
    struct matrix *x = job->matrices;
    choose_sizes(job);
    if (routine == GESV || is_mixed(job))
        describe_system(job);
    else if (routine >= GEMV)
        describe_product_with_columns(job);
    else
        (routine >= GETRF ? describe_factorization : describe_by_blas)(job);
    for (int i = 0; i < MATRICES; i++) {
        x[i].type = job->type;
        x[i].like = is_mixed(job) && i == B ? C : i;
    }
    if (routine == LANGE || routine == SYEV || routine == GESVD)
        x[routine == LANGE ? C : COLUMN].type = real_type(job->type);
    if (job->steps[0].routine == GETRF)
        x[COLUMN].type = YOKE_I32;
    if (routine == SPMM && (job->n < NONZEROS_IN_A_ROW || x[A].rows > INT32_MAX))
        return "spmm has 10 nonzeros in a row and 32-bit indices, so N must be from 10 to "
               "214748364";
    return (routine == GELS || routine == GESVD) && job->m < job->n
               ? "--m must be at least N, since cuSOLVER takes no wide matrix"
               : NULL;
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
