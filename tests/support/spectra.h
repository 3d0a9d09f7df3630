/* Matrices and checks for eigenvalues and singular values. */
#ifndef YOKE_TESTS_SPECTRA_H
#define YOKE_TESTS_SPECTRA_H

#include "batches.h"

struct plain hermitian_of(enum kind kind, yoke_type type, int64_t n);

/* Of kind 0, near the identity; of kind 1, glued Wilkinson matrices. */
struct plain clustered(int kind, yoke_type type, int64_t n);

/* One triangle, with NaN wherever nothing may be read. */
struct plain as_given(yoke_type type, yoke_uplo uplo, struct plain a);

/* The direction is 1 for ascending, or -1. */
void assert_sorted(struct plain values, double direction);

/* With vectors, and then without. */
void check_eigenproblem(yoke_type type, yoke_uplo uplo, struct plain a);

struct svd {
    struct plain u, s, vt;
};

struct svd svd_of(yoke_type type, yoke_job jobu, yoke_job jobvt, struct plain a);
void check_svd(yoke_type type, yoke_job jobu, yoke_job jobvt, struct plain a);

#endif
