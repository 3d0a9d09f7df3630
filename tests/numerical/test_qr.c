/* geqrf, orgqr, ormqr and gels. */
#include "../support/residuals.h"

/* Q c, one reflector at a time, as LAPACK defines them. */
static struct plain q_times(struct plain factors, struct plain tau, struct plain c)
{
    c = rectangle_of(c, 0, 0, c.rows, c.cols);
    for (int64_t k = tau.rows - 1; k >= 0; k--)
        for (int64_t j = 0; j < c.cols; j++) {
            double complex multiple = AT(c, k, j);
            for (int64_t i = k + 1; i < c.rows; i++)
                multiple += conj(AT(factors, i, k)) * AT(c, i, j);
            multiple *= AT(tau, k, 0);
            AT(c, k, j) -= multiple;
            for (int64_t i = k + 1; i < c.rows; i++)
                AT(c, i, j) -= AT(factors, i, k) * multiple;
        }
    return c;
}

static struct plain columns_of_q(struct plain factors, struct plain tau, int64_t count)
{
    return q_times(factors, tau, with_diagonal(constant(factors.rows, count, 0), 1));
}

static void factor_and_check(struct placed A, struct plain a)
{
    int64_t count = smaller(a.rows, a.cols);
    struct placed tau = place_output(A.type, count, 1);
    assert_succeeds(yoke_geqrf(A.matrix, tau.matrix));
    struct plain found = contents(A), q = columns_of_q(found, contents(tau), count);
    assert_product(A.type, q, triangle_of(YOKE_UPPER, rectangle_of(found, 0, 0, count, a.cols)), a);
    assert_orthonormal(A.type, q);
    for (int64_t i = 0; i < count; i++)
        if (cimag(AT(found, i, i)) != 0)
            ck_abort_msg("%s: R's diagonal is not real", case_name);
    give_back(A), give_back(tau);
}

/* Now and then tall enough to be factored in leaves. */
static int64_t some_height(const struct variant *v, int64_t width)
{
    return v->scale < 200 && random_below(3) == 0 ? 17 * larger(width, v->tile) + random_below(100)
                                                  : some_size(v);
}

START_TEST(any_matrix_is_factored)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        choose(&v, 3 * KINDS);
        int64_t n = some_size(&v);
        struct plain a = matrix_of(kind, TYPE, some_height(&v, n), n);
        factor_and_check(place_variant(&v, TYPE, a), a);
    }
}
END_TEST

/* On a GPU these take many blocks, and the longest more than their registers hold. */
START_TEST(long_panels_are_factored)
{
    const int64_t shapes[][3] = {{700, 100, 0}, {3000, 70, 40}, {20000, 36, 0}, {120000, 5, 60000}};
    check_shapes(TYPE, shapes, COUNT_OF(shapes), factor_and_check);
}
END_TEST

/* Two strips, both with rows in memory. */
START_TEST(panels_may_outgrow_a_gpus_registers)
{
    struct plain a = random_plain(TYPE, 70000, 34);
    set_tile(a.rows);
    factor_and_check(place(TYPE, YOKE_COL_MAJOR, a), a);
}
END_TEST

/* Such entries have only a few bits fewer than usual, but their products would have none. */
START_TEST(entries_at_the_edge_of_underflow_keep_their_accuracy)
{
    struct plain a = random_plain(TYPE, 600, 20);
    a = rounded(TYPE, sum_of(is_single(TYPE) ? 0x1p-125 : 0x1p-1021, a, 0, a));
    factor_and_check(place(TYPE, YOKE_COL_MAJOR, a), a);
}
END_TEST

/* The first column has a few bits only. Unless it is scaled up in full, so have its products with
 * the others. */
START_TEST(a_subnormal_column_does_not_spoil_tiny_ones)
{
    struct plain a = random_plain(TYPE, 600, 20),
                 sizes = constant(20, 1, is_single(TYPE) ? 0x1p-120 : 0x1p-1016);
    AT(sizes, 0, 0) = is_single(TYPE) ? 0x1p-146 : 0x1p-1071;
    a = rounded(TYPE, times_diagonal(a, sizes));
    set_tile(a.rows);
    factor_and_check(place(TYPE, YOKE_COL_MAJOR, a), a);
}
END_TEST

/* R's first entry has the sign opposite to A's, and a column with nothing to do has tau = 0. */
START_TEST(the_reflectors_are_lapacks)
{
    struct plain a =
        with_entry(with_entry(with_entry(constant(3, 2, 0), 0, 0, 3), 1, 0, 4), 0, 1, 0);
    struct placed A = place(TYPE, YOKE_COL_MAJOR, a), tau = place_output(TYPE, 2, 1);
    assert_succeeds(yoke_geqrf(A.matrix, tau.matrix));
    assert_holds(A, with_entry(with_entry(a, 0, 0, -5), 1, 0, 0.5), 8);
    assert_holds(tau, with_entry(constant(2, 1, 0), 0, 0, 1.6), 4);
}
END_TEST

START_TEST(leaves_give_the_same_reflectors_as_one_panel)
{
    struct plain a = random_plain(TYPE, 900, 6), found[2][2];
    for (int i = 0; i < 2; i++) {
        set_tile(i ? 900 : 8);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, a), tau = place_output(TYPE, 6, 1);
        assert_succeeds(yoke_geqrf(A.matrix, tau.matrix));
        found[i][0] = contents(A);
        found[i][1] = contents(tau);
    }
    assert_close(TYPE, found[0][0], found[1][0], 900);
    assert_close(TYPE, found[0][1], found[1][1], 30);
}
END_TEST

START_TEST(q_is_formed_from_any_number_of_reflectors)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        choose(&v, 2 * KINDS);
        int64_t n = some_size(&v), m = larger(n, some_height(&v, n));
        int64_t count = random_below(2) ? n : random_below(n + 1);
        struct placed A = place_variant(&v, TYPE, matrix_of(kind, TYPE, m, n)),
                      tau = place_output(TYPE, n, 1);
        assert_succeeds(yoke_geqrf(A.matrix, tau.matrix));
        struct plain q = columns_of_q(contents(A), rectangle_of(contents(tau), 0, 0, count, 1), n);
        yoke_matrix *some = yoke_view(tau.matrix, 0, 0, count, 1);
        assert_succeeds((is_complex(TYPE) ? yoke_ungqr : yoke_orgqr)(A.matrix, some));
        assert_small(distance_from(TYPE, contents(A), q));
        yoke_unwrap(some), give_back(A), give_back(tau);
    }
}
END_TEST

START_TEST(q_is_applied_from_either_side)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool right = choose(&v, 2);
        yoke_trans trans = choose_trans(&v);
        choose(&v, 2);
        int64_t n = some_size(&v), m = smaller(some_height(&v, n), 230), other = some_size(&v);
        int64_t count = 1 + random_below(smaller(m, n));
        struct plain c = right ? random_plain(TYPE, other, m) : random_plain(TYPE, m, other);
        struct placed A = place_variant(&v, TYPE, random_plain(TYPE, m, n)),
                      C = place_variant(&v, TYPE, c);
        struct placed tau = place_output(TYPE, smaller(m, n), 1);
        yoke_matrix *some = yoke_view(tau.matrix, 0, 0, count, 1);
        yoke_release(yoke_geqrf(A.matrix, tau.matrix));
        assert_succeeds((is_complex(TYPE) ? yoke_unmqr : yoke_ormqr)(YOKE_LEFT + right, trans,
                                                                     A.matrix, some, C.matrix));
        struct plain q =
            op_of(trans, columns_of_q(contents(A), rectangle_of(contents(tau), 0, 0, count, 1), m));
        assert_product(TYPE, right ? c : q, right ? q : c, contents(C));
        yoke_unwrap(some), give_back(A), give_back(C), give_back(tau);
    }
}
END_TEST

/* The residual is orthogonal to a's columns, and its length is in the rest of b. */
static void assert_least_squares(yoke_type type, struct plain a, struct plain b, struct plain found)
{
    struct plain x = rectangle_of(found, 0, 0, a.cols, b.cols),
                 r = sum_of(1, product_of(a, x), -1, b);
    double size = norm_of(YOKE_ONE_NORM, a), unit = (double)a.rows * epsilon_of(type);
    unit *= norm_of(YOKE_ONE_NORM, b) + size * norm_of(YOKE_ONE_NORM, x);
    assert_small(norm_of(YOKE_ONE_NORM, product_of(adjoint_of(a), r)) / size / unit);
    struct plain rest = rectangle_of(found, a.cols, 0, a.rows - a.cols, b.cols);
    assert_small(fabs(norm_of(YOKE_FROBENIUS_NORM, rest) - norm_of(YOKE_FROBENIUS_NORM, r)) / unit);
}

START_TEST(least_squares_and_shortest_solutions_are_found)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, FULL_RANK_KINDS);
        yoke_trans trans = choose_trans(&v);
        bool wide = choose(&v, 2);
        choose(&v, 2);
        int64_t shorter = some_size(&v), longer = larger(shorter, some_height(&v, shorter)),
                count = 1 + random_below(12);
        int64_t m = wide ? shorter : longer, n = wide ? longer : shorter;
        bool shortest = m != n && wide == (trans == YOKE_NO_TRANS);
        struct plain a = shortest ? conditioned(TYPE, m, n, 5) : matrix_of(kind, TYPE, m, n),
                     system = op_of(trans, a);
        /* The shortest solution is the one among the combinations of the system's rows. */
        struct plain x = product_of(adjoint_of(system), random_plain(TYPE, system.rows, count));
        struct plain b =
            shortest ? rounded(TYPE, product_of(system, x)) : random_plain(TYPE, longer, count);
        struct placed A = place_variant(&v, TYPE, a);
        struct placed B =
            place_variant(&v, TYPE, with_rectangle(constant(longer, count, NOT_A_NUMBER), 0, 0, b));
        assert_succeeds(yoke_gels(trans, A.matrix, B.matrix));
        if (shortest)
            assert_small(distance_from(TYPE, contents(B), x));
        else
            assert_least_squares(TYPE, system, b, contents(B));
        give_back(A), give_back(B);
    }
}
END_TEST

START_TEST(the_ends_of_the_range_are_solved)
{
    const double ends[] = {is_single(TYPE) ? 0x1p-140 : 0x1p-1060,
                           is_single(TYPE) ? 0x1p126 : 0x1p1022};
    for (int round = 0; round < 4; round++) {
        const int64_t m = 400;
        double size = ends[round % 2];
        bool wide = round >= 2;
        set_tile(16);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, constant(wide ? 1 : m, wide ? m : 1, size));
        struct placed B = place(TYPE, YOKE_COL_MAJOR, constant(m, 1, 2 * size));
        assert_succeeds(yoke_gels(YOKE_NO_TRANS, A.matrix, B.matrix));
        assert_close(TYPE, contents(B), wide ? constant(m, 1, 2.0 / m) : constant(1, 1, 2), m);
    }
}
END_TEST

START_TEST(a_column_whose_norm_is_in_range_does_not_overflow)
{
    const double size = is_single(TYPE) ? 0x1p119 : 0x1p1015;
    set_tile(4096);
    struct placed A = place(TYPE, YOKE_COL_MAJOR, constant(4096, 2, size));
    assert_succeeds(yoke_geqrf(A.matrix, yoke_new(TYPE, 2, 1)));
    struct plain top = rectangle_of(contents(A), 0, 0, 1, 2);
    assert_close(TYPE, sum_of(1 / size, top, 0, top), constant(1, 2, -64), 64 * 4096);
}
END_TEST

START_TEST(a_zero_column_is_reported_but_a_zero_matrix_is_not)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool all_zero = choose(&v, 2), wide = choose(&v, 2);
        int64_t n = 1 + some_size(&v), m = n + some_size(&v);
        struct plain a = all_zero ? constant(m, n, 0) : matrix_of(ZERO_COLUMN, TYPE, m, n),
                     b = random_plain(TYPE, m, 3);
        struct placed A = place_variant(&v, TYPE, wide ? adjoint_of(a) : a),
                      B = place(TYPE, YOKE_COL_MAJOR, b);
        yoke_future *solved = yoke_gels(YOKE_NO_TRANS, A.matrix, B.matrix);
        yoke_status status = all_zero ? YOKE_OK : YOKE_SINGULAR;
        ck_assert_int_eq(yoke_info(solved), all_zero ? 0 : n / 2 + 1);
        assert_ends(solved, status, all_zero ? "" : "A does not have full rank");
        assert_holds(B, all_zero ? constant(m, 3, 0) : b, 0);
        give_back_failed(A, status), give_back_failed(B, status);
    }
}
END_TEST

START_TEST(nan_and_infinity_show_in_the_solution)
{
    for (int round = 0; round < 4; round++) {
        int64_t m = round < 2 ? 50 : 3000;
        set_tile(16);
        struct plain a = with_entry(random_plain(TYPE, m, 40), 44, 3, round % 2 ? NAN : INFINITY);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, a),
                      B = place(TYPE, YOKE_COL_MAJOR, constant(m, 1, 1));
        assert_succeeds(yoke_gels(YOKE_NO_TRANS, A.matrix, B.matrix));
        ck_assert(isnan(norm_of(YOKE_ONE_NORM, contents(B))));
    }
}
END_TEST

START_TEST(bad_arguments_are_named_and_empty_ones_succeed)
{
    yoke_matrix *wide = yoke_new(YOKE_F64, 3, 5), *tall = yoke_new(YOKE_F64, 5, 3);
    yoke_matrix *three = yoke_new(YOKE_F64, 3, 1), *five = yoke_new(YOKE_F64, 5, 1);
    yoke_matrix *none = yoke_new(YOKE_F64, 0, 1), *empty = yoke_new(YOKE_F64, 5, 0);
    struct placed B = place_f64(constant(5, 2, 7));
    assert_succeeds(yoke_geqrf(empty, none));
    assert_succeeds(yoke_ormqr(YOKE_LEFT, YOKE_TRANS, empty, none, B.matrix));
    assert_holds(B, constant(5, 2, 7), 0);
    assert_succeeds(yoke_gels(YOKE_TRANS, empty, B.matrix));
    assert_holds(B, constant(5, 2, 0), 0);
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    assert_ends(yoke_geqrf(tall, five), bad, "A is 5 x 3 and tau is 5 x 1, but tau must be 3 x 1");
    assert_ends(yoke_orgqr(wide, three), bad, "cannot have more columns than rows");
    assert_ends(yoke_orgqr(tall, five), bad, "tau must be a column of at most 3");
    assert_ends(yoke_ormqr(YOKE_LEFT, YOKE_TRANS, tall, three, wide), bad,
                "A's rows must match C's rows");
    assert_ends(yoke_ormqr(YOKE_LEFT, YOKE_TRANS, NULL, NULL, NULL), bad, "A is NULL");
    assert_ends(yoke_gels(YOKE_NO_TRANS, wide, three), bad, "but B must be 5 x 1");
}
END_TEST

/* The product of the blocks I - V T V^H. */
static struct plain q_of_blocks(struct plain factors, struct plain t)
{
    struct plain q = identity(factors.rows),
                 all = with_diagonal(triangle_of(YOKE_LOWER, factors), 1);
    for (int64_t first = 0; first < t.cols; first += t.rows) {
        const int64_t size = smaller(t.rows, t.cols - first);
        struct plain v = rectangle_of(all, 0, first, all.rows, size);
        struct plain qvt = product_of(product_of(q, v), rectangle_of(t, 0, first, size, size));
        q = sum_of(1, q, -1, product_of(qvt, adjoint_of(v)));
    }
    return q;
}

START_TEST(blocks_of_any_size_are_formed_and_applied)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const yoke_side side = YOKE_LEFT + choose(&v, 2);
        const yoke_trans trans = choose_trans(&v);
        const int64_t m = some_size(&v), n = some_size(&v), k = smaller(m, n);
        struct plain a = random_plain(TYPE, m, n), c = random_plain(TYPE, m, 1 + random_below(20));
        c = side == YOKE_LEFT ? c : adjoint_of(c);
        struct placed A = place_variant(&v, TYPE, a), C = place_copy(TYPE, c);
        struct placed T =
            place_output(TYPE, 1 + k / 8 + random_below(random_below(2) ? k + 1 : 4), k);
        yoke_release(yoke_geqrt(A.matrix, T.matrix));
        assert_succeeds(yoke_gemqrt(side, trans, A.matrix, T.matrix, C.matrix));
        struct plain q = q_of_blocks(contents(A), contents(T));
        assert_product(TYPE, q, triangle_of(YOKE_UPPER, contents(A)), a);
        assert_orthonormal(TYPE, q);
        q = op_of(trans, q);
        assert_product(TYPE, side == YOKE_LEFT ? q : c, side == YOKE_LEFT ? c : q, contents(C));
        give_back(A), give_back(T), give_back(C);
    }
    assert_ends(yoke_geqrt(yoke_new(TYPE, 4, 3), yoke_new(TYPE, 0, 3)), YOKE_INVALID_ARGUMENT,
                "T must have a row or more, and 3 columns");
}
END_TEST

SUITE(qr, EVERY_MODE, EACH_TYPE(blocks_of_any_size_are_formed_and_applied),
      EACH_TYPE(the_ends_of_the_range_are_solved),
      EACH_TYPE(a_column_whose_norm_is_in_range_does_not_overflow),
      EACH_TYPE(any_matrix_is_factored), EACH_TYPE(long_panels_are_factored),
      TIMES_ON_A_GPU(panels_may_outgrow_a_gpus_registers, 4),
      EACH_TYPE(entries_at_the_edge_of_underflow_keep_their_accuracy),
      EACH_TYPE(a_subnormal_column_does_not_spoil_tiny_ones), EACH_TYPE(the_reflectors_are_lapacks),
      EACH_TYPE(leaves_give_the_same_reflectors_as_one_panel),
      EACH_TYPE(q_is_formed_from_any_number_of_reflectors),
      EACH_TYPE(q_is_applied_from_either_side),
      EACH_TYPE(least_squares_and_shortest_solutions_are_found),
      EACH_TYPE(a_zero_column_is_reported_but_a_zero_matrix_is_not),
      EACH_TYPE(nan_and_infinity_show_in_the_solution),
      ONCE(bad_arguments_are_named_and_empty_ones_succeed));
