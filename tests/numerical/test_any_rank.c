/* geqp3, gelsd, gelss and gelsy. */
#include "../support/residuals.h"

void zgelsy_(const int *m, ...);

/* The columns of Q that go with R, from reflectors applied one by one. */
static struct plain q_of(struct plain factors, struct plain tau)
{
    struct plain q = rectangle_of(identity(factors.rows), 0, 0, factors.rows, tau.rows);
    for (int64_t k = tau.rows - 1; k >= 0; k--)
        for (int64_t j = k; j < q.cols; j++) {
            double complex sum = AT(q, k, j);
            for (int64_t i = k + 1; i < q.rows; i++)
                sum += conj(AT(factors, i, k)) * AT(q, i, j);
            for (int64_t i = k; i < q.rows; i++)
                AT(q, i, j) -= (i == k ? 1 : AT(factors, i, k)) * AT(tau, k, 0) * sum;
        }
    return q;
}

static struct plain in_order(struct plain a, struct indices columns)
{
    struct plain moved = constant(a.rows, a.cols, 0);
    bool *is_taken = lasting(a.cols);
    for (int64_t j = 0; j < a.cols; j++) {
        const int64_t from = index_at(columns, j) - 1;
        ck_assert_msg(from >= 0 && from < a.cols && !is_taken[from], "%s: column %ld", case_name,
                      j);
        is_taken[from] = true;
        for (int64_t i = 0; i < a.rows; i++)
            AT(moved, i, j) = AT(a, i, from);
    }
    return moved;
}

/* At each free step, no later column has more left than the pivot, unless that is subnormal. */
static void assert_greedy(yoke_type type, struct plain r, int64_t fixed)
{
    const double slack = 4 * sqrt(epsilon_of(type)), floor = is_single(type) ? 0x1p-120 : 0x1p-1010;
    for (int64_t j = fixed; j < r.cols; j++) {
        double left = 0;
        for (int64_t i = smaller(j, r.rows - 1); i >= fixed; i--) {
            left = hypot(left, cabs(AT(r, i, j)));
            if (!(left <= (1 + slack) * cabs(AT(r, i, i)) + floor))
                ck_abort_msg("%s: column %ld has %g left at step %ld, whose pivot has %g",
                             case_name, j, left, i, cabs(AT(r, i, i)));
        }
    }
}

/* Every `spacing`th column is fixed, or none for 0. */
static void check_pivoted(struct placed A, struct plain a, int64_t spacing)
{
    const int64_t k = smaller(a.rows, a.cols), fixed = spacing ? a.cols / spacing : 0;
    struct placed tau = place_output(A.type, k, 1);
    struct indices columns = place_indices(a.cols);
    for (int64_t j = 0; j < a.cols; j++)
        set_index(columns, j, spacing && (j + 1) % spacing == 0 ? -7 : 0);
    assert_succeeds(yoke_geqp3(A.matrix, columns.matrix, tau.matrix));
    for (int64_t j = 0; j < fixed; j++)
        ck_assert_int_eq(index_at(columns, j), (j + 1) * spacing);
    struct plain q = q_of(contents(A), contents(tau));
    struct plain r = triangle_of(YOKE_UPPER, rectangle_of(contents(A), 0, 0, k, a.cols));
    assert_product(A.type, q, r, in_order(a, columns));
    assert_orthonormal(A.type, q);
    assert_greedy(A.type, r, fixed);
    give_back(A), give_back(tau), yoke_unwrap(columns.matrix);
}

START_TEST(each_step_takes_the_largest_free_column)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        choose(&v, 2 * KINDS);
        struct plain a = matrix_of(kind, TYPE, some_size(&v), some_size(&v));
        check_pivoted(place_variant(&v, TYPE, a), a, random_below(3) ? 0 : 1 + random_below(4));
    }
}
END_TEST

START_TEST(tall_wide_empty_and_steeply_graded_matrices_are_pivoted_too)
{
    static const int64_t shapes[][3] = {{300, 9, 8}, {5, 70, 4}, {5, 23, 4},
                                        {0, 5, 2},   {5, 0, 2},  {40, 30, 7}};
    const int steepness = is_single(TYPE) ? 5 : 45;
    for (int round = 0; round < 3 * COUNT_OF(shapes); round++) {
        const int64_t *shape = shapes[round / 3];
        snprintf(case_name, sizeof case_name, "round %d", round);
        set_tile(shape[2]);
        struct plain a = random_plain(TYPE, shape[0], shape[1]);
        FOR_EACH (a, i, j)
            AT(a, i, j) *= ldexp(
                1, round % 3 ? steepness * (20 - (int)((round % 3 == 1 ? i : 7 * j) % 40)) : 0);
        a = rounded(TYPE, a);
        check_pivoted(place_copy(TYPE, a), a, round % 2 * 3L);
    }
}
END_TEST

/* Kahan's triangle is far worse conditioned than its diagonal says, so its Gram matrix misleads.
 * The last columns are those of a second triangle, with other signs. */
START_TEST(pivots_that_the_gram_matrix_gets_wrong_are_taken_back)
{
    const int64_t n = 90;
    const double cosine = 0.35, sine = sqrt(1 - cosine * cosine);
    set_tile(16);
    struct plain a = constant(n, n, 0);
    FOR_EACH (a, i, j)
        AT(a, i, j) = pow(sine, (double)i) * pow(0.999, (double)j) *
                      (i == j                ? 1
                       : i > j               ? 0
                       : j % 4 == 3 && i % 2 ? cosine
                                             : -cosine);
    struct plain v = random_plain(TYPE, n, 1);
    a = rounded(TYPE, sum_of(1, a, -2 / pow(norm_of(YOKE_FROBENIUS_NORM, v), 2),
                             product_of(v, product_of(adjoint_of(v), a))));
    check_pivoted(place_copy(TYPE, a), a, 0);
}
END_TEST

/* Each step leaves a smaller matrix of rank one, down to subnormal numbers that stay as they are.
 */
START_TEST(a_matrix_of_ones_takes_few_rounds)
{
    const int64_t n = 300;
    set_tile(128);
    struct placed A = place_copy(YOKE_F32, constant(n, n, 1));
    struct indices columns = place_indices(n);
    assert_succeeds(yoke_geqp3(A.matrix, columns.matrix, yoke_new(YOKE_F32, n, 1)));
    ck_assert(yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks") < 2000);
}
END_TEST

enum solver { GELSD, GELSS, GELSY, SOLVERS };

struct system {
    struct placed A, B, S;
    struct indices columns, rank;
};

/* B's rows that hold no right-hand side are NaN. */
static struct system place_system(struct placed A, struct plain b)
{
    struct plain tall = constant(larger(A.rows, A.cols), b.cols, NOT_A_NUMBER);
    struct system s = {A, place_copy(A.type, with_rectangle(tall, 0, 0, b)),
                       .S = place_output(real_type(A.type), smaller(A.rows, A.cols), 1)};
    s.columns = place_indices(A.cols);
    s.rank = place_indices(1);
    set_index(s.rank, 0, -1);
    return s;
}

static yoke_future *solve(enum solver solver, const struct system *s, double rcond)
{
    if (solver == GELSY)
        return yoke_gelsy(s->A.matrix, s->B.matrix, s->columns.matrix, rcond, s->rank.matrix);
    return (solver == GELSD ? yoke_gelsd : yoke_gelss)(s->A.matrix, s->B.matrix, s->S.matrix, rcond,
                                                       s->rank.matrix);
}

static void give_back_system(struct system s)
{
    give_back(s.A), give_back(s.B), give_back(s.S);
    yoke_unwrap(s.columns.matrix), yoke_unwrap(s.rank.matrix);
}

static struct plain orthonormal(yoke_type type, int64_t rows, int64_t cols)
{
    struct plain v = random_plain(type, rows, cols), tau = constant(cols, 1, 0);
    for (int64_t j = 0; j < cols; j++)
        AT(tau, j, 0) =
            2 /
            (1 + pow(norm_of(YOKE_FROBENIUS_NORM, rectangle_of(v, j + 1, j, rows - j - 1, 1)), 2));
    return q_of(v, tau);
}

static struct plain scaled(double factor, struct plain a)
{
    return sum_of(factor, a, 0, a);
}

/* A is made from its SVD, with values from 1 down to a half, so its pseudoinverse is known. */
START_TEST(the_shortest_solution_is_found_at_any_rank_and_scale)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const enum solver solver = choose(&v, SOLVERS);
        const int64_t one = some_size(&v), other = some_size(&v), k = smaller(one, other);
        const int64_t m = choose(&v, 2) ? k : one + other - k, n = one + other - m;
        const int64_t rank = choose(&v, 2) ? k : 1 + random_below(k);
        const double range = is_single(TYPE) ? 0x1p100 : 0x1p900;
        const double size = choose(&v, 2) ? 1 : random_below(2) ? range : 1 / range;
        struct plain left = orthonormal(TYPE, m, rank), right = orthonormal(TYPE, n, rank);
        struct plain values = constant(rank, 1, 0), inverses = constant(rank, 1, 0);
        for (int64_t i = 0; i < rank; i++)
            AT(inverses, i, 0) = 1 / (AT(values, i, 0) = 1 - 0.5 * (double)i / (double)rank);
        struct plain a = product_of(times_diagonal(left, values), adjoint_of(right));
        struct plain b = random_plain(TYPE, m, 1 + random_below(9));
        struct plain x =
            product_of(times_diagonal(right, inverses), product_of(adjoint_of(left), b));
        struct system s = place_system(place_variant(&v, TYPE, scaled(size, a)), scaled(size, b));
        yoke_set("eigensolver", random_below(2) ? "tiled" : "library");
        assert_succeeds(solve(solver, &s, 1e-4));

        const double roundings = 30 * (double)larger(m, n);
        ck_assert_msg(index_at(s.rank, 0) == rank, "%s: rank %ld", case_name, index_at(s.rank, 0));
        assert_close(TYPE, rectangle_of(contents(s.B), 0, 0, n, b.cols), x, roundings);
        if (rank == n && m > n) {
            double found =
                norm_of(YOKE_FROBENIUS_NORM,
                        scaled(1 / size, rectangle_of(contents(s.B), n, 0, m - n, b.cols)));
            double expected = norm_of(YOKE_FROBENIUS_NORM, sum_of(1, b, -1, product_of(a, x)));
            assert_close(TYPE, constant(1, 1, found), constant(1, 1, expected), roundings);
        }
        if (solver != GELSY)
            assert_close(TYPE, scaled(1 / size, contents(s.S)),
                         with_rectangle(constant(k, 1, 0), 0, 0, values), roundings);
        if (solver == GELSS) {
            struct plain vectors = adjoint_of(rectangle_of(contents(s.A), 0, 0, k, n));
            struct plain images = product_of(a, rectangle_of(vectors, 0, 0, n, rank));
            assert_orthonormal(TYPE, vectors);
            assert_orthonormal(TYPE, times_diagonal(images, inverses));
        }
        give_back_system(s);
    }
}
END_TEST

/* For a wide matrix of full rank, LAPACK's has no rounding noise to differ in. */
START_TEST(gelsy_leaves_lapacks_complete_factorization)
{
    int m = 9, n = 14, one = 1, length = 999, rank, info, columns[14] = {0};
    double rcond = 1e-4;
    set_tile(4);
    struct plain a = random_plain(TYPE, m, n),
                 expected = with_rectangle(constant(m, n + 1, 0), 0, 0, a);
    struct system s = place_system(place_copy(TYPE, a), constant(m, 1, 1));
    assert_succeeds(solve(GELSY, &s, rcond));
    zgelsy_(&m, &n, &one, expected.entries, &m, constant(n, 2, 1).entries, &n, columns, &rcond,
            &rank, constant(length, 2, 0).entries, &length, constant(n, 1, 0).entries, &info);
    ck_assert(info == 0 && rank == m);
    for (int j = 0; j < n; j++)
        ck_assert_int_eq(index_at(s.columns, j), columns[j]);
    assert_holds(s.A, rectangle_of(expected, 0, 0, m, n), 300);
}
END_TEST

/* The triangle has ones on its diagonal, and one tiny singular value. */
START_TEST(a_rank_that_the_diagonal_hides_is_found)
{
    const int64_t n = 30;
    set_tile(8);
    struct plain a = with_diagonal(triangle_of(YOKE_UPPER, constant(n, n, -1)), 1);
    for (int i = 0; i < 2 * SOLVERS; i++) {
        struct system s = place_system(place_copy(TYPE, a), constant(n, 1, 1));
        yoke_set("eigensolver", i % 2 ? "tiled" : "library");
        assert_succeeds(solve(i / 2, &s, 1e-4));
        ck_assert_int_eq(index_at(s.rank, 0), n - 1);
        ck_assert(norm_of(YOKE_MAX_NORM, contents(s.B)) < (double)n);
    }
}
END_TEST

/* The singular values are 1, 1/4, and 3/4 and 1/8 of epsilon. */
START_TEST(rcond_means_what_it_does_in_lapack)
{
    static const struct {
        double rcond;
        int ranks[SOLVERS];
    } cases[] = {
        {0.5, {1, 1, 1}}, {0.25, {1, 1, 2}}, {0, {3, 4, 4}}, {-1, {3, 2, 4}}, {1, {3, 0, 1}}};
    struct plain a = constant(4, 4, 0);
    AT(a, 0, 0) = 1, AT(a, 1, 1) = 0.25;
    AT(a, 2, 2) = 0.75 * epsilon_of(TYPE), AT(a, 3, 3) = 0.125 * epsilon_of(TYPE);
    yoke_set("devices", "cpu"); /* where a diagonal matrix's values are exact */
    for (int i = 0; i < SOLVERS * COUNT_OF(cases); i++) {
        const int rank = cases[i / SOLVERS].ranks[i % SOLVERS];
        snprintf(case_name, sizeof case_name, "case %d", i);
        struct system s = place_system(place_copy(TYPE, a), product_of(a, constant(4, 1, 1)));
        assert_succeeds(solve(i % SOLVERS, &s, cases[i / SOLVERS].rcond));
        ck_assert_msg(index_at(s.rank, 0) == rank, "%s: %ld", case_name, index_at(s.rank, 0));
        assert_holds(s.B, with_rectangle(constant(4, 1, 0), 0, 0, constant(rank, 1, 1)), 4);
    }
}
END_TEST

START_TEST(zero_and_empty_matrices_have_rank_zero)
{
    static const int64_t shapes[][2] = {{5, 3}, {3, 5}, {0, 4}, {4, 0}, {0, 0}};
    set_tile(2);
    for (int i = 0; i < SOLVERS * COUNT_OF(shapes); i++) {
        const int64_t m = shapes[i / SOLVERS][0], n = shapes[i / SOLVERS][1];
        struct system s =
            place_system(place_copy(TYPE, constant(m, n, 0)), random_plain(TYPE, m, 2));
        assert_succeeds(solve(i % SOLVERS, &s, 0.1));
        ck_assert_int_eq(index_at(s.rank, 0), 0);
        assert_holds(s.B, constant(larger(m, n), 2, 0), 0);
        assert_holds(s.S, constant(smaller(m, n), 1, i % SOLVERS == GELSY ? NAN : 0), 0);
        give_back_system(s);
    }
}
END_TEST

START_TEST(bad_input_is_refused_before_any_write)
{
    set_tile(4);
    struct plain b = random_plain(TYPE, 9, 2);
    for (int i = 0; i <= 2 * SOLVERS; i++) {
        struct plain a = with_entry(random_plain(TYPE, 9, 6), 7, 5, i % 2 ? INFINITY : NAN);
        struct system s = place_system(place_copy(TYPE, a), b);
        assert_ends(i < 2 * SOLVERS
                        ? solve(i / 2, &s, 0.1)
                        : yoke_geqp3(s.A.matrix, s.columns.matrix, yoke_new(TYPE, 6, 1)),
                    YOKE_NOT_FINITE, "A holds NaN or infinity");
        assert_holds(s.A, a, 0);
        assert_holds(s.B, b, 0);
        ck_assert(index_at(s.rank, 0) == -1 && index_at(s.columns, 5) == 0);
    }
    struct system s = place_system(place_copy(TYPE, identity(9)), b);
    assert_ends(solve(GELSD, &s, NAN), YOKE_INVALID_ARGUMENT, "rcond is NaN");
    assert_ends(
        yoke_gelsy(yoke_new(TYPE, 2, 3), yoke_new(TYPE, 2, 1), yoke_new(YOKE_I32, 3, 1), 0, NULL),
        YOKE_INVALID_ARGUMENT, "B must be 3 x 1");
    assert_ends(yoke_geqp3(yoke_new(TYPE, 2, 3), yoke_new(YOKE_I32, 2, 1), yoke_new(TYPE, 2, 1)),
                YOKE_INVALID_ARGUMENT, "columns must be 3 x 1");
}
END_TEST

SUITE(any_rank, EVERY_MODE, EACH_TYPE(each_step_takes_the_largest_free_column),
      EACH_TYPE(tall_wide_empty_and_steeply_graded_matrices_are_pivoted_too),
      EACH_TYPE(pivots_that_the_gram_matrix_gets_wrong_are_taken_back),
      ONCE(a_matrix_of_ones_takes_few_rounds),
      EACH_TYPE(the_shortest_solution_is_found_at_any_rank_and_scale),
      EACH_TYPE(gelsy_leaves_lapacks_complete_factorization),
      EACH_TYPE(a_rank_that_the_diagonal_hides_is_found),
      EACH_TYPE(rcond_means_what_it_does_in_lapack),
      EACH_TYPE(zero_and_empty_matrices_have_rank_zero),
      EACH_TYPE(bad_input_is_refused_before_any_write));
