/* getri, trtri, potri, lauum and trtrs. */
#include "../support/residuals.h"

static void assert_inverse(yoke_type type, struct plain found, struct plain a)
{
    assert_small(solution_residual(type, found, a, identity(a.rows)) / (double)a.rows);
}

START_TEST(general_matrices_are_inverted)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, FULL_RANK_KINDS);
        choose(&v, 2 * FULL_RANK_KINDS);
        int64_t n = some_size(&v);
        struct plain a = matrix_of(kind, TYPE, n, n);
        struct placed A = place_variant(&v, TYPE, a);
        struct indices pivots = place_indices(n);
        yoke_release(yoke_getrf(A.matrix, pivots.matrix));
        assert_succeeds(yoke_getri(A.matrix, pivots.matrix));
        assert_inverse(TYPE, contents(A), a);
        give_back(A), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(triangles_are_inverted_in_place)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = choose_uplo(&v);
        bool unit = choose(&v, 2);
        choose(&v, 3);
        int64_t n = some_size(&v);
        struct plain a = positive_definite(TYPE, n);
        a = unit ? with_diagonal(sum_of(0.125, a, 0, a), 1) : a;
        struct placed A =
            place_variant(&v, TYPE, only(uplo, unit ? with_diagonal(a, NOT_A_NUMBER) : a));
        assert_succeeds(yoke_trtri(uplo, unit ? YOKE_UNIT : YOKE_NON_UNIT, A.matrix));
        struct plain found = contents(A), inverse = triangle_of(uplo, found);
        assert_inverse(TYPE, unit ? with_diagonal(inverse, 1) : inverse, triangle_of(uplo, a));
        assert_close(TYPE, found, only(uplo, unit ? with_diagonal(found, NOT_A_NUMBER) : found), 0);
        give_back(A);
    }
}
END_TEST

START_TEST(definite_matrices_are_inverted_in_their_triangle)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = choose_uplo(&v);
        choose(&v, 5);
        struct plain a = positive_definite(TYPE, some_size(&v));
        struct placed A = place_variant(&v, TYPE, only(uplo, a));
        yoke_release(yoke_potrf(uplo, A.matrix));
        assert_succeeds(yoke_potri(uplo, A.matrix));
        struct plain found = contents(A);
        assert_inverse(TYPE, merged(uplo, found, adjoint_of(found)), a);
        assert_close(TYPE, found, only(uplo, found), 0);
        give_back(A);
    }
}
END_TEST

START_TEST(a_singular_factor_is_left_as_it_was)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int routine = choose(&v, 3);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t n = some_size(&v), zero = random_below(2) ? random_below(n) : n - 1;
        struct plain a =
            with_entry(with_entry(positive_definite(TYPE, n), zero, zero, 0), n - 1, n - 1, 0);
        struct placed A = place_variant(&v, TYPE, a);
        struct indices pivots = place_indices(n);
        for (int64_t i = 0; i < n; i++)
            set_index(pivots, i, n);
        yoke_future *future = routine == 0   ? yoke_getri(A.matrix, pivots.matrix)
                              : routine == 1 ? yoke_potri(uplo, A.matrix)
                                             : yoke_trtri(uplo, YOKE_NON_UNIT, A.matrix);
        ck_assert_int_eq(yoke_info(future), zero + 1);
        assert_ends(future, YOKE_SINGULAR, "is exactly zero");
        assert_holds(A, a, 0);
        give_back_failed(A, YOKE_SINGULAR), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(a_triangle_is_multiplied_by_its_adjoint_in_place)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = choose_uplo(&v);
        choose(&v, 3);
        int64_t n = some_size(&v);
        struct plain t = triangle_of(uplo, random_plain(TYPE, n, n));
        struct placed A = place_variant(&v, TYPE, only(uplo, t));
        assert_succeeds(yoke_lauum(uplo, A.matrix));
        t = uplo == YOKE_LOWER ? adjoint_of(t) : t;
        assert_holds(A, only(uplo, product_of(t, adjoint_of(t))), 8 * (double)n);
        give_back(A);
    }
}
END_TEST

START_TEST(a_triangular_system_is_solved_unless_it_is_singular)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_uplo uplo = choose_uplo(&v);
        yoke_trans trans = choose_trans(&v);
        bool unit = choose(&v, 2), has_zero = choose(&v, 2);
        int64_t n = some_size(&v), zero = random_below(n);
        struct plain a = positive_definite(TYPE, n), b = random_plain(TYPE, n, some_size(&v));
        a = triangle_of(uplo, unit ? with_diagonal(sum_of(0.125, a, 0, a), 1) : a);
        struct plain stored =
            has_zero ? with_entry(with_entry(a, zero, zero, 0), n - 1, n - 1, 0) : a;
        struct placed A = place_variant(&v, TYPE, only(uplo, stored));
        struct placed B = place_copy(TYPE, b);
        yoke_future *future =
            yoke_trtrs(uplo, trans, unit ? YOKE_UNIT : YOKE_NON_UNIT, A.matrix, B.matrix);
        yoke_status status = has_zero && !unit ? YOKE_SINGULAR : YOKE_OK;
        ck_assert_int_eq(yoke_info(future), status ? zero + 1 : 0);
        assert_ends(future, status, "");
        if (status)
            assert_holds(B, b, 0);
        else
            assert_solves(TYPE, op_of(trans, a), contents(B), b);
        give_back(A), give_back_failed(B, status);
    }
}
END_TEST

SUITE(inverse, EVERY_MODE, EACH_TYPE(general_matrices_are_inverted),
      EACH_TYPE(triangles_are_inverted_in_place),
      EACH_TYPE(definite_matrices_are_inverted_in_their_triangle),
      EACH_TYPE(a_singular_factor_is_left_as_it_was),
      EACH_TYPE(a_triangle_is_multiplied_by_its_adjoint_in_place),
      EACH_TYPE(a_triangular_system_is_solved_unless_it_is_singular));
