/* Yoke as a contender. */
#include "cli/bench/bench.h"

#include <math.h>
#include <stdlib.h>

static yoke_future *submit(const struct job *job, struct step step, yoke_matrix *const wrapped[])
{
    const yoke_job vectors = job->values_alone ? YOKE_NO_VECTORS : YOKE_VECTORS;
    const struct routine_options *options = &(struct routine_options){
        .side = YOKE_LEFT,
        .uplo = step.routine == LACPY || step.routine == LASET ? YOKE_ALL : YOKE_LOWER,
        .trans = YOKE_NO_TRANS,
        .transa = YOKE_NO_TRANS,
        .transb = step.adjoint_b ? YOKE_CONJ_TRANS : YOKE_NO_TRANS,
        .diag = YOKE_NON_UNIT,
        .norm = step.routine == LANGE ? YOKE_FROBENIUS_NORM : YOKE_ONE_NORM,
        .jobz = vectors,
        .jobu = vectors,
        .jobvt = vectors,
        .jobvl = YOKE_NO_VECTORS,
        .jobvr = vectors,
        .itype = 1,
        .fact = YOKE_NOT_FACTORED,
        .precision = job->precision,
        .alpha = 1,
        .rcond = JOB_RCOND,
        .beta = 1};
    yoke_matrix *matrices[MATRICES + 1];
    for (int i = 0; i <= MATRICES; i++)
        matrices[i] = wrapped[step.arguments[i]];
    switch (step.routine) {
#define ROUTINE(ID, name, arguments, ...)                                                          \
    case ID:                                                                                       \
        return yoke_##name arguments;
#include "routines/table.def"
    default:
        return NULL;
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
    /* The baselines need room for all the eigenvalues. */
    const int64_t rows = job->routine == HEGVX && which == COLUMN ? job->k : x->rows;
    return yoke_wrap_batch(x->type, layout, rows, x->cols, x->data,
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
    double cpu_start = cpu_seconds_now(), start = seconds_now();
    run->slowest_submit = 0;
    for (int i = 0; i < count && !error; i++) {
        double before = seconds_now();
        yoke_future *future = submit(job, steps[i], matrices);
        run->slowest_submit = fmax(run->slowest_submit, seconds_now() - before);
        if (run->beside_loop && i == count - 1)
            run->sweep_rate = loop_until_ready(future);
        if (wait_each || i == count - 1)
            error = await(future);
        else
            yoke_release(future);
    }
    run->seconds = seconds_now() - start;
    run->cpu_seconds = cpu_seconds_now() - cpu_start;
    for (int i = 0; i <= ITERATIONS; i++)
        yoke_unwrap(matrices[i]);
    return error;
}

const char *run_yoke(struct run *run)
{
    if (run->job->routine == CHAIN)
        return run_steps(run, run->job->steps, run->job->step_count, false);
    return run_steps(run, &run->job->whole, 1, false);
}

const char *run_fp64(struct run *run)
{
    static const struct step gesv = {GESV, .arguments = {A, COLUMN, C}},
                             posv = {POSV, .arguments = {A, C}};
    return run_steps(run, run->job->routine == GESV_MIXED ? &gesv : &posv, 1, false);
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
