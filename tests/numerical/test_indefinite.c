/* sytrf, sytrs, sysv and sytri, and their Hermitian twins. */
#include "../support/residuals.h"

#include <float.h>

typedef void lapack_routine(const char *uplo, ...);
lapack_routine zsytrf_, zhetrf_, zsytrs_, zhetrs_;

struct problem {
    yoke_type type;
    yoke_uplo uplo;
    bool hermitian;
    struct plain a; /* both triangles */
};

/* A zero diagonal makes blocks of the first pivots, and a small one makes swaps. */
static struct problem choose_problem(struct variant *v, yoke_type type, enum kind kind, int64_t n)
{
    struct problem p = {type, .uplo = choose_uplo(v)};
    p.hermitian = choose(v, 2);
    const double diagonal = ldexp(random_below(3) != 0, -3 * (int)random_below(2));
    struct plain lower = matrix_of(kind, type, n, n);
    for (int64_t i = 0; i < n; i++)
        AT(lower, i, i) =
            (n > 1 ? diagonal : 1) * (p.hermitian ? creal(AT(lower, i, i)) : AT(lower, i, i));
    p.a = merged(YOKE_LOWER, lower, op_of(p.hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS, lower));
    return p;
}

/* The imaginary parts on a Hermitian diagonal are not used either. */
static struct plain stored_for(struct problem p)
{
    struct plain a = only(p.uplo, p.a);
    for (int64_t i = 0; p.hermitian && i < a.rows; i++)
        AT(a, i, i) = CMPLX(creal(AT(a, i, i)), NAN);
    return a;
}

static yoke_future *factor(struct problem p, yoke_matrix *A, yoke_matrix *pivots)
{
    return (p.hermitian ? yoke_hetrf : yoke_sytrf)(p.uplo, A, pivots);
}

static const char *letter_of(struct problem p)
{
    return p.uplo == YOKE_LOWER ? "L" : "U";
}

/* A column to spare, since OpenBLAS reads past the end of a complex row. */
static struct plain for_lapack(struct plain a)
{
    struct plain copy = with_rectangle(constant(a.rows, a.cols + 1, 0), 0, 0, a);
    copy.cols--;
    return copy;
}

static struct plain solved_by_lapack(struct problem p, struct plain factors, struct indices pivots,
                                     struct plain b)
{
    int n = (int)b.rows, sides = (int)b.cols, info, *list = lasting(n * sizeof *list);
    for (int i = 0; i < n; i++)
        list[i] = (int)index_at(pivots, i);
    struct plain x = for_lapack(b);
    (p.hermitian ? zhetrs_ : zsytrs_)(letter_of(p), &n, &sides, for_lapack(factors).entries, &n,
                                      list, x.entries, &n, &info, (size_t)1);
    return x;
}

/* Returns LAPACK's info. */
static int factor_by_lapack(struct problem p, struct plain *factors, int *pivots)
{
    int n = (int)p.a.rows, length = 1, info;
    *factors = for_lapack(p.a);
    (p.hermitian ? zhetrf_ : zsytrf_)(letter_of(p), &n, factors->entries, &n, pivots,
                                      lasting(sizeof(double complex)), &length, &info, (size_t)1);
    return info;
}

START_TEST(systems_are_solved_with_factors_that_lapack_can_use)
{
    static const enum kind kinds[] = {RANDOM, GRADED, TINY, ENORMOUS};
    for (struct variant v = {0}; next_variant(&v);) {
        const enum kind kind = kinds[choose(&v, COUNT_OF(kinds))];
        struct problem p = choose_problem(&v, TYPE, kind, some_size(&v));
        const int64_t n = p.a.rows;
        struct plain b = matrix_of(kind, TYPE, n, some_size(&v));
        struct placed A = place_variant(&v, TYPE, stored_for(p)), B = place_copy(TYPE, b);
        struct indices pivots = place_indices(n);
        if (random_below(2)) {
            assert_succeeds(
                (p.hermitian ? yoke_hesv : yoke_sysv)(p.uplo, A.matrix, pivots.matrix, B.matrix));
        } else {
            yoke_release(factor(p, A.matrix, pivots.matrix));
            assert_succeeds(
                (p.hermitian ? yoke_hetrs : yoke_sytrs)(p.uplo, A.matrix, pivots.matrix, B.matrix));
        }
        assert_solves(TYPE, p.a, contents(B), b);
        assert_holds(A, only(p.uplo, contents(A)), 0);
        assert_solves(TYPE, p.a, solved_by_lapack(p, contents(A), pivots, b), b);
        give_back(A), give_back(B), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

/* In double precision, since in single some choice would be too close to call. */
START_TEST(the_pivots_and_factors_are_lapacks)
{
    const yoke_type type = _i ? YOKE_CF64 : YOKE_F64;
    int blocks = 0, swaps = 0;
    for (struct variant v = {0}; next_variant(&v);) {
        struct problem p = choose_problem(&v, type, RANDOM, 60 + some_size(&v));
        const int64_t n = p.a.rows;
        struct placed A = place_variant(&v, type, stored_for(p));
        struct indices pivots = place_indices(n);
        struct plain factors;
        int *expected = lasting(n * sizeof *expected);
        ck_assert_int_eq(factor_by_lapack(p, &factors, expected), 0);
        assert_succeeds(factor(p, A.matrix, pivots.matrix));
        for (int i = 0; i < n; i++) {
            ck_assert_msg(index_at(pivots, i) == expected[i], "%s: pivot %d", case_name, i);
            blocks += expected[i] < 0;
            swaps += expected[i] > 0 && expected[i] != i + 1;
        }
        assert_holds(A, only(p.uplo, factors), 1e-8 / DBL_EPSILON);
        give_back(A), yoke_unwrap(pivots.matrix);
    }
    ck_assert(blocks > 100 && swaps > 100);
}
END_TEST

START_TEST(inverses_replace_their_triangle)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose(&v, 2);
        struct problem p = choose_problem(&v, TYPE, RANDOM, some_size(&v));
        const int64_t n = p.a.rows;
        struct placed A = place_variant(&v, TYPE, stored_for(p));
        struct indices pivots = place_indices(n);
        yoke_release(factor(p, A.matrix, pivots.matrix));
        assert_succeeds((p.hermitian ? yoke_hetri : yoke_sytri)(p.uplo, A.matrix, pivots.matrix));
        struct plain x = contents(A), mirror = op_of(p.hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS, x);
        assert_holds(A, only(p.uplo, x), 0);
        for (int64_t i = 0; i < n; i++)
            ck_assert(AT(x, i, i) == AT(mirror, i, i));
        assert_small(solution_residual(TYPE, p.a, merged(p.uplo, x, mirror), identity(n)) /
                     (double)n);
        give_back(A), yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(a_singular_matrix_gives_lapacks_info_and_spoils_nothing)
{
    for (struct variant v = {0}; next_variant(&v);) {
        struct problem p = choose_problem(&v, TYPE, RANDOM, 4 + some_size(&v));
        const int64_t n = p.a.rows;
        for (int round = 0; round < 2; round++) {
            const int64_t zero = random_below(n);
            p.a = with_rectangle(with_rectangle(p.a, 0, zero, constant(n, 1, 0)), zero, 0,
                                 constant(1, n, 0));
        }
        struct plain b = random_plain(TYPE, n, 2), unused;
        struct placed A = place_variant(&v, TYPE, stored_for(p)), B = place_copy(TYPE, b);
        struct indices pivots = place_indices(n);
        const int info = factor_by_lapack(p, &unused, lasting(n * sizeof(int)));
        yoke_future *future =
            (p.hermitian ? yoke_hesv : yoke_sysv)(p.uplo, A.matrix, pivots.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(future), info);
        assert_ends(future, YOKE_SINGULAR, "on the diagonal of D is exactly zero");
        assert_holds(B, b, 0);

        struct plain factors = contents(A);
        yoke_clear(A.matrix), yoke_clear(pivots.matrix);
        future = (p.hermitian ? yoke_hetri : yoke_sytri)(p.uplo, A.matrix, pivots.matrix);
        ck_assert_int_eq(yoke_info(future), info);
        assert_ends(future, YOKE_SINGULAR, "");
        assert_holds(A, factors, 0);
        give_back_failed(A, YOKE_SINGULAR), give_back_failed(B, YOKE_SINGULAR),
            yoke_unwrap(pivots.matrix);
    }
}
END_TEST

START_TEST(subnormal_pivots_are_divided_by)
{
    const double tiny = is_single(TYPE) ? 0x1p-140 : 0x1p-1060;
    struct plain a = with_entry(with_entry(constant(2, 2, tiny), 0, 0, 2 * tiny), 1, 1, 1);
    struct placed A = place(TYPE, YOKE_COL_MAJOR, a);
    assert_succeeds(yoke_sytrf(YOKE_LOWER, A.matrix, yoke_new(YOKE_I32, 2, 1)));
    assert_holds(A, with_entry(a, 1, 0, 0.5), 0);
}
END_TEST

START_TEST(nan_and_bad_pivots_are_refused_before_any_write)
{
    static const int64_t bad[][4] = {{1, 2, 3, 5},        {0, 2, 3, 4},  {1, 1, 3, 4},
                                     {-3, 2, 3, 4},       {1, 2, 3, -4}, {-1, -1, 3, 4},
                                     {1, INT32_MIN, 3, 4}};
    struct plain a = positive_definite(TYPE, 4), b = random_plain(TYPE, 4, 3);
    for (int i = 0; i < COUNT_OF(bad); i++) {
        struct placed A = place_copy(TYPE, a), B = place_copy(TYPE, b);
        struct indices pivots = place_indices(4);
        for (int k = 0; k < 4; k++)
            set_index(pivots, k, bad[i][k]);
        yoke_future *future = yoke_sytrs(YOKE_LOWER, A.matrix, pivots.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(future), -3);
        assert_ends(future, YOKE_INVALID_ARGUMENT, "of pivots is");
        assert_ends(yoke_hetri(YOKE_LOWER, A.matrix, pivots.matrix), YOKE_INVALID_ARGUMENT,
                    "of pivots is");
        assert_holds(A, a, 0);
        assert_holds(B, b, 0);
    }
    for (int i = 0; i < 2; i++) {
        struct plain flawed = with_entry(a, 1, 1 + i, i ? NAN : INFINITY);
        struct placed A = place_copy(TYPE, flawed), B = place_copy(TYPE, b);
        assert_ends(yoke_hesv(YOKE_UPPER, A.matrix, yoke_new(YOKE_I64, 4, 1), B.matrix),
                    YOKE_NOT_FINITE, "A holds NaN or infinity");
        assert_holds(A, flawed, 0);
        assert_holds(B, b, 0);
    }
}
END_TEST

SUITE(indefinite, EVERY_MODE, EACH_TYPE(systems_are_solved_with_factors_that_lapack_can_use),
      TIMES(the_pivots_and_factors_are_lapacks, 2), EACH_TYPE(inverses_replace_their_triangle),
      EACH_TYPE(a_singular_matrix_gives_lapacks_info_and_spoils_nothing),
      EACH_TYPE(subnormal_pivots_are_divided_by),
      EACH_TYPE(nan_and_bad_pivots_are_refused_before_any_write));
