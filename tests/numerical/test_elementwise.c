/* Copy, fill, scaled add and norms. */
#include "../support/support.h"

static const yoke_norm norms[] = {YOKE_ONE_NORM, YOKE_INF_NORM, YOKE_MAX_NORM, YOKE_FROBENIUS_NORM};

START_TEST(lacpy_and_laset_touch_only_their_part)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo part = YOKE_UPPER + choose(&v, 3);
        choose(&v, 3);
        int64_t m = some_size(&v), n = some_size(&v);
        struct plain a = with_entry(random_plain(TYPE, m, n), 0, 0, INFINITY);
        struct plain b = random_plain(TYPE, m, n);
        struct placed A = place_variant(&v, TYPE, only(part, a)), B = place_variant(&v, TYPE, b);
        assert_succeeds(yoke_lacpy(part, A.matrix, B.matrix));
        assert_holds(B, merged(part, a, b), 0);
        double complex off = some_scalar(TYPE), on = some_scalar(TYPE) + 2;
        assert_succeeds(yoke_laset(part, off, on, B.matrix));
        assert_holds(B, merged(part, with_diagonal(constant(m, n, off), on), b), 0);
        give_back(A), give_back(B);
    }
}
END_TEST

START_TEST(geadd_matches_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans trans = choose_trans(&v);
        double complex alpha = choose(&v, 2) * some_scalar(TYPE);
        double complex beta = choose(&v, 2) * some_scalar(TYPE);
        int64_t m = some_size(&v), n = some_size(&v);
        struct plain a = alpha != 0 ? random_plain(TYPE, m, n) : constant(m, n, NOT_A_NUMBER);
        struct plain b = beta != 0 ? random_plain(TYPE, m, n) : constant(m, n, NOT_A_NUMBER);
        struct placed A = place_variant(&v, TYPE, op_of(trans, a)), B = place_variant(&v, TYPE, b);
        assert_succeeds(yoke_geadd(trans, alpha, A.matrix, beta, B.matrix));
        assert_holds(B, sum_of(alpha, a, beta, b), 8);
        give_back(A), give_back(B);
    }
}
END_TEST

static void check_norm(yoke_norm norm, struct placed A)
{
    struct placed result = place(real_type(A.type), YOKE_COL_MAJOR, constant(1, 1, -1));
    double expected = norm_of(norm, contents(A));
    assert_succeeds(yoke_lange(norm, A.matrix, result.matrix));
    assert_holds(result, constant(1, 1, expected),
                 isfinite(expected) ? expected * (double)(A.rows + A.cols + 2) : 0);
    give_back(result), give_back(A);
}

START_TEST(norms_match_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_norm norm = norms[choose(&v, 4)];
        int shape = choose(&v, 4);
        int64_t m = shape == 1 ? 1 : some_size(&v), n = shape == 2 ? 150 : some_size(&v);
        check_norm(norm, place_variant(&v, TYPE, random_plain(TYPE, m, n)));
    }
}
END_TEST

START_TEST(norms_survive_extreme_entries)
{
    const double huge = is_single(TYPE) ? 0x1p100 : 0x1p900;
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_norm norm = norms[choose(&v, 4)];
        struct plain a = random_plain(TYPE, 13, 11), infinite = with_entry(a, 2, 9, INFINITY);
        struct plain cases[] = {sum_of(huge, a, 0, a),
                                sum_of(1 / huge, a, 0, a),
                                constant(13, 11, 0),
                                constant(0, 4, 0),
                                infinite,
                                with_entry(infinite, 7, 3, NAN)};
        check_norm(norm, place_variant(&v, TYPE, cases[choose(&v, COUNT_OF(cases))]));
    }
}
END_TEST

START_TEST(the_norm_of_a_triangle_leaves_the_rest_unread)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_norm norm = norms[choose(&v, COUNT_OF(norms))];
        yoke_uplo uplo = choose_uplo(&v);
        bool unit = choose(&v, 2);
        int64_t n = some_size(&v);
        struct plain a = triangle_of(uplo, random_plain(TYPE, n, n));
        struct placed A =
            place_variant(&v, TYPE, only(uplo, unit ? with_diagonal(a, NOT_A_NUMBER) : a));
        struct placed result = place(real_type(TYPE), YOKE_COL_MAJOR, constant(1, 1, NAN));
        assert_succeeds(
            yoke_lantr(norm, uplo, unit ? YOKE_UNIT : YOKE_NON_UNIT, A.matrix, result.matrix));
        double expected = norm_of(norm, unit ? with_diagonal(a, 1) : a);
        assert_holds(result, constant(1, 1, expected), 2 * expected * (double)n);
        give_back(A), give_back(result);
    }
}
END_TEST

SUITE(elementwise, EVERY_MODE, EACH_TYPE(the_norm_of_a_triangle_leaves_the_rest_unread),
      EACH_TYPE(lacpy_and_laset_touch_only_their_part), EACH_TYPE(geadd_matches_the_reference),
      EACH_TYPE(norms_match_the_reference), EACH_TYPE(norms_survive_extreme_entries));
