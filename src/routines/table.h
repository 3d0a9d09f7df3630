/* What every user of the table of routines needs: their IDs, their options and their flops. */
#pragma once

#include <math.h>
#include <yoke.h>

enum routine_id {
#define ROUTINE(ID, ...) ID,
#include "table.def"
    ROUTINE_COUNT
};

static inline bool is_level3(enum routine_id routine)
{
    return routine <= TRSM;
}

/* A member for each ARG in the table. */
struct routine_options {
    yoke_side side;
    yoke_uplo uplo;
    yoke_trans trans, transa, transb;
    yoke_diag diag;
    yoke_norm norm;
    yoke_job jobz, jobu, jobvt, jobvl, jobvr;
    yoke_factor_precision precision;
    yoke_fact fact;
    yoke_subset subset;
    int itype;
    yoke_scalar alpha, beta, rcond;
};

/* As BLAS and LAPACK name them, with A on the left. For the right side, exchange m and n. */
struct sizes {
    int64_t m, n, k, nrhs;
    bool vectors; /* eigenvectors or singular vectors are wanted */
};

/* These count multiply-adds. */
static inline double qr_work(double m, double n)
{
    double k = fmin(m, n);
    return (m * n - k * k / 3) * k;
}

/* k reflectors of m rows are applied to n columns. */
static inline double reflection_work(double m, double n, double k)
{
    return (2 * m - k) * k * n;
}

static inline double least_squares_work(double m, double n, double nrhs)
{
    return qr_work(m, n) + reflection_work(fmax(m, n), nrhs, fmin(m, n));
}

/* Pivoted QR goes by way of the Gram matrix, unless that would be this much larger than A. */
static inline bool is_too_wide_for_gram(int64_t m, int64_t n)
{
    return n / 4 > m;
}

/* With k vectors. */
static inline double eigen_work(double n, double k)
{
    return (2 * n + 5 * k) / 3 * n * n;
}

static inline double generalized_work(double n, double k)
{
    return eigen_work(n, k) + (2 * n / 3 + k / 2) * n * n;
}

/* flops_of turns them into flops. */
static inline double multiply_adds_of(enum routine_id routine, struct sizes sizes)
{
    double m = (double)sizes.m, n = (double)sizes.n, k = (double)sizes.k, nrhs = (double)sizes.nrhs;
    bool vectors = sizes.vectors;
    switch (routine) {
#define ROUTINE(ID, name, arguments, multiply_adds, ...)                                           \
    case ID:                                                                                       \
        return (multiply_adds);
#include "table.def"
    default:
        return 0;
    }
}
