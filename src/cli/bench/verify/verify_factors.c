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

/* Q R x against A original. Q must also keep the length of what it is applied to. */
static double reflection_error(struct check *check, given x, given original)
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
    return distance(check, y, product(check, C, 0, original)) +
           fabs(norm_of(check, y, NULL) / before - 1);
}

double qr_error(struct check *check, given x)
{
    return reflection_error(check, x, x);
}

/* R's diagonal must not grow either, beyond what pivots between near equals explain. */
double pivoted_qr_error(struct check *check, given x)
{
    const struct job *job = check->job;
    vector original = new_vector(check);
    for (int64_t j = 0; j < job->n; j++) {
        const int64_t from = (int64_t)creal(current_entry(job, B, j, 0)) - 1;
        const bool grows =
            j > 0 && j < job->m &&
            cabs(current_entry(job, C, j, j)) > 1.001 * cabs(current_entry(job, C, j - 1, j - 1));
        if (from < 0 || from >= job->n || grows)
            return NAN;
        original[from] = x[j];
    }
    return reflection_error(check, x, original);
}

static double complex reflector_entry(const struct job *job, int64_t i, int64_t j)
{
    return i == j ? 1 : current_entry(job, C, i, j);
}

/* y -= V T V^H y, for each block from the last. */
double block_qr_error(struct check *check, given x)
{
    const struct job *job = check->job;
    const int64_t size = job->matrices[B].rows, count = job->matrices[B].cols;
    vector y = product(check, C, RESULT | UPPER, x), w = new_vector(check);
    for (int64_t first = (count - 1) / size * size; first >= 0; first -= size) {
        const int64_t end = first + size < count ? first + size : count;
        for (int64_t j = first; j < end; j++)
            for (int64_t i = j; i < job->m; i++)
                w[j] += conj(reflector_entry(job, i, j)) * y[i];
        for (int64_t j = first; j < end; j++) {
            double complex multiple = 0;
            for (int64_t k = j; k < end; k++)
                multiple += current_entry(job, B, j - first, k) * w[k];
            for (int64_t i = j; i < job->m; i++)
                y[i] -= reflector_entry(job, i, j) * multiple;
        }
    }
    return distance(check, y, product(check, C, 0, x));
}

/* For the reflectors in entries.h, applied one by one from the last. */
double reflected_error(struct check *check, given x)
{
    const struct job *job = check->job;
    vector y = product(check, C, 0, x);
    for (int64_t j = job->k - 1; j >= 0; j--) {
        double complex sum = 0;
        for (int64_t i = j; i < job->m; i += JOB_REFLECTORS)
            sum += y[i];
        for (int64_t i = j; i < job->m; i += JOB_REFLECTORS)
            y[i] -= original_entry(job, B, j % JOB_REFLECTORS, j) * sum;
    }
    return distance(check, product(check, C, RESULT, x), y);
}

/* The swap of sytrf's step whose last index that is. False if it is out of range. */
static bool swap_for_step(const struct check *check, int64_t last, vector y)
{
    const int64_t other = (int64_t)fabs(creal(column_entry(check, last))) - 1;
    if (other < last || other >= check->job->n)
        return false;
    const double complex held = y[last];
    y[last] = y[other];
    y[other] = held;
    return true;
}

/* L is a product of swaps and of steps with one or two columns. The error grows as LU's does. */
double ldl_error(struct check *check, given x)
{
    const struct job *job = check->job;
    vector y = first_entries(check, x, job->n);
    for (int64_t first = 0, last; first < job->n; first = last + 1) {
        last = first + (creal(column_entry(check, first)) < 0);
        if (last == job->n || !swap_for_step(check, last, y))
            return NAN;
        for (int64_t j = first; j <= last; j++)
            for (int64_t i = last + 1; i < job->n; i++)
                y[j] += current_entry(job, C, i, j) * y[i];
        const double complex upper = y[first], lower = y[last],
                             beside = last > first ? current_entry(job, C, last, first) : 0;
        y[first] = current_entry(job, C, first, first) * upper + beside * lower;
        y[last] = current_entry(job, C, last, last) * lower + beside * upper;
    }
    for (int64_t last = job->n - 1, first; last >= 0; last = first - 1) {
        first = last - (creal(column_entry(check, last)) < 0);
        if (first < 0)
            return NAN;
        for (int64_t j = first; j <= last; j++)
            for (int64_t i = last + 1; i < job->n; i++)
                y[i] += current_entry(job, C, i, j) * y[j];
        swap_for_step(check, last, y);
    }
    return distance(check, y, symmetric_product(check, C, 0, TRANSPOSED, x)) / sqrt((double)job->n);
}

/* The backward error. For least squares, the residual must be orthogonal to A's columns. */
double solution_error(struct check *check, given x)
{
    const struct matrix *a = &check->job->matrices[A];
    bool fits = is_least_squares(check->job->routine);
    vector solution = first_entries(check, product(check, C, RESULT, x), a->cols);
    vector found = check->job->routine == SYSV
                       ? symmetric_product(check, A, 0, TRANSPOSED, solution)
                       : product(check, A, 0, solution);
    vector wanted = product(check, C, 0, x);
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

static double imaginary_part(const struct job *job, int64_t j)
{
    return is_complex(job->type) ? 0 : creal(current_entry(job, COLUMN, j, 1));
}

/* The values add up to A's trace, and their squares to that of its square. */
static double traces_error(const struct check *check)
{
    const struct job *job = check->job;
    double complex first = 0, second = 0;
    double squares = 0;
#pragma omp parallel for reduction(+ : first, second, squares)
    for (int64_t j = 0; j < job->n; j++) {
        const double complex value = column_entry(check, j) + imaginary_part(job, j) * I;
        double complex excess = -value * value;
        for (int64_t i = 0; i < job->n; i++) {
            const double complex entry = original_entry(job, A, i, j);
            excess += entry * original_entry(job, A, j, i);
            squares += creal(entry * conj(entry));
        }
        first += original_entry(job, A, j, j) - value;
        second += excess;
    }
    return cabs(first) / sqrt(squares) + cabs(second) / squares;
}

/* A V = V L, where L has the values, with a 2 x 2 block for each pair of a real matrix's. */
double nonsymmetric_error(struct check *check, given x)
{
    const struct job *job = check->job;
    if (job->values_alone)
        return traces_error(check);
    vector y = times_values(check, first_entries(check, x, job->n));
    for (int64_t j = 0; j + 1 < job->n; j++)
        if (imaginary_part(job, j) > 0) {
            y[j] += imaginary_part(job, j) * x[j + 1];
            y[j + 1] -= imaginary_part(job, j) * x[j];
        }
    return traces_error(check) + distance(check, product(check, C, RESULT, y),
                                          product(check, A, 0, product(check, C, RESULT, x)));
}
