/* Hard matrices, and LAPACK's scaled residuals to judge their factorizations by. */
#ifndef YOKE_TESTS_RESIDUALS_H
#define YOKE_TESTS_RESIDUALS_H

#include "support.h"

#include <stdio.h>

enum kind {
    RANDOM,
    GRADED,          /* rows and columns of very different sizes */
    ILL_CONDITIONED, /* a condition number of a tenth over epsilon */
    SWAPPING,        /* every pivot is in the last row */
    TINY,            /* near underflow */
    ENORMOUS,        /* near overflow */
    FULL_RANK_KINDS,
    LOW_RANK = FULL_RANK_KINDS,
    ONES, /* what is left of its columns shrinks until it underflows */
    ZERO_COLUMN,
    KINDS
};

/* Its entries are exact in the type. */
struct plain matrix_of(enum kind kind, yoke_type type, int64_t rows, int64_t cols);

/* With singular values falling evenly, by ratios, from 1 to 1 / condition. */
struct plain conditioned(yoke_type type, int64_t rows, int64_t cols, double condition);

/* Takes the kinds in turn, and adds the kind to the case's name. */
enum kind some_kind(const struct variant *variant, enum kind end);

/* Calls `check` for each shape of rows, columns and tile: with every kind for the first, and with
 * RANDOM and ONES for the rest. */
void check_shapes(yoke_type type, const int64_t shapes[][3], int count,
                  void check(struct placed A, struct plain a));

double epsilon_of(yoke_type type);
struct plain rounded(yoke_type type, struct plain a);
struct plain adjoint_of(struct plain a);
struct plain times_diagonal(struct plain a, struct plain column);

/* Each fails the test from LAPACK's threshold of 30 up. */
#define assert_small(residual)                                                                     \
    do {                                                                                           \
        double scaled = (residual);                                                                \
        ck_assert_msg(scaled < 30, "%s: the scaled residual is %g", case_name, scaled);            \
    } while (0)
#define assert_product(type, x, y, a) assert_small(distance_from(type, product_of(x, y), a))
#define assert_orthonormal(type, q) assert_small(orthogonality_of(type, q))
#define assert_solves(type, a, x, b) assert_small(solution_residual(type, a, x, b))

double distance_from(yoke_type type, struct plain found, struct plain a);
double orthogonality_of(yoke_type type, struct plain q);
double solution_residual(yoke_type type, struct plain a, struct plain x, struct plain b);

/* A column of indices, of either width and layout, now and then with a stride. */
struct indices {
    yoke_matrix *matrix;
    yoke_type type;
    int64_t stride;
    void *memory;
};

struct indices place_indices(int64_t count);
int64_t index_at(struct indices indices, int64_t i);
void set_index(struct indices indices, int64_t i, int64_t value);

/* NaN, in a random layout: for an output. */
struct placed place_output(yoke_type type, int64_t rows, int64_t cols);

/* Likewise, with those values. */
struct placed place_copy(yoke_type type, struct plain values);

/* Checks its mark and unwraps it. */
void give_back_failed(struct placed placed, yoke_status status);

#endif
