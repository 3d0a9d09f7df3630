/* Checks a result in O(n^2) work, with no BLAS: both sides of its equation are applied to a random
 * vector. */
#include "entries.h"

#include <float.h>
#include <stdlib.h>

enum { BAND = 256, MAX_VECTORS = 12 };

enum how {
    RESULT = 1, /* as it stands in memory, rather than as generated */
    LOWER = 2,
    STRICT = 4, /* without the diagonal */
    TRANSPOSED = 8,
    CONJUGATED = 16,
    ADJOINT = TRANSPOSED | CONJUGATED,
};

typedef double complex *vector;
typedef const double complex *given;

struct check {
    const struct job *job;
    int64_t length; /* of every vector: the longest side */
    vector unused;
};

static vector new_vector(struct check *check)
{
    check->unused += check->length;
    return check->unused - check->length;
}

static inline double complex entry_as(const struct job *job, int which, int how, int64_t row,
                                      int64_t col)
{
    int64_t i = how & TRANSPOSED ? col : row, j = how & TRANSPOSED ? row : col;
    if ((how & LOWER) && i < j + (how & STRICT ? 1 : 0))
        return 0;
    double complex entry =
        how & RESULT ? current_entry(job, which, i, j) : original_entry(job, which, i, j);
    return how & CONJUGATED ? conj(entry) : entry;
}

/* y += M x, for some part and form of a matrix. */
static vector add_product(const struct check *check, vector y, int which, int how, given x)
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

static vector product(struct check *check, int which, int how, given x)
{
    return add_product(check, new_vector(check), which, how, x);
}

/* For a matrix given by its lower triangle; `mirror` is TRANSPOSED or ADJOINT. */
static vector symmetric_product(struct check *check, int which, int how, int mirror, given x)
{
    return add_product(check, product(check, which, how | LOWER, x), which,
                       how | LOWER | STRICT | mirror, x);
}

static vector factor_product(struct check *check, int which, int how, given x)
{
    return product(check, which, how | LOWER, product(check, which, how | LOWER | ADJOINT, x));
}

static double length_of(const struct check *check, given x, given minus)
{
    double sum = 0;
    for (int64_t i = 0; i < check->length; i++)
        sum += pow(cabs(x[i] - (minus ? minus[i] : 0)), 2);
    return sqrt(sum);
}

static double distance(const struct check *check, given found, given expected)
{
    return length_of(check, found, expected) / length_of(check, expected, NULL);
}

static double rank_update_error(struct check *check, given x)
{
    enum routine routine = check->job->routine;
    int mirror = routine == HERK || routine == HER2K ? ADJOINT : TRANSPOSED;
    vector expected = symmetric_product(check, C, 0, mirror, x);
    add_product(check, expected, A, 0, product(check, routine >= SYR2K ? B : A, mirror, x));
    if (routine >= SYR2K)
        add_product(check, expected, B, 0, product(check, A, mirror, x));
    return distance(check, symmetric_product(check, C, RESULT, mirror, x), expected);
}

static vector gram_product(struct check *check, given x)
{
    return add_product(check, product(check, C, 0, x), A, 0, product(check, A, ADJOINT, x));
}

/* The factor and the solution must both be right. A NaN in either survives the sum. */
static double chain_error(struct check *check, given x)
{
    return distance(check, factor_product(check, C, RESULT, x), gram_product(check, x)) +
           distance(check, gram_product(check, product(check, B, RESULT, x)),
                    product(check, B, 0, x));
}

static double norm_error(const struct job *job)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t j = 0; j < job->n; j++) {
        double in_column = 0;
        for (int64_t i = 0; i < job->m; i++) {
            double complex entry = original_entry(job, A, i, j);
            in_column += creal(entry * conj(entry));
        }
        sum += in_column;
    }
    yoke_type real = is_single(job->type) ? YOKE_F32 : YOKE_F64;
    return fabs(creal(load_element(real, job->matrices[C].data, 0)) / sqrt(sum) - 1);
}

static vector all_ones_product(struct check *check, given x)
{
    vector y = new_vector(check);
    for (int64_t j = 0; j < check->job->n; j++)
        y[0] += x[j];
    for (int64_t i = 1; i < check->job->m; i++)
        y[i] = y[0];
    return y;
}

/* For the jobs whose result is a general C: what it must give, or what it must solve. */
static double general_error(struct check *c, given x)
{
    enum routine routine = c->job->routine;
    vector found = product(c, C, RESULT, x);
    switch (routine) {
    case GEMM:
        return distance(c, found, add_product(c, product(c, C, 0, x), A, 0, product(c, B, 0, x)));
    case SYMM:
    case HEMM: {
        int mirror = routine == HEMM ? ADJOINT : TRANSPOSED;
        vector expected = symmetric_product(c, A, 0, mirror, product(c, B, 0, x));
        return distance(c, found, add_product(c, expected, C, 0, x));
    }
    case TRMM:
        return distance(c, found, product(c, A, LOWER, product(c, C, 0, x)));
    case TRSM:
        return distance(c, product(c, A, LOWER, found), product(c, C, 0, x));
    case POTRS:
        return distance(c, factor_product(c, A, 0, found), product(c, C, 0, x));
    case POSV:
        return distance(c, product(c, A, 0, found), product(c, C, 0, x)) +
               distance(c, factor_product(c, A, RESULT, x), product(c, A, 0, x));
    case LACPY:
        return distance(c, found, product(c, A, 0, x));
    case GEADD:
        return distance(c, found, add_product(c, product(c, C, 0, x), A, 0, x));
    default:
        return distance(c, found, all_ones_product(c, x));
    }
}

static double relative_error(struct check *check, given x)
{
    enum routine routine = check->job->routine;
    if (routine >= SYRK && routine <= HER2K)
        return rank_update_error(check, x);
    if (routine == POTRF)
        return distance(check, factor_product(check, C, RESULT, x), product(check, C, 0, x));
    if (routine == CHAIN)
        return chain_error(check, x);
    return routine == LANGE ? norm_error(check->job) : general_error(check, x);
}

double job_residual(const struct job *job)
{
    struct check check = {.job = job, .length = 1};
    for (const struct matrix *matrix = job->matrices; matrix < job->matrices + MATRICES; matrix++) {
        check.length = matrix->rows > check.length ? matrix->rows : check.length;
        check.length = matrix->cols > check.length ? matrix->cols : check.length;
    }
    vector memory = check.unused = calloc(MAX_VECTORS * check.length, sizeof *memory);
    if (!memory)
        return NAN;
    vector x = new_vector(&check);
    for (int64_t i = 0; i < check.length; i++)
        x[i] = noise(is_complex(job->type), MATRICES, i, 1);
    double error = relative_error(&check, x);
    free(memory);
    return error /
           ((is_single(job->type) ? FLT_EPSILON : DBL_EPSILON) * sqrt((double)check.length));
}
