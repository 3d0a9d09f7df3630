/* Triangular systems, condition numbers and nonsymmetric eigenvalues through the drop-in. */
#include "../support/dropin_support.h"

enum { N = 11, WORK = 4000 };

#define WORKSPACE lasting(WORK * sizeof(double complex))

START_TEST(trtrs_solves_or_gives_the_first_zero)
{
    hand_everything_over();
    struct plain a = triangle_of(YOKE_UPPER, positive_definite(TYPE, N)),
                 b = random_plain(TYPE, N, 3);
    struct placed A = in_columns(TYPE, only(YOKE_UPPER, a)), B = in_columns(TYPE, b);
    int64_t info = 1;
    BLAS(TYPE, trtrs, "u", "C", "n", INT(N), INT(3), WITH_LD(A), WITH_LD(B), &info);
    ck_assert(written(info) == 0 && engine_answered());
    assert_solves(TYPE, adjoint_of(a), contents(B), b);

    overwrite(A, with_entry(a, 6, 6, 0));
    overwrite(B, b);
    BLAS(TYPE, trtrs, "U", "N", "N", INT(N), INT(3), WITH_LD(A), WITH_LD(B), &info);
    ck_assert(written(info) == 7 && engine_answered());
    assert_holds(B, b, 0);
}
END_TEST

START_TEST(trtrs_finds_a_zero_even_with_no_right_hand_side)
{
    hand_everything_over();
    struct placed A = in_columns(YOKE_F32, with_entry(identity(N), 6, 6, 0));
    int64_t info = 0;
    BLAS(YOKE_F32, trtrs, "U", "N", "N", INT(N), INT(0), WITH_LD(A), WORKSPACE, INT(N), &info);
    ck_assert_int_eq(written(info), 7);
}
END_TEST

START_TEST(lauum_keeps_to_its_triangle)
{
    hand_everything_over();
    struct plain u = triangle_of(YOKE_UPPER, positive_definite(TYPE, N));
    struct placed A = in_columns(TYPE, only(YOKE_UPPER, u));
    int64_t info = 1;
    BLAS(TYPE, lauum, "U", INT(N), WITH_LD(A), &info);
    ck_assert(written(info) == 0 && engine_answered());
    struct plain expected = product_of(u, adjoint_of(u));
    assert_holds(A, only(YOKE_UPPER, expected), N * norm_of(YOKE_MAX_NORM, expected));
}
END_TEST

/* The inverse of I - e1 (0, 1, 1, ...) has ones in its first row. */
START_TEST(each_norm_has_its_own_condition_number)
{
    static const struct {
        const char *letter;
        double of_inverse;
    } norms[] = {{"1", 2}, {"o", 2}, {"I", N}};
    hand_everything_over();
    struct plain a = with_rectangle(identity(N), 0, 1, constant(1, N - 1, -1));
    struct placed A = in_columns(TYPE, a), rcond = in_columns(real_type(TYPE), constant(1, 1, 9));
    const void *anorm = scalar(real_type(TYPE), 4);
    for (int i = 0; i < COUNT_OF(norms); i++) {
        int64_t info = 1;
        BLAS(TYPE, gecon, norms[i].letter, INT(N), WITH_LD(A), anorm, first_of(rcond), WORKSPACE,
             WORKSPACE, &info);
        ck_assert(written(info) == 0 && engine_answered());
        assert_holds(rcond, constant(1, 1, 0.25 / norms[i].of_inverse), 4);
        info = 1;
        BLAS(TYPE, trcon, norms[i].letter, "U", "U", INT(N), WITH_LD(A), first_of(rcond), WORKSPACE,
             WORKSPACE, &info);
        ck_assert(written(info) == 0 && engine_answered());
        assert_holds(rcond, constant(1, 1, pow(norms[i].of_inverse, -2)), 4);
    }
    int64_t info = 1;
    BLAS(TYPE, pocon, "U", INT(N), WITH_LD(A), anorm, first_of(rcond), WORKSPACE, WORKSPACE, &info);
    ck_assert(written(info) == 0 && engine_answered());
    assert_holds(rcond, constant(1, 1, 0.25 / (2 * N - 1)), 4);
}
END_TEST

struct expert_answer {
    int first, last;
    struct plain values, vectors, scale, norm, conditions, schur;
};

/* A real matrix's values come as two columns. */
static struct expert_answer call_geevx(yoke_type type, const char *balancing, const char *sense,
                                       struct plain a)
{
    const yoke_type real = real_type(type);
    struct placed A = in_columns(type, a), V = in_columns(type, constant(N, N, 7));
    struct placed W = in_columns(type, constant(N, 1, 7)), WI = in_columns(type, constant(N, 1, 0));
    struct placed scale = in_columns(real, constant(N, 1, 7)),
                  norm = in_columns(real, constant(1, 1, 7));
    struct placed conditions = in_columns(real, constant(N, 1, -1));
    int64_t first = 0, last = 0, info = 99;
#define JOBS balancing, "N", "V", sense, INT(N), WITH_LD(A), first_of(W)
#define REST                                                                                       \
    NULL, INT(1), WITH_LD(V), &first, &last, first_of(scale), first_of(norm), WORKSPACE,           \
        first_of(conditions), WORKSPACE, INT(WORK), WORKSPACE, &info, 1L, 1L, 1L, 1L
    if (is_complex(type))
        BLAS(type, geevx, JOBS, REST);
    else
        BLAS(type, geevx, JOBS, first_of(WI), REST);
    ck_assert_int_eq(written(info), 0);
    return (struct expert_answer){
        written(first),       written(last),   sum_of(1, contents(W), I, contents(WI)),
        contents(V),          contents(scale), contents(norm),
        contents(conditions), contents(A)};
}

/* Two Schur forms with their values in one order differ by a unitary matrix with the same blocks.
 * So the blocks of each have the same norms. */
static double norm_of_block(const struct expert_answer *x, bool has_pairs, int64_t i, int64_t j)
{
    const int64_t rows = 1 + (has_pairs && cimag(AT(x->values, i, 0)) > 0);
    const int64_t cols = 1 + (has_pairs && cimag(AT(x->values, j, 0)) > 0);
    return norm_of(YOKE_FROBENIUS_NORM, rectangle_of(x->schur, i, j, rows, cols));
}

static void assert_same_schur_form(const struct expert_answer *found,
                                   const struct expert_answer *own, bool has_pairs)
{
    const struct plain t = found->schur;
    FOR_EACH (t, i, j) {
        const double complex value = AT(found->values, j, 0);
        const bool starts_pair = has_pairs && cimag(value) > 0;
        if (i == j)
            ck_assert(AT(t, j, j) == (has_pairs ? creal(value) : value));
        else if (i == j + 1 && starts_pair)
            ck_assert(cabs(AT(t, i, j) * AT(t, j, i) / pow(cimag(value), 2) + 1) < 1e-5);
        else if (i > j)
            ck_assert(AT(t, i, j) == 0);
        if (!has_pairs || (cimag(value) >= 0 && cimag(AT(found->values, i, 0)) >= 0))
            ck_assert_double_eq_tol(norm_of_block(found, has_pairs, i, j),
                                    norm_of_block(own, has_pairs, i, j),
                                    1e-4 * creal(AT(own->norm, 0, 0)));
    }
}

/* A Jordan block's vectors are all alike, and hold no Schur form. */
START_TEST(geevx_gives_the_schur_form_of_a_defective_matrix_too)
{
    const yoke_type type = _i ? YOKE_CF32 : YOKE_F32;
    hand_everything_over();
    struct plain jordan = constant(N, N, 0), v = random_plain(type, N, 1);
    for (int64_t j = 1; j < N; j++)
        AT(jordan, j - 1, j) = 1;
    const struct plain mirror = sum_of(1, identity(N), -2 / pow(norm_of(YOKE_FROBENIUS_NORM, v), 2),
                                       product_of(v, adjoint_of(v)));
    const struct plain a = product_of(mirror, product_of(jordan, mirror));
    const struct expert_answer found = call_geevx(type, "B", "N", a);
    const struct expert_answer own = call_geevx(type, "B", "V", a);
    assert_same_schur_form(&found, &found, !_i);
    ck_assert_double_eq_tol(norm_of(YOKE_FROBENIUS_NORM, found.schur),
                            norm_of(YOKE_FROBENIUS_NORM, own.schur), 1e-4);
}
END_TEST

/* With condition numbers, the program's LAPACK answers. These types are sure to have one. */
START_TEST(geevx_balances_as_lapack_does_and_forwards_the_rest)
{
    const yoke_type type = _i ? YOKE_CF32 : YOKE_F32;
    hand_everything_over();
    struct plain a = random_plain(type, N, N);
    FOR_EACH (a, i, j)
        AT(a, i, j) *= i != j && (i == 2 || j == 5) ? 0 : ldexp(1, (int)(i - j));
    const struct expert_answer found = call_geevx(type, "B", "N", a);
    ck_assert(engine_answered());
    const struct expert_answer own = call_geevx(type, "B", "V", a);
    ck_assert(creal(AT(own.conditions, 0, 0)) > 0 && own.first == 2 && own.last == N - 1);
    ck_assert(found.first == own.first && found.last == own.last);
    assert_close(type, found.scale, own.scale, 0);
    assert_close(type, found.norm, own.norm, 100);
    assert_close(YOKE_CF32, found.values, own.values, 1000);
    FOR_EACH (own.vectors, i, j) /* their signs are free */
        ck_assert(fabs(cabs(AT(found.vectors, i, j)) - cabs(AT(own.vectors, i, j))) < 1e-4);
    assert_same_schur_form(&found, &own, !_i);
    assert_close(type, call_geevx(type, "P", "N", a).norm,
                 constant(1, 1, norm_of(YOKE_ONE_NORM, a)), 1e4);
}
END_TEST

SUITE(dropin_systems, DEFAULT_MODE, TIMES(geevx_balances_as_lapack_does_and_forwards_the_rest, 2),
      TIMES(geevx_gives_the_schur_form_of_a_defective_matrix_too, 2),
      EACH_TYPE(trtrs_solves_or_gives_the_first_zero),
      ONCE(trtrs_finds_a_zero_even_with_no_right_hand_side), EACH_TYPE(lauum_keeps_to_its_triangle),
      EACH_TYPE(each_norm_has_its_own_condition_number));
