/* Yoke as a contender. */
#include "cli/bench/bench.h"

#include <math.h>
#include <stdlib.h>

enum { ITERATIONS = MATRICES };

static yoke_future *submit(const struct job *job, struct step step, yoke_matrix *const matrices[])
{
    yoke_matrix *a = matrices[step.a], *b = matrices[step.b], *c = matrices[step.c];
    yoke_matrix *column = matrices[COLUMN];
    const yoke_trans plain = YOKE_NO_TRANS;
    switch (step.routine) {
    case GEMM:
    case GRAM:
        return yoke_gemm(plain, step.routine == GRAM ? YOKE_CONJ_TRANS : plain, 1, a, b, 1, c);
    case SYMM:
    case HEMM:
        return (step.routine == SYMM ? yoke_symm : yoke_hemm)(YOKE_LEFT, YOKE_LOWER, 1, a, b, 1, c);
    case SYRK:
    case HERK:
        return (step.routine == SYRK ? yoke_syrk : yoke_herk)(YOKE_LOWER, plain, 1, a, 1, c);
    case SYR2K:
    case HER2K:
        return (step.routine == SYR2K ? yoke_syr2k : yoke_her2k)(YOKE_LOWER, plain, 1, a, b, 1, c);
    case TRMM:
    case TRSM:
        return (step.routine == TRMM ? yoke_trmm : yoke_trsm)(YOKE_LEFT, YOKE_LOWER, plain,
                                                              YOKE_NON_UNIT, 1, a, c);
    case POTRF:
        return yoke_potrf(YOKE_LOWER, c);
    case POTRS:
    case POSV:
        return (step.routine == POTRS ? yoke_potrs : yoke_posv)(YOKE_LOWER, a, c);
    case POSV_MIXED:
        return yoke_posv_mixed(job->precision, YOKE_LOWER, a, b, c, matrices[ITERATIONS]);
    case GETRF:
        return yoke_getrf(c, column);
    case GETRS:
        return yoke_getrs(plain, a, column, c);
    case GESV:
        return yoke_gesv(a, column, c);
    case GESV_MIXED:
        return yoke_gesv_mixed(job->precision, a, column, b, c, matrices[ITERATIONS]);
    case GEQRF:
        return yoke_geqrf(c, column);
    case GELS:
        return yoke_gels(plain, a, c);
    case SYEV:
        return yoke_heev(YOKE_VECTORS, YOKE_LOWER, c, column);
    case GESVD:
        return yoke_gesvd(YOKE_VECTORS, YOKE_VECTORS, a, column, c, b);
    case GEMV:
        return yoke_gemv(plain, 1, a, b, 1, c);
    case LACPY:
        return yoke_lacpy(YOKE_ALL, a, c);
    case LASET:
        return yoke_laset(YOKE_ALL, 1, 1, c);
    case GEADD:
        return yoke_geadd(plain, 1, a, 1, c);
    default:
        return yoke_lange(YOKE_FROBENIUS_NORM, a, c);
    }
}

static yoke_matrix *wrap_mixed(const struct job *job, int which, yoke_layout layout)
{
    int64_t count = job->count, *m = calloc(2 * count, sizeof *m), *n = m + count;
    void **data = calloc(count, sizeof *data);
    for (int64_t i = 0; m && data && i < count; i++) {
        struct matrix item = job_item(job, i).matrices[which];
        m[i] = item.rows, n[i] = item.cols, data[i] = item.data;
    }
    yoke_matrix *batch = yoke_wrap_pointers(job->matrices[which].type, layout, m, n, data,
                                            job->row_major ? n : m, count);
    free(m);
    free(data);
    return batch;
}

yoke_matrix *wrap_matrix(const struct job *job, int which)
{
    const struct matrix *x = &job->matrices[which];
    yoke_layout layout = job->row_major ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR;
    if (job->offsets)
        return wrap_mixed(job, which, layout);
    return yoke_wrap_batch(x->type, layout, x->rows, x->cols, x->data,
                           job->row_major ? x->cols : x->rows, x->rows * x->cols,
                           job->count ? job->count : 1);
}

const char *await(yoke_future *future)
{
    static char message[1024];
    bool failed = yoke_wait(future) != YOKE_OK;
    snprintf(message, sizeof message, "%s", yoke_message(future));
    yoke_release(future);
    return failed ? message : NULL;
}

static const char *run_steps(struct run *run, const struct step *steps, int count, bool wait_each)
{
    const struct job *job = run->job;
    yoke_matrix *matrices[] = {[ITERATIONS] =
                                   yoke_wrap(YOKE_I64, YOKE_COL_MAJOR, 1, 1, &run->iterations, 1)};
    for (int i = 0; i < MATRICES; i++)
        matrices[i] = wrap_matrix(job, i);
    const char *error = NULL;
    double start = seconds_now();
    run->slowest_submit = 0;
    for (int i = 0; i < count && !error; i++) {
        double before = seconds_now();
        yoke_future *future = submit(job, steps[i], matrices);
        run->slowest_submit = fmax(run->slowest_submit, seconds_now() - before);
        if (wait_each || i == count - 1)
            error = await(future);
        else
            yoke_release(future);
    }
    run->seconds = seconds_now() - start;
    for (int i = 0; i <= ITERATIONS; i++)
        yoke_unwrap(matrices[i]);
    return error;
}

static const char *run_as(struct run *run, enum routine routine)
{
    return run_steps(run, &(struct step){routine, A, B, C}, 1, false);
}

const char *run_yoke(struct run *run)
{
    if (run->job->step_count > 1 && run->job->routine != CHAIN)
        return run_as(run, run->job->routine);
    return run_steps(run, run->job->steps, run->job->step_count, false);
}

const char *run_fp64(struct run *run)
{
    return run_as(run, run->job->routine == GESV_MIXED ? GESV : POSV);
}

const char *run_one_by_one(struct run *run)
{
    return run_steps(run, run->job->steps, run->job->step_count, true);
}

const char *measure_yoke_copies(void *buffer, size_t bytes, double rates[COPY_KINDS])
{
    enum { ROWS = 16384, TRIES = 4 };
    int64_t cols = (int64_t)(bytes / sizeof(double) / ROWS);
    yoke_matrix *host = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, ROWS, cols, buffer, ROWS);
    yoke_matrix *device = yoke_new(YOKE_F64, ROWS, cols);
    const char *error = NULL;
    yoke_set_local("devices", "gpu");
    yoke_set_local("tile", "auto"); /* small ones would take minutes, and show no limit */
    for (int i = 0; i < TRIES * COPY_KINDS && !error; i++) {
        int kind = i % COPY_KINDS;
        double start = seconds_now();
        error = await(kind == COPY_UP     ? yoke_lacpy(YOKE_ALL, host, device)
                      : kind == COPY_DOWN ? yoke_lacpy(YOKE_ALL, device, host)
                                          : yoke_geadd(YOKE_NO_TRANS, 1, device, 1, host));
        double moved = (double)bytes * (kind == COPY_BOTH ? 2 : 1);
        rates[kind] = fmax(rates[kind], moved / (seconds_now() - start));
    }
    yoke_set_local("devices", NULL);
    yoke_set_local("tile", NULL);
    yoke_unwrap(host);
    yoke_unwrap(device);
    return error;
}
