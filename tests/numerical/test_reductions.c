/* Dot products, norms by column, the trace, the determinant, and users' sums. */
#include "../support/user_task_support.h"

static struct plain column_dots_of(struct plain a, struct plain b)
{
    struct plain dots = constant(a.cols, 1, 0);
    FOR_EACH (a, i, j)
        AT(dots, j, 0) += conj(AT(a, i, j)) * AT(b, i, j);
    return dots;
}

static struct plain total_of(struct plain column)
{
    return product_of(constant(1, column.rows, 1), column);
}

static struct placed output(struct variant *v, yoke_type type, int64_t rows)
{
    return place_variant(v, type, constant(rows, 1, NAN));
}

START_TEST(dots_and_norms_match_the_reference)
{
    static const yoke_norm norms[] = {YOKE_ONE_NORM, YOKE_INF_NORM, YOKE_MAX_NORM,
                                      YOKE_FROBENIUS_NORM};
    for (struct variant v = {0}; next_variant(&v);) {
        const int shape = choose(&v, 5);
        const int64_t m = shape < 2 ? shape : some_size(&v), n = shape == 2   ? 1
                                                                 : shape == 3 ? 150
                                                                              : some_size(&v);
        const struct plain a = random_plain(TYPE, m, n), b = random_plain(TYPE, m, n);
        struct placed A = place_variant(&v, TYPE, a), B = place_variant(&v, TYPE, b);
        struct placed x = output(&v, TYPE, n),
                      result = place(TYPE, YOKE_ROW_MAJOR, constant(1, 1, NAN));
        struct placed lengths = place(real_type(TYPE), YOKE_ROW_MAJOR, constant(n, 1, NAN));
        const yoke_norm norm = norms[random_below(4)];
        assert_succeeds(yoke_column_dots(A.matrix, B.matrix, x.matrix));
        assert_succeeds(yoke_dot(A.matrix, B.matrix, result.matrix));
        assert_succeeds(yoke_column_norms(norm, A.matrix, lengths.matrix));
        assert_holds(x, column_dots_of(a, b), 4.0 * (double)m);
        assert_holds(result, total_of(column_dots_of(a, b)), 4.0 * (double)(m * n));
        struct plain expected = constant(n, 1, 0);
        for (int64_t j = 0; j < n; j++)
            AT(expected, j, 0) = norm_of(norm, rectangle_of(a, 0, j, m, 1));
        assert_holds(lengths, expected, 4.0 * (double)(m * m));
        give_back(A), give_back(B), give_back(x), give_back(result), give_back(lengths);
    }
}
END_TEST

/* A triangle's rows in another order: its determinant is known, and far out of range. */
START_TEST(the_trace_and_the_determinant_are_right)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const bool by_lu = choose(&v, 2);
        const int64_t n = choose(&v, 3) ? some_size(&v) : 0,
                      shift = by_lu ? random_below(n + 1) : 0;
        const struct plain phases = random_plain(TYPE, n, 1);
        struct plain a = constant(n, n, 0);
        double complex sign = shift * (n - shift) % 2 ? -1 : 1, trace = 0;
        double logarithm = 0;
        for (int64_t j = 0; j < n; j++) {
            const double complex entry =
                0x1p40 * (by_lu && AT(phases, j, 0) ? AT(phases, j, 0) : 2);
            AT(a, (j + shift) % n, j) = entry;
            sign *= entry / cabs(entry);
            logarithm += log(cabs(entry));
            trace += AT(a, j, j);
        }
        struct placed A = place_variant(&v, TYPE, a), sum = output(&v, TYPE, 1);
        struct placed found = place_output(real_type(TYPE), 1, 1), phase = place_output(TYPE, 1, 1);
        yoke_matrix *pivots = by_lu ? yoke_new(YOKE_I32 + random_below(2), n, 1) : NULL;
        yoke_release(yoke_trace(A.matrix, sum.matrix));
        yoke_release(by_lu ? yoke_getrf(A.matrix, pivots) : yoke_potrf(YOKE_UPPER, A.matrix));
        yoke_release(yoke_logdet(A.matrix, pivots, found.matrix, phase.matrix));
        yoke_drop(pivots);
        assert_succeeds(yoke_submitted());
        assert_holds(sum, constant(1, 1, trace), 0x1p42 * (double)n);
        assert_holds(found, constant(1, 1, logarithm), 8 * logarithm * sqrt((double)n));
        assert_holds(phase, constant(1, 1, sign), is_complex(TYPE) ? 20.0 * (double)n : 0);
        give_back(A), give_back(sum), give_back(found), give_back(phase);
    }
}
END_TEST

START_TEST(a_zero_or_nan_on_the_diagonal_shows_in_the_determinant)
{
    for (int is_nan = 0; is_nan < 2; is_nan++) {
        struct placed A =
            place(TYPE, YOKE_COL_MAJOR, with_entry(identity(5), 3, 3, is_nan ? NAN : 0));
        struct placed found = place_output(real_type(TYPE), 1, 1), sign = place_output(TYPE, 1, 1);
        assert_succeeds(yoke_logdet(A.matrix, NULL, found.matrix, sign.matrix));
        assert_holds(found, constant(1, 1, is_nan ? NAN : -INFINITY), 0);
        ck_assert(is_nan ? isnan(creal(AT(contents(sign), 0, 0))) : AT(contents(sign), 0, 0) == 0);
    }
}
END_TEST

/* The sum of the part's entries, and their number. */
static void count_and_add(yoke_task *task, const struct host_part *parts)
{
    (void)task;
    FOR_EACH (parts[0], i, j) {
        put(parts[1], 0, 0, 0, get(parts[1], 0, 0, 0) + get(parts[0], 0, i, j));
        put(parts[1], 0, 0, 1, get(parts[1], 0, 0, 1) + 1);
    }
}

START_TEST(a_task_over_tiles_adds_up)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const int64_t m = choose(&v, 3) ? some_size(&v) : 0, n = some_size(&v);
        const struct plain a = random_plain(TYPE, m, n);
        struct placed A = place_variant(&v, TYPE, a);
        struct placed sums = place_variant(&v, TYPE, constant(1, 2, NAN));
        assert_succeeds(submit_body(YOKE_EACH_TILE, count_and_add, MATRICES(A.matrix, sums.matrix),
                                    ACCESS(YOKE_READ, YOKE_SUM)));
        const struct plain total = total_of(column_dots_of(constant(m, n, 1), a));
        assert_holds(sums, with_entry(constant(1, 2, m * n), 0, 0, AT(total, 0, 0)),
                     4.0 * (double)(m * n));
        give_back(A), give_back(sums);
    }
}
END_TEST

static void count_in_each_entry(yoke_task *task, const struct host_part *parts)
{
    if (yoke_task_layout(task, 1) != yoke_task_layout(task, 0))
        yoke_task_fail(task, "the total has another layout than its matrix");
    FOR_EACH (parts[1], i, j)
        put(parts[1], 0, i, j,
            get(parts[1], 0, i, j) + (double)(parts[0].rows * parts[0].cols * (i + 2 * j)));
}

START_TEST(a_running_total_has_the_layout_of_its_matrix)
{
    set_tile(4);
    struct plain expected = constant(2, 3, 0);
    FOR_EACH (expected, i, j)
        AT(expected, i, j) = (double)(81 * (i + 2 * j));
    struct placed A = place(YOKE_F64, YOKE_ROW_MAJOR + _i, constant(9, 9, 1));
    struct placed sums = place(YOKE_F64, YOKE_ROW_MAJOR + _i, constant(2, 3, NAN));
    assert_succeeds(submit_body(YOKE_EACH_TILE, count_in_each_entry,
                                MATRICES(A.matrix, sums.matrix), ACCESS(YOKE_READ, YOKE_SUM)));
    assert_holds(sums, expected, 0);
}
END_TEST

START_TEST(sums_have_the_same_bits_in_every_run)
{
    enum { ORDER = 200 };
    ck_assert_int_eq(yoke_set("reproducible", "1"), YOKE_OK);
    set_tile(16);
    struct plain a = random_plain(YOKE_F64, ORDER, ORDER), first[2];
    FOR_EACH (a, i, j) /* so that the order of the additions shows */
        AT(a, i, j) *= exp((double)random_below(20));
    struct placed A = place_f64(a), dot = place_output(YOKE_F64, 1, 1),
                  sums = place_output(YOKE_F64, 1, 2);
    for (int run = 0; run < 6; run++) {
        yoke_release(yoke_dot(A.matrix, A.matrix, dot.matrix));
        yoke_release(submit_body(YOKE_EACH_TILE, count_and_add, MATRICES(A.matrix, sums.matrix),
                                 ACCESS(YOKE_READ, YOKE_SUM)));
        assert_succeeds(yoke_submitted());
        if (run == 0)
            first[0] = contents(dot), first[1] = contents(sums);
        assert_holds(dot, first[0], 0);
        assert_holds(sums, first[1], 0);
    }
}
END_TEST

SUITE(reductions, EVERY_MODE, EACH_TYPE(dots_and_norms_match_the_reference),
      EACH_TYPE(the_trace_and_the_determinant_are_right),
      EACH_TYPE(a_zero_or_nan_on_the_diagonal_shows_in_the_determinant),
      EACH_TYPE(a_task_over_tiles_adds_up), TIMES(a_running_total_has_the_layout_of_its_matrix, 2),
      ONCE(sums_have_the_same_bits_in_every_run));
