/* Every variant of Level 3 against the reference. What must not be read holds NaN. */
#include "../support/support.h"

static double roundings(int64_t terms)
{
    return 8 * (double)(terms + 2);
}

/* Now and then beta is zero, and then the old C is NaN. */
static double complex some_beta(yoke_type type, struct plain *c)
{
    if (random_below(4))
        return some_scalar(type);
    *c = constant(c->rows, c->cols, NOT_A_NUMBER);
    return 0;
}

START_TEST(gemm_matches_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans transa = choose_trans(&v), transb = choose_trans(&v);
        int64_t m = some_size(&v), n = some_size(&v), k = some_size(&v);
        struct plain a = random_plain(TYPE, m, k), b = random_plain(TYPE, k, n);
        struct plain c = random_plain(TYPE, m, n);
        double complex alpha = some_scalar(TYPE), beta = some_beta(TYPE, &c);
        struct placed A = place_variant(&v, TYPE, op_of(transa, a));
        struct placed B = place_variant(&v, TYPE, op_of(transb, b)), C = place_variant(&v, TYPE, c);
        assert_succeeds(yoke_gemm(transa, transb, alpha, A.matrix, B.matrix, beta, C.matrix));
        assert_holds(C, sum_of(alpha, product_of(a, b), beta, c), roundings(k));
        assert_holds(A, op_of(transa, a), 0);
        give_back(A), give_back(B), give_back(C);
    }
}
END_TEST

/* The imaginary parts of a Hermitian diagonal are not referenced. */
static struct plain with_imaginary_diagonal(struct plain a, double imaginary)
{
    struct plain c = merged(YOKE_ALL, a, a);
    for (int64_t i = 0; i < a.rows; i++)
        AT(c, i, i) = CMPLX(creal(AT(a, i, i)), imaginary);
    return c;
}

static struct plain as_stored_in(yoke_type type, yoke_uplo uplo, bool hermitian, struct plain a)
{
    return only(uplo, hermitian && is_complex(type) ? with_imaginary_diagonal(a, NAN) : a);
}

START_TEST(symm_and_hemm_match_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool hermitian = choose(&v, 2), left = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        int64_t m = some_size(&v), n = some_size(&v), order = left ? m : n;
        struct plain given = random_plain(TYPE, order, order), b = random_plain(TYPE, m, n);
        struct plain a =
            merged(uplo, given, op_of(hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS, given));
        a = hermitian ? with_imaginary_diagonal(a, 0) : a;
        struct plain c = random_plain(TYPE, m, n);
        double complex alpha = some_scalar(TYPE), beta = some_beta(TYPE, &c);
        struct placed A = place_variant(&v, TYPE, as_stored_in(TYPE, uplo, hermitian, given));
        struct placed B = place_variant(&v, TYPE, b), C = place_variant(&v, TYPE, c);
        assert_succeeds((hermitian ? yoke_hemm : yoke_symm)(
            left ? YOKE_LEFT : YOKE_RIGHT, uplo, alpha, A.matrix, B.matrix, beta, C.matrix));
        assert_holds(C, sum_of(alpha, left ? product_of(a, b) : product_of(b, a), beta, c),
                     roundings(order));
        give_back(A), give_back(B), give_back(C);
    }
}
END_TEST

static void check_rank_update(struct variant *v, yoke_type type, bool has_b)
{
    bool hermitian = choose(v, 2);
    yoke_uplo uplo = choose_uplo(v);
    yoke_trans mirror = hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS, trans = choose_trans(v);
    trans = trans != YOKE_NO_TRANS && is_complex(type) ? mirror : trans;
    int64_t n = some_size(v), k = some_size(v);
    struct plain a = random_plain(type, n, k), b = has_b ? random_plain(type, n, k) : a;
    struct plain c = random_plain(type, n, n);
    double complex alpha = some_scalar(hermitian && !has_b ? YOKE_F64 : type);
    double complex beta = some_beta(hermitian ? YOKE_F64 : type, &c);
    struct placed A = place_variant(v, type, op_of(trans, a));
    struct placed C = place_variant(v, type, as_stored_in(type, uplo, hermitian, c));
    struct plain term = sum_of(alpha, product_of(a, op_of(mirror, b)), 0, c);
    if (has_b) {
        struct placed B = place_variant(v, type, op_of(trans, b));
        assert_succeeds((hermitian ? yoke_her2k : yoke_syr2k)(uplo, trans, alpha, A.matrix,
                                                              B.matrix, beta, C.matrix));
        term = sum_of(1, term, 1, op_of(mirror, term));
        give_back(B);
    } else {
        assert_succeeds(
            (hermitian ? yoke_herk : yoke_syrk)(uplo, trans, alpha, A.matrix, beta, C.matrix));
    }
    struct plain sum = sum_of(1, term, beta, c);
    assert_holds(C, only(uplo, hermitian ? with_imaginary_diagonal(sum, 0) : sum),
                 roundings(2 * k));
    give_back(A), give_back(C);
}

START_TEST(syrk_and_herk_match_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);)
        check_rank_update(&v, TYPE, false);
}
END_TEST

START_TEST(syr2k_and_her2k_match_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);)
        check_rank_update(&v, TYPE, true);
}
END_TEST

static void check_triangular(struct variant *v, yoke_type type, bool solves, int64_t order,
                             int64_t sides)
{
    bool left = choose(v, 2), unit = choose(v, 2);
    yoke_uplo uplo = choose_uplo(v);
    yoke_trans trans = choose_trans(v);
    int64_t m = left ? order : sides, n = left ? sides : order;
    struct plain noise = random_plain(type, order, order), b = random_plain(type, m, n);
    struct plain given =
        sum_of(order > 32 ? 0x1p-5 : 0x1p-3, noise, 1 + is_complex(type) * I / 2, identity(order));
    struct plain a = op_of(trans, triangle_of(uplo, unit ? with_diagonal(given, 1) : given));
    double complex alpha = some_scalar(type);
    struct placed A =
        place_variant(v, type, only(uplo, unit ? with_diagonal(given, NOT_A_NUMBER) : given));
    struct placed B = place_variant(v, type, b);
    assert_succeeds((solves ? yoke_trsm : yoke_trmm)(left ? YOKE_LEFT : YOKE_RIGHT, uplo, trans,
                                                     unit ? YOKE_UNIT : YOKE_NON_UNIT, alpha,
                                                     A.matrix, B.matrix));
    struct plain scaled = sum_of(alpha, b, 0, b), x = solves ? contents(B) : scaled;
    assert_close(type, left ? product_of(a, x) : product_of(x, a), solves ? scaled : contents(B),
                 roundings(order));
    ck_assert(isfinite(norm_of(YOKE_MAX_NORM, contents(B))));
    give_back(A), give_back(B);
}

START_TEST(trmm_matches_the_reference)
{
    for (struct variant v = {0}; next_variant(&v);)
        check_triangular(&v, TYPE, false, some_size(&v), some_size(&v));
}
END_TEST

START_TEST(trsm_leaves_a_small_residual)
{
    for (struct variant v = {0}; next_variant(&v);)
        check_triangular(&v, TYPE, true, some_size(&v), some_size(&v));
}
END_TEST

/* The order and the number of right-hand sides choose its kernel. */
START_TEST(trsm_halves_a_large_tile_on_the_gpu)
{
    static const int64_t shapes[][2] = {{530, 1}, {290, 5},   {290, 37},  {90, 37}, {25, 37},
                                        {9, 37},  {70, 1027}, {25, 1027}, {25, 1}};
    yoke_set("devices", "gpu");
    for (struct variant v = {0}; next_variant(&v);) {
        const int64_t *shape = shapes[random_below(COUNT_OF(shapes))];
        set_tile(1100);
        check_triangular(&v, TYPE, true, shape[0] + random_below(8), shape[1]);
    }
}
END_TEST

/* Reciprocals out of range, and then a quotient that is only just within it. */
START_TEST(trsm_divides_by_tiny_and_huge_entries_on_the_gpu)
{
    enum { N = 40 };
    const double tiny = is_single(TYPE) ? 0x1p-140 : 0x1p-1060;
    const double huge = is_single(TYPE) ? 0x1p127 : 0x1p1023;
    const double cases[][2] = {{tiny, 3 * tiny}, {huge, 1.5 * huge}, {huge, 0.75}};
    yoke_set("devices", "gpu");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        double dividend = cases[i][0], divisor = cases[i][1], quotient = dividend / divisor;
        struct placed A = place(TYPE, YOKE_COL_MAJOR, with_diagonal(identity(N), divisor));
        struct placed B = place(TYPE, YOKE_COL_MAJOR, constant(N, 3, dividend));
        assert_succeeds(
            yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, A.matrix, B.matrix));
        assert_holds(B, constant(N, 3, quotient), 1.25 * quotient);
    }
}
END_TEST

SUITE(level3, EVERY_MODE, EACH_TYPE(gemm_matches_the_reference),
      EACH_TYPE(symm_and_hemm_match_the_reference), EACH_TYPE(syrk_and_herk_match_the_reference),
      EACH_TYPE(syr2k_and_her2k_match_the_reference), EACH_TYPE(trmm_matches_the_reference),
      EACH_TYPE(trsm_leaves_a_small_residual),
      TIMES_ON_A_GPU(trsm_halves_a_large_tile_on_the_gpu, 4),
      TIMES_ON_A_GPU(trsm_divides_by_tiny_and_huge_entries_on_the_gpu, 2));
