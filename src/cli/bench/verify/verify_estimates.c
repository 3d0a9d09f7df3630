/* Checks a condition estimate against the first and last columns of the inverse. In the jobs'
 * matrices, one of those has nearly the largest norm. */
#include "probe.h"

static void substitute(const struct job *job, bool is_lower, bool unit, vector x)
{
    for (int64_t k = 0; k < job->n; k++) {
        const int64_t i = is_lower ? k : job->n - 1 - k, first = is_lower ? 0 : i + 1;
        double complex sum = 0;
#pragma omp parallel for reduction(+ : sum) if (k > 2048)
        for (int64_t j = first; j < first + k; j++)
            sum += original_entry(job, A, i, j) * x[j];
        x[i] = (x[i] - sum) / (unit ? 1 : original_entry(job, A, i, i));
    }
}

/* A Cholesky factor's adjoint is in A's upper triangle, since A is Hermitian. */
static double column_of_inverse(struct check *check, int64_t j)
{
    const struct job *job = check->job;
    vector x = new_vector(check);
    x[j] = 1;
    substitute(job, true, job->routine == GECON, x);
    if (job->routine != TRCON)
        substitute(job, false, false, x);
    double sum = 0;
    for (int64_t i = 0; i < job->n; i++)
        sum += cabs(x[i]);
    return sum;
}

static double norm_of_triangle(const struct job *job)
{
    double largest = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : largest)
    for (int64_t j = 0; j < job->n; j++) {
        double sum = 0;
        for (int64_t i = j; i < job->n; i++)
            sum += cabs(original_entry(job, A, i, j));
        largest = fmax(largest, sum);
    }
    return largest;
}

/* LAPACK's estimator is rarely off by more than a factor of 3. */
double estimate_error(struct check *check)
{
    const struct job *job = check->job;
    double inverse = fmax(column_of_inverse(check, 0), column_of_inverse(check, job->n - 1));
    double ratio = creal(current_entry(job, C, 0, 0)) * inverse *
                   (job->routine == TRCON ? norm_of_triangle(job) : 1);
    return ratio > 1.0 / 3 && ratio < 3 ? 0 : NAN;
}
