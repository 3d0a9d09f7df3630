/* Triangular systems and condition numbers through the drop-in. */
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

SUITE(dropin_systems, DEFAULT_MODE, EACH_TYPE(trtrs_solves_or_gives_the_first_zero),
      ONCE(trtrs_finds_a_zero_even_with_no_right_hand_side), EACH_TYPE(lauum_keeps_to_its_triangle),
      EACH_TYPE(each_norm_has_its_own_condition_number));
