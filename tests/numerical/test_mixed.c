/* gesv and posv in mixed precision. */
#include "../support/residuals.h"

#define DOUBLE_TYPE (_i ? YOKE_CF64 : YOKE_F64)

struct solved {
    yoke_future *future;
    struct placed A, B, X;
    int64_t iterations;
};

/* With YOKE_ALL it is gesv. Waits, and checks that B is intact. */
static struct solved solve(struct variant *v, yoke_type type, yoke_uplo uplo, struct plain a,
                           struct plain b)
{
    yoke_factor_precision precision = YOKE_FACTOR_IN_FP32 + choose(v, 2);
    struct solved s = {.A = place_variant(v, type, only(uplo, a)),
                       .B = place(type, YOKE_ROW_MAJOR + random_below(2), b),
                       .X = place_output(type, b.rows, b.cols)};
    struct indices pivots = place_indices(a.rows), count = place_indices(1);
    s.future = uplo == YOKE_ALL ? yoke_gesv_mixed(precision, s.A.matrix, pivots.matrix, s.B.matrix,
                                                  s.X.matrix, count.matrix)
                                : yoke_posv_mixed(precision, uplo, s.A.matrix, s.B.matrix,
                                                  s.X.matrix, count.matrix);
    yoke_unwrap(pivots.matrix), yoke_unwrap(count.matrix);
    yoke_wait(s.future);
    s.iterations = index_at(count, 0);
    assert_holds(s.B, b, 0);
    give_back(s.B);
    return s;
}

static void assert_solved(struct solved s, struct plain a, struct plain b)
{
    assert_succeeds(s.future);
    assert_solves(s.X.type, a, contents(s.X), b);
    give_back(s.A), give_back(s.X);
}

START_TEST(refinement_reaches_double_precision_and_spares_a)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = YOKE_UPPER + choose(&v, 3);
        choose(&v, 2);
        int64_t n = 1 + some_size(&v);
        struct plain a = uplo == YOKE_ALL ? conditioned(DOUBLE_TYPE, n, n, 10)
                                          : positive_definite(DOUBLE_TYPE, n);
        struct plain b = with_rectangle(random_plain(DOUBLE_TYPE, n, 11), 0, 4, constant(n, 1, 0));
        struct solved s = solve(&v, DOUBLE_TYPE, uplo, a, b);
        ck_assert_msg(s.iterations >= 1 && s.iterations <= 12, "%s: %ld iterations", case_name,
                      s.iterations);
        assert_holds(s.A, only(uplo, a), 0);
        assert_solved(s, a, b);
    }
}
END_TEST

START_TEST(what_single_precision_cannot_do_is_done_in_double)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = YOKE_UPPER + choose(&v, 3);
        int why = choose(&v, 3);
        int64_t n = 8 + some_size(&v);
        struct plain a = positive_definite(DOUBLE_TYPE, n), b = random_plain(DOUBLE_TYPE, n, 3);
        if (why == 0) {
            a = sum_of(1e60, a, 0, a);
        } else if (why == 1) { /* two rows that differ only in FP64 */
            a = with_rectangle(identity(n), n - 2, n - 2,
                               with_entry(constant(2, 2, 1), 1, 1, 1 + 1e-12));
        } else {
            struct plain root = conditioned(DOUBLE_TYPE, n, n, 1e6);
            a = product_of(root, adjoint_of(root));
        }
        struct solved s = solve(&v, DOUBLE_TYPE, uplo, a, b);
        ck_assert_msg(why == 2 ? s.iterations == -31 || s.iterations == -3
                               : s.iterations == -2 - why,
                      "%s: reason %d gave %ld", case_name, why, s.iterations);
        ck_assert(difference(DOUBLE_TYPE, contents(s.A), only(uplo, a), 0)); /* its factors */
        assert_solved(s, a, b);
    }
}
END_TEST

START_TEST(a_failure_in_double_is_reported)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = YOKE_UPPER + choose(&v, 3);
        int64_t n = some_size(&v), zero = random_below(n);
        yoke_status status = uplo == YOKE_ALL ? YOKE_SINGULAR : YOKE_NOT_POSITIVE_DEFINITE;
        struct solved s = solve(&v, DOUBLE_TYPE, uplo, with_entry(identity(n), zero, zero, 0),
                                random_plain(DOUBLE_TYPE, n, 2));
        ck_assert_int_eq(yoke_info(s.future), zero + 1);
        assert_ends(s.future, status, "_mixed: ");
        give_back_failed(s.A, status), give_back_failed(s.X, status);
    }
}
END_TEST

START_TEST(nan_ends_the_refinement)
{
    for (struct variant v = {0}; next_variant(&v);) {
        struct plain b =
            with_entry(random_plain(YOKE_F64, 20, 2), 3, 1, choose(&v, 2) ? NAN : INFINITY);
        struct solved s = solve(&v, YOKE_F64, YOKE_ALL, positive_definite(YOKE_F64, 20), b);
        ck_assert_int_eq(s.iterations, -31);
        assert_succeeds(s.future);
        ck_assert(!isfinite(norm_of(YOKE_ONE_NORM, contents(s.X))));
        give_back(s.A), give_back(s.X);
    }
}
END_TEST

START_TEST(arguments_are_checked_and_the_count_is_optional)
{
    const yoke_factor_precision single = YOKE_FACTOR_IN_FP32;
    struct placed A = place_f64(identity(3)), B = place_f64(constant(3, 2, 5)),
                  X = place_output(YOKE_F64, 3, 2);
    yoke_matrix *low = yoke_new(YOKE_F32, 3, 3), *count = yoke_new(YOKE_I64, 1, 1);
    assert_succeeds(yoke_posv_mixed(single, YOKE_LOWER, A.matrix, B.matrix, X.matrix, NULL));
    assert_holds(X, contents(B), 0);
    assert_succeeds(yoke_posv_mixed(single, YOKE_LOWER, A.matrix, yoke_new(YOKE_F64, 3, 0),
                                    yoke_new(YOKE_F64, 3, 0), count));
    assert_succeeds(yoke_posv_mixed(single, YOKE_LOWER, yoke_new(YOKE_F64, 0, 0),
                                    yoke_new(YOKE_F64, 0, 2), yoke_new(YOKE_F64, 0, 2), count));
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    assert_ends(yoke_posv_mixed(0, YOKE_LOWER, A.matrix, B.matrix, X.matrix, NULL), bad,
                "precision is 0");
    assert_ends(yoke_posv_mixed(single, YOKE_LOWER, low, B.matrix, X.matrix, NULL), bad,
                "A holds f32, but must hold f64 or cf64");
    assert_ends(yoke_posv_mixed(single, YOKE_LOWER, A.matrix, B.matrix, B.matrix, NULL), bad,
                "B and X share elements");
    assert_ends(yoke_posv_mixed(single, YOKE_LOWER, A.matrix, B.matrix, X.matrix, low), bad,
                "iterations holds f32");
}
END_TEST

SUITE(mixed, EVERY_MODE, TIMES(refinement_reaches_double_precision_and_spares_a, 2),
      TIMES(what_single_precision_cannot_do_is_done_in_double, 2),
      TIMES(a_failure_in_double_is_reported, 2), ONCE(nan_ends_the_refinement),
      ONCE(arguments_are_checked_and_the_count_is_optional));
