/* Products on the INT8 units, against sums in double-double. */
#include "../support/device_support.h"
#include "../support/residuals.h"

#include "codelets/tile/residues.h"
#include "runtime/cost/residue_cost.h"

#include <float.h>
#include <stdatomic.h>

enum { M = 37, N = 29, K = 300 };

static struct plain multiplied(yoke_type type, struct plain a, struct plain b)
{
    ck_assert_int_eq(yoke_set("arithmetic", "int8"), YOKE_OK);
    struct placed A = place(type, YOKE_COL_MAJOR, a), B = place(type, YOKE_ROW_MAJOR, b);
    struct placed C = place(type, YOKE_COL_MAJOR, constant(a.rows, b.cols, NOT_A_NUMBER));
    assert_succeeds(multiply(A.matrix, B.matrix, C.matrix));
    return contents(C);
}

static struct plain as_type(yoke_type type, struct plain a)
{
    return contents(place(type, YOKE_COL_MAJOR, a));
}

struct long_sum {
    double high, low;
};

static void add_product(struct long_sum *sum, double x, double y)
{
    const double product = fma(x, y, 0), total = sum->high + product, taken = total - sum->high;
    sum->low += (sum->high - (total - taken)) + (product - taken) + fma(x, y, -product);
    sum->high = total;
}

/* The worst, in units of u |A||B|. */
static double error_of(yoke_type type, struct plain a, struct plain b, struct plain c)
{
    double worst = 0;
    FOR_EACH (c, i, j) {
        struct long_sum re = {-creal(AT(c, i, j)), 0}, im = {-cimag(AT(c, i, j)), 0};
        double size = 0;
        for (int64_t k = 0; k < a.cols; k++) {
            const double complex x = AT(a, i, k), y = AT(b, k, j);
            add_product(&re, creal(x), creal(y));
            add_product(&re, -cimag(x), cimag(y));
            add_product(&im, creal(x), cimag(y));
            add_product(&im, cimag(x), creal(y));
            size += cabs(x) * cabs(y);
        }
        const double error = hypot(re.high + re.low, im.high + im.low);
        worst = error == 0 ? worst : isnan(error) ? INFINITY : fmax(worst, error / size);
    }
    return worst / (is_single(type) ? FLT_EPSILON / 2 : DBL_EPSILON / 2);
}

static bool took_int8(double before)
{
    return yoke_counter("int8_flops") > before;
}

START_TEST(every_variant_matches_the_reference)
{
    yoke_set("arithmetic", "int8");
    for (struct variant v = {0}; next_variant(&v);) {
        const yoke_trans transa = choose_trans(&v), transb = choose_trans(&v);
        const int64_t m = some_size(&v), n = some_size(&v), k = 40 + some_size(&v);
        struct plain a = random_plain(TYPE, m, k), b = random_plain(TYPE, k, n);
        const double complex alpha = some_scalar(TYPE),
                             beta = choose(&v, 2) ? some_scalar(TYPE) : 0;
        struct plain c = beta == 0 ? constant(m, n, NOT_A_NUMBER) : random_plain(TYPE, m, n);
        struct placed A = place_variant(&v, TYPE, op_of(transa, a)),
                      B = place_variant(&v, TYPE, op_of(transb, b));
        struct placed C = place_variant(&v, TYPE, c);
        assert_succeeds(yoke_gemm(transa, transb, alpha, A.matrix, B.matrix, beta, C.matrix));
        assert_holds(C, sum_of(alpha, product_of(a, b), beta, c), 8 * (double)k);
        give_back(A), give_back(B), give_back(C);
    }
    ck_assert(took_int8(0));
}
END_TEST

enum hardness {
    RANDOM_ENTRIES,
    SCALED_VECTORS,
    CANCELLING,
    ZERO_VECTORS,
    FIRST_REFUSED = ZERO_VECTORS + 1,
    OPPOSED_SCALES = FIRST_REFUSED,
    HUGE_MEETS_ZEROS,
    DECAYING,
    TRIANGULAR,
    BANDED,
    HARDNESSES
};

static void harden(enum hardness kind, yoke_type type, struct plain *a, struct plain *b)
{
    const int binades = is_single(type) ? 25 : 300;
    FOR_EACH (*a, i, k) {
        const int64_t apart = llabs(k - i * K / M);
        double complex *x = &AT(*a, i, k);
        *x = kind == SCALED_VECTORS        ? *x * ldexp(1, (int)(binades * (2 * i - M) / M))
             : kind == CANCELLING && k % 2 ? -AT(*a, i, k - 1) * (k == 1 ? 0.999 : 1)
             : (kind == ZERO_VECTORS && i % 3 == 0) || (kind == TRIANGULAR && k < i * K / M) ||
                     (kind == BANDED && apart > 3)
                 ? 0
             : kind == OPPOSED_SCALES             ? *x * ldexp(1, (int)(binades * (2 * k - K) / K))
             : kind == HUGE_MEETS_ZEROS && k == 7 ? ldexp(1, binades)
             : kind == DECAYING                   ? *x * exp2(-(double)(binades * apart) / K)
                                                  : *x;
    }
    FOR_EACH (*b, k, j) {
        const int64_t apart = llabs(k - j * K / N);
        double complex *x = &AT(*b, k, j);
        *x = kind == SCALED_VECTORS        ? *x * ldexp(1, (int)(binades * (N - 2 * j) / N))
             : kind == CANCELLING && k % 2 ? AT(*b, k - 1, j)
             : (kind == ZERO_VECTORS && j % 4 == 0) || (kind == HUGE_MEETS_ZEROS && k == 7) ||
                     (kind == TRIANGULAR && k > j * K / N)
                 ? 0
             : kind == OPPOSED_SCALES ? *x * ldexp(1, (int)(binades * (K - 2 * k) / K))
             : kind == DECAYING       ? *x * exp2(-(double)(binades * apart) / K)
                                      : *x;
    }
    *a = as_type(type, *a);
    *b = as_type(type, *b);
}

static double error_on(enum hardness kind, yoke_type type)
{
    struct plain a = random_plain(type, M, K), b = random_plain(type, K, N);
    harden(kind, type, &a, &b);
    return error_of(type, a, b, multiplied(type, a, b));
}

START_TEST(hard_products_keep_the_bound)
{
    for (enum hardness kind = 0; kind < HARDNESSES; kind++) {
        const double before = yoke_counter("int8_flops"), error = error_on(kind, TYPE);
        ck_assert_msg(error <= (took_int8(before) ? sqrt(K) : K), "kind %d: %g", kind, error);
        ck_assert_msg(took_int8(before) || kind >= FIRST_REFUSED, "kind %d", kind);
    }
}
END_TEST

/* As on a card with weak FP64. */
START_TEST(more_moduli_take_more_matrices)
{
    const yoke_type type = _i ? YOKE_CF64 : YOKE_F64;
    struct plain a = random_plain(type, M, K), b = random_plain(type, K, N);
    FOR_EACH (a, i, k)
        AT(a, i, k) *= k % 2 ? 1 : _i ? 0.02 : 0.1;
    FOR_EACH (b, k, j)
        AT(b, k, j) *= k % 2 ? _i ? 0.02 : 0.1 : 1;
    for (int has_more = 0; has_more < 2; has_more++) {
        residue_trials.spare_moduli = has_more;
        const double error = error_of(type, a, b, multiplied(type, a, b));
        ck_assert_int_eq(took_int8(0), has_more);
        ck_assert_double_le(error, has_more ? sqrt(K) : K);
    }
    for (enum hardness kind = 0; kind < FIRST_REFUSED; kind++)
        ck_assert_double_le(error_on(kind, type), sqrt(K));
}
END_TEST

START_TEST(without_the_guard_they_do_not)
{
    residues_are_unguarded = true;
    for (enum hardness kind = OPPOSED_SCALES; kind <= DECAYING; kind++)
        ck_assert_msg(error_on(kind, TYPE) > K, "kind %d", kind);
}
END_TEST

/* The entries of the first are all of one size, which a bound on the error alone would accept. */
START_TEST(selections_and_integers_are_exact)
{
    struct plain selection = constant(K, N, 0),
                 level = sum_of(0.25, random_plain(TYPE, M, K), 1, constant(M, K, 1.5));
    struct plain graded = random_plain(TYPE, M, K);
    for (int64_t j = 0; j < N; j++)
        AT(selection, 7 * j % K, j) = 1;
    FOR_EACH (graded, i, k)
        AT(graded, i, k) *= ldexp(1, -(int)k / 4);
    level = as_type(TYPE, level);
    assert_close(TYPE, multiplied(TYPE, level, selection), product_of(level, selection), 0);
    assert_close(TYPE, multiplied(TYPE, identity(M), graded), graded, 0);
    for (int bits = 1; bits < (is_single(TYPE) ? 15 : 44); bits++) {
        struct plain a = constant(M, K, 0), b = constant(K, N, 0);
        FOR_EACH (a, i, k)
            AT(a, i, k) =
                rint(ldexp((double)random_below(1 << 30), bits - 30)) + (double)random_below(2);
        FOR_EACH (b, k, j)
            AT(b, k, j) = (double)random_below(3) - 1;
        assert_close(TYPE, multiplied(TYPE, a, b), product_of(a, b), 0);
    }
    ck_assert(took_int8(0));
}
END_TEST

START_TEST(the_ends_of_the_range_go_to_the_fp_units)
{
    const double huge = is_single(TYPE) ? 1e30 : 1e200, tiny = is_single(TYPE) ? 1e-21 : 1e-158;
    const struct plain a = random_plain(TYPE, M, K), b = random_plain(TYPE, K, N);
    const struct plain cases[][2] = {{with_entry(a, 3, 4, NAN), b},
                                     {constant(M, K, 0), with_entry(b, 4, 3, INFINITY)},
                                     {constant(M, K, huge), constant(K, N, huge)},
                                     {sum_of(tiny, a, 0, a), sum_of(tiny, b, 0, b)}};
    yoke_set("profile", "1");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const struct plain c = multiplied(TYPE, cases[i][0], cases[i][1]);
        ck_assert(!took_int8(0));
        ck_assert(i < 3 ? !isfinite(creal(AT(c, 3, 3))) : AT(c, 3, 3) != 0);
    }
    yoke_set("profile", "0");
    ck_assert(strstr(yoke_profile(), "since they had NaN") &&
              strstr(yoke_profile(), "near overflow"));
}
END_TEST

/* Orders and tiles that make several slabs, with ragged ends. */
START_TEST(other_routines_take_them_too)
{
    enum { ORDER = 131, WIDE = 150 };
    yoke_set("arithmetic", "int8");
    set_tile(12);
    const yoke_layout layout = _i % 2 ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR;
    const struct plain x = random_plain(TYPE, ORDER, WIDE), a = positive_definite(TYPE, ORDER);
    const struct plain general = random_plain(TYPE, ORDER, ORDER),
                       y = random_plain(TYPE, ORDER, WIDE);
    for (int routine = 0; routine < 5; routine++) {
        const double before = yoke_counter("int8_flops");
        const struct plain given = routine == 4 ? general : a;
        struct placed A = place(TYPE, layout, routine == 4 ? given : only(YOKE_UPPER, a));
        struct placed X = place(TYPE, layout, x), Y = place(TYPE, YOKE_COL_MAJOR, y);
        if (routine == 0) {
            assert_succeeds(yoke_hemm(YOKE_LEFT, YOKE_UPPER, 1, A.matrix, X.matrix, 0, Y.matrix));
            assert_product(TYPE, a, x, contents(Y));
        } else if (routine < 3) {
            const double complex alpha = some_scalar(routine == 1 ? YOKE_F64 : TYPE);
            assert_succeeds(routine == 1
                                ? yoke_herk(YOKE_UPPER, YOKE_NO_TRANS, alpha, X.matrix, 0, A.matrix)
                                : yoke_her2k(YOKE_UPPER, YOKE_NO_TRANS, alpha, X.matrix, Y.matrix,
                                             0, A.matrix));
            const struct plain term = product_of(x, op_of(YOKE_CONJ_TRANS, routine == 1 ? x : y));
            assert_holds(A,
                         only(YOKE_UPPER, sum_of(alpha, term, routine == 1 ? 0 : conj(alpha),
                                                 op_of(YOKE_CONJ_TRANS, term))),
                         16 * WIDE);
        } else {
            assert_succeeds(routine == 3
                                ? yoke_posv(YOKE_UPPER, A.matrix, X.matrix)
                                : yoke_gesv(A.matrix, yoke_new(YOKE_I32, ORDER, 1), X.matrix));
            assert_product(TYPE, given, contents(X), x);
        }
        ck_assert_msg(took_int8(before), "routine %d", routine);
    }
}
END_TEST

START_TEST(so_do_qr_and_the_eigensolver)
{
    enum { ORDER = 90 };
    yoke_set("arithmetic", "int8");
    yoke_set("eigensolver", "tiled");
    set_tile(12);
    const struct plain a = random_plain(TYPE, ORDER + 30, ORDER),
                       h = positive_definite(TYPE, ORDER);
    struct placed A = place_copy(TYPE, a), H = place_copy(TYPE, h),
                  W = place_output(real_type(TYPE), ORDER, 1);
    yoke_matrix *tau = yoke_new(TYPE, ORDER, 1);
    assert_succeeds(yoke_geqrf(A.matrix, tau));
    ck_assert(took_int8(0));
    const struct plain r = triangle_of(YOKE_UPPER, rectangle_of(contents(A), 0, 0, ORDER, ORDER));
    assert_succeeds(yoke_orgqr(A.matrix, tau));
    assert_orthonormal(TYPE, contents(A));
    assert_product(TYPE, contents(A), r, a);

    const double before = yoke_counter("int8_flops");
    assert_succeeds(yoke_heev(YOKE_VECTORS, YOKE_LOWER, H.matrix, W.matrix));
    ck_assert(took_int8(before));
    assert_orthonormal(TYPE, contents(H));
    assert_product(TYPE, times_diagonal(contents(H), contents(W)), adjoint_of(contents(H)), h);
}
END_TEST

/* The cap holds about a dozen panels, and half of the operands. */
START_TEST(they_work_under_a_cap)
{
    enum { TILE = 32, ORDER = 20 * TILE - 5 };
    stop_posing(); /* device memory is never evicted */
    cap_the_gpus(_i ? 160 : 330, YOKE_F64);
    set_tile(TILE);
    yoke_set("arithmetic", "int8");
    const struct plain x = random_plain(YOKE_F64, ORDER, 3),
                       b = random_plain(YOKE_F64, ORDER, ORDER),
                       a = with_diagonal(sum_of(1, b, 1, adjoint_of(b)), ORDER);
    struct placed A = place_f64(a), B = place_f64(b), C = place_output(YOKE_F64, ORDER, ORDER);
    assert_succeeds(_i ? yoke_potrf(YOKE_LOWER, A.matrix) : multiply(A.matrix, B.matrix, C.matrix));
    const struct plain l = triangle_of(YOKE_LOWER, contents(A));
    if (_i)
        assert_product(YOKE_F64, l, product_of(adjoint_of(l), x), product_of(a, x));
    else
        assert_product(YOKE_F64, contents(C), x, product_of(a, product_of(b, x)));
    ck_assert(took_int8(0));
    ck_assert_double_gt(yoke_counter("evicted_bytes"), 0);
    /* No residues come back. */
    ck_assert_double_le(yoke_counter("downloaded_bytes"),
                        8.0 * ORDER * ORDER * divide_up(ORDER, 4L * TILE) * 1.1);
}
END_TEST

/* Under a cap with room for one call's panels at a time. */
START_TEST(many_calls_take_turns)
{
    enum { CALLS = 6, ORDER = 128 };
    yoke_set("reproducible", "1"); /* or the later ones might take the FP units */
    cap_the_gpus(190, YOKE_F64);
    set_tile(32);
    yoke_set("arithmetic", "int8");
    const struct plain a = random_plain(YOKE_F64, ORDER, ORDER), square = product_of(a, a);
    struct placed A = place_f64(a), C[CALLS];
    yoke_future *calls[CALLS];
    for (int i = 0; i < CALLS; i++)
        calls[i] =
            multiply(A.matrix, A.matrix, (C[i] = place_output(YOKE_F64, ORDER, ORDER)).matrix);
    for (int i = 0; i < CALLS; i++) {
        assert_succeeds(calls[i]);
        assert_holds(C[i], square, ORDER);
    }
    ck_assert_double_eq(yoke_counter("int8_flops"), CALLS * 2.0 * ORDER * ORDER * ORDER);
}
END_TEST

/* Only its first rows are hard. Beside the cores, the first block decides. */
START_TEST(by_default_a_call_gives_up_on_refusals_unless_reproducible)
{
    enum { ROWS = 320 };
    const bool is_reproducible = _i == 1;
    yoke_set("reproducible", is_reproducible ? "1" : "0");
    (_i == 2 ? level_the_devices : favour_the_gpus)();
    residue_trials.always_pay = true;
    set_tile(16);
    struct plain a = random_plain(YOKE_F64, ROWS, 64), b = random_plain(YOKE_F64, 64, ROWS);
    FOR_EACH (a, i, k)
        AT(a, i, k) *= i < ROWS / 2 && k > 0 ? 1e-30 : 1;
    FOR_EACH (b, k, j)
        AT(b, k, j) *= k == 0 && j < ROWS / 2 ? 0 : 1;
    struct placed C = place_output(YOKE_F64, ROWS, ROWS);
    assert_succeeds(multiply(place_f64(a).matrix, place_f64(b).matrix, C.matrix));
    ck_assert_double_le(error_of(YOKE_F64, a, b, contents(C)), 64);
    const double share = yoke_counter("int8_flops") / (2.0 * ROWS * ROWS * 64);
    ck_assert_msg(is_reproducible ? share >= 0.5 : share < 0.25, "%g", share);
}
END_TEST

START_TEST(by_default_the_cores_never_take_them)
{
    yoke_set("devices", "cpu");
    residue_trials.always_pay = true;
    const struct plain a = random_plain(YOKE_F64, M, K), b = random_plain(YOKE_F64, K, N);
    struct placed C = place_output(YOKE_F64, M, N);
    assert_succeeds(multiply(place_f64(a).matrix, place_f64(b).matrix, C.matrix));
    assert_product(YOKE_F64, a, b, contents(C));
    ck_assert(!took_int8(0));
}
END_TEST

START_TEST(native_turns_them_off)
{
    struct plain a = random_plain(YOKE_F64, M, K), b = random_plain(YOKE_F64, K, N);
    yoke_set_local("arithmetic", "native");
    ck_assert_double_le(error_of(YOKE_F64, a, b, multiplied(YOKE_F64, a, b)), K);
    ck_assert(!took_int8(0));
}
END_TEST

SUITE(residues, IN_PLACE_MODE, EACH_TYPE(every_variant_matches_the_reference),
      EACH_TYPE(hard_products_keep_the_bound), EACH_TYPE(without_the_guard_they_do_not),
      EACH_TYPE(selections_and_integers_are_exact),
      EACH_TYPE(the_ends_of_the_range_go_to_the_fp_units), EACH_TYPE(other_routines_take_them_too),
      TIMES(more_moduli_take_more_matrices, 2), EACH_TYPE(so_do_qr_and_the_eigensolver),
      WITH_DEVICE_MEMORY(they_work_under_a_cap, 2), WITH_DEVICE_MEMORY(many_calls_take_turns, 1),
      WITH_DEVICE_MEMORY(by_default_a_call_gives_up_on_refusals_unless_reproducible, 3),
      ONCE(by_default_the_cores_never_take_them), ONCE(native_turns_them_off));
