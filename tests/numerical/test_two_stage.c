/* The two-stage solvers, on matrices that are hard for each of their parts. */
#include "../support/spectra.h"

#include "codelets/spectral/simd/simd.h"

#include <stdlib.h>

static void use_two_stages(void)
{
    ck_assert_int_eq(yoke_set("eigensolver", "tiled"), YOKE_OK);
}

enum structure {
    ZERO,
    RANK_ONE,
    DIAGONAL,
    BANDED,
    BLOCKS,
    NEAR_IDENTITY,
    GLUED,
    LAPLACIAN,
    STRUCTURES
};

static struct plain structured(enum structure structure, yoke_type type, int64_t n)
{
    struct plain a = hermitian_of(RANDOM, type, n), column = random_plain(type, n, 1);
    const int64_t width = 1 + random_below(9);
    if (structure == RANK_ONE)
        a = rounded(type, product_of(column, adjoint_of(column)));
    if (structure == NEAR_IDENTITY || structure == GLUED)
        return clustered(structure == GLUED, type, n);
    FOR_EACH (a, i, j) {
        if (structure == ZERO || (structure == DIAGONAL && i != j) ||
            (structure == BANDED && llabs(i - j) > width) ||
            (structure == BLOCKS && i / width != j / width))
            AT(a, i, j) = 0;
        if (structure == LAPLACIAN)
            AT(a, i, j) = i == j ? 2 : -(llabs(i - j) == 1);
    }
    return a;
}

/* Every kind and structure in turn. */
static struct plain hard_matrix(int which, yoke_type type, int64_t n)
{
    return which < KINDS ? hermitian_of(which, type, n) : structured(which - KINDS, type, n);
}

START_TEST(hard_matrices_are_rebuilt_from_their_eigenpairs)
{
    use_two_stages();
    for (struct variant v = {0}; next_variant(&v);) {
        int which = choose(&v, KINDS + STRUCTURES);
        check_eigenproblem(TYPE, YOKE_UPPER + random_below(2),
                           hard_matrix(which, TYPE, some_size(&v)));
    }
}
END_TEST

START_TEST(hard_matrices_are_rebuilt_from_their_singular_vectors)
{
    use_two_stages();
    for (struct variant v = {0}; next_variant(&v);) {
        int which = choose(&v, KINDS + STRUCTURES);
        int64_t n = some_size(&v), m = random_below(2) ? n : some_size(&v);
        bool both = random_below(2);
        check_svd(TYPE, both ? YOKE_VECTORS : YOKE_NO_VECTORS + random_below(3),
                  both ? YOKE_VECTORS : YOKE_NO_VECTORS + random_below(3),
                  which < KINDS ? matrix_of(which, TYPE, m, n) : hard_matrix(which, TYPE, n));
    }
}
END_TEST

/* The band, the strips and the blocks of sweeps all have edges near these orders. */
START_TEST(every_width_of_vectors_gives_the_same_answers)
{
    use_two_stages();
    const int64_t shapes[][2] = {{1, 0}, {2, 0}, {65, 0}, {66, 16}, {139, 40}};
    for (const struct simd_kernels *const *each = simd_choices(); (simd = *each); each++)
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            snprintf(case_name, sizeof case_name, "width %td, order %ld", each - simd_choices(),
                     shapes[i][0]);
            set_tile(shapes[i][1]);
            check_eigenproblem(TYPE, YOKE_UPPER + i % 2, hermitian_of(RANDOM, TYPE, shapes[i][0]));
            check_svd(TYPE, YOKE_VECTORS, YOKE_VECTORS,
                      random_plain(TYPE, shapes[i][0], shapes[i][0]));
            forget_memory();
        }
}
END_TEST

/* A GPU's kernels get a band of full width, in two tasks, with more steps than one launch takes. */
START_TEST(a_long_band_is_chased_and_undone)
{
    use_two_stages();
    set_tile(_i ? 70 : 136);
    const yoke_type type = _i ? YOKE_CF64 : YOKE_F64;
    check_eigenproblem(type, _i ? YOKE_UPPER : YOKE_LOWER,
                       hermitian_of(RANDOM, type, _i ? 333 : 650));
}
END_TEST

START_TEST(a_diagonal_matrix_has_exact_values)
{
    const double diagonal[] = {3, -1e-30, 0, 1, 0.1F, -7, 1, 0},
                 sorted[] = {-7, -1e-30, 0, 0, 0.1F, 1, 1, 3};
    const int n = COUNT_OF(diagonal);
    use_two_stages();
    struct plain a = constant(n, n, 0), values = constant(n, 1, 0);
    for (int i = 0; i < n; i++)
        AT(a, i, i) = diagonal[i], AT(values, i, 0) = sorted[i];
    struct placed A = place(TYPE, YOKE_COL_MAJOR, rounded(TYPE, a)),
                  W = place_output(real_type(TYPE), n, 1);
    assert_succeeds(yoke_heev(YOKE_NO_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
    assert_close(TYPE, contents(W), rounded(TYPE, values), 0);
}
END_TEST

/* Deep enough a tree for merges of several blocks, most of which deflate. */
START_TEST(clusters_keep_their_vectors_orthogonal)
{
    use_two_stages();
    const enum structure structures[] = {NEAR_IDENTITY, GLUED, RANK_ONE, LAPLACIAN};
    snprintf(case_name, sizeof case_name, "structure %d", structures[_i]);
    const yoke_type type = _i % 2 ? YOKE_F64 : YOKE_F32;
    check_eigenproblem(type, YOKE_LOWER, structured(structures[_i], type, _i == 3 ? 601 : 315));
}
END_TEST

/* As for a boundary condition by penalty. LAPACK keeps such blocks apart too. */
START_TEST(a_huge_block_takes_no_accuracy_from_a_small_one)
{
    enum { N = 40, HUGE_ROWS = 16 };
    use_two_stages();
    set_tile(8);
    struct plain small = hermitian_of(RANDOM, YOKE_F64, N - HUGE_ROWS);
    struct plain huge =
        sum_of(1e30, positive_definite(YOKE_F64, HUGE_ROWS), 0, identity(HUGE_ROWS));
    struct plain a =
        with_rectangle(with_rectangle(constant(N, N, 0), 0, 0, huge), HUGE_ROWS, HUGE_ROWS, small);
    struct placed A = place_f64(a), W = place_output(YOKE_F64, N, 1);
    assert_succeeds(yoke_syev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
    struct plain x = rectangle_of(contents(A), HUGE_ROWS, 0, small.rows, small.rows);
    assert_product(YOKE_F64, times_diagonal(x, rectangle_of(contents(W), 0, 0, small.rows, 1)),
                   adjoint_of(x), small);
}
END_TEST

START_TEST(nan_and_infinity_are_an_error)
{
    enum { N = 50 };
    use_two_stages();
    set_tile(8);
    for (int round = 0; round < 4; round++) {
        struct plain a =
            with_entry(hermitian_of(RANDOM, TYPE, N), N - 1, round, round % 2 ? INFINITY : NAN);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, a), W = place_output(real_type(TYPE), N, 1);
        struct placed U = place_output(TYPE, N, N);
        assert_ends(round < 2 ? yoke_heev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix)
                              : yoke_gesvd(YOKE_VECTORS, YOKE_NO_VECTORS, A.matrix, W.matrix,
                                           U.matrix, NULL),
                    YOKE_NOT_FINITE, "A holds NaN or infinity");
    }
}
END_TEST

/* The first stage alone has several thousand tasks. */
START_TEST(a_cancel_ends_it_between_tasks)
{
    enum { N = 1500 };
    use_two_stages();
    set_tile(128);
    struct placed A = place_f64(hermitian_of(RANDOM, YOKE_F64, N)),
                  W = place_output(YOKE_F64, N, 1);
    yoke_future *future = yoke_syev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix);
    while (yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks") < 500)
        nap(100);
    yoke_cancel(future);
    assert_ends(future, YOKE_CANCELLED, "");
    ck_assert(isnan(creal(AT(contents(W), 0, 0))));
    check_eigenproblem(YOKE_F64, YOKE_LOWER, hermitian_of(RANDOM, YOKE_F64, 30));
}
END_TEST

SUITE(two_stage, EVERY_MODE, EACH_TYPE(hard_matrices_are_rebuilt_from_their_eigenpairs),
      EACH_TYPE(hard_matrices_are_rebuilt_from_their_singular_vectors),
      EACH_TYPE(every_width_of_vectors_gives_the_same_answers),
      TIMES(a_long_band_is_chased_and_undone, 2), EACH_TYPE(a_diagonal_matrix_has_exact_values),
      TIMES(clusters_keep_their_vectors_orthogonal, 4),
      ONCE(a_huge_block_takes_no_accuracy_from_a_small_one),
      EACH_TYPE(nan_and_infinity_are_an_error), ONCE(a_cancel_ends_it_between_tasks));
