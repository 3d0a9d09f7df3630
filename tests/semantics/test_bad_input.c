/* Bad input gives a future that has failed already, with a sentence, and touches nothing. */
#include "../support/support.h"

static void assert_refused(yoke_future *future, int64_t info, const char *words)
{
    ck_assert_msg(yoke_test(future), "not refused at once: %s", words);
    ck_assert_msg(yoke_info(future) == info, "info is %ld: %s", yoke_info(future), words);
    assert_ends(future, YOKE_INVALID_ARGUMENT, words);
}

START_TEST(operations_name_the_argument_and_its_values)
{
    const yoke_trans N = YOKE_NO_TRANS, T = YOKE_TRANS;
    const yoke_uplo L = YOKE_LOWER;
    struct plain values = random_plain(YOKE_F64, 4, 4);
    struct placed C = place_f64(values);
    yoke_matrix *c = C.matrix, *a = yoke_new(YOKE_F64, 4, 4), *wide = yoke_new(YOKE_F64, 3, 5);
    yoke_matrix *z = yoke_new(YOKE_CF64, 4, 4), *w = yoke_new(YOKE_CF64, 4, 4);
    const struct {
        yoke_future *future;
        int64_t info;
        const char *words;
    } cases[] = {
        {multiply(wide, a, c), -5,
         "yoke_gemm: A is 3 x 5 and B is 4 x 4, but A's columns must match B's rows"},
        {yoke_gemm(T, N, 1, wide, wide, 0, c), -7,
         "C is 4 x 4, but the product of A^T and B is 5 x 5"},
        {multiply(a, z, c), -5, "A holds f64 and B holds cf64"},
        {multiply(NULL, a, c), -4, "A is NULL"},
        {multiply(a, a, NULL), -7, "C is NULL"},
        {multiply(a, c, c), -7, "B and C share elements"},
        {multiply(yoke_view(c, 0, 0, 2, 2), yoke_view(a, 0, 0, 2, 2), yoke_view(c, 1, 1, 2, 2)), -7,
         "A and C share elements"},
        {yoke_gemm(7, N, 1, a, a, 0, c), -1, "transa is 7"},
        {yoke_gemm(N, N, 2 * I, a, a, 0, c), -3, "alpha is 0+2i, but must be real"},
        {yoke_symm((yoke_side)L, (yoke_uplo)YOKE_LEFT, 1, a, a, 0, c), -1, "side is 122"},
        {yoke_symm(YOKE_LEFT, L, 1, wide, a, 0, c), -4, "A is 3 x 5, but must be square"},
        {yoke_hemm(YOKE_RIGHT, L, 1, a, wide, 0, c), -5, "A's order must match B's columns"},
        {yoke_syrk(YOKE_ALL, N, 1, a, 0, c), -1, "uplo is 123"},
        {yoke_syrk(L, N, 1, wide, 0, c), -6, "must have as many rows"},
        {yoke_syrk(L, YOKE_CONJ_TRANS, 1, z, 0, w), -2, "YOKE_NO_TRANS or YOKE_TRANS"},
        {yoke_herk(L, T, 1, z, 0, w), -2, "YOKE_NO_TRANS or YOKE_CONJ_TRANS"},
        {yoke_herk(L, N, I, z, 0, w), -3, "must be real"},
        {yoke_her2k(L, N, I, z, z, I, w), -6, "beta is 0+1i"},
        {yoke_syr2k(L, N, 1, a, wide, 0, c), -5, "must have one size"},
        {yoke_trsm(YOKE_LEFT, L, N, 0, 1, a, c), -4, "diag is 0"},
        {yoke_trmm(YOKE_LEFT, L, N, YOKE_UNIT, 1, c, c), -7, "A and B share elements"},
        {yoke_potrf(L, yoke_new(YOKE_I32, 2, 2)), -2, "A holds i32"},
        {yoke_potrs(L, a, wide), -3, "yoke_potrs: A is 4 x 4 and B is 3 x 5"},
        {yoke_posv(L, c, c), -3, "share elements"},
        {yoke_lacpy(L, wide, c), -3, "must have one size"},
        {yoke_geadd(T, 1, wide, 1, c), -5, "A^T is 5 x 3 and B is 4 x 4"},
        {yoke_lange(0, a, c), -1, "norm is 0"},
        {yoke_lange(YOKE_MAX_NORM, a, c), -3, "result is 4 x 4, but must be 1 x 1"},
        {yoke_lange(YOKE_MAX_NORM, z, yoke_view(w, 0, 0, 1, 1)), -3, "result must hold f64"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i].future, cases[i].info, cases[i].words);
    ck_assert_int_eq(yoke_unwrap(c), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(a), YOKE_OK);
    assert_holds(C, values, 0);
}
END_TEST

START_TEST(a_bad_matrix_fails_everything_with_its_message)
{
    const int64_t huge = INT64_C(1) << 40;
    const yoke_layout by_columns = YOKE_COL_MAJOR;
    double data[16];
    yoke_matrix *good = yoke_new(YOKE_F64, 4, 4);
    const struct {
        yoke_matrix *matrix;
        const char *words;
    } cases[] = {
        {yoke_wrap(YOKE_F64, by_columns, 4, 2, data, 3), "ld is 3, but a column-major 4 x 2"},
        {yoke_wrap(YOKE_F64, YOKE_ROW_MAJOR, 2, 4, data, 3), "needs at least 4"},
        {yoke_wrap(YOKE_F64, by_columns, 2, 2, NULL, 2), "yoke_wrap failed: data is NULL"},
        {yoke_wrap(YOKE_F64, by_columns, -1, 2, data, 2), "cannot be negative"},
        {yoke_wrap(YOKE_F64, by_columns, huge, huge, data, huge), "overflows"},
        {yoke_wrap(YOKE_F64, by_columns, 2, 2, data, INT64_MAX), "overflows"},
        {yoke_wrap(YOKE_F64, by_columns, 1, 1, (char *)data + 1, 1), "aligned to 8 bytes"},
        {yoke_wrap(0, by_columns, 2, 2, data, 2), "type is 0"},
        {yoke_wrap(YOKE_F64, 0, 2, 2, data, 2), "layout is 0"},
        {yoke_new(YOKE_CF64, INT64_MAX, INT64_MAX), "overflows"},
        {yoke_view(good, 2, 2, 3, 1), "a 3 x 1 view at (2, 2) does not lie within A"},
        {yoke_view(good, INT64_MAX, 0, INT64_MAX, 1), "does not lie within"},
        {yoke_view(NULL, 0, 0, 0, 0), "yoke_view failed: A is NULL"},
        {yoke_view(yoke_new(YOKE_F64, -1, 1), 0, 0, 0, 0), "yoke_new failed"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        yoke_matrix *bad = cases[i].matrix;
        ck_assert_int_eq(yoke_clear(bad), YOKE_INVALID_ARGUMENT);
        assert_refused(yoke_potrf(YOKE_LOWER, bad), -2, cases[i].words);
        assert_refused(yoke_lacpy(YOKE_ALL, bad, good), -2, cases[i].words);
        ck_assert_int_eq(yoke_rows(bad), 0);
        ck_assert_int_eq(yoke_unwrap(bad), YOKE_INVALID_ARGUMENT);
        ck_assert(strstr(yoke_last_message(), cases[i].words));
    }
    assert_ends(yoke_potrf(YOKE_LOWER, yoke_new(YOKE_F64, 1 << 25, 1 << 25)), YOKE_OUT_OF_MEMORY,
                "not enough host memory");
}
END_TEST

START_TEST(null_handles_do_no_harm)
{
    ck_assert_int_eq(yoke_wait(NULL), YOKE_INVALID_ARGUMENT);
    ck_assert(strstr(yoke_message(NULL), "NULL"));
    ck_assert_int_eq(yoke_wait_any(NULL, 3), -1);
    ck_assert_int_eq(yoke_keep(NULL, true), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(NULL), YOKE_OK);
    ck_assert(yoke_counter(NULL) == -1);
    yoke_cancel(NULL);
    yoke_release(NULL);
}
END_TEST

START_TEST(too_many_tiles_are_refused)
{
    set_tile(1);
    yoke_matrix *small = yoke_new(YOKE_F32, 9, 9), *large = yoke_new(YOKE_F32, 2000, 2000);
    assert_ends(yoke_lacpy(YOKE_ALL, small, yoke_view(large, 0, 0, 9, 9)), YOKE_INVALID_ARGUMENT,
                "choose a larger tile");
    set_tile(9); /* and the refused tiles do not stick */
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 0, small));
    ck_assert(yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks") == 1);
}
END_TEST

SUITE(bad_input, BOTH_MODE, ONCE(operations_name_the_argument_and_its_values),
      ONCE(a_bad_matrix_fails_everything_with_its_message), ONCE(null_handles_do_no_harm),
      ONCE(too_many_tiles_are_refused));
