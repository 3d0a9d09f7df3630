/* Each routine against ScaLAPACK, in every variant. */
#include "cases.h"

#include "cli/bench/ranks/scalapack.h"
#include "runtime/base/types.h"

#include <stdlib.h>

static yoke_matrix *add_operand(int rows, int cols, enum filling filling, bool is_factored)
{
    struct layout layout = t.setting->layouts[t.count];
    t.yoke[t.count] = distribute(t.type, rows, cols, layout, filling, t.count);
    if (is_factored && !t.setting->suits_scalapack)
        layout = (struct layout){.mb = 4, .nb = 4};
    t.other[t.count] = distribute(t.type, rows, cols, layout, filling, t.count);
    return t.yoke[t.count++].matrix;
}

static yoke_matrix *add_input(yoke_trans trans, int rows, int cols)
{
    bool plain = trans == YOKE_NO_TRANS;
    return add_operand(plain ? rows : cols, plain ? cols : rows, NOISE, false);
}

union scalar {
    float complex in_single;
    double complex in_double;
};

static union scalar *in_type(union scalar *place, yoke_scalar value)
{
    if (is_single(t.type))
        place->in_single = (float complex)value;
    else
        place->in_double = value;
    return place;
}

#define ALPHA in_type(&(union scalar){0}, t.alpha)
#define BETA in_type(&(union scalar){0}, t.beta)
#define MATRIX(i) t.other[i].data, &t.other[i].ia, &t.other[i].ja, t.other[i].descriptor
#define SIDE &"LR"[side - YOKE_LEFT]
#define UPLO &"UL"[uplo - YOKE_UPPER]
#define TRANS(trans) &"NTC"[(trans)-YOKE_NO_TRANS]
#define ONE_LETTER (size_t)1

static scalapack_routine *scalapack(const char *name)
{
    return scalapack_find(t.type, name);
}

static void gemm_matches(void)
{
    while (next_case("gemm", 9)) {
        yoke_trans ta = YOKE_NO_TRANS + choose(3), tb = YOKE_NO_TRANS + choose(3);
        const int m = t.setting->m, n = t.setting->n, k = t.setting->k;
        yoke_matrix *A = add_input(ta, m, k), *B = add_input(tb, k, n);
        yoke_future *done =
            yoke_gemm(ta, tb, t.alpha, A, B, t.beta, add_operand(m, n, NOISE, false));
        /* Its messages cross Yoke's. */
        scalapack("gemm")(TRANS(ta), TRANS(tb), &m, &n, &k, ALPHA, MATRIX(0), MATRIX(1), BETA,
                          MATRIX(2));
        check_succeeds(done);
    }
}

static void symm_and_hemm_match(void)
{
    while (next_case("symm", 8)) {
        yoke_side side = YOKE_LEFT + choose(2);
        yoke_uplo uplo = YOKE_UPPER + choose(2);
        bool hermitian = choose(2);
        const int m = t.setting->m, n = t.setting->n, order = side == YOKE_LEFT ? m : n;
        yoke_matrix *A = add_operand(order, order, NOISE, false),
                    *B = add_operand(m, n, NOISE, false);
        check_succeeds((hermitian ? yoke_hemm : yoke_symm)(side, uplo, t.alpha, A, B, t.beta,
                                                           add_operand(m, n, NOISE, false)));
        scalapack(hermitian && is_complex(t.type) ? "hemm" : "symm")(
            SIDE, UPLO, &m, &n, ALPHA, MATRIX(0), MATRIX(1), BETA, MATRIX(2));
    }
}

static void rank_updates_match(void)
{
    while (next_case("rank update", 16)) {
        yoke_uplo uplo = YOKE_UPPER + choose(2);
        bool mirrored = choose(2), twofold = choose(2), hermitian = choose(2) && is_complex(t.type);
        yoke_trans trans = !mirrored ? YOKE_NO_TRANS : hermitian ? YOKE_CONJ_TRANS : YOKE_TRANS;
        const int n = t.setting->n, k = t.setting->k;
        yoke_matrix *A = add_input(trans, n, k), *B = twofold ? add_input(trans, n, k) : NULL;
        yoke_matrix *C = add_operand(n, n, DEFINITE, false);
        if (twofold) {
            check_succeeds(
                (hermitian ? yoke_her2k : yoke_syr2k)(uplo, trans, t.alpha, A, B, t.beta, C));
            scalapack(hermitian ? "her2k" : "syr2k")(UPLO, TRANS(trans), &n, &k, ALPHA, MATRIX(0),
                                                     MATRIX(1), BETA, MATRIX(2));
        } else {
            t.alpha = hermitian ? creal(t.alpha) : t.alpha;
            check_succeeds((hermitian ? yoke_herk : yoke_syrk)(uplo, trans, t.alpha, A, t.beta, C));
            scalapack(hermitian ? "herk" : "syrk")(UPLO, TRANS(trans), &n, &k, ALPHA, MATRIX(0),
                                                   BETA, MATRIX(1));
        }
    }
}

static void trmm_and_trsm_match(void)
{
    while (next_case("triangular", 48)) {
        yoke_trans trans = YOKE_NO_TRANS + choose(3);
        yoke_side side = YOKE_LEFT + choose(2);
        yoke_uplo uplo = YOKE_UPPER + choose(2);
        bool solves = choose(2), unit = choose(2);
        const int m = t.setting->m, n = t.setting->n, order = side == YOKE_LEFT ? m : n;
        yoke_matrix *A = add_operand(order, order, DEFINITE, false);
        check_succeeds((solves ? yoke_trsm : yoke_trmm)(side, uplo, trans,
                                                        unit ? YOKE_UNIT : YOKE_NON_UNIT, t.alpha,
                                                        A, add_operand(m, n, NOISE, false)));
        scalapack(solves ? "trsm" : "trmm")(SIDE, UPLO, TRANS(trans), unit ? "U" : "N", &m, &n,
                                            ALPHA, MATRIX(0), MATRIX(1));
    }
}

static void cholesky_matches(void)
{
    while (next_case("cholesky", 4)) {
        yoke_uplo uplo = YOKE_UPPER + choose(2);
        const int n = t.setting->m, k = t.setting->k;
        yoke_matrix *A = add_operand(n, n, DEFINITE, true), *B = add_operand(n, k, NOISE, true);
        bool in_one_call = choose(2);
        if (!in_one_call)
            yoke_release(yoke_potrf(uplo, A));
        check_succeeds((in_one_call ? yoke_posv : yoke_potrs)(uplo, A, B));
        int info;
        scalapack("posv")(UPLO, &n, &k, MATRIX(0), MATRIX(1), &info, ONE_LETTER);
        check(info == 0);
    }
}

static void check_pivots(void)
{
    const int *layout = t.yoke[0].descriptor;
    int64_t count =
        yoke_mpi_local_rows(world.grid, smaller(layout[M], layout[N]), layout[MB], layout[RSRC]);
    for (int i = 0; t.setting->suits_scalapack && i < count; i++)
        check_that(t.yoke[0].ipiv[i] == t.other[0].ipiv[i], "pivot %d here is %d, not %d", i,
                   t.yoke[0].ipiv[i], t.other[0].ipiv[i]);
}

static void getrf_matches_tall_and_wide(void)
{
    while (next_case("getrf", 2)) {
        bool flipped = choose(2);
        const int m = flipped ? t.setting->k : t.setting->m,
                  n = flipped ? t.setting->m : t.setting->k;
        yoke_matrix *A = add_operand(m, n, SHUFFLED, true);
        wrap_pivots(&t.yoke[0]);
        check_succeeds(yoke_getrf(A, t.yoke[0].pivots));
        int info;
        scalapack("getrf")(&m, &n, MATRIX(0), t.other[0].ipiv, &info);
        check(info == 0);
        check_pivots();
    }
}

/* P A = L U, with no large entry in L. It swaps the rows of `before`. */
static void check_factors(struct distributed a, double complex *before)
{
    const int m = a.rows, n = a.cols;
    double complex *after = gathered(a);
    for (int k = 0; k < n; k++) {
        const int other = pivot_at(a, k) - 1;
        check(other >= k && other < m);
        for (int j = 0; j < n && !world.failed; j++) {
            const double complex held = before[k + j * m];
            before[k + j * m] = before[other + j * m];
            before[other + j * m] = held;
        }
    }
    for (int at = 0; at < m * n; at++) {
        const int i = at % m, j = at / m;
        double complex rest = before[at] - (i <= j ? after[at] : 0);
        for (int k = 0; k <= j && k < i; k++)
            rest -= after[i + k * m] * after[k + j * m];
        check(cabs(rest) < 10 * n * epsilon_of(t.type) && (i <= j || cabs(after[at]) < 8));
    }
    free(after);
}

/* Three grid rows or more take a tournament, whose pivots are not ScaLAPACK's. */
static void lu_of_noise_is_stable(void)
{
    while (next_long_case("noisy lu", 12)) {
        const int m = 4 * t.setting->m + 40, n = t.setting->k, way = choose(3);
        struct distributed a = distribute(t.type, m, n, t.setting->layouts[0], NOISE, 0);
        for (int i = 0; i < m; i++)
            if (way == 1 ? i % 7 > 0 : way == 2)
                set_entry(a, i, n / 2, 0);
        double complex *before = gathered(a);
        wrap_pivots(&a);
        check_ends(yoke_getrf(a.matrix, a.pivots), way == 2 ? YOKE_SINGULAR : YOKE_OK,
                   way == 2 ? n / 2 + 1 : 0, "");
        check_factors(a, before);
        free(before);
        give_back(a, way == 2 ? YOKE_SINGULAR : YOKE_OK);
    }
}

/* In a tournament, row 4 makes row 2 the second pivot, which moves row 1 to the zero pivot's place.
 * But a later row of that rank is half of row 1, so that must stay among the candidates. */
static void lu_goes_on_past_a_zero_pivot(void)
{
    const int m = 8 * world.rows + 8, n = 4;
    static const double rows[][4] = {{1}, {0, 2, 0, 1}, {1, 1}, {0}, {2, -8}};
    t.type = YOKE_F64;
    struct distributed a = distribute(t.type, m, n, (struct layout){.mb = n, .nb = n}, NOISE, 0);
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            set_entry(a, i, j,
                      i < COUNT_OF(rows)        ? rows[i][j]
                      : i == n * world.rows + 1 ? rows[1][j] / 2
                                                : 0);
    double complex *before = gathered(a);
    wrap_pivots(&a);
    check_ends(yoke_getrf(a.matrix, a.pivots), YOKE_SINGULAR, 3, "entry 3");
    check_factors(a, before);
    free(before);
    give_back(a, YOKE_SINGULAR);
}

static void lu_solves_match(void)
{
    while (next_case("lu", 4)) {
        int way = choose(4);
        yoke_trans trans = YOKE_NO_TRANS + way % 3;
        const int n = t.setting->m, k = t.setting->k;
        yoke_matrix *A = add_operand(n, n, SHUFFLED, true), *B = add_operand(n, k, NOISE, true);
        wrap_pivots(&t.yoke[0]);
        yoke_matrix *pivots = t.yoke[0].pivots;
        if (way < 3)
            yoke_release(yoke_getrf(A, pivots));
        check_succeeds(way < 3 ? yoke_getrs(trans, A, pivots, B) : yoke_gesv(A, pivots, B));
        int info;
        scalapack("getrf")(&n, &n, MATRIX(0), t.other[0].ipiv, &info);
        scalapack("getrs")(TRANS(trans), &n, &k, MATRIX(0), t.other[0].ipiv, MATRIX(1), &info,
                           ONE_LETTER);
        check(info == 0);
        check_pivots();
    }
}

static void getrs_takes_scalapacks_factors(void)
{
    while (next_case("getrs", 1)) {
        t.setting = t.setting->suits_scalapack ? t.setting : settings;
        const int n = t.setting->m, k = t.setting->k;
        yoke_matrix *A = add_operand(n, n, NOISE, true), *B = add_operand(n, k, NOISE, true);
        struct distributed *a = &t.yoke[0];
        int info;
        scalapack("getrf")(&n, &n, a->data, &a->ia, &a->ja, a->descriptor, a->ipiv, &info);
        scalapack("gesv")(&n, &k, MATRIX(0), t.other[0].ipiv, MATRIX(1), &info);
        wrap_pivots(a);
        check_succeeds(yoke_getrs(YOKE_NO_TRANS, A, a->pivots, B));
    }
}

/* A blocked update within one matrix, and a product with itself. */
static void operands_may_share_a_matrix(void)
{
    while (next_case("shared", 1)) {
        const int n = t.setting->m, k = n / 3, rest = n - k;
        yoke_matrix *A = add_operand(n, n, NOISE, false), *left = yoke_view(A, k, 0, rest, k);
        yoke_matrix *corner = yoke_view(A, k, k, rest, rest);
        check_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, t.alpha, left, left, t.beta, corner));
        const struct distributed *a = &t.other[0];
        const int below = a->ia + k, right = a->ja + k;
        scalapack("gemm")("N", "T", &rest, &rest, &k, ALPHA, a->data, &below, &a->ja, a->descriptor,
                          a->data, &below, &a->ja, a->descriptor, BETA, a->data, &below, &right,
                          a->descriptor);
        yoke_unwrap(left);
        yoke_unwrap(corner);
    }
}

const struct test number_tests[] = {TEST(gemm_matches, 1, true),
                                    TEST(symm_and_hemm_match, 1, true),
                                    TEST(rank_updates_match, 1, true),
                                    TEST(trmm_and_trsm_match, 1, true),
                                    TEST(cholesky_matches, 1, true),
                                    TEST(getrf_matches_tall_and_wide, 1, true),
                                    TEST(lu_of_noise_is_stable, 1, false),
                                    TEST(lu_goes_on_past_a_zero_pivot, 1, false),
                                    TEST(lu_solves_match, 1, true),
                                    TEST(getrs_takes_scalapacks_factors, 1, true),
                                    TEST(operands_may_share_a_matrix, 1, true),
                                    {0}};
