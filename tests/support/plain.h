/* The reference: plain matrices in complex FP64, and textbook loops over them. They are never
 * changed once made, and last until the test ends. */
#ifndef YOKE_TESTS_PLAIN_H
#define YOKE_TESTS_PLAIN_H

#include "runtime/base/base.h"
#include "runtime/base/types.h"

#include <complex.h>
#include <math.h>

struct plain {
    int64_t rows, cols;
    double complex *entries;
};

#define AT(matrix, i, j) (matrix).entries[(i) + (j) * (matrix).rows]
#define FOR_EACH(matrix, i, j)                                                                     \
    for (int64_t j = 0; (j) < (matrix).cols; (j)++)                                                \
        for (int64_t i = 0; (i) < (matrix).rows; (i)++)
#define NOT_A_NUMBER CMPLX(NAN, NAN)

/* Zeroed memory that lasts until forget_memory. */
void *lasting(size_t bytes);
void forget_memory(void);

/* From 0 to limit - 1, and the same in every run. */
int64_t random_below(int64_t limit);

struct plain constant(int64_t rows, int64_t cols, double complex value);
struct plain identity(int64_t order);
struct plain random_plain(yoke_type type, int64_t rows, int64_t cols);
struct plain positive_definite(yoke_type type, int64_t order);

struct plain op_of(yoke_trans trans, struct plain a);
struct plain product_of(struct plain a, struct plain b);

/* What has a zero factor is not read. */
struct plain sum_of(double complex alpha, struct plain a, double complex beta, struct plain b);

/* a within the part, and b outside it. */
struct plain merged(yoke_uplo part, struct plain a, struct plain b);
struct plain with_diagonal(struct plain a, double complex value);
struct plain with_entry(struct plain a, int64_t i, int64_t j, double complex value);
struct plain rectangle_of(struct plain a, int64_t row, int64_t col, int64_t rows, int64_t cols);
struct plain with_rectangle(struct plain a, int64_t row, int64_t col, struct plain b);

/* a within the part, and NaN outside it. */
struct plain only(yoke_uplo part, struct plain a);

/* a within the part, and zero outside it. */
struct plain triangle_of(yoke_uplo part, struct plain a);

double norm_of(yoke_norm norm, struct plain a);

#endif
