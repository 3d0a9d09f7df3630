/* syev, heev and gesvd. */
#include "../support/spectra.h"

#include "codelets/spectral/library.h"
#include "runtime/engine/engine.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(eigenvalues_and_vectors_rebuild_the_matrix)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        yoke_uplo uplo = choose_uplo(&v);
        choose(&v, 2 * KINDS);
        check_eigenproblem(TYPE, uplo, hermitian_of(kind, TYPE, some_size(&v)));
    }
}
END_TEST

START_TEST(singular_values_and_vectors_rebuild_the_matrix)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum kind kind = some_kind(&v, KINDS);
        yoke_job jobu = YOKE_NO_VECTORS + choose(&v, 3), jobvt = YOKE_NO_VECTORS + choose(&v, 3);
        int shape = choose(&v, 4);
        int64_t n = some_size(&v), m = shape == 0 ? n : shape == 1 ? 230 : some_size(&v);
        check_svd(TYPE, jobu, jobvt, matrix_of(kind, TYPE, m, n));
    }
}
END_TEST

/* Their reflectors are made from columns whose squares underflow. */
START_TEST(columns_that_all_but_vanish_do_no_harm)
{
    for (int64_t n = 6; n < 150; n += 1 + n / 3) {
        snprintf(case_name, sizeof case_name, "order %ld", n);
        struct plain a = hermitian_of(RANDOM, TYPE, n), column = rectangle_of(a, 1, 0, n - 1, 1);
        column = rounded(TYPE, sum_of(is_single(TYPE) ? 1e-22 : 1e-161, column, 0, column));
        a = with_rectangle(with_rectangle(a, 1, 0, column), 0, 1, adjoint_of(column));
        const struct plain cases[] = {a, with_entry(a, 0, 0, 0), hermitian_of(ONES, TYPE, n)};
        for (int i = 0; i < COUNT_OF(cases); i++) {
            check_eigenproblem(TYPE, YOKE_LOWER, cases[i]);
            check_svd(TYPE, YOKE_VECTORS, YOKE_VECTORS, cases[i]);
        }
    }
}
END_TEST

START_TEST(large_problems_take_a_whole_processor)
{
    const int64_t n = SMALLEST_FOR_ALL_CORES + 5;
    const enum kind kinds[] = {RANDOM, ILL_CONDITIONED, ONES};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        snprintf(case_name, sizeof case_name, "kind %d", kinds[i]);
        check_eigenproblem(TYPE, YOKE_UPPER + i % 2, hermitian_of(kinds[i], TYPE, n));
        check_svd(TYPE, YOKE_VECTORS, YOKE_VECTORS, matrix_of(kinds[i], TYPE, n, n));
        forget_memory();
    }
}
END_TEST

START_TEST(clustered_values_are_in_order_with_their_vectors)
{
    const int64_t orders[] = {21, 63, 150, 315};
    for (int i = 0; i < 2 * COUNT_OF(orders); i++) {
        snprintf(case_name, sizeof case_name, "kind %d, order %ld", i % 2, orders[i / 2]);
        set_tile(i < COUNT_OF(orders) ? 8 : 0);
        struct plain a = clustered(i % 2, TYPE, orders[i / 2]);
        check_eigenproblem(TYPE, YOKE_LOWER, a);
        check_svd(TYPE, YOKE_VECTORS, YOKE_VECTORS, a);
        forget_memory();
    }
}
END_TEST

/* Too large for the plain products, so only a few vectors are checked. */
START_TEST(large_clusters_are_in_order_too)
{
    const int64_t n = 2051;
    for (int kind = 0; kind < 2; kind++) {
        snprintf(case_name, sizeof case_name, "kind %d", kind);
        struct plain a = clustered(kind, TYPE, n);
        struct placed A = place(TYPE, YOKE_COL_MAJOR, a), W = place_output(real_type(TYPE), n, 1);
        assert_succeeds(yoke_heev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
        struct plain vectors = contents(A), values = contents(W);
        assert_sorted(values, 1);
        for (int64_t j = 0; j < n; j += 50) {
            struct plain v = rectangle_of(vectors, 0, j, n, 1);
            assert_close(TYPE, product_of(a, v), sum_of(AT(values, j, 0), v, 0, v), (double)n);
        }
        give_back(A), give_back(W);
        forget_memory();
    }
}
END_TEST

START_TEST(clustered_values_are_in_order_in_a_batch)
{
    enum { COUNT = 6 };
    for (struct variant v = {0}; next_variant(&v);) {
        bool is_svd = choose(&v, 2);
        int64_t n = (const int64_t[]){9, 32, 84}[choose(&v, 3)];
        struct plain items[COUNT];
        for (int i = 0; i < COUNT; i++)
            items[i] = clustered(i % 2, TYPE, n);
        struct batch A = place_batch(TYPE, items, COUNT), U = place_batch(TYPE, items, COUNT);
        struct batch VT = place_batch(TYPE, items, COUNT);
        struct batch W = place_batch(real_type(TYPE), copies_of(constant(n, 1, 0), COUNT), COUNT);
        assert_succeeds(
            is_svd ? yoke_gesvd(YOKE_VECTORS, YOKE_VECTORS, A.matrix, W.matrix, U.matrix, VT.matrix)
                   : yoke_heev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
        for (int i = 0; i < COUNT; i++) {
            struct plain left = item_in(is_svd ? U : A, i);
            assert_sorted(item_in(W, i), is_svd ? -1 : 1);
            assert_product(TYPE, times_diagonal(left, item_in(W, i)),
                           is_svd ? item_in(VT, i) : adjoint_of(left), items[i]);
        }
        give_back_batch(A, YOKE_OK), give_back_batch(W, YOKE_OK);
        give_back_batch(U, YOKE_OK), give_back_batch(VT, YOKE_OK);
    }
}
END_TEST

/* Up to where a GPU's faster method gives up. */
START_TEST(small_singular_values_are_not_perturbed)
{
    for (double condition = 100; condition * epsilon_of(TYPE) < 100; condition *= 30) {
        snprintf(case_name, sizeof case_name, "condition %g", condition);
        struct plain a = conditioned(TYPE, 60, 60, condition);
        check_svd(TYPE, YOKE_VECTORS, YOKE_VECTORS, a);
        check_svd(TYPE, YOKE_NO_VECTORS, YOKE_NO_VECTORS, a);
    }
}
END_TEST

START_TEST(several_large_problems_run_beside_other_work_and_a_fork)
{
    const int64_t n = 600;
    struct plain a = hermitian_of(RANDOM, YOKE_F64, n);
    struct placed W[3], C = place_output(YOKE_F64, 9, 9), unit = place_f64(identity(9));
    yoke_future *futures[COUNT_OF(W)];
    for (int i = 0; i < COUNT_OF(W); i++) {
        W[i] = place_output(YOKE_F64, n, 1);
        futures[i] = yoke_syev(YOKE_VECTORS, YOKE_LOWER, place_f64(a).matrix, W[i].matrix);
    }
    assert_succeeds(multiply(unit.matrix, unit.matrix, C.matrix));
    assert_holds(C, identity(9), 0);
    yoke_wait_any(futures, COUNT_OF(W));
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    for (int i = 0; i < COUNT_OF(W); i++) {
        assert_succeeds(futures[i]);
        ck_assert_double_eq_tol(norm_of(YOKE_FROBENIUS_NORM, contents(W[i])),
                                norm_of(YOKE_FROBENIUS_NORM, a), 1e-9);
    }
}
END_TEST

/* Threads take the name of the worker that starts them. */
static int threads_named_as_workers(void)
{
    glob_t names;
    int count = 0;
    ck_assert_int_eq(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32] = "";
        FILE *file = fopen(names.gl_pathv[i], "r");
        count += file && fgets(name, sizeof name, file) && strncmp(name, "CPU ", 4) == 0;
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

START_TEST(on_the_cores_a_large_problem_has_a_thread_for_each)
{
    enum { N = 1500, LONGER_THAN_A_TRIAL = 5 };
    struct placed A = place_f64(hermitian_of(RANDOM, YOKE_F64, N)),
                  W = place_output(YOKE_F64, N, 1);
    yoke_set("devices", "cpu");
    yoke_set("eigensolver", "library");
    yoke_gpu_count();
    int with_team = resources.cpu_workers + (int)smaller(resources.cpu_workers, 64) - 1, seen = 0;
    yoke_future *future =
        _i ? yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, A.matrix, W.matrix, NULL, NULL)
           : yoke_syev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix);
    while (yoke_wait_for(future, 0.002) == YOKE_PENDING)
        seen += threads_named_as_workers() == with_team;
    assert_succeeds(future);
    ck_assert_int_ge(seen, LONGER_THAN_A_TRIAL);
}
END_TEST

START_TEST(a_tall_matrix_near_overflow_has_its_vectors)
{
    struct svd found = svd_of(YOKE_F64, YOKE_VECTORS, YOKE_VECTORS, constant(2, 1, 1e308));
    ck_assert_double_eq_tol(creal(AT(found.s, 0, 0)) / 1e308, sqrt(2), 1e-14);
    assert_close(YOKE_F64, product_of(found.u, found.vt), constant(2, 1, sqrt(0.5)), 8);
}
END_TEST

START_TEST(with_no_memory_for_more_threads_one_core_does_it)
{
    struct plain a = hermitian_of(RANDOM, YOKE_F64, SMALLEST_FOR_ALL_CORES);
    struct placed A = place_f64(a), W = place_output(YOKE_F64, a.rows, 1), C = place_f64(a);
    yoke_set("devices", "cpu");
    for (int i = 0; i < 4; i++) /* until the workers have their own buffers */
        assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    ck_assert(sizes && fscanf(sizes, "%ld", &pages) == 1 && fclose(sizes) == 0);
    rlim_t limit = pages * sysconf(_SC_PAGESIZE) + 190 * MIB;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
    assert_succeeds(yoke_syev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
    assert_product(YOKE_F64, times_diagonal(contents(A), contents(W)), adjoint_of(contents(A)), a);
}
END_TEST

START_TEST(nan_and_infinity_are_an_error)
{
    for (struct variant v = {0}; next_variant(&v);) {
        int shape = choose(&v, 4);
        int64_t n = some_size(&v),
                m = n + (shape == 2   ? 5
                         : shape == 3 ? 300
                                      : 0),
                col = random_below(n);
        struct plain a = with_entry(random_plain(TYPE, m, n), col + random_below(m - col), col,
                                    choose(&v, 2) ? NAN : -INFINITY);
        struct placed A = place_variant(&v, TYPE, a), values = place_output(real_type(TYPE), n, 1);
        yoke_future *future =
            shape == 0
                ? yoke_heev(YOKE_VECTORS, YOKE_LOWER, A.matrix, values.matrix)
                : yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, A.matrix, values.matrix, NULL, NULL);
        ck_assert_int_gt(yoke_info(future), 0);
        assert_ends(future, YOKE_NOT_FINITE, "A holds NaN or infinity");
        give_back_failed(A, YOKE_NOT_FINITE), give_back_failed(values, YOKE_NOT_FINITE);
    }
}
END_TEST

START_TEST(bad_arguments_are_named_and_empty_or_zero_ones_succeed)
{
    const yoke_job none = YOKE_NO_VECTORS, some = YOKE_VECTORS, all = YOKE_ALL_VECTORS;
    check_eigenproblem(YOKE_F64, YOKE_LOWER, constant(5, 5, 0));
    check_svd(YOKE_F64, all, all, constant(5, 3, 0));
    struct svd of_nothing = svd_of(YOKE_F64, all, all, constant(0, 4, 0));
    assert_close(YOKE_F64, of_nothing.vt, identity(4), 0);

    yoke_matrix *square = yoke_new(YOKE_CF64, 3, 3), *tall = yoke_new(YOKE_CF64, 5, 3);
    yoke_matrix *three = yoke_new(YOKE_F64, 3, 1),
                *huge = yoke_new_batch(YOKE_F32, 32001, 32001, 2);
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    assert_ends(yoke_syev(some, YOKE_LOWER, square, three), bad, "use yoke_heev");
    assert_ends(yoke_heev(0, YOKE_LOWER, square, three), bad, "jobz is 0");
    assert_ends(yoke_heev(some, YOKE_LOWER, square, yoke_new(YOKE_CF64, 3, 1)), bad,
                "W must hold f64");
    assert_ends(yoke_heev(some, YOKE_LOWER, huge, three), bad, "no more than 32000");
    assert_ends(yoke_gesvd(none, none, huge, three, NULL, NULL), bad, "no more than 20000");
    assert_ends(yoke_gesvd(some, none, tall, three, NULL, NULL), bad, "U is NULL");
    assert_ends(yoke_gesvd(all, none, tall, three, square, NULL), bad, "but U must be 5 x 5");
}
END_TEST

SUITE(spectra, EVERY_MODE, TIMES(on_the_cores_a_large_problem_has_a_thread_for_each, 2),
      EACH_TYPE(columns_that_all_but_vanish_do_no_harm),
      ONCE(a_tall_matrix_near_overflow_has_its_vectors),
      ONCE(with_no_memory_for_more_threads_one_core_does_it),
      EACH_TYPE(eigenvalues_and_vectors_rebuild_the_matrix),
      EACH_TYPE(singular_values_and_vectors_rebuild_the_matrix),
      EACH_TYPE(large_problems_take_a_whole_processor),
      EACH_TYPE(clustered_values_are_in_order_with_their_vectors),
      WITH_GPUS(large_clusters_are_in_order_too, 4, NEEDS_A_REAL_GPU),
      EACH_TYPE(clustered_values_are_in_order_in_a_batch),
      EACH_TYPE(small_singular_values_are_not_perturbed),
      ONCE(several_large_problems_run_beside_other_work_and_a_fork),
      EACH_TYPE(nan_and_infinity_are_an_error),
      ONCE(bad_arguments_are_named_and_empty_or_zero_ones_succeed));
