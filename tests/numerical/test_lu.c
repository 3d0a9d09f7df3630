/* getrf, getrs and gesv. */
#include "../support/residuals.h"

static struct plain swapped(struct plain a, struct indices pivots, int64_t count)
{
    a = rectangle_of(a, 0, 0, a.rows, a.cols);
    for (int64_t i = 0; i < count; i++) {
        int64_t other = index_at(pivots, i) - 1;
        if (other < i || other >= a.rows)
            ck_abort_msg("%s: pivot %ld is %ld", case_name, i + 1, other + 1);
        for (int64_t j = 0; j < a.cols; j++) {
            double complex held = AT(a, i, j);
            AT(a, i, j) = AT(a, other, j);
            AT(a, other, j) = held;
        }
    }
    return a;
}

static int64_t first_zero(struct plain factors)
{
    for (int64_t i = 0; i < smaller(factors.rows, factors.cols); i++)
        if (AT(factors, i, i) == 0)
            return i + 1;
    return 0;
}

static void assert_factors(struct placed A, struct indices pivots, struct plain a)
{
    struct plain found = contents(A);
    int64_t count = smaller(a.rows, a.cols);
    struct plain l =
        with_diagonal(triangle_of(YOKE_LOWER, rectangle_of(found, 0, 0, a.rows, count)), 1);
    struct plain u = triangle_of(YOKE_UPPER, rectangle_of(found, 0, 0, count, a.cols));
    assert_product(A.type, l, u, swapped(a, pivots, count));
    /* Partial pivoting, by the sum of the parts' magnitudes. */
    ck_assert_double_le(norm_of(YOKE_MAX_NORM, l), is_complex(A.type) ? 1.415 : 1);
}

static void factor_and_check(struct placed A, struct plain a)
{
    struct indices pivots = place_indices(smaller(a.rows, a.cols));
    yoke_future *factored = yoke_getrf(A.matrix, pivots.matrix);
    int64_t info = yoke_info(factored);
    assert_ends(factored, info ? YOKE_SINGULAR : YOKE_OK, info ? "A is singular: entry" : "");
    ck_assert_int_eq(info, first_zero(contents(A)));
    assert_factors(A, pivots, a);
    give_back_failed(A, info ? YOKE_SINGULAR : YOKE_OK);
    yoke_unwrap(pivots.matrix);
}

START_TEST(any_matrix_is_factored_to_the_end)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        choose(&v, 3 * KINDS);
        int64_t m = some_size(&v), n = random_below(3) ? some_size(&v) : m;
        struct plain a = matrix_of(kind, TYPE, m, n);
        struct placed A = place_variant(&v, TYPE, a);
        factor_and_check(A, a);
        if (kind == ZERO_COLUMN)
            ck_assert_int_eq(first_zero(contents(A)), n / 2 < m ? n / 2 + 1 : 0);
    }
}
END_TEST

/* On a GPU these take many blocks, and the longest more than their registers hold. */
START_TEST(long_panels_are_factored)
{
    const int64_t shapes[][3] = {{1500, 100, 0}, {700, 70, 9}, {5000, 40, 0}, {120000, 5, 0}};
    check_shapes(TYPE, shapes, COUNT_OF(shapes), factor_and_check);
}
END_TEST

/* Three strips, all with rows in memory, and too many bytes to be updated after each. */
START_TEST(panels_may_outgrow_a_gpus_registers_and_cache)
{
    struct plain a = random_plain(TYPE, 70000, 66);
    set_tile(a.rows);
    factor_and_check(place(TYPE, YOKE_COL_MAJOR, a), a);
}
END_TEST

START_TEST(a_swap_is_made_at_every_step)
{
    const int64_t n = 67;
    set_tile(8);
    struct placed A = place(TYPE, YOKE_ROW_MAJOR, matrix_of(SWAPPING, TYPE, n, n));
    struct indices pivots = place_indices(n);
    assert_succeeds(yoke_getrf(A.matrix, pivots.matrix));
    for (int64_t i = 0; i < n; i++)
        ck_assert_int_eq(index_at(pivots, i), n);
}
END_TEST

START_TEST(solutions_leave_small_residuals)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, FULL_RANK_KINDS);
        int way = choose(&v, 4);
        yoke_trans trans = way == 3 ? YOKE_NO_TRANS : YOKE_NO_TRANS + way;
        choose(&v, 4);
        int64_t n = some_size(&v);
        struct plain a = matrix_of(kind, TYPE, n, n), b = random_plain(TYPE, n, some_size(&v));
        struct placed A = place_variant(&v, TYPE, a), B = place_variant(&v, TYPE, b);
        struct indices pivots = place_indices(n);
        if (way < 3)
            yoke_release(yoke_getrf(A.matrix, pivots.matrix));
        assert_succeeds(way < 3 ? yoke_getrs(trans, A.matrix, pivots.matrix, B.matrix)
                                : yoke_gesv(A.matrix, pivots.matrix, B.matrix));
        assert_factors(A, pivots, a);
        assert_solves(TYPE, op_of(trans, a), contents(B), b);
        give_back(A), give_back(B), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(a_solve_with_a_singular_matrix_is_skipped)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool in_one_call = choose(&v, 2);
        choose(&v, 3);
        int64_t n = some_size(&v), zero = random_below(3) ? random_below(n) : n - 1;
        struct plain a = with_rectangle(random_plain(TYPE, n, n), 0, zero, constant(n, 1, 0));
        a = with_rectangle(a, 0, n - 1, constant(n, 1, 0)); /* the first counts */
        struct plain b = random_plain(TYPE, n, 9);
        struct placed A = place_variant(&v, TYPE, a), B = place_variant(&v, TYPE, b);
        struct indices pivots = place_indices(n);
        if (!in_one_call)
            yoke_release(yoke_getrf(A.matrix, pivots.matrix));
        yoke_future *solved = in_one_call
                                  ? yoke_gesv(A.matrix, pivots.matrix, B.matrix)
                                  : yoke_getrs(YOKE_TRANS, A.matrix, pivots.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(solved), zero + 1);
        assert_ends(solved, YOKE_SINGULAR,
                    in_one_call ? "yoke_gesv: A is singular"
                                : "yoke_getrs: skipped, because yoke_getrf failed: A is singular");
        assert_factors(A, pivots, a);
        assert_holds(B, b, 0);
        give_back_failed(A, YOKE_SINGULAR), give_back_failed(B, YOKE_SINGULAR),
            yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(pivots_out_of_range_are_refused)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int way = choose(&v, 3);
        int64_t n = some_size(&v), bad = random_below(n);
        const int64_t values[] = {0, -7, n + 1, INT32_MAX, INT64_C(1) + UINT32_MAX + 1};
        struct plain a = positive_definite(YOKE_F64, n);
        struct placed A = place_f64(a), B = place_variant(&v, YOKE_F64, a);
        struct indices pivots = place_indices(n);
        int64_t value = values[choose(&v, 5) % (pivots.type == YOKE_I64 ? 5 : 4)];
        for (int64_t i = 0; i < n; i++)
            set_index(pivots, i, i < bad ? 1 + random_below(n) : value);
        yoke_future *future =
            way == 2 ? yoke_getri(B.matrix, pivots.matrix)
                     : yoke_getrs(YOKE_NO_TRANS + way, A.matrix, pivots.matrix, B.matrix);
        char words[128];
        snprintf(words, sizeof words, "entry %ld of pivots is %ld, but must be from 1 to %ld",
                 bad + 1, value, n);
        ck_assert_int_eq(yoke_info(future), way == 2 ? -2 : -3);
        assert_ends(future, YOKE_INVALID_ARGUMENT, words);
        assert_holds(B, a, 0);
        give_back(A), give_back_failed(B, YOKE_INVALID_ARGUMENT), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

/* LAPACK's getrs takes these too, though no getrf makes them. */
START_TEST(pivots_may_point_upwards)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose(&v, 4);
        int64_t n = some_size(&v);
        struct plain b = random_plain(TYPE, n, some_size(&v)), expected = b;
        struct placed A = place(TYPE, YOKE_COL_MAJOR, identity(n)), B = place_variant(&v, TYPE, b);
        struct indices pivots = place_indices(n);
        for (int64_t i = 0; i < n; i++) {
            int64_t other = random_below(n);
            set_index(pivots, i, other + 1);
            struct plain row = rectangle_of(expected, i, 0, 1, b.cols);
            expected = with_rectangle(expected, i, 0, rectangle_of(expected, other, 0, 1, b.cols));
            expected = with_rectangle(expected, other, 0, row);
        }
        assert_succeeds(yoke_getrs(YOKE_NO_TRANS, A.matrix, pivots.matrix, B.matrix));
        assert_holds(B, expected, 0);
        assert_succeeds(yoke_getrs(YOKE_TRANS, A.matrix, pivots.matrix, B.matrix));
        assert_holds(B, b, 0);
        give_back(A), give_back(B), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(nan_and_infinity_show_in_the_factors)
{
    const double values[] = {NAN, INFINITY};
    for (int round = 0; round < 8; round++) {
        int64_t m = round < 4 ? 90 : 5000, n = 70;
        set_tile(round < 4 ? 16 : 0);
        struct plain a = round % 4 < 2
                             ? constant(m, n, values[round % 2])
                             : with_entry(random_plain(TYPE, m, n), 17, 3, values[round % 2]);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, a);
        struct indices pivots = place_indices(n);
        assert_succeeds(yoke_getrf(A.matrix, pivots.matrix));
        swapped(a, pivots, n);
        ck_assert(!isfinite(norm_of(YOKE_ONE_NORM, contents(A))));
    }
}
END_TEST

START_TEST(subnormal_pivots_are_divided_by)
{
    const int64_t m = 5000, n = 40;
    struct plain a = random_plain(TYPE, m, n);
    a = rounded(TYPE, sum_of(is_single(TYPE) ? 0x1p-130 : 0x1p-1026, a, 0, a));
    struct placed A = place(TYPE, YOKE_COL_MAJOR, a);
    factor_and_check(A, a);
}
END_TEST

START_TEST(very_many_right_hand_sides_take_few_tasks)
{
    const int64_t count = 300000;
    struct plain a = positive_definite(YOKE_F64, 4), b = random_plain(YOKE_F64, 4, count);
    struct placed A = place_f64(a), B = place_f64(b);
    assert_succeeds(yoke_gesv(A.matrix, yoke_new(YOKE_I32, 4, 1), B.matrix));
    assert_solves(YOKE_F64, a, contents(B), b);
    ck_assert_double_lt(yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks"), 1000);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    yoke_matrix *wide = yoke_new(YOKE_F64, 3, 5), *square = yoke_new(YOKE_F64, 3, 3);
    yoke_matrix *three = yoke_new(YOKE_I32, 3, 1), *five = yoke_new(YOKE_I64, 5, 1);
    yoke_matrix *huge =
        yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, INT64_C(1) << 31, 0, NULL, INT64_C(1) << 31);
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    assert_ends(yoke_getrf(wide, five), bad,
                "A is 3 x 5 and pivots is 5 x 1, but pivots must be 3 x 1");
    assert_ends(yoke_getrf(wide, square), bad, "pivots holds f64, but must hold i32 or i64");
    assert_ends(yoke_getrf(three, three), bad, "A holds i32");
    assert_ends(yoke_getrf(NULL, three), bad, "A is NULL");
    assert_ends(yoke_getrf(wide, NULL), bad, "pivots is NULL");
    assert_ends(yoke_getrf(huge, three), bad, "no more than 2147483647 rows");
    assert_ends(yoke_gesv(wide, three, square), bad, "A is 3 x 5, but must be square");
    assert_ends(yoke_gesv(square, three, square), bad, "A and B share elements");
    assert_ends(yoke_getrs(0, square, three, wide), bad, "trans is 0");
    assert_ends(yoke_getri(square, five), bad, "pivots must be 3 x 1");
}
END_TEST

START_TEST(empty_systems_succeed)
{
    yoke_matrix *none = yoke_new(YOKE_I32, 0, 1), *empty = yoke_new(YOKE_F64, 0, 0);
    assert_succeeds(yoke_getrf(yoke_new(YOKE_F64, 4, 0), none));
    assert_succeeds(yoke_gesv(empty, none, yoke_new(YOKE_F64, 0, 3)));
    assert_succeeds(yoke_getri(empty, none));
    struct plain a = random_plain(YOKE_F64, 9, 9);
    struct placed A = place_f64(a);
    struct indices pivots = place_indices(9);
    assert_succeeds(yoke_gesv(A.matrix, pivots.matrix, yoke_new(YOKE_F64, 9, 0)));
    assert_factors(A, pivots, a);
}
END_TEST

SUITE(lu, EVERY_MODE, ONCE(very_many_right_hand_sides_take_few_tasks),
      EACH_TYPE(any_matrix_is_factored_to_the_end), EACH_TYPE(long_panels_are_factored),
      TIMES_ON_A_GPU(panels_may_outgrow_a_gpus_registers_and_cache, 4),
      EACH_TYPE(a_swap_is_made_at_every_step), EACH_TYPE(solutions_leave_small_residuals),
      EACH_TYPE(a_solve_with_a_singular_matrix_is_skipped), ONCE(pivots_out_of_range_are_refused),
      EACH_TYPE(pivots_may_point_upwards), EACH_TYPE(nan_and_infinity_show_in_the_factors),
      EACH_TYPE(subnormal_pivots_are_divided_by), ONCE(bad_arguments_are_named),
      ONCE(empty_systems_succeed));
