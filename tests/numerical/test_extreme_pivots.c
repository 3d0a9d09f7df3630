/* Pivots whose reciprocals or squared moduli are out of range. The systems are of small integers
 * times powers of two, so that dividing solves them exactly. */
#include "../support/batches.h"

#include <float.h>

enum extreme { SUBNORMAL, SQUARE_UNDERFLOWS, SQUARE_OVERFLOWS, NEAR_OVERFLOW, EXTREMES };

/* Each is an even power of two, so that its root is exact. */
static double size_of(enum extreme extreme, yoke_type type)
{
    static const double sizes[][EXTREMES] = {{0x1p-1060, 0x1p-600, 0x1p600, 0x1p1020},
                                             {0x1p-140, 0x1p-80, 0x1p80, 0x1p124}};
    return sizes[is_single(type)][extreme];
}

static double complex some_unit(yoke_type type)
{
    return (const double complex[]){1, -1, I, -I}[random_below(is_complex(type) ? 4 : 2)];
}

static struct plain units(yoke_type type, int64_t rows, int64_t cols)
{
    struct plain x = constant(rows, cols, 0);
    FOR_EACH (x, i, j)
        AT(x, i, j) = some_unit(type);
    return x;
}

/* Lower. No row or column has more than one entry beside the diagonal, so that no sum is large. */
static struct plain sparse_triangle(yoke_type type, int64_t n, double complex diagonal)
{
    struct plain a = with_diagonal(constant(n, n, 0), diagonal);
    for (int64_t distance = 1 + random_below(n), i = distance; i < n; i++)
        AT(a, i, i - distance) = some_unit(type);
    return a;
}

/* Its reciprocal is not exact. */
static double complex some_pivot(yoke_type type)
{
    return is_complex(type) && random_below(2) ? CMPLX(7, 7) : 7 * some_unit(type);
}

/* A size for all the rows, for about half, or for one; and 1 for the rest. */
static struct plain some_sizes(double size, int64_t n)
{
    struct plain sizes = constant(n, 1, 1);
    int64_t kind = random_below(3), one = random_below(n);
    for (int64_t i = 0; i < n; i++)
        if (i == one || kind == 0 || (kind == 1 && random_below(2)))
            AT(sizes, i, 0) = size;
    return sizes;
}

static struct plain scaled_rows(struct plain a, struct plain sizes)
{
    return op_of(YOKE_TRANS, times_diagonal(op_of(YOKE_TRANS, a), sizes));
}

static struct plain times_number(double complex factor, struct plain a)
{
    return sum_of(factor, a, 0, a);
}

/* In one matrix, or as the middle item of a batch of otherwise harmless ones. */
struct operand {
    struct placed alone;
    struct batch batch;
    yoke_matrix *matrix;
};

static struct operand operand_of(bool batched, yoke_type type, struct plain values)
{
    struct operand x = {0};
    struct plain harmless = with_diagonal(constant(values.rows, values.cols, 0), 1);
    if (batched)
        x.batch = place_batch(type, (struct plain[]){harmless, values, harmless}, 3);
    else
        x.alone = place(type, YOKE_ROW_MAJOR + random_below(2), values);
    x.matrix = batched ? x.batch.matrix : x.alone.matrix;
    return x;
}

static struct plain taken_back(struct operand x)
{
    struct plain values = x.batch.matrix ? item_in(x.batch, 1) : contents(x.alone);
    if (x.batch.matrix)
        give_back_batch(x.batch, YOKE_OK);
    else
        give_back(x.alone);
    return values;
}

static yoke_matrix *new_pivots(bool batched, int64_t n)
{
    return batched ? yoke_new_batch(YOKE_I32, n, 1, 3) : yoke_new(YOKE_I32, n, 1);
}

/* Where no pivot is extreme, a reciprocal may cost a rounding. */
static double roundings_for(enum extreme extreme, struct plain sizes)
{
    bool all = true;
    FOR_EACH (sizes, i, j)
        all &= AT(sizes, i, j) != 1;
    return all && (extreme == SUBNORMAL || extreme == NEAR_OVERFLOW) ? 0 : 4;
}

static void check_trsm(struct variant *v, yoke_type type, int64_t n, int64_t sides)
{
    enum extreme extreme = choose(v, EXTREMES);
    bool right = choose(v, 2), batched = choose(v, 2);
    yoke_uplo uplo = choose_uplo(v);
    yoke_trans trans = choose_trans(v);
    struct plain sizes = some_sizes(size_of(extreme, type), n), x = units(type, n, sides);
    struct plain a = sparse_triangle(type, n, some_pivot(type));
    if ((uplo == YOKE_UPPER) ^ (trans != YOKE_NO_TRANS) ^ right)
        a = adjoint_of(a);
    double complex alpha = some_unit(type);
    struct plain b = scaled_rows(times_number(conj(alpha), product_of(a, x)), sizes);
    a = scaled_rows(a, sizes);
    if (right)
        a = op_of(YOKE_TRANS, a), b = op_of(YOKE_TRANS, b), x = op_of(YOKE_TRANS, x);
    struct operand A = operand_of(batched, type, only(uplo, op_of(trans, a)));
    struct operand B = operand_of(batched, type, b);
    assert_succeeds(yoke_trsm(right ? YOKE_RIGHT : YOKE_LEFT, uplo, trans, YOKE_NON_UNIT, alpha,
                              A.matrix, B.matrix));
    taken_back(A);
    assert_close(type, taken_back(B), x, roundings_for(extreme, sizes));
}

START_TEST(trsm_divides)
{
    for (struct variant v = {0}; next_variant(&v);)
        check_trsm(&v, TYPE, some_size(&v), random_below(3) ? some_size(&v) : 1);
}
END_TEST

/* A GPU has kernels for several orders, and for few and many right-hand sides. */
START_TEST(trsm_divides_in_large_tiles)
{
    static const int64_t shapes[][2] = {{600, 1}, {300, 40}, {260, 1030}, {100, 1030}, {30, 1030}};
    set_tile(1100);
    for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
        struct variant v = {.rest = random_below(1000), .combinations = 1};
        snprintf(case_name, sizeof case_name, "shape %d, choices %ld", i / 2, v.rest);
        check_trsm(&v, TYPE, shapes[i / 2][0], shapes[i / 2][1]);
        forget_memory();
    }
}
END_TEST

/* L U, where L has quarters below its diagonal, so that no rows are swapped. */
static struct plain easily_factored(yoke_type type, int64_t n)
{
    struct plain l = with_diagonal(times_number(0.25, sparse_triangle(type, n, 0)), 1);
    return product_of(l, adjoint_of(sparse_triangle(type, n, some_pivot(type))));
}

START_TEST(lu_solves_exactly)
{
    for (struct variant v = {0}; next_variant(&v);) {
        double size = size_of(choose(&v, EXTREMES), TYPE);
        bool batched = choose(&v, 2);
        yoke_trans trans = choose_trans(&v);
        choose(&v, 3);
        int64_t n = some_size(&v);
        struct plain a = easily_factored(TYPE, n), x = units(TYPE, n, 1 + random_below(3));
        struct plain b = product_of(op_of(trans, a), x);
        struct operand A = operand_of(batched, TYPE, times_number(size, a));
        struct operand B = operand_of(batched, TYPE, times_number(size, b));
        yoke_matrix *pivots = new_pivots(batched, n);
        if (trans != YOKE_NO_TRANS)
            assert_succeeds(yoke_getrf(A.matrix, pivots));
        assert_succeeds(trans == YOKE_NO_TRANS ? yoke_gesv(A.matrix, pivots, B.matrix)
                                               : yoke_getrs(trans, A.matrix, pivots, B.matrix));
        taken_back(A);
        assert_close(TYPE, taken_back(B), x, 8);
    }
}
END_TEST

START_TEST(cholesky_solves_exactly)
{
    for (struct variant v = {0}; next_variant(&v);) {
        double size = size_of(choose(&v, EXTREMES), TYPE);
        bool batched = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        choose(&v, 3);
        int64_t n = some_size(&v);
        struct plain l = sparse_triangle(TYPE, n, 2), a = product_of(l, adjoint_of(l));
        struct plain x = units(TYPE, n, 1 + random_below(3));
        struct operand A = operand_of(batched, TYPE, only(uplo, times_number(size, a)));
        struct operand B = operand_of(batched, TYPE, times_number(size, product_of(a, x)));
        assert_succeeds(yoke_posv(uplo, A.matrix, B.matrix));
        assert_close(TYPE, times_number(1 / sqrt(size), taken_back(A)),
                     only(uplo, uplo == YOKE_LOWER ? l : adjoint_of(l)), 8);
        assert_close(TYPE, taken_back(B), x, 8);
    }
}
END_TEST

/* One column is so small that R has a subnormal on its diagonal, and scaling A does not help. */
START_TEST(least_squares_divide)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool wide = choose(&v, 2), batched = choose(&v, 2);
        choose(&v, 3);
        int64_t n = 1 + some_size(&v), m = n + 1 + random_below(3) * 5 * n;
        struct plain sizes = constant(n, 1, 1), x = units(TYPE, n, 1 + random_below(3));
        AT(sizes, random_below(n), 0) = size_of(SUBNORMAL, TYPE);
        struct plain a = times_diagonal(with_diagonal(constant(m, n, 0), 7), sizes);
        struct operand A = operand_of(batched, TYPE, wide ? adjoint_of(a) : a);
        struct operand B = operand_of(batched, TYPE, product_of(a, x));
        assert_succeeds(yoke_gels(YOKE_NO_TRANS, A.matrix, B.matrix));
        taken_back(A);
        assert_close(TYPE, rectangle_of(taken_back(B), 0, 0, n, x.cols), x, 16);
    }
}
END_TEST

/* The smallest pivots that have finite inverses, and pivots whose inverses are subnormal. */
START_TEST(inverses_are_finite_where_they_can_be)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum extreme extreme = choose(&v, EXTREMES);
        int routine = choose(&v, 3);
        bool batched = choose(&v, 2);
        double size = extreme != SUBNORMAL ? size_of(extreme, TYPE)
                      : is_single(TYPE)    ? FLT_MIN / 16
                                           : DBL_MIN / 16;
        int64_t n = some_size(&v);
        struct plain l = sparse_triangle(TYPE, n, routine == 2 ? 3 : some_pivot(TYPE));
        struct plain a = routine == 2 ? product_of(l, adjoint_of(l)) : l;
        struct operand A = operand_of(batched, TYPE, times_number(size, a));
        yoke_matrix *pivots = new_pivots(batched, n);
        if (routine > 0)
            assert_succeeds(routine == 1 ? yoke_getrf(A.matrix, pivots)
                                         : yoke_potrf(YOKE_LOWER, A.matrix));
        assert_succeeds(routine == 0   ? yoke_trtri(YOKE_LOWER, YOKE_NON_UNIT, A.matrix)
                        : routine == 1 ? yoke_getri(A.matrix, pivots)
                                       : yoke_potri(YOKE_LOWER, A.matrix));
        struct plain inverse = times_number(size, taken_back(A));
        if (routine == 2)
            inverse = merged(YOKE_LOWER, inverse, adjoint_of(inverse));
        assert_close(TYPE, product_of(inverse, a), identity(n), 64);
    }
}
END_TEST

/* The pivots are extreme in single precision, or in double. */
START_TEST(mixed_solvers_reach_double_precision)
{
    const yoke_type type = _i ? YOKE_CF64 : YOKE_F64;
    for (struct variant v = {0}; next_variant(&v);) {
        enum extreme extreme = choose(&v, EXTREMES);
        double size = size_of(extreme, choose(&v, 2) ? YOKE_F32 : YOKE_F64);
        bool definite = choose(&v, 2);
        int64_t n = some_size(&v);
        struct plain l = sparse_triangle(type, n, 2), x = units(type, n, 1 + random_below(3));
        struct plain a = definite ? product_of(l, adjoint_of(l)) : easily_factored(type, n);
        struct operand A = operand_of(false, type, times_number(size, a));
        struct operand B = operand_of(false, type, times_number(size, product_of(a, x)));
        struct operand X = operand_of(false, type, constant(n, x.cols, NOT_A_NUMBER));
        assert_succeeds(definite ? yoke_posv_mixed(YOKE_FACTOR_IN_FP32, YOKE_LOWER, A.matrix,
                                                   B.matrix, X.matrix, NULL)
                                 : yoke_gesv_mixed(YOKE_FACTOR_IN_FP32, A.matrix,
                                                   new_pivots(false, n), B.matrix, X.matrix, NULL));
        taken_back(A), taken_back(B);
        assert_close(type, taken_back(X), x, 64);
    }
}
END_TEST

SUITE(extreme_pivots, EVERY_MODE, EACH_TYPE(trsm_divides), EACH_TYPE(trsm_divides_in_large_tiles),
      EACH_TYPE(lu_solves_exactly), EACH_TYPE(cholesky_solves_exactly),
      EACH_TYPE(least_squares_divide), EACH_TYPE(inverses_are_finite_where_they_can_be),
      TIMES(mixed_solvers_reach_double_precision, 2));
