#include "spectra.h"

struct plain hermitian_of(enum kind kind, yoke_type type, int64_t n)
{
    struct plain a = matrix_of(kind, type, n, n);
    a = rounded(type, sum_of(0.5, a, 0.5, adjoint_of(a)));
    return merged(YOKE_LOWER, a, adjoint_of(a));
}

void assert_sorted(struct plain values, double direction)
{
    for (int64_t i = 1; i < values.rows; i++)
        if (!(direction * creal(AT(values, i, 0) - AT(values, i - 1, 0)) >= 0))
            ck_abort_msg("%s: value %ld is out of order", case_name, i);
}

/* LAPACK ignores the imaginary parts on the diagonal. */
struct plain as_given(yoke_type type, yoke_uplo uplo, struct plain a)
{
    a = only(uplo, a);
    for (int64_t i = 0; is_complex(type) && i < a.rows; i++)
        AT(a, i, i) = CMPLX(creal(AT(a, i, i)), NAN);
    return a;
}

void check_eigenproblem(yoke_type type, yoke_uplo uplo, struct plain a)
{
    int64_t n = a.rows;
    struct placed A = place_output(type, n, n), W = place_output(real_type(type), n, 1);
    overwrite(A, as_given(type, uplo, a));
    assert_succeeds(
        (is_complex(type) ? yoke_heev : yoke_syev)(YOKE_VECTORS, uplo, A.matrix, W.matrix));
    struct plain vectors = contents(A), values = contents(W);
    assert_sorted(values, 1);
    assert_orthonormal(type, vectors);
    assert_product(type, times_diagonal(vectors, values), adjoint_of(vectors), a);
    overwrite(A, as_given(type, uplo, a));
    assert_succeeds(yoke_heev(YOKE_NO_VECTORS, uplo, A.matrix, W.matrix));
    assert_small(distance_from(type, contents(W), values));
    assert_close(type, with_diagonal(contents(A), 0), with_diagonal(only(uplo, contents(A)), 0), 0);
    give_back(A), give_back(W);
}

struct svd svd_of(yoke_type type, yoke_job jobu, yoke_job jobvt, struct plain a)
{
    int64_t count = smaller(a.rows, a.cols);
    struct placed A = place_output(type, a.rows, a.cols),
                  S = place_output(real_type(type), count, 1);
    struct placed U = place_output(type, a.rows, jobu == YOKE_ALL_VECTORS ? a.rows : count);
    struct placed VT = place_output(type, jobvt == YOKE_ALL_VECTORS ? a.cols : count, a.cols);
    overwrite(A, a);
    assert_succeeds(yoke_gesvd(jobu, jobvt, A.matrix, S.matrix,
                               jobu == YOKE_NO_VECTORS ? NULL : U.matrix, VT.matrix));
    give_back(A), give_back(S), give_back(U), give_back(VT);
    return (struct svd){contents(U), contents(S), contents(VT)};
}

/* Left vectors alone: the rows of U^H A are orthogonal, and as long as the values. */
static void assert_left_vectors(yoke_type type, struct plain u, struct plain s, struct plain a)
{
    double largest = creal(AT(s, 0, 0)), scale = largest ? 1 / largest : 1;
    struct plain rows = product_of(adjoint_of(u), sum_of(scale, a, 0, a));
    struct plain lengths = constant(u.cols, a.cols, 0);
    for (int64_t i = 0; i < s.rows; i++)
        AT(lengths, i, i) = scale * AT(s, i, 0);
    assert_orthonormal(type, u);
    assert_product(type, rows, adjoint_of(rows), product_of(lengths, adjoint_of(lengths)));
}

void check_svd(yoke_type type, yoke_job jobu, yoke_job jobvt, struct plain a)
{
    bool left = jobu != YOKE_NO_VECTORS, right = jobvt != YOKE_NO_VECTORS;
    struct svd found = svd_of(type, jobu, jobvt, a);
    struct plain s = found.s;
    assert_sorted(s, -1);
    ck_assert_double_ge(creal(AT(s, s.rows - 1, 0)), 0);
    if (left)
        assert_left_vectors(type, found.u, s, a);
    if (right)
        assert_left_vectors(type, adjoint_of(found.vt), s, adjoint_of(a));
    else
        assert_close(type, found.vt, constant(found.vt.rows, a.cols, NOT_A_NUMBER), 0);
    if (left && right)
        assert_product(type, times_diagonal(found.u, s),
                       rectangle_of(found.vt, 0, 0, s.rows, a.cols), a);
    if (!left && !right)
        assert_small(distance_from(type, s, svd_of(type, YOKE_VECTORS, YOKE_VECTORS, a).s));
}

/* Wilkinson's matrices of order 21, each joined to the next by a tiny entry. */
static struct plain glued_wilkinson(yoke_type type, int64_t n)
{
    struct plain a = constant(n, n, 0);
    for (int64_t i = 0; i < n; i++) {
        AT(a, i, i) = fabs((double)(i % 21 - 10));
        if (i > 0)
            AT(a, i, i - 1) = AT(a, i - 1, i) = i % 21 ? 1 : 64 * epsilon_of(type);
    }
    return a;
}

struct plain clustered(int kind, yoke_type type, int64_t n)
{
    return kind ? glued_wilkinson(type, n)
                : rounded(type,
                          sum_of(1, identity(n), epsilon_of(type), hermitian_of(RANDOM, type, n)));
}
