/* gecon, pocon and trcon. */
#include "../support/residuals.h"

enum estimate { GECON, POCON, TRCON, UNIT_TRCON, ESTIMATES };

struct problem {
    enum estimate estimate;
    yoke_norm norm;
    yoke_uplo uplo;
};

/* By Gauss-Jordan elimination: none of the matrices here needs pivoting. */
static struct plain inverse_of(struct plain a)
{
    struct plain x = sum_of(1, a, 0, a);
    for (int64_t k = 0; k < x.rows; k++) {
        double complex pivot = AT(x, k, k);
        AT(x, k, k) = 1;
        for (int64_t j = 0; j < x.rows; j++)
            AT(x, k, j) /= pivot;
        for (int64_t i = 0; i < x.rows; i++) {
            double complex factor = i == k ? 0 : AT(x, i, k);
            AT(x, i, k) -= factor;
            for (int64_t j = 0; j < x.rows; j++)
                AT(x, i, j) -= factor * AT(x, k, j);
        }
    }
    return x;
}

static struct problem choose_problem(struct variant *v)
{
    struct problem p = {.estimate = choose(v, ESTIMATES)};
    p.norm = choose(v, 2) ? YOKE_ONE_NORM : YOKE_INF_NORM;
    p.uplo = choose_uplo(v);
    return p;
}

/* The matrix that the problem makes of a. */
static struct plain matrix_for(struct problem p, struct plain a)
{
    if (p.estimate == POCON)
        return merged(YOKE_LOWER, a, adjoint_of(a));
    return p.estimate == GECON ? a : triangle_of(p.uplo, a);
}

static struct plain stored_for(struct problem p, struct plain a)
{
    if (p.estimate == GECON)
        return a;
    return only(p.uplo, p.estimate == UNIT_TRCON ? with_diagonal(a, NOT_A_NUMBER) : a);
}

static yoke_future *submit(struct problem p, yoke_matrix *A, yoke_matrix *anorm, yoke_matrix *rcond)
{
    if (p.estimate >= TRCON)
        return yoke_trcon(p.norm, p.uplo, p.estimate == TRCON ? YOKE_NON_UNIT : YOKE_UNIT, A,
                          rcond);
    return p.estimate == GECON ? yoke_gecon(p.norm, A, anorm, rcond)
                               : yoke_pocon(p.uplo, A, anorm, rcond);
}

static struct placed number(yoke_type type, double value)
{
    return place(real_type(type), YOKE_COL_MAJOR, constant(1, 1, value));
}

/* The estimate of a's reciprocal condition number, over the true one. a is scaled first. */
static double ratio_for(struct variant *v, yoke_type type, struct problem p, struct plain a,
                        double scale)
{
    a = rounded(type, matrix_for(p, a));
    const double norm = norm_of(p.norm, a), truth = 1 / norm / norm_of(p.norm, inverse_of(a));
    scale = p.estimate == UNIT_TRCON ? 1 : scale;
    struct placed A = place_variant(v, type, stored_for(p, sum_of(scale, a, 0, a)));
    struct placed anorm = number(type, scale * norm), rcond = place_output(real_type(type), 1, 1);
    struct indices pivots = place_indices(a.rows);
    if (p.estimate < TRCON)
        yoke_release(p.estimate == GECON ? yoke_getrf(A.matrix, pivots.matrix)
                                         : yoke_potrf(p.uplo, A.matrix));
    assert_succeeds(submit(p, A.matrix, anorm.matrix, rcond.matrix));
    double found = creal(AT(contents(rcond), 0, 0));
    give_back(A), give_back(anorm), give_back(rcond), yoke_unwrap(pivots.matrix);
    return found / truth;
}

/* It is diagonally dominant both ways, with ones on the diagonal. */
static struct plain dominant(yoke_type type, int64_t n)
{
    struct plain a = random_plain(type, n, n);
    return with_diagonal(sum_of(0.3 / (double)n, a, 0, a), 1);
}

/* For an inverse with no negative entry, the estimator finds the norm itself. */
START_TEST(a_positive_inverse_gets_its_exact_norm_at_any_scale)
{
    for (struct variant v = {0}; next_variant(&v);) {
        struct problem p = choose_problem(&v);
        struct plain a = dominant(TYPE, some_size(&v));
        FOR_EACH (a, i, j)
            AT(a, i, j) = i == j ? 1 : -cabs(AT(a, i, j));
        double scale = ldexp(1, (int)(random_below(3) - 1) * (is_single(TYPE) ? 110 : 1000));
        double ratio = ratio_for(&v, TYPE, p, a, scale);
        ck_assert_msg(fabs(ratio - 1) < 30 * epsilon_of(TYPE) * (double)a.rows, "%s: %g", case_name,
                      ratio);
    }
}
END_TEST

/* The estimator tries vectors, so it never finds more than the inverse's norm. */
START_TEST(an_estimate_is_a_close_bound)
{
    for (struct variant v = {0}; next_variant(&v);) {
        struct problem p = choose_problem(&v);
        struct plain a = dominant(TYPE, some_size(&v));
        FOR_EACH (a, i, j)
            AT(a, i, j) *= p.estimate == UNIT_TRCON ? 1 : ldexp(1, -(int)(i % 5 + j % 5));
        double ratio = ratio_for(&v, TYPE, p, a, 1);
        ck_assert_msg(ratio > 0.999 && ratio < 3, "%s: %g", case_name, ratio);
    }
}
END_TEST

START_TEST(singular_empty_and_bad_input_gets_lapacks_answer)
{
    const double tiny = is_single(TYPE) ? 1e-30 : 1e-250;
    const struct {
        int64_t n;
        double diagonal, anorm, rcond;
        const char *words;
        yoke_status status;
    } cases[] = {{0, 1, 0, 1, "", YOKE_OK},
                 {9, 0, 1, 0, "", YOKE_OK},
                 {9, tiny, 1, 0, "", YOKE_OK},
                 {9, NAN, 1, 0, "NaN or infinity", YOKE_NOT_FINITE},
                 {9, 1, 0, 0, "", YOKE_OK}, /* from here on, anorm is at fault */
                 {9, 1, INFINITY, 0, "the norm of A is NaN or infinity", YOKE_NOT_FINITE},
                 {9, 1, -2, 0, "anorm is -2, but cannot be negative", YOKE_INVALID_ARGUMENT}};
    set_tile(4);
    for (enum estimate estimate = GECON; estimate <= TRCON; estimate++)
        for (int i = 0; i < (estimate == TRCON ? 4 : COUNT_OF(cases)); i++) {
            snprintf(case_name, sizeof case_name, "estimate %d, case %d", estimate, i);
            struct plain a =
                with_diagonal(constant(cases[i].n, cases[i].n, 0.5), cases[i].diagonal);
            struct placed A = place(TYPE, YOKE_COL_MAJOR, a), anorm = number(TYPE, cases[i].anorm);
            struct placed rcond = number(TYPE, 7);
            yoke_future *future = submit((struct problem){estimate, YOKE_ONE_NORM, YOKE_UPPER},
                                         A.matrix, anorm.matrix, rcond.matrix);
            ck_assert(cases[i].status != YOKE_INVALID_ARGUMENT || yoke_info(future) == -3);
            assert_ends(future, cases[i].status, cases[i].words);
            assert_holds(rcond, constant(1, 1, cases[i].status ? 7 : cases[i].rcond), 0);
            give_back(A), give_back(anorm), give_back_failed(rcond, cases[i].status);
        }
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    yoke_matrix *a = yoke_new(YOKE_CF32, 3, 3), *one = yoke_new(YOKE_F32, 1, 1);
    assert_ends(yoke_gecon(YOKE_MAX_NORM, a, one, yoke_new(YOKE_F32, 1, 1)), YOKE_INVALID_ARGUMENT,
                "must be YOKE_ONE_NORM or YOKE_INF_NORM");
    assert_ends(yoke_pocon(YOKE_LOWER, a, one, yoke_new(YOKE_CF32, 1, 1)), YOKE_INVALID_ARGUMENT,
                "rcond must hold f32");
    assert_ends(yoke_gecon(YOKE_ONE_NORM, a, yoke_new(YOKE_F32, 2, 1), one), YOKE_INVALID_ARGUMENT,
                "anorm is 2 x 1, but must be 1 x 1");
    assert_ends(yoke_trcon(YOKE_ONE_NORM, YOKE_LOWER, YOKE_UNIT, yoke_new(YOKE_F32, 3, 2), one),
                YOKE_INVALID_ARGUMENT, "must be square");
}
END_TEST

SUITE(condition, EVERY_MODE, EACH_TYPE(a_positive_inverse_gets_its_exact_norm_at_any_scale),
      EACH_TYPE(an_estimate_is_a_close_bound),
      EACH_TYPE(singular_empty_and_bad_input_gets_lapacks_answer), ONCE(bad_arguments_are_named));
