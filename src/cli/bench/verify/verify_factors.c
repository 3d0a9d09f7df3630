/* The checks of LU, QR, eigenvalues, singular values and the solvers built on them. */
#include "probe.h"

static int64_t column_length(const struct check *check)
{
    return check->job->matrices[COLUMN].rows;
}

static double complex column_entry(const struct check *check, int64_t i)
{
    return current_entry(check->job, COLUMN, i, 0);
}

static vector first_entries(struct check *check, given x, int64_t count)
{
    vector y = new_vector(check);
    for (int64_t i = 0; i < count; i++)
        y[i] = x[i];
    return y;
}

/* Element growth makes LU's error proportional to the order, not to its square root. */
double lu_error(struct check *check, given x)
{
    vector expected = product(check, C, 0, x);
    for (int64_t i = 0; i < column_length(check); i++) {
        int64_t other = (int64_t)creal(column_entry(check, i)) - 1;
        if (other < i || other >= check->job->m)
            return NAN;
        double complex held = expected[i];
        expected[i] = expected[other];
        expected[other] = held;
    }
    vector upper = product(check, C, RESULT | UPPER, x);
    vector found = first_entries(check, upper, column_length(check));
    return distance(check, add_product(check, found, C, RESULT | LOWER | STRICT, upper), expected) /
           sqrt((double)check->length);
}

/* Q must also keep the length of what it is applied to. */
double qr_error(struct check *check, given x)
{
    const struct job job = *check->job;
    vector y = product(check, C, RESULT | UPPER, x);
    double before = norm_of(check, y, NULL);
    for (int64_t k = column_length(check) - 1; k >= 0; k--) {
        double complex multiple = y[k];
#pragma omp parallel for reduction(+ : multiple) firstprivate(job)
        for (int64_t i = k + 1; i < job.m; i++)
            multiple += conj(current_entry(&job, C, i, k)) * y[i];
        multiple *= column_entry(check, k);
        y[k] -= multiple;
#pragma omp parallel for firstprivate(job)
        for (int64_t i = k + 1; i < job.m; i++)
            y[i] -= current_entry(&job, C, i, k) * multiple;
    }
    return distance(check, y, product(check, C, 0, x)) + fabs(norm_of(check, y, NULL) / before - 1);
}

/* The backward error. For least squares, the residual must be orthogonal to A's columns. */
double solution_error(struct check *check, given x)
{
    const struct matrix *a = &check->job->matrices[A];
    bool fits = check->job->routine == GELS;
    vector solution = first_entries(check, product(check, C, RESULT, x), a->cols);
    vector found = product(check, A, 0, solution), wanted = product(check, C, 0, x);
    /* A close estimate of A's 2-norm for least squares, and of its infinity norm otherwise. */
    double size = fits ? 0.6 * sqrt((double)a->rows) : (double)a->cols / 4 + sqrt((double)a->cols);
    double scale = size * norm_of(check, solution, NULL) + norm_of(check, wanted, NULL);
    if (!fits)
        return norm_of(check, found, wanted) / scale;
    return norm_of(check, product(check, A, ADJOINT, found), product(check, A, ADJOINT, wanted)) /
           size / scale;
}

static vector times_values(const struct check *check, vector x)
{
    for (int64_t i = 0; i < column_length(check); i++)
        x[i] *= column_entry(check, i);
    return x;
}

static double orthogonality_error(struct check *check, int which, given x)
{
    vector y = first_entries(check, x, column_length(check));
    return distance(check,
                    product(check, which, RESULT | ADJOINT, product(check, which, RESULT, y)), y);
}

/* The vectors on the left are in C. */
double spectral_error(struct check *check, int original, int right, int how, given x)
{
    vector found = product(check, C, RESULT, times_values(check, product(check, right, how, x)));
    return distance(check, found, product(check, original, 0, x)) +
           orthogonality_error(check, C, x) +
           (right == C ? 0 : orthogonality_error(check, right, x));
}

/* A Z = B Z diag(w), and Z^H B Z = I. */
double pencil_error(struct check *check, given x)
{
    vector y = first_entries(check, x, check->job->k), z = product(check, C, RESULT, y);
    double error = distance(check, product(check, C, RESULT | ADJOINT, product(check, B, 0, z)), y);
    for (int64_t i = 0; i < check->job->k; i++)
        y[i] *= column_entry(check, i);
    return error + distance(check, product(check, B, 0, product(check, C, RESULT, y)),
                            product(check, A, 0, z));
}

/* With no vectors to check them by: the values are in order, and their squares add up to those of
 * the entries. Eigenvalues also add up to the trace. */
double values_error(const struct job *job)
{
    const int which = job->routine == HEEV ? C : A;
    long double squares = 0, trace = 0;
#pragma omp parallel for reduction(+ : squares, trace)
    for (int64_t j = 0; j < job->n; j++) {
        for (int64_t i = 0; i < job->matrices[which].rows; i++) {
            double complex entry = original_entry(job, which, i, j);
            squares += creal(entry * conj(entry));
        }
        trace += creal(original_entry(job, which, j, j));
    }
    long double of_squares = 0, of_values = 0;
    for (int64_t i = 0; i < job->n; i++) {
        double value = creal(current_entry(job, COLUMN, i, 0)),
               before = creal(current_entry(job, COLUMN, i - (i > 0), 0));
        if (job->routine == HEEV ? value < before : value > before)
            return NAN;
        of_squares += value * value;
        of_values += value;
    }
    return (double)(fabsl(of_squares / squares - 1) +
                    (job->routine == HEEV ? fabsl(of_values / trace - 1) : 0));
}
