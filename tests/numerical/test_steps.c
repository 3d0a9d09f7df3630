/* The element-wise steps, scalars from matrices, and batches that mix with matrices. */
#include "../support/user_task_support.h"

static yoke_layout some_layout(void)
{
    return YOKE_ROW_MAJOR + random_below(2);
}

/* Without a choice, which would double the variants. */
static struct placed placed_somehow(yoke_type type, struct plain values)
{
    return (random_below(2) ? place : place_as_view)(type, some_layout(), values);
}

static yoke_type same_or_real(yoke_type type)
{
    return random_below(2) ? type : real_type(type);
}

START_TEST(hadamard_steps_repeat_a_row_or_a_column_and_work_in_place)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const bool divides = choose(&v, 2);
        const int repeats = choose(&v, 4), in_place = choose(&v, 3);
        const bool over_b = in_place == 2 && repeats == 0;
        const yoke_trans trans = over_b ? YOKE_NO_TRANS : YOKE_NO_TRANS + random_below(3);
        const yoke_type of_b = over_b ? TYPE : same_or_real(TYPE);
        const int64_t m = some_size(&v), n = some_size(&v);
        const struct plain a = random_plain(TYPE, m, n), c = constant(m, n, NOT_A_NUMBER);
        struct plain b = random_plain(of_b, repeats & 1 ? 1 : m, repeats & 2 ? 1 : n);
        FOR_EACH (b, i, j)
            AT(b, i, j) = cabs(AT(b, i, j)) < 0.25 ? 0.5 : AT(b, i, j);
        struct plain expected = constant(m, n, 0);
        FOR_EACH (a, i, j) {
            const double complex other = AT(b, i % b.rows, j % b.cols);
            AT(expected, i, j) = divides ? AT(a, i, j) / other : AT(a, i, j) * other;
        }
        struct placed A = placed_somehow(TYPE, a), B = placed_somehow(of_b, op_of(trans, b));
        struct placed C = placed_somehow(TYPE, c), *to = over_b ? &B : in_place ? &A : &C;
        assert_succeeds((divides ? yoke_hadamard_quotient
                                 : yoke_hadamard_product)(trans, A.matrix, B.matrix, to->matrix));
        assert_holds(*to, expected, 32);
        give_back(A), give_back(B), give_back(C);
    }
}
END_TEST

START_TEST(a_quotient_squares_nothing)
{
    const double complex huge = CMPLX(0x1p1000, 0x1p1001);
    struct placed A = place(YOKE_CF64, YOKE_COL_MAJOR, constant(2, 1, 2 * huge));
    struct placed B = place(YOKE_CF64, YOKE_COL_MAJOR, constant(1, 1, huge));
    assert_succeeds(yoke_hadamard_quotient(YOKE_NO_TRANS, A.matrix, B.matrix, A.matrix));
    assert_holds(A, constant(2, 1, 2), 4);
}
END_TEST

START_TEST(an_infinite_scalar_stays_infinite)
{
    struct placed A = place_f64(constant(1, 1, 1)), two = place_f64(constant(1, 1, 2));
    assert_succeeds(yoke_set_diagonal(INFINITY, NULL, 0, A.matrix));
    ck_assert(AT(contents(A), 0, 0) == INFINITY);
    assert_succeeds(
        yoke_geadd_by(YOKE_NO_TRANS, 1, NULL, two.matrix, -INFINITY, two.matrix, A.matrix));
    ck_assert(AT(contents(A), 0, 0) == -INFINITY);
}
END_TEST

START_TEST(diagonals_are_read_set_and_shifted)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const int form = choose(&v, 3);
        const double complex alpha = some_scalar(TYPE), beta = choose(&v, 2) * some_scalar(TYPE);
        const int64_t m = some_size(&v), n = some_size(&v), length = smaller(m, n);
        const yoke_type of_x = same_or_real(TYPE);
        const struct plain x =
            form ? random_plain(of_x, form == 1 ? 1 : length, 1) : constant(1, 1, 1);
        struct plain a = random_plain(TYPE, m, n), diagonal = constant(length, 1, 0);
        struct placed A = place_variant(&v, TYPE, beta == 0 ? with_diagonal(a, NAN) : a);
        struct placed X = placed_somehow(of_x, x), read = placed_somehow(TYPE, diagonal);
        for (int64_t i = 0; i < length; i++)
            AT(diagonal, i, 0) = AT(a, i, i) = alpha * AT(x, i % x.rows, 0) + beta * AT(a, i, i);
        yoke_release(yoke_set_diagonal(alpha, form ? X.matrix : NULL, beta, A.matrix));
        assert_succeeds(yoke_get_diagonal(A.matrix, read.matrix));
        assert_holds(A, a, 8);
        assert_holds(read, diagonal, 8);
        give_back(A), give_back(X), give_back(read);
    }
}
END_TEST

START_TEST(a_triangle_is_mirrored_scaled_and_converted)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const yoke_uplo uplo = choose_uplo(&v);
        const yoke_trans trans = YOKE_TRANS + choose(&v, 2);
        const yoke_type other = YOKE_F32 + choose(&v, 4);
        const int64_t n = some_size(&v);
        const struct plain a = random_plain(TYPE, n, n);
        struct plain expected = merged(uplo, a, op_of(trans, a));
        for (int64_t i = 0; trans == YOKE_CONJ_TRANS && i < n; i++)
            AT(expected, i, i) = creal(AT(a, i, i));
        struct placed A = placed_somehow(TYPE, only(uplo, a)),
                      B = placed_somehow(other, constant(n, n, NAN));
        yoke_release(yoke_mirror(uplo, trans, A.matrix));
        yoke_release(yoke_scal(-2, A.matrix));
        assert_succeeds(yoke_convert(A.matrix, B.matrix));
        expected = sum_of(-2, expected, 0, expected);
        assert_holds(A, expected, 0);
        FOR_EACH (expected, i, j)
            AT(expected, i, j) = is_complex(other) ? AT(expected, i, j) : creal(AT(expected, i, j));
        assert_holds(B, rounded(other, expected), 0);
        give_back(A), give_back(B);
    }
}
END_TEST

START_TEST(rows_and_columns_are_gathered)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const yoke_side side = YOKE_LEFT + choose(&v, 2);
        const yoke_trans turn = side == YOKE_LEFT ? YOKE_NO_TRANS : YOKE_TRANS;
        const int64_t m = some_size(&v), n = some_size(&v), count = some_size(&v);
        const struct plain a = random_plain(TYPE, m, n), before = random_plain(TYPE, count, n);
        int64_t *list = lasting(count * sizeof *list);
        struct plain expected = constant(count, n, 0);
        FOR_EACH (expected, i, j) {
            list[i] = j == 0 ? 1 + random_below(m) : list[i];
            AT(expected, i, j) = AT(a, list[i] - 1, j);
        }
        struct placed A = place_variant(&v, TYPE, op_of(turn, a));
        struct placed B = place_variant(&v, TYPE, op_of(turn, before));
        const yoke_layout layout = some_layout();
        yoke_matrix *indices =
            yoke_wrap(YOKE_I64, layout, count, 1, list, layout == YOKE_ROW_MAJOR ? 1 : count);
        assert_succeeds(yoke_gather(side, A.matrix, indices, B.matrix));
        assert_holds(B, op_of(turn, expected), 0);
        overwrite(B, op_of(turn, before));
        list[count - 1] = random_below(2) ? 0 : m + 1;
        assert_ends(yoke_gather(side, A.matrix, indices, B.matrix), YOKE_INVALID_ARGUMENT,
                    "of indices is");
        assert_holds(B, op_of(turn, before), 0);
        yoke_clear(B.matrix);
        give_back(A), give_back(B), yoke_unwrap(indices);
    }
}
END_TEST

/* A scalar and its factor, which is absent, zero or neither. */
struct scalar {
    double complex given, whole;
    struct placed factor;
};

static struct scalar scalar_of_kind(int kind, yoke_type type)
{
    const double complex given = some_scalar(type);
    if (kind == 0)
        return (struct scalar){given, .whole = given};
    type = same_or_real(type);
    const struct plain factor = kind == 1 ? constant(1, 1, 0) : random_plain(type, 1, 1);
    return (struct scalar){given, given * AT(factor, 0, 0), placed_somehow(type, factor)};
}

static struct plain unless_unread(struct scalar scalar, struct plain a)
{
    return scalar.whole == 0 ? constant(a.rows, a.cols, NOT_A_NUMBER) : a;
}

START_TEST(scalars_come_from_matrices_and_a_zero_ignores_nan)
{
    enum { PRODUCT, BY_VECTOR, SUM, OUTER, ROUTINES };
    for (struct variant v = {0}; next_variant(&v);) {
        const int routine = choose(&v, ROUTINES);
        const struct scalar alpha = scalar_of_kind(choose(&v, 3), TYPE);
        struct scalar beta = scalar_of_kind(choose(&v, 3), TYPE);
        const yoke_trans trans =
            routine == OUTER ? YOKE_TRANS + random_below(2) : YOKE_NO_TRANS + random_below(3);
        beta.whole = routine == OUTER ? 1 : beta.whole;
        const int64_t m = some_size(&v), n = routine == BY_VECTOR ? 1 : some_size(&v);
        const int64_t k = routine == SUM ? n : routine == OUTER ? 1 : some_size(&v);
        const struct plain a = random_plain(TYPE, m, k), c = random_plain(TYPE, m, n);
        const struct plain b = routine == SUM ? identity(n) : random_plain(TYPE, k, n);
        struct placed A = placed_somehow(
            TYPE, op_of(routine == OUTER ? YOKE_NO_TRANS : trans, unless_unread(alpha, a)));
        struct placed B = placed_somehow(TYPE, op_of(routine == OUTER ? trans : YOKE_NO_TRANS, b));
        struct placed C = placed_somehow(TYPE, unless_unread(beta, c));
        yoke_matrix *of_alpha = alpha.factor.matrix, *of_beta = beta.factor.matrix;
        assert_succeeds(
            routine == PRODUCT ? yoke_gemm_by(trans, YOKE_NO_TRANS, alpha.given, of_alpha, A.matrix,
                                              B.matrix, beta.given, of_beta, C.matrix)
            : routine == BY_VECTOR ? yoke_gemv_by(trans, alpha.given, of_alpha, A.matrix, B.matrix,
                                                  beta.given, of_beta, C.matrix)
            : routine == SUM ? yoke_geadd_by(trans, alpha.given, of_alpha, A.matrix, beta.given,
                                             of_beta, C.matrix)
            : of_alpha ? yoke_ger_by(trans, alpha.given, of_alpha, A.matrix, B.matrix, C.matrix)
                       : yoke_ger(trans, alpha.given, A.matrix, B.matrix, C.matrix));
        assert_holds(C, sum_of(alpha.whole, product_of(a, b), beta.whole, c),
                     16.0 * (double)(k + 2));
        give_back(A), give_back(B), give_back(C), give_back(alpha.factor), give_back(beta.factor);
    }
}
END_TEST

static const struct plain *random_items(yoke_type type, int64_t rows, int64_t cols, int64_t count)
{
    struct plain *items = lasting(count * sizeof *items);
    for (int64_t i = 0; i < count; i++)
        items[i] = random_plain(type, rows, cols);
    return items;
}

/* Two views of one matrix, which a GPU gathers separately. */
START_TEST(the_items_of_a_batch_share_matrices)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const int64_t count = 2 + random_below(9), m = some_size(&v), n = some_size(&v),
                      k = some_size(&v);
        const struct plain both = random_plain(TYPE, m + n, k),
                           *factors = random_items(TYPE, 1, 1, count);
        const struct plain product =
            product_of(rectangle_of(both, 0, 0, m, k), adjoint_of(rectangle_of(both, m, 0, n, k)));
        struct placed whole = place_variant(&v, TYPE, both);
        struct placed two = placed_somehow(TYPE, constant(1, 1, 2));
        const struct plain *c = random_items(TYPE, m, n, count);
        struct batch C = place_batch(TYPE, c, count), each = place_batch(TYPE, factors, count);
        yoke_matrix *A = yoke_view(whole.matrix, 0, 0, m, k),
                    *B = yoke_view(whole.matrix, m, 0, n, k);
        assert_succeeds(yoke_gemm_by(YOKE_NO_TRANS, YOKE_CONJ_TRANS, 1, each.matrix, A, B, 1,
                                     two.matrix, C.matrix));
        for (int64_t i = 0; i < count; i++)
            assert_close(TYPE, item_in(C, i), sum_of(AT(factors[i], 0, 0), product, 2, c[i]),
                         16.0 * (double)(k + 2));
        yoke_drop(A), yoke_drop(B), give_back(whole), give_back(two);
        give_back_batch(C, YOKE_OK), give_back_batch(each, YOKE_OK);
    }
}
END_TEST

START_TEST(the_items_of_a_batch_share_factors_and_pivots)
{
    enum { ORDER = 23, COUNT = 5 };
    set_tile(8);
    const struct plain a = conditioned(TYPE, ORDER, ORDER, 10),
                       *b = random_items(TYPE, ORDER, 2, COUNT);
    struct placed A = placed_somehow(TYPE, a);
    struct batch B = place_batch(TYPE, b, COUNT);
    yoke_matrix *pivots = yoke_new(YOKE_I32, ORDER, 1);
    yoke_release(yoke_getrf(A.matrix, pivots));
    assert_succeeds(yoke_getrs(YOKE_NO_TRANS, A.matrix, pivots, B.matrix));
    for (int i = 0; i < COUNT; i++)
        assert_solves(TYPE, a, item_in(B, i), b[i]);
    yoke_release(yoke_laset(YOKE_ALL, 0, 0, A.matrix));
    yoke_release(yoke_getrf(A.matrix, pivots));
    assert_ends(yoke_getrs(YOKE_NO_TRANS, A.matrix, pivots, B.matrix), YOKE_SINGULAR, "skipped");
    assert_solves(TYPE, a, item_in(B, 0), b[0]);
}
END_TEST

/* Each item's element (1, 0) is doubled in a part of the column, and then all are added up. */
START_TEST(a_batch_of_scalars_is_a_column)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const enum arrangement arrangement = choose(&v, ARRANGEMENTS);
        const int64_t count = 2 + some_size(&v), first = random_below(count);
        const struct plain *items = random_items(TYPE, 2, 2, count);
        struct batch batch = place_batch_as(arrangement, TYPE, some_layout(), items, count);
        struct placed ones = placed_somehow(TYPE, constant(count, 1, 1)),
                      sum = place_output(TYPE, 1, 1);
        yoke_matrix *elements = yoke_view(batch.matrix, 1, 0, 1, 1),
                    *column = yoke_as_column(elements);
        yoke_matrix *last = yoke_view(column, first, 0, count - first, 1);
        ck_assert(yoke_rows(column) == count && yoke_cols(column) == 1 && yoke_count(column) == 1);
        yoke_release(yoke_scal(2, last));
        yoke_release(yoke_dot(ones.matrix, column, sum.matrix));
        yoke_drop(last), yoke_drop(column), yoke_drop(elements);
        assert_succeeds(yoke_submitted());
        double complex total = 0;
        for (int64_t i = 0; i < count; i++) {
            const double complex entry = AT(items[i], 1, 0) * (i < first ? 1 : 2);
            assert_close(TYPE, item_in(batch, i), with_entry(items[i], 1, 0, entry), 0);
            total += entry;
        }
        assert_holds(sum, constant(1, 1, total), 8.0 * (double)count);
        give_back_batch(batch, YOKE_OK), give_back(ones), give_back(sum);
    }
}
END_TEST

START_TEST(columns_of_indices_and_of_one_repeated_item_serve_too)
{
    int32_t order[] = {3, 0, 1, 0, 2, 0};
    double five = 5, values[] = {1, 2, 3}, found[3];
    set_tile(1);
    yoke_matrix *batches[] = {yoke_wrap_batch(YOKE_I32, YOKE_COL_MAJOR, 1, 1, order, 1, 2, 3),
                              yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &five, 1, 0, 3)};
    yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 3, 1, values, 3),
                *B = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 3, 1, found, 3);
    yoke_release(yoke_gather(YOKE_LEFT, A, yoke_as_column(batches[0]), B));
    assert_succeeds(yoke_geadd(YOKE_NO_TRANS, 1, yoke_as_column(batches[1]), 1, B));
    ck_assert(found[0] == 8 && found[1] == 6 && found[2] == 7);
}
END_TEST

/* Unlike one on empty matrices, it is planned, and so its matrices are cut into tiles. */
START_TEST(a_factorization_takes_an_empty_column)
{
    set_tile(0);
    yoke_matrix *tau = yoke_as_column(yoke_new_batch(YOKE_F64, 1, 1, 0));
    assert_succeeds(yoke_geqrf(yoke_new(YOKE_F64, 0, 3), tau));
}
END_TEST

START_TEST(a_failed_item_fails_the_column_until_that_is_overwritten)
{
    double values[] = {4, -1, 9}, sum;
    yoke_matrix *batch = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 1, 1, values, 1, 1, 3);
    yoke_matrix *column = yoke_as_column(batch), *top = yoke_view(column, 0, 0, 1, 1),
                *result = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &sum, 1);
    yoke_release(yoke_potrf(YOKE_LOWER, batch));
    yoke_release(yoke_laset(YOKE_ALL, 2, 2, top));
    assert_ends(yoke_dot(column, column, result), YOKE_NOT_POSITIVE_DEFINITE, "skipped");
    yoke_release(yoke_laset(YOKE_ALL, 2, 2, column));
    assert_succeeds(yoke_dot(column, column, result));
    ck_assert(sum == 12);
}
END_TEST

/* Its other tiles are still the zeros that a GPU makes for itself. */
START_TEST(a_new_matrix_keeps_what_either_side_has_written)
{
    enum { ORDER = 12 };
    set_tile(4);
    yoke_matrix *A = yoke_new(YOKE_F64, ORDER, ORDER), *corner = yoke_view(A, 0, 0, 1, 1);
    struct placed sum = place_output(YOKE_F64, 1, 1);
    yoke_set_local("devices", "cpu");
    assert_succeeds(yoke_laset(YOKE_ALL, 3, 3, corner));
    yoke_set_local("devices", yoke_gpu_count() > 0 ? "gpu" : NULL);
    const double uploaded = yoke_counter("uploaded_bytes");
    assert_succeeds(yoke_laset(YOKE_ALL, 2, 2, yoke_view(A, ORDER - 1, ORDER - 1, 1, 1)));
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    yoke_set_local("devices", NULL);
    assert_succeeds(yoke_dot(A, A, sum.matrix));
    assert_holds(sum, constant(1, 1, 13), 0);
    ck_assert_double_le(yoke_counter("uploaded_bytes") - uploaded, sizeof(double) * 3 * 16);
}
END_TEST

static void assert_refused(yoke_future *future, int position, const char *words)
{
    ck_assert_int_eq(yoke_info(future), -position);
    assert_ends(future, YOKE_INVALID_ARGUMENT, words);
}

START_TEST(what_does_not_match_is_refused_and_touches_nothing)
{
    const yoke_trans N = YOKE_NO_TRANS;
    const struct plain values = random_plain(YOKE_F64, 3, 3);
    struct placed out = place_f64(values);
    yoke_matrix *C = out.matrix, *A = yoke_new(YOKE_F64, 3, 3), *x = yoke_new(YOKE_F64, 3, 1),
                *wide = yoke_new(YOKE_F64, 2, 3), *one = yoke_new(YOKE_F64, 1, 1),
                *single = yoke_new(YOKE_F32, 1, 1), *list = yoke_new(YOKE_I32, 2, 1),
                *batch = yoke_new_batch(YOKE_F64, 3, 3, 2),
                *scalars = yoke_new_batch(YOKE_F64, 1, 1, 3);
    assert_refused(yoke_dot(A, wide, one), 2, "A is 3 x 3 and B is 2 x 3");
    assert_refused(yoke_dot(A, A, C), 3, "result is 3 x 3, but must be 1 x 1");
    assert_refused(yoke_dot(A, A, single), 3, "result must hold f64");
    assert_refused(yoke_column_dots(A, A, C), 3, "x must be 3 x 1");
    assert_refused(yoke_column_norms(0, A, x), 1, "norm is 0");
    assert_refused(yoke_trace(wide, one), 1, "must be square");
    assert_refused(yoke_logdet(A, list, one, NULL), 2, "pivots must be 3 x 1");
    assert_refused(yoke_hadamard_product(N, A, wide, C), 3, "each side of B must be A's or 1");
    assert_refused(yoke_hadamard_product(YOKE_TRANS, A, C, C), 4, "trans must be YOKE_NO_TRANS");
    assert_refused(yoke_hadamard_quotient(N, A, yoke_view(C, 0, 0, 3, 1), C), 4, "share elements");
    assert_refused(yoke_ger(N, 1, x, x, C), 1, "must be YOKE_TRANS or YOKE_CONJ_TRANS");
    assert_refused(yoke_ger_by(YOKE_TRANS, 1, one, x, one, C), 5, "y must be 3 x 1");
    assert_refused(yoke_set_diagonal(1, wide, 0, C), 2, "a column as long as A's diagonal");
    assert_refused(yoke_mirror(YOKE_ALL, YOKE_TRANS, C), 1, "uplo is");
    assert_refused(yoke_gather(YOKE_LEFT, A, list, C), 4, "B must be 2 x 3");
    assert_refused(yoke_gather(YOKE_LEFT, A, x, C), 3, "must hold i32 or i64");
    assert_refused(yoke_convert(list, C), 1, "must hold floating-point numbers");
    assert_refused(yoke_scal(I, C), 1, "must be real");
    assert_refused(yoke_gemm_by(N, N, 1, x, A, A, 0, NULL, C), 4, "alpha_factor is 3 x 1");
    assert_refused(yoke_gemv_by(N, 1, NULL, A, x, 0, single, C), 7, "beta_factor must hold f64");
    assert_refused(yoke_geadd_by(N, 1, yoke_view(C, 0, 0, 1, 1), A, 0, NULL, C), 3,
                   "share elements");
    assert_refused(yoke_lacpy(YOKE_ALL, batch, C), 3, "only an input");
    assert_refused(yoke_lacpy(YOKE_ALL, yoke_as_column(batch), C), 2, "must be 1 x 1");
    assert_refused(yoke_hadamard_product(N, batch, yoke_as_column(scalars), batch), 3,
                   "only an input");
    assert_refused(submit_body(YOKE_ONCE, NULL, MATRICES(A, C), ACCESS(YOKE_READ, YOKE_SUM)), 9,
                   "tasks on tiles");
    assert_holds(out, values, 0);
}
END_TEST

SUITE(steps, EVERY_MODE, EACH_TYPE(hadamard_steps_repeat_a_row_or_a_column_and_work_in_place),
      ONCE(a_quotient_squares_nothing), ONCE(an_infinite_scalar_stays_infinite),
      EACH_TYPE(diagonals_are_read_set_and_shifted),
      EACH_TYPE(a_triangle_is_mirrored_scaled_and_converted),
      EACH_TYPE(rows_and_columns_are_gathered),
      EACH_TYPE(scalars_come_from_matrices_and_a_zero_ignores_nan),
      EACH_TYPE(the_items_of_a_batch_share_matrices),
      EACH_TYPE(the_items_of_a_batch_share_factors_and_pivots),
      EACH_TYPE(a_batch_of_scalars_is_a_column),
      ONCE(columns_of_indices_and_of_one_repeated_item_serve_too),
      ONCE(a_factorization_takes_an_empty_column),
      ONCE(a_failed_item_fails_the_column_until_that_is_overwritten),
      ONCE(a_new_matrix_keeps_what_either_side_has_written),
      ONCE(what_does_not_match_is_refused_and_touches_nothing));
