/* sygst, sygv and their Hermitian twins. */
#include "../support/batches.h"

static struct plain hermitian(yoke_type type, int64_t order)
{
    struct plain a = random_plain(type, order, order);
    return rounded(type, sum_of(1, a, 1, adjoint_of(a)));
}

/* As it is stored: one triangle, with imaginary parts on the diagonal that must be ignored. */
static struct plain stored(yoke_type type, yoke_uplo uplo, struct plain a)
{
    return only(uplo, is_complex(type) ? sum_of(1, a, I, identity(a.rows)) : a);
}

static struct plain lower_factor(yoke_uplo uplo, struct plain factored)
{
    return triangle_of(YOKE_LOWER, uplo == YOKE_LOWER ? factored : adjoint_of(factored));
}

static void assert_reduced(yoke_type type, int itype, yoke_uplo uplo, struct plain found,
                           struct plain a, struct plain factored)
{
    struct plain l = lower_factor(uplo, factored), c = merged(uplo, found, adjoint_of(found));
    assert_close(type, found, only(uplo, found), 0);
    if (itype == 1)
        assert_product(type, product_of(l, c), adjoint_of(l), a);
    else
        assert_product(type, product_of(adjoint_of(l), a), l, c);
}

START_TEST(each_kind_of_problem_is_reduced_in_its_triangle)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int itype = 1 + choose(&v, 3);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t n = some_size(&v);
        struct plain a = hermitian(TYPE, n);
        struct placed A = place_variant(&v, TYPE, stored(TYPE, uplo, a));
        struct placed B = place_variant(&v, TYPE, only(uplo, positive_definite(TYPE, n)));
        yoke_release(yoke_potrf(uplo, B.matrix));
        assert_succeeds(
            (is_complex(TYPE) ? yoke_hegst : yoke_sygst)(itype, uplo, A.matrix, B.matrix));
        give_back(A), give_back(B);
        assert_reduced(TYPE, itype, uplo, contents(A), a, contents(B));
    }
}
END_TEST

static void assert_pencil_solved(yoke_type type, int itype, struct plain x, struct plain w,
                                 struct plain a, struct plain b)
{
    for (int64_t i = 1; i < w.rows; i++)
        ck_assert_double_le(creal(AT(w, i - 1, 0)), creal(AT(w, i, 0)));
    struct plain xw = times_diagonal(x, w);
    if (itype == 1)
        assert_product(type, b, xw, product_of(a, x));
    else
        assert_product(type, itype == 2 ? product_of(a, b) : product_of(b, a), x, xw);
    if (itype == 3)
        assert_product(type, x, adjoint_of(x), b);
    else
        assert_product(type, adjoint_of(x), product_of(b, x), identity(a.rows));
}

START_TEST(vectors_solve_each_kind_of_problem_and_values_alone_agree)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int itype = 1 + choose(&v, 3);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t n = some_size(&v);
        struct plain a = hermitian(TYPE, n), b = positive_definite(TYPE, n);
        struct placed A = place_variant(&v, TYPE, stored(TYPE, uplo, a));
        struct placed B = place_variant(&v, TYPE, only(uplo, b)),
                      W = place_output(real_type(TYPE), n, 1);
        assert_succeeds((is_complex(TYPE) ? yoke_hegv : yoke_sygv)(itype, YOKE_VECTORS, uplo,
                                                                   A.matrix, B.matrix, W.matrix));
        struct plain w = contents(W), l = lower_factor(uplo, contents(B));
        assert_pencil_solved(TYPE, itype, contents(A), w, a, b);
        assert_product(TYPE, l, adjoint_of(l), b);
        assert_holds(B, only(uplo, contents(B)), 0);

        overwrite(A, only(uplo, a));
        overwrite(B, only(uplo, b));
        overwrite(W, constant(n, 1, NAN));
        assert_succeeds(yoke_hegv(itype, YOKE_NO_VECTORS, uplo, A.matrix, B.matrix, W.matrix));
        give_back(A), give_back(B), give_back(W);
        assert_small(distance_from(TYPE, contents(W), w));
        assert_holds(A, only(uplo, contents(A)), 0);
    }
}
END_TEST

START_TEST(a_b_that_is_not_definite_leaves_a_intact)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool in_one_call = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t n = some_size(&v), bad = choose(&v, 2) ? random_below(n) : n - 1;
        struct plain a = hermitian(TYPE, n), w = constant(n, 1, 7);
        struct placed A = place_variant(&v, TYPE, a), W = place(real_type(TYPE), YOKE_COL_MAJOR, w);
        struct placed B =
            place_variant(&v, TYPE, with_entry(positive_definite(TYPE, n), bad, bad, -1));
        if (!in_one_call)
            yoke_release(yoke_potrf(uplo, B.matrix));
        yoke_future *future = in_one_call
                                  ? yoke_hegv(1, YOKE_VECTORS, uplo, A.matrix, B.matrix, W.matrix)
                                  : yoke_hegst(2, uplo, A.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(future), (in_one_call ? n : 0) + bad + 1);
        assert_ends(future, YOKE_NOT_POSITIVE_DEFINITE,
                    in_one_call ? "B's leading minor" : "skipped");
        give_back_failed(A, YOKE_NOT_POSITIVE_DEFINITE),
            give_back_failed(B, YOKE_NOT_POSITIVE_DEFINITE);
        yoke_unwrap(W.matrix);
        assert_holds(A, a, 0);
    }
}
END_TEST

START_TEST(nan_in_either_matrix_is_an_error)
{
    enum { N = 30 };
    set_tile(8);
    for (int round = 0; round < 4; round++) {
        struct plain good = positive_definite(TYPE, N),
                     bad = with_entry(good, 20, 3, round % 2 ? INFINITY : NAN);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, round < 2 ? bad : good);
        struct placed B = place(TYPE, YOKE_COL_MAJOR, round < 2 ? good : bad),
                      W = place_output(real_type(TYPE), N, 1);
        ck_assert_int_eq(
            yoke_wait(yoke_hegv(1, YOKE_VECTORS, YOKE_LOWER, A.matrix, B.matrix, W.matrix)),
            round < 2 ? YOKE_NOT_FINITE : YOKE_NOT_POSITIVE_DEFINITE);
    }
}
END_TEST

/* The items differ in size, and the second's B is not definite. */
START_TEST(the_items_of_a_batch_succeed_or_fail_by_themselves)
{
    enum { COUNT = 5, BAD = 1 };
    const int64_t orders[COUNT] = {9, 9, 9, 1, 40};
    for (int itype = 1; itype <= 3; itype++) {
        struct plain a[COUNT], b[COUNT], w[COUNT];
        for (int i = 0; i < COUNT; i++) {
            a[i] = hermitian(TYPE, orders[i]);
            b[i] = positive_definite(TYPE, orders[i]);
            w[i] = constant(orders[i], 1, 7);
        }
        b[BAD] = with_entry(b[BAD], 4, 4, -1);
        struct batch A = place_batch(TYPE, a, COUNT), B = place_batch(TYPE, b, COUNT),
                     W = place_batch(real_type(TYPE), w, COUNT);
        yoke_future *future =
            yoke_hegv(itype, YOKE_VECTORS, YOKE_UPPER + itype % 2, A.matrix, B.matrix, W.matrix);
        for (int i = 0; i < COUNT; i++) {
            ck_assert_int_eq(yoke_info_at(future, i), i == BAD ? orders[i] + 5 : 0);
            if (i != BAD)
                assert_pencil_solved(TYPE, itype, item_in(A, i), item_in(W, i), a[i], b[i]);
        }
        assert_close(TYPE, item_in(A, BAD), a[BAD], 0);
        yoke_release(future);
    }
}
END_TEST

START_TEST(bad_arguments_are_named_and_empty_ones_succeed)
{
    yoke_matrix *A = yoke_new(YOKE_CF64, 3, 3), *B = yoke_new(YOKE_CF64, 3, 3);
    yoke_matrix *W = yoke_new(YOKE_F64, 3, 1), *wide = yoke_new(YOKE_CF64, 3, 4);
    const struct {
        yoke_future *future;
        int position;
        const char *words;
    } cases[] = {{yoke_hegst(0, YOKE_LOWER, A, B), 1, "itype is 0"},
                 {yoke_hegst(1, YOKE_ALL, A, B), 2, "uplo"},
                 {yoke_sygst(1, YOKE_LOWER, A, B), 3, "use yoke_hegst"},
                 {yoke_hegst(1, YOKE_LOWER, A, wide), 4, "3 x 4"},
                 {yoke_hegv(4, YOKE_VECTORS, YOKE_LOWER, A, B, W), 1, "itype is 4"},
                 {yoke_sygv(1, YOKE_VECTORS, YOKE_LOWER, A, B, W), 4, "use yoke_hegv"},
                 {yoke_hegv(1, YOKE_VECTORS, YOKE_LOWER, A, A, W), 5, "overlap"},
                 {yoke_hegv(1, YOKE_VECTORS, YOKE_LOWER, A, B, NULL), 6, "W"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(yoke_info(cases[i].future), -cases[i].position);
        assert_ends(cases[i].future, YOKE_INVALID_ARGUMENT, cases[i].words);
    }
    A = yoke_new(YOKE_F32, 0, 0), B = yoke_new(YOKE_F32, 0, 0);
    assert_succeeds(yoke_sygst(1, YOKE_UPPER, A, B));
    assert_succeeds(yoke_sygv(2, YOKE_VECTORS, YOKE_UPPER, A, B, yoke_new(YOKE_F32, 0, 1)));
}
END_TEST

SUITE(generalized, EVERY_MODE, EACH_TYPE(each_kind_of_problem_is_reduced_in_its_triangle),
      EACH_TYPE(vectors_solve_each_kind_of_problem_and_values_alone_agree),
      EACH_TYPE(a_b_that_is_not_definite_leaves_a_intact),
      EACH_TYPE(nan_in_either_matrix_is_an_error),
      EACH_TYPE(the_items_of_a_batch_succeed_or_fail_by_themselves),
      ONCE(bad_arguments_are_named_and_empty_ones_succeed));
