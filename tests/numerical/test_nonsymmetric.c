/* geev and gebal. */
#include "../cuda_stand_in/control.h"
#include "../support/residuals.h"

#include "codelets/common/kernels.h"

void zgebal_(const char *job, ...);

/* Complex, whatever the type. */
struct spectrum {
    struct plain values, left, right;
};

/* It checks that pairs are conjugate, with the positive part first. */
static struct plain complex_values(struct plain w)
{
    struct plain values = rectangle_of(w, 0, 0, w.rows, 1);
    for (int64_t j = 0; w.cols == 2 && j < w.rows; j++) {
        if (AT(w, j, 1) == 0)
            continue;
        ck_assert_msg(creal(AT(w, j, 1)) > 0 && j + 1 < w.rows && AT(w, j + 1, 0) == AT(w, j, 0) &&
                          AT(w, j + 1, 1) == -AT(w, j, 1),
                      "%s: the pair at %ld", case_name, j);
        AT(values, j, 0) = CMPLX(creal(AT(w, j, 0)), creal(AT(w, j, 1)));
        AT(values, j + 1, 0) = conj(AT(values, j, 0));
        j++;
    }
    return values;
}

static struct plain complex_vectors(struct placed V, struct plain values)
{
    struct plain v = contents(V);
    for (int64_t j = 0; !is_complex(V.type) && j < v.cols; j++)
        for (int64_t i = 0; cimag(AT(values, j, 0)) > 0 && i < v.rows; i++) {
            AT(v, i, j) = CMPLX(creal(AT(v, i, j)), creal(AT(v, i, j + 1)));
            AT(v, i, j + 1) = conj(AT(v, i, j));
        }
    return v;
}

static struct spectrum spectrum_of(struct placed A, bool left, bool right)
{
    const int64_t n = A.rows;
    struct placed W = place_output(A.type, n, is_complex(A.type) ? 1 : 2);
    struct placed VL = place_output(A.type, n, n), VR = place_output(A.type, n, n);
    assert_succeeds(yoke_geev(left ? YOKE_VECTORS : YOKE_NO_VECTORS,
                              right ? YOKE_VECTORS : YOKE_NO_VECTORS, A.matrix, W.matrix,
                              left ? VL.matrix : NULL, VR.matrix));
    if (!right)
        assert_holds(VR, constant(n, n, NOT_A_NUMBER), 0);
    struct plain values = complex_values(contents(W));
    struct spectrum s = {values, complex_vectors(VL, values), complex_vectors(VR, values)};
    give_back(A), give_back(W), give_back(VL), give_back(VR);
    return s;
}

static void assert_eigenvectors(yoke_type type, struct plain a, struct plain values, struct plain v)
{
    const double epsilon = epsilon_of(type), norm = norm_of(YOKE_ONE_NORM, a);
    const double error =
        norm_of(YOKE_ONE_NORM, sum_of(1, product_of(a, v), -1, times_diagonal(v, values)));
    assert_small(error == 0 ? 0 : error / norm / epsilon / (double)a.rows);
    for (int64_t j = 0; j < v.cols; j++) {
        struct plain column = rectangle_of(v, 0, j, v.rows, 1);
        double largest_real = 0;
        for (int64_t i = 0; i < v.rows; i++)
            largest_real = fmax(largest_real, cimag(AT(v, i, j)) == 0 ? cabs(AT(v, i, j)) : 0);
        assert_small(fabs(norm_of(YOKE_FROBENIUS_NORM, column) - 1) / epsilon);
        assert_small((1 - largest_real / norm_of(YOKE_MAX_NORM, column)) / epsilon);
    }
}

/* The trace shows that no value is missing. */
static void check_spectrum(struct placed A, struct plain a, bool left, bool right)
{
    const struct spectrum s = spectrum_of(A, left, right);
    const double norm = norm_of(YOKE_ONE_NORM, a);
    double complex excess = 0;
    for (int64_t j = 0; j < a.rows; j++)
        excess += AT(s.values, j, 0) - AT(a, j, j);
    assert_small(excess == 0 ? 0 : cabs(excess) / norm / epsilon_of(A.type) / (double)a.rows);
    if (right)
        assert_eigenvectors(A.type, a, s.values, s.right);
    if (left)
        assert_eigenvectors(A.type, adjoint_of(a), adjoint_of(op_of(YOKE_TRANS, s.values)), s.left);
}

/* A block triangle in disguise, so that balancing swaps at both ends. */
static struct plain reducible(yoke_type type, int64_t n)
{
    struct plain a = random_plain(type, n, n);
    FOR_EACH (a, i, j)
        if ((i % 5 == 1 && (j % 5 != 1 || j < i)) || (j % 5 == 3 && (i % 5 != 3 || i > j)))
            AT(a, i, j) = 0;
    return a;
}

START_TEST(values_and_vectors_are_as_lapack_describes_them)
{
    static const enum kind kinds[] = {RANDOM, TINY, ENORMOUS, LOW_RANK, ONES};
    for (struct variant v = {0}; next_variant(&v);) {
        const int kind = choose(&v, COUNT_OF(kinds) + 1);
        const int64_t n = some_size(&v);
        struct plain a =
            kind < COUNT_OF(kinds) ? matrix_of(kinds[kind], TYPE, n, n) : reducible(TYPE, n);
        check_spectrum(place_variant(&v, TYPE, a), a, random_below(3) == 0, random_below(4) != 0);
    }
}
END_TEST

/* A cycle's vectors have entries of one size, and Jordan's block has only one vector. */
START_TEST(cycles_defective_matrices_and_zeros_are_solved)
{
    const int64_t n = 35;
    set_tile(8);
    for (int round = 0; round < 6; round++) {
        snprintf(case_name, sizeof case_name, "round %d", round);
        struct plain a = constant(n, n, 0);
        for (int64_t j = round / 2 == 1; round / 2 < 2 && j < n; j++)
            AT(a, (j + n - 1) % n, j) = 1;
        check_spectrum(place_copy(TYPE, a), a, round % 2, true);
    }
    assert_succeeds(yoke_geev(YOKE_VECTORS, YOKE_VECTORS, yoke_new(TYPE, 0, 0),
                              yoke_new(TYPE, 0, is_complex(TYPE) ? 1 : 2), yoke_new(TYPE, 0, 0),
                              yoke_new(TYPE, 0, 0)));
}
END_TEST

/* From this order all the cores take part. */
START_TEST(a_large_matrix_is_solved)
{
    set_tile(128);
    struct plain a = random_plain(YOKE_F32, 384, 384);
    check_spectrum(place_copy(YOKE_F32, a), a, false, true);
}
END_TEST

static struct plain graded_by(int step, struct plain a)
{
    struct plain graded = sum_of(1, a, 0, a);
    FOR_EACH (graded, i, j)
        AT(graded, i, j) *= ldexp(1, step * (int)(i - j));
    return graded;
}

/* Without balancing, rounding errors of the largest entry would swamp every value. */
START_TEST(a_badly_scaled_matrix_keeps_its_digits)
{
    const int64_t n = 4;
    const int step = is_single(TYPE) ? 22 : 200;
    set_tile(3);
    struct plain a = random_plain(TYPE, n, n);
    struct spectrum s = spectrum_of(place_copy(TYPE, graded_by(step, a)), true, true);
    for (int64_t j = 0; j < n; j++) {
        struct plain right = rectangle_of(s.right, 0, j, n, 1),
                     left = rectangle_of(s.left, 0, j, n, 1);
        for (int64_t i = 0; i < n; i++) {
            AT(right, i, 0) *= ldexp(1, step * (int)(n - 1 - i));
            AT(left, i, 0) *= ldexp(1, step * (int)i);
        }
        const double complex value = AT(s.values, j, 0);
        const struct plain errors[] = {
            sum_of(1, product_of(a, right), -value, right),
            sum_of(1, product_of(adjoint_of(a), left), -conj(value), left)};
        for (int side = 0; side < 2; side++)
            assert_small(norm_of(YOKE_MAX_NORM, errors[side]) /
                         norm_of(YOKE_MAX_NORM, side ? left : right) / epsilon_of(TYPE) / 100);
    }
}
END_TEST

/* For a real matrix, the complex routine makes the same choices. */
START_TEST(balancing_is_lapacks)
{
    int n = 13, first, last, info;
    set_tile(4);
    struct plain a = graded_by(3, reducible(TYPE, n)), expected = sum_of(1, a, 0, a);
    struct placed A = place_copy(TYPE, a), factors = place_output(real_type(TYPE), n, 1);
    struct indices ilo = place_indices(1), ihi = place_indices(1);
    double *scale = lasting(n * sizeof *scale);
    zgebal_("B", &n, expected.entries, &n, &first, &last, scale, &info, (size_t)1);
    assert_succeeds(yoke_gebal(A.matrix, ilo.matrix, ihi.matrix, factors.matrix));
    ck_assert(first > 1 && last < n && index_at(ilo, 0) == first && index_at(ihi, 0) == last);
    assert_holds(A, expected, 0);
    for (int i = 0; i < n; i++)
        ck_assert(AT(contents(factors), i, 0) == scale[i]);
}
END_TEST

START_TEST(bad_input_is_refused_before_any_write)
{
    const int parts = is_complex(TYPE) ? 1 : 2;
    set_tile(4);
    for (int i = 0; i < 4; i++) {
        struct plain a = with_entry(random_plain(TYPE, 9, 9), 7, 5, i % 2 ? INFINITY : NAN);
        struct placed A = place_copy(TYPE, a), W = place_copy(TYPE, constant(9, parts, 7));
        assert_ends(i < 2 ? yoke_geev(YOKE_NO_VECTORS, YOKE_VECTORS, A.matrix, W.matrix, NULL,
                                      yoke_new(TYPE, 9, 9))
                          : yoke_gebal(A.matrix, yoke_new(YOKE_I32, 1, 1), yoke_new(YOKE_I64, 1, 1),
                                       yoke_new(real_type(TYPE), 9, 1)),
                    YOKE_NOT_FINITE, "A holds NaN or infinity");
        assert_holds(A, a, 0);
        assert_holds(W, constant(9, parts, 7), 0);
    }
    assert_ends(yoke_geev(YOKE_NO_VECTORS, YOKE_NO_VECTORS, yoke_new(TYPE, 3, 3),
                          yoke_new(TYPE, 3, 3 - parts), NULL, NULL),
                YOKE_INVALID_ARGUMENT, parts == 2 ? "W must be 3 x 2" : "W must be 3 x 1");
    assert_ends(yoke_geev(YOKE_VECTORS, YOKE_NO_VECTORS, yoke_new(TYPE, 3, 3),
                          yoke_new(TYPE, 3, parts), yoke_new(TYPE, 3, 2), NULL),
                YOKE_INVALID_ARGUMENT, "VL is 3 x 2");
    assert_ends(yoke_geev(YOKE_NO_VECTORS, YOKE_NO_VECTORS, yoke_new(TYPE, 3, 2),
                          yoke_new(TYPE, 3, parts), NULL, NULL),
                YOKE_INVALID_ARGUMENT, "square");
}
END_TEST

/* The order of the values shows whose they are. */
START_TEST(cusolvers_result_is_taken_unless_it_is_wrong)
{
    static const char *const flaws[] = {"none",  "info",   "vector",   "nan",
                                        "zeros", "repeat", "conjugate"};
    const int64_t n = 20;
    set_tile(32);                                  /* so that the task fits under a cap too */
    if (!back_ends[CUDA_BACK_END].kernels->geev) { /* then the cores must take it */
        yoke_set("devices", "gpu");
        struct plain a = random_plain(TYPE, n, n);
        check_spectrum(place_copy(TYPE, a), a, false, true);
        return;
    }
    for (int i = 0; i < COUNT_OF(flaws) - is_complex(TYPE); i++) {
        snprintf(case_name, sizeof case_name, "%s", flaws[i]);
        struct plain a = random_plain(TYPE, n, n);
        if (strcmp(flaws[i], "repeat") == 0) /* so that no pair is broken */
            a = rounded(TYPE, sum_of(1, a, 1, adjoint_of(a)));
        stand_in()->alter_xgeev(flaws[i]);
        yoke_set("devices", "cpu");
        const struct plain lapacks = spectrum_of(place_copy(TYPE, a), false, true).values;
        yoke_set("devices", "gpu");
        const struct spectrum s = spectrum_of(place_copy(TYPE, a), false, true);
        assert_eigenvectors(TYPE, a, s.values, s.right);
        ck_assert_int_eq(stand_in()->calls("cusolverDnXgeev"), i + 1);
        for (int64_t j = 0; j < n; j++)
            ck_assert_msg(fabs(creal(AT(s.values, i ? j : n - 1 - j, 0) - AT(lapacks, j, 0))) <
                              1e-3,
                          "%s: value %ld", case_name, j);
    }
}
END_TEST

SUITE(nonsymmetric, EVERY_MODE, EACH_TYPE(values_and_vectors_are_as_lapack_describes_them),
      EACH_TYPE(cycles_defective_matrices_and_zeros_are_solved), ONCE(a_large_matrix_is_solved),
      EACH_TYPE(a_badly_scaled_matrix_keeps_its_digits), EACH_TYPE(balancing_is_lapacks),
      EACH_TYPE(bad_input_is_refused_before_any_write),
      ON_THE_STAND_IN(cusolvers_result_is_taken_unless_it_is_wrong, 4));
