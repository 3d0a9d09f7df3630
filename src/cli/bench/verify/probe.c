/* Multiplies a job's matrices by vectors, on all the cores and in the order of memory. */
#include "probe.h"

enum { BAND = 256 };

vector new_vector(struct check *check)
{
    check->unused += check->length;
    return check->unused - check->length;
}

static inline double complex entry_as(const struct job *job, int which, int how, int64_t row,
                                      int64_t col)
{
    int64_t i = how & TRANSPOSED ? col : row, j = how & TRANSPOSED ? row : col;
    if (((how & LOWER) && i < j + (how & STRICT ? 1 : 0)) || ((how & UPPER) && i > j))
        return 0;
    double complex entry =
        how & RESULT ? current_entry(job, which, i, j) : original_entry(job, which, i, j);
    return how & CONJUGATED ? conj(entry) : entry;
}

vector add_product(const struct check *check, vector y, int which, int how, given x)
{
    const struct job job = *check->job;
    const struct matrix *matrix = &job.matrices[which];
    int64_t outputs = how & TRANSPOSED ? matrix->cols : matrix->rows;
    int64_t inputs = how & TRANSPOSED ? matrix->rows : matrix->cols;
    int64_t band = !(how & TRANSPOSED) == job.row_major ? 1 : BAND; /* to follow the memory */
#pragma omp parallel for schedule(dynamic) firstprivate(job)
    for (int64_t top = 0; top < outputs; top += band)
        for (int64_t in = 0; in < inputs; in++)
            for (int64_t out = top; out < top + band && out < outputs; out++)
                y[out] += entry_as(&job, which, how, out, in) * x[in];
    return y;
}

vector product(struct check *check, int which, int how, given x)
{
    return add_product(check, new_vector(check), which, how, x);
}

vector symmetric_product(struct check *check, int which, int how, int mirror, given x)
{
    return add_product(check, product(check, which, how | LOWER, x), which,
                       how | LOWER | STRICT | mirror, x);
}

double norm_of(const struct check *check, given x, given minus)
{
    double sum = 0;
    for (int64_t i = 0; i < check->length; i++) {
        double complex entry = x[i] - (minus ? minus[i] : 0);
        sum += creal(entry * conj(entry));
    }
    return sqrt(sum);
}

double distance(const struct check *check, given found, given expected)
{
    return norm_of(check, found, expected) / norm_of(check, expected, NULL);
}
