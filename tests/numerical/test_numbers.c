/* Edges where libraries of this kind have given wrong answers. The variants in the other suites
 * cover beta = 0, conjugation, and NaN in what is not referenced. */
#include "../support/support.h"

#include <sys/mman.h>

enum { ROUTINES = 9 };

static yoke_future *level3(int routine, double alpha, yoke_matrix *a, yoke_matrix *b, double beta,
                           yoke_matrix *c)
{
    const yoke_uplo lower = YOKE_LOWER;
    const yoke_trans plain = YOKE_NO_TRANS;
    switch (routine) {
    case 0:
        return yoke_gemm(plain, YOKE_TRANS, alpha, a, b, beta, c);
    case 1:
    case 2:
        return (routine == 1 ? yoke_syrk : yoke_herk)(lower, plain, alpha, a, beta, c);
    case 3:
    case 4:
        return (routine == 3 ? yoke_syr2k : yoke_her2k)(lower, plain, alpha, a, b, beta, c);
    case 5:
    case 6:
        return (routine == 5 ? yoke_symm : yoke_hemm)(YOKE_LEFT, lower, alpha, a, b, beta, c);
    default:
        return (routine == 7 ? yoke_trmm : yoke_trsm)(YOKE_LEFT, lower, plain, YOKE_NON_UNIT, alpha,
                                                      a, c);
    }
}

START_TEST(a_zero_alpha_or_inner_dimension_only_scales)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int routine = choose(&v, ROUTINES);
        bool no_inner = choose(&v, 2) && routine <= 4;
        double beta = choose(&v, 3) * (routine < 7); /* trmm and trsm give zero */
        int64_t n = some_size(&v);
        struct plain c = beta != 0 ? random_plain(TYPE, n, n) : constant(n, n, NOT_A_NUMBER);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, constant(n, no_inner ? 0 : n, NOT_A_NUMBER));
        struct placed C = place_variant(&v, TYPE, c);
        assert_succeeds(level3(routine, no_inner, A.matrix, A.matrix, beta, C.matrix));
        struct plain scaled = sum_of(0, c, beta, c);
        for (int64_t i = 0; i < n && (routine == 2 || routine == 4) && beta != 1; i++)
            AT(scaled, i, i) = creal(AT(scaled, i, i));
        assert_holds(C, merged(routine >= 1 && routine <= 4 ? YOKE_LOWER : YOKE_ALL, scaled, c), 0);
        give_back(A), give_back(C);
    }
}
END_TEST

START_TEST(empty_matrices_need_no_data)
{
    yoke_matrix *none = yoke_wrap(TYPE, YOKE_COL_MAJOR, 0, 0, NULL, 0);
    yoke_matrix *flat = yoke_wrap(TYPE, YOKE_COL_MAJOR, 0, 5, NULL, 1);
    yoke_matrix *other = yoke_new(TYPE, 0, 0);
    struct placed B = place(TYPE, YOKE_COL_MAJOR, identity(5));
    for (int routine = 0; routine < ROUTINES; routine++)
        assert_succeeds(level3(routine, 1, none, none, 1, other));
    assert_succeeds(
        yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, none, flat, 0, yoke_view(B.matrix, 5, 0, 0, 5)));
    assert_succeeds(yoke_potrf(YOKE_UPPER, none));
    assert_succeeds(yoke_potrs(YOKE_UPPER, none, flat));
    assert_succeeds(yoke_posv(YOKE_LOWER, none, flat));
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, flat));
    assert_holds(B, identity(5), 0);

    /* With no right-hand side, posv still factors. */
    overwrite(B, with_diagonal(identity(5), 4));
    assert_succeeds(yoke_posv(YOKE_LOWER, B.matrix, yoke_new(TYPE, 5, 0)));
    assert_holds(B, with_diagonal(identity(5), 2), 0);
}
END_TEST

START_TEST(single_precision_is_not_reduced)
{
    const yoke_type type = _i % 2 ? YOKE_CF32 : YOKE_F32;
    set_tile(_i / 2 ? 256 : 7);
    const int64_t n = _i / 2 ? 512 : 20;
    struct plain fine = constant(n, n, 1 + 0x1p-20);
    struct placed A = place(type, YOKE_COL_MAJOR, identity(n));
    struct placed B = place(type, YOKE_COL_MAJOR, fine);
    struct placed C = place(type, YOKE_COL_MAJOR, identity(n));
    assert_succeeds(multiply(A.matrix, B.matrix, C.matrix));
    assert_holds(C, fine, 0);
}
END_TEST

START_TEST(a_leading_dimension_may_pass_32_bits)
{
    const int64_t n = 3, ld = _i ? (INT64_C(1) << 31) + 5 : (INT64_C(1) << 29) + 5;
    float *data = mmap(NULL, n * ld * sizeof *data, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(data != MAP_FAILED);
    struct plain a = random_plain(YOKE_F32, n, n), found = constant(n, n, 0);
    FOR_EACH (a, i, j)
        data[i + j * ld] = (float)creal(AT(a, i, j));
    yoke_matrix *wide = yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, n, n, data, ld);
    struct placed A = place(YOKE_F32, YOKE_ROW_MAJOR, a);
    assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, A.matrix, 1, wide));
    FOR_EACH (found, i, j)
        AT(found, i, j) = data[i + j * ld];
    assert_close(YOKE_F32, found, sum_of(1, product_of(a, a), 1, a), 16);
}
END_TEST

SUITE(numbers, EVERY_MODE, EACH_TYPE(a_zero_alpha_or_inner_dimension_only_scales),
      EACH_TYPE(empty_matrices_need_no_data), TIMES(single_precision_is_not_reduced, 4),
      TIMES(a_leading_dimension_may_pass_32_bits, 2));
