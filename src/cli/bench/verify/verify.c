/* Checks a result in O(n^2) work, with no BLAS: both sides of its equation are applied to a random
 * vector. */
#include "cli/bench/kept.h"
#include "probe.h"

#include <float.h>
#include <stdlib.h>

static vector factor_product(struct check *check, int which, int how, given x)
{
    return product(check, which, how | LOWER, product(check, which, how | LOWER | ADJOINT, x));
}

/* L D L^T x, for factors with no swap or block. */
static vector ldl_product(struct check *check, int which, given x)
{
    vector y = product(check, which, LOWER | STRICT | TRANSPOSED, x), z = new_vector(check);
    for (int64_t i = 0; i < check->job->n; i++)
        z[i] = y[i] = (y[i] + x[i]) * original_entry(check->job, which, i, i);
    return add_product(check, z, which, LOWER | STRICT, y);
}

static double rank_update_error(struct check *check, given x)
{
    enum routine_id routine = check->job->routine;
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
    return fabs(creal(current_entry(job, C, 0, 0)) / sqrt(sum) - 1);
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

/* A case for each job. */
static double relative_error(struct check *c, given x)
{
    enum routine_id routine = c->job->routine;
    if (routine == CHAIN)
        return chain_error(c, x);
    switch (routine) {
    case GEMM:
    case GEMV:
        return distance(c, product(c, C, RESULT, x),
                        add_product(c, product(c, C, 0, x), A, 0, product(c, B, 0, x)));
    case SYMM:
    case HEMM: {
        int mirror = routine == HEMM ? ADJOINT : TRANSPOSED;
        vector expected = symmetric_product(c, A, 0, mirror, product(c, B, 0, x));
        return distance(c, product(c, C, RESULT, x), add_product(c, expected, C, 0, x));
    }
    case SYRK:
    case HERK:
    case SYR2K:
    case HER2K:
        return rank_update_error(c, x);
    case TRMM:
        return distance(c, product(c, C, RESULT, x), product(c, A, LOWER, product(c, C, 0, x)));
    case TRSM:
    case TRTRS:
        return distance(c, product(c, A, LOWER, product(c, C, RESULT, x)), product(c, C, 0, x));
    case POTRF:
        return distance(c, factor_product(c, C, RESULT, x), product(c, C, 0, x));
    case POTRS:
        return distance(c, factor_product(c, A, 0, product(c, C, RESULT, x)), product(c, C, 0, x));
    case POSV:
        return distance(c, product(c, A, 0, product(c, C, RESULT, x)), product(c, C, 0, x)) +
               distance(c, factor_product(c, A, RESULT, x), product(c, A, 0, x));
    case POTRI:
        return distance(c, factor_product(c, C, 0, symmetric_product(c, C, RESULT, ADJOINT, x)), x);
    case TRTRI:
        return distance(c, product(c, C, LOWER, product(c, C, RESULT | LOWER, x)), x);
    case LAUUM:
        return distance(c, symmetric_product(c, C, RESULT, ADJOINT, x),
                        product(c, C, LOWER | ADJOINT, product(c, C, LOWER, x)));
    case GECON:
    case POCON:
    case TRCON:
        return estimate_error(c);
    case GETRF:
        return lu_error(c, x);
    case GEQRF:
        return qr_error(c, x);
    case GESV:
    case GESV_MIXED:
    case POSV_MIXED:
    case GELS:
    case GELSY:
    case SYSV:
        return solution_error(c, x);
    case GELSD:
    case GELSS:
        return solution_error(c, x) + values_error(c->job);
    case GEQRT:
        return block_qr_error(c, x);
    case GEMQRT:
        return reflected_error(c, x);
    case SYTRF:
        return ldl_error(c, x);
    case GEEV:
        return nonsymmetric_error(c, x);
    case GEQP3:
        return pivoted_qr_error(c, x);
    case SYTRS:
        return distance(c, ldl_product(c, A, product(c, C, RESULT, x)), product(c, C, 0, x));
    case SYTRI:
        return distance(c, ldl_product(c, C, symmetric_product(c, C, RESULT, TRANSPOSED, x)), x);
    case HEEV:
        return c->job->values_alone ? values_error(c->job)
                                    : spectral_error(c, C, C, RESULT | ADJOINT, x);
    case GESVD:
        return c->job->values_alone ? values_error(c->job) : spectral_error(c, A, B, RESULT, x);
    case HEGVX:
        return pencil_error(c, x);
    case LACPY:
        return distance(c, product(c, C, RESULT, x), product(c, A, 0, x));
    case LASET:
        return distance(c, product(c, C, RESULT, x), all_ones_product(c, x));
    case GEADD:
        return distance(c, product(c, C, RESULT, x), add_product(c, product(c, C, 0, x), A, 0, x));
    case LANGE:
        return norm_error(c->job);
    default: /* so that a job with no check fails */
        return NAN;
    }
}

static double residual_of(const struct job *job, double error_of(struct check *, given))
{
    struct check check = {.job = job, .length = 1};
    for (const struct matrix *matrix = job->matrices; matrix < job->matrices + MATRICES; matrix++) {
        if (job->routine == SPMM && matrix == job->matrices) /* just its values */
            continue;
        check.length = matrix->rows > check.length ? matrix->rows : check.length;
        check.length = matrix->cols > check.length ? matrix->cols : check.length;
    }
    vector memory = check.unused = calloc(MAX_VECTORS * check.length, sizeof *memory);
    if (!memory)
        return NAN;
    vector x = new_vector(&check);
    for (int64_t i = 0; i < check.length; i++)
        x[i] = noise(is_complex(job->type), MATRICES, i, 1);
    double error = error_of(&check, x);
    free(memory);
    return error /
           ((is_single(job->type) ? FLT_EPSILON : DBL_EPSILON) * sqrt((double)check.length));
}

double job_residual(const struct job *job)
{
    if (!job->count)
        return residual_of(job, is_kept(job) ? kept_error : relative_error);
    double worst = 0;
#pragma omp parallel for schedule(guided) reduction(max : worst)
    for (int64_t i = 0; i < job->count; i++) {
        struct job item = job_item(job, i);
        double residual = residual_of(&item, relative_error);
        /* For the worst of thousands of Jacobi SVDs, scale by the order as LAPACK's tests do. */
        residual /= job->routine == GESVD ? sqrt((double)item.n) : 1;
        worst = isnan(residual) ? INFINITY : fmax(worst, residual);
    }
    return worst;
}
