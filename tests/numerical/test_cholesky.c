/* potrf, potrs and posv, by LAPACK's scaled residuals. */
#include "../support/residuals.h"

static void assert_factor(struct placed A, yoke_uplo uplo, struct plain a)
{
    struct plain found = contents(A), factor = triangle_of(uplo, found);
    struct plain lower = uplo == YOKE_LOWER ? factor : adjoint_of(factor);
    assert_product(A.type, lower, adjoint_of(lower), a);
    assert_close(A.type, found, only(uplo, found), 0);
}

START_TEST(factors_and_solutions_leave_small_residuals)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool in_one_call = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        choose(&v, 3); /* each case at several sizes */
        int64_t n = some_size(&v);
        struct plain a = positive_definite(TYPE, n), b = random_plain(TYPE, n, some_size(&v));
        struct placed A = place_variant(&v, TYPE, only(uplo, a)), B = place_variant(&v, TYPE, b);
        if (!in_one_call)
            yoke_release(yoke_potrf(uplo, A.matrix));
        assert_succeeds((in_one_call ? yoke_posv : yoke_potrs)(uplo, A.matrix, B.matrix));
        assert_factor(A, uplo, a);
        assert_solves(B.type, a, contents(B), b);
        give_back(A), give_back(B);
    }
}
END_TEST

START_TEST(a_bad_pivot_gives_its_order_and_spares_the_right_hand_side)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const double pivots[] = {-1, 0, NAN};
        bool in_one_call = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t n = some_size(&v), bad = random_below(3) ? random_below(n) : n - 1;
        struct plain a = with_entry(positive_definite(TYPE, n), bad, bad, pivots[choose(&v, 3)]);
        struct plain b = random_plain(TYPE, n, 9);
        a = with_entry(a, n - 1, n - 1, bad < n - 1 ? -5 : AT(a, bad, bad)); /* the first counts */
        struct placed A = place_variant(&v, TYPE, only(uplo, a)), B = place_variant(&v, TYPE, b);
        if (!in_one_call)
            yoke_release(yoke_potrf(uplo, A.matrix));
        yoke_future *solved = (in_one_call ? yoke_posv : yoke_potrs)(uplo, A.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(solved), bad + 1);
        assert_ends(solved, YOKE_NOT_POSITIVE_DEFINITE,
                    in_one_call ? "yoke_posv: the leading minor of order"
                                : "yoke_potrs: skipped, because yoke_potrf failed: the leading");
        assert_holds(B, b, 0);
        ck_assert_int_eq(yoke_clear(A.matrix), YOKE_OK);
        ck_assert_int_eq(yoke_clear(B.matrix), YOKE_OK);
        give_back(A), give_back(B);
    }
}
END_TEST

START_TEST(the_chain_is_complete_after_one_wait)
{
    const int64_t n = 410, k = 50, tiles[] = {32, 190, 0};
    set_tile(tiles[_i]);
    struct plain x = random_plain(YOKE_F64, n, k), b = random_plain(YOKE_F64, n, 7);
    struct plain a = sum_of(1, product_of(x, op_of(YOKE_TRANS, x)), 1, identity(n));
    struct placed X = place_f64(x), A = place_f64(identity(n));
    struct placed B = place(YOKE_F64, YOKE_ROW_MAJOR, b);
    yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, X.matrix, X.matrix, 1, A.matrix));
    yoke_release(yoke_potrf(YOKE_LOWER, A.matrix));
    assert_succeeds(yoke_potrs(YOKE_LOWER, A.matrix, B.matrix));
    assert_solves(B.type, a, contents(B), b);
    /* The upper triangle is gemm's, and the lower one potrf's. */
    struct plain lower = triangle_of(YOKE_LOWER, contents(A));
    assert_close(YOKE_F64, product_of(lower, op_of(YOKE_TRANS, lower)), a, 20.0 * n);
    assert_holds(A, merged(YOKE_LOWER, lower, a), 20.0 * k);
}
END_TEST

SUITE(cholesky, EVERY_MODE, EACH_TYPE(factors_and_solutions_leave_small_residuals),
      EACH_TYPE(a_bad_pivot_gives_its_order_and_spares_the_right_hand_side),
      TIMES(the_chain_is_complete_after_one_wait, 3));
