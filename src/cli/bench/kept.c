/* Yoke on the jobs of kept.h, and their check. */
#include "kept.h"

#include "cli/bench/verify/probe.h"

#include <stdlib.h>

static struct pattern made;
static vector expected;

void kept_forget(void)
{
    free(made.row_starts);
    free(expected);
    made = (struct pattern){0};
    expected = NULL;
}

double kept_alpha(const struct job *job)
{
    return (float)sqrt(12 / (job->routine == SPMM ? NONZEROS_IN_A_ROW : (double)job->n));
}

/* A stencil on a square grid, or columns at random. */
static int32_t column_at(const struct job *job, int64_t row, int k)
{
    int64_t side = (int64_t)sqrt((double)job->n);
    int64_t step = k == 9 ? 2 * side : (k / 3 - 1) * side + k % 3 - 1;
    if (job->random_system)
        return (int32_t)((creal(noise(false, MATRICES, row, k + 3)) + 0.5) * (double)job->n);
    return (int32_t)((row + step + 2 * job->n) % job->n);
}

const struct pattern *kept_pattern(const struct job *job)
{
    if (made.row_starts)
        return &made;
    made.row_starts = calloc((1 + NONZEROS_IN_A_ROW) * job->n + 1, sizeof *made.row_starts);
    if (!made.row_starts)
        return NULL;
    made.columns = made.row_starts + job->n + 1;
    for (int64_t row = 0; row < job->n; row++) {
        made.row_starts[row + 1] = made.row_starts[row] + NONZEROS_IN_A_ROW;
        for (int k = 0; k < NONZEROS_IN_A_ROW; k++)
            made.columns[made.row_starts[row] + k] = column_at(job, row, k);
    }
    return &made;
}

static yoke_matrix *wrap_kept(const struct job *job)
{
    const struct pattern *pattern = job->routine == SPMM ? kept_pattern(job) : NULL;
    if (job->routine == GEMV)
        return wrap_matrix(job, A);
    return pattern ? yoke_wrap_csr(job->type, YOKE_I32, 0, job->n, job->n, job->matrices[A].rows,
                                   pattern->row_starts, pattern->columns, job->matrices[A].data)
                   : NULL;
}

/* One product before the clock starts takes the matrix to where it will stay. */
const char *run_kept(struct run *run)
{
    const struct job *job = run->job;
    yoke_matrix *a = wrap_kept(job), *start = wrap_matrix(job, B), *result = wrap_matrix(job, C);
    yoke_matrix *x[] = {yoke_new(job->type, job->n, yoke_cols(start)),
                        yoke_new(job->type, job->n, yoke_cols(start))};
    __typeof__(yoke_gemv) *product = job->routine == GEMV ? yoke_gemv : yoke_spmm;
    const double alpha = kept_alpha(job);
    yoke_keep(a, true);
    yoke_release(yoke_lacpy(YOKE_ALL, start, x[0]));
    const char *error = await(product(YOKE_NO_TRANS, alpha, a, x[0], 0, x[1]));
    double began = seconds_now();
    for (int i = 0; i < PRODUCTS && !error; i++) {
        double before = seconds_now();
        yoke_future *future = product(YOKE_NO_TRANS, alpha, a, x[i % 2], 0, x[1 - i % 2]);
        run->slowest_submit = fmax(i ? run->slowest_submit : 0, seconds_now() - before);
        if (i == PRODUCTS - 1)
            error = await(future);
        else
            yoke_release(future);
    }
    run->seconds = seconds_now() - began;
    error = error ? error : await(yoke_lacpy(YOKE_ALL, x[PRODUCTS % 2], result));
    yoke_unwrap(a), yoke_unwrap(start), yoke_unwrap(result), yoke_unwrap(x[0]), yoke_unwrap(x[1]);
    return error;
}

static void multiply(const struct check *check, given x, vector y)
{
    const struct job job = *check->job;
    const struct pattern *pattern = job.routine == SPMM ? kept_pattern(&job) : NULL;
#pragma omp parallel for firstprivate(job)
    for (int64_t row = 0; row < job.n; row++) {
        y[row] = 0;
        for (int64_t k = row * NONZEROS_IN_A_ROW; pattern && k < (row + 1) * NONZEROS_IN_A_ROW; k++)
            y[row] += original_entry(&job, A, k, 0) * x[pattern->columns[k]];
    }
    if (job.routine == GEMV)
        add_product(check, y, A, 0, x);
    for (int64_t row = 0; row < job.n; row++)
        y[row] *= kept_alpha(&job);
}

/* The expected result is computed once, since that is slow. */
double kept_error(struct check *check, given x)
{
    if (!expected && (expected = calloc(check->length, sizeof *expected))) {
        vector other = new_vector(check);
        add_product(check, expected, B, 0, x);
        for (int i = 0; i < PRODUCTS; i += 2) {
            multiply(check, expected, other);
            multiply(check, other, expected);
        }
    }
    return expected ? distance(check, product(check, C, RESULT, x), expected) : NAN;
}
