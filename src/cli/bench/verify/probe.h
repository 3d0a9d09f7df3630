/* A job's matrices, applied to vectors with no BLAS. */
#pragma once

#include "cli/bench/entries.h"

enum { MAX_VECTORS = 12 };

enum how {
    RESULT = 1, /* as it stands in memory, rather than as generated */
    LOWER = 2,
    STRICT = 4, /* without the diagonal */
    TRANSPOSED = 8,
    CONJUGATED = 16,
    UPPER = 32,
    ADJOINT = TRANSPOSED | CONJUGATED,
};

typedef double complex *vector;
typedef const double complex *given;

struct check {
    const struct job *job;
    int64_t length; /* of every vector: the longest side */
    vector unused;
};

vector new_vector(struct check *check);

/* y += M x, for some part and form of a matrix. */
vector add_product(const struct check *check, vector y, int which, int how, given x);
vector product(struct check *check, int which, int how, given x);

/* For a matrix given by its lower triangle; `mirror` is TRANSPOSED or ADJOINT. */
vector symmetric_product(struct check *check, int which, int how, int mirror, given x);

/* Of x - minus, which may be NULL. */
double norm_of(const struct check *check, given x, given minus);
double distance(const struct check *check, given found, given expected);

/* Relative errors along x, from verify_factors.c. */
double lu_error(struct check *check, given x);
double qr_error(struct check *check, given x);
double block_qr_error(struct check *check, given x);
double reflected_error(struct check *check, given x);
double ldl_error(struct check *check, given x);
double nonsymmetric_error(struct check *check, given x);
double pivoted_qr_error(struct check *check, given x);
double solution_error(struct check *check, given x);
double spectral_error(struct check *check, int original, int right, int how, given x);

double pencil_error(struct check *check, given x);
double values_error(const struct job *job);

/* From verify_estimates.c: 0 if the condition estimate is plausible, or else NaN. */
double estimate_error(struct check *check);

/* In kept.c. */
double kept_error(struct check *check, given x);
