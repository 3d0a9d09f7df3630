/* The user's own tasks: what their calls are given, and their order among other operations. */
#include "../support/user_task_support.h"

#include "runtime/machine/gpus.h"

static double complex code_of(int64_t item, int64_t i, int64_t j)
{
    return (double)(1000 * item + 37 * i + j);
}

static struct plain coded(struct plain a, int64_t item)
{
    a = sum_of(1, a, 0, a);
    FOR_EACH (a, i, j)
        AT(a, i, j) += code_of(item, i, j);
    return a;
}

/* The second becomes the first, plus a code for its place. */
static void add_code(yoke_task *task, const struct host_part *parts)
{
    FOR_EACH_IN (parts[0], item, i, j)
        put(parts[1], item, i, j,
            get(parts[0], item, i, j) + code_of(yoke_task_first_item(task) + item,
                                                yoke_task_first_row(task) + i,
                                                yoke_task_first_col(task) + j));
}

static void increment(yoke_task *task, const struct host_part *parts)
{
    (void)task;
    FOR_EACH_IN (parts[0], item, i, j)
        put(parts[0], item, i, j, get(parts[0], item, i, j) + 1);
}

START_TEST(every_element_is_given_with_its_place)
{
    static const yoke_split splits[] = {YOKE_ONCE, YOKE_EACH_TILE, YOKE_EACH_CHUNK};
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_split split = splits[choose(&v, 3)];
        struct plain a = random_plain(TYPE, some_size(&v), some_size(&v));
        struct placed A = place_variant(&v, TYPE, a);
        struct placed B = place_variant(&v, TYPE, constant(a.rows, a.cols, NOT_A_NUMBER));
        body_calls = 0;
        assert_succeeds(submit_body(split, add_code, MATRICES(A.matrix, B.matrix),
                                    ACCESS(YOKE_READ, YOKE_WRITE)));
        ck_assert(split == YOKE_EACH_TILE || body_calls == 1);
        assert_holds(B, coded(a, 0), 1e5);
        give_back(A);
        give_back(B);
    }
}
END_TEST

START_TEST(a_triangle_gets_just_the_tiles_that_meet_it)
{
    static const yoke_split splits[] = {YOKE_EACH_TILE, YOKE_EACH_LOWER_TILE, YOKE_EACH_UPPER_TILE};
    set_tile(4);
    struct plain expected = constant(10, 14, 0);
    struct placed A = place(YOKE_F64, _i % 2 ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR, expected);
    yoke_split split = splits[_i / 2];
    assert_succeeds(submit_body(split, increment, MATRICES(A.matrix), ACCESS(YOKE_READ_WRITE)));
    FOR_EACH (expected, i, j)
        AT(expected, i, j) = split == YOKE_EACH_LOWER_TILE   ? i / 4 >= j / 4
                             : split == YOKE_EACH_UPPER_TILE ? i / 4 <= j / 4
                                                             : 1;
    assert_holds(A, expected, 0);
}
END_TEST

static void outer_product(yoke_task *task, const struct host_part *parts)
{
    FOR_EACH_IN (parts[0], item, i, j)
        put(parts[0], item, i, j,
            get(parts[1], 0, yoke_task_first_row(task) + i, 0) *
                get(parts[1], 0, yoke_task_first_col(task) + j, 0));
}

START_TEST(each_call_can_read_all_of_another_matrix)
{
    enum { N = 11, COUNT = 7 };
    set_tile(4);
    struct plain x = random_plain(YOKE_F64, N, 1), xx = product_of(x, op_of(YOKE_TRANS, x));
    struct placed X = place_f64(x), K = place_f64(identity(N));
    struct batch all = place_batch(YOKE_F64, copies_of(identity(N), COUNT), COUNT);
    yoke_matrix *doubled = yoke_new(YOKE_F64, N, 1);
    yoke_release(yoke_geadd(YOKE_NO_TRANS, 2, X.matrix, 0, doubled));
    yoke_release(submit_body(YOKE_EACH_TILE, outer_product, MATRICES(K.matrix, doubled),
                             ACCESS(YOKE_WRITE, YOKE_READ_WHOLE)));
    yoke_release(submit_body(YOKE_EACH_CHUNK, outer_product, MATRICES(all.matrix, doubled),
                             ACCESS(YOKE_WRITE, YOKE_READ_WHOLE)));
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 0, doubled)); /* which must wait for its readers */
    assert_holds(K, sum_of(4, xx, 0, xx), 10);
    for (int i = 0; i < COUNT; i++)
        assert_close(YOKE_F64, item_in(all, i), sum_of(4, xx, 0, xx), 10);
}
END_TEST

START_TEST(batches_come_in_any_arrangement)
{
    enum { COUNT = 23 };
    for (struct variant v = {0}; next_variant(&v);) {
        enum arrangement arrangement = choose(&v, ARRANGEMENTS);
        bool mixed = choose(&v, 2), once = choose(&v, 2) && !mixed && arrangement != POINTERS;
        yoke_layout layout = choose(&v, 2) ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR;
        struct plain a[COUNT];
        for (int i = 0; i < COUNT; i++)
            a[i] = random_plain(TYPE, mixed ? i / 3 % 4 : 3, mixed ? 1 + i / 5 : 2);
        struct batch A = place_batch_as(arrangement, TYPE, layout, a, COUNT);
        struct batch B = once ? place_batch_as(AS_VIEW, TYPE, YOKE_COL_MAJOR, a, COUNT)
                              : place_batch(TYPE, a, COUNT);
        yoke_split split = once ? YOKE_ONCE : YOKE_EACH_CHUNK;
        yoke_release(submit_body(split, increment, MATRICES(A.matrix), ACCESS(YOKE_READ_WRITE)));
        assert_succeeds(submit_body(split, add_code, MATRICES(A.matrix, B.matrix),
                                    ACCESS(YOKE_READ, YOKE_WRITE)));
        for (int i = 0; i < COUNT; i++)
            assert_close(TYPE, item_in(B, i),
                         coded(sum_of(1, a[i], 1, constant(a[i].rows, a[i].cols, 1)), i), 1e5);
        give_back_batch(A, YOKE_OK);
        give_back_batch(B, YOKE_OK);
    }
}
END_TEST

START_TEST(a_repeated_input_has_a_stride_of_zero)
{
    enum { COUNT = 9 };
    set_tile(3);
    double one[] = {1, 2, 3, 4}, all[COUNT][4];
    yoke_matrix *A = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 2, 2, one, 2, 0, COUNT);
    yoke_matrix *B = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 2, 2, all, 2, 4, COUNT);
    assert_succeeds(submit_body(_i ? YOKE_ONCE : YOKE_EACH_CHUNK, add_code, MATRICES(A, B),
                                ACCESS(YOKE_READ, YOKE_WRITE)));
    for (int item = 0; item < COUNT; item++)
        for (int i = 0; i < 4; i++)
            ck_assert_double_eq(all[item][i], one[i] + creal(code_of(item, i % 2, i / 2)));
}
END_TEST

static void determinants(yoke_task *task, const struct host_part *parts)
{
    (void)task;
    for (int64_t item = 0; item < parts[0].count; item++) {
        double complex product = 1;
        for (int64_t i = 0; i < parts[0].rows; i++)
            product *=
                get(parts[0], item, i, i) * (get(parts[1], item, i, 0) == (double)(i + 1) ? 1 : -1);
        put(parts[2], item, 0, 0, product);
    }
}

START_TEST(a_task_reads_factors_and_pivots)
{
    enum { N = 9 };
    set_tile(4);
    struct plain a = constant(N, N, 0);
    for (int i = 0; i < N; i++) /* a cycle of odd length, so an even permutation */
        AT(a, (i + 1) % N, i) = i == 0 ? -3 : 2;
    struct placed A = place_f64(a), D = place_f64(identity(1));
    yoke_matrix *pivots = yoke_new(_i ? YOKE_I64 : YOKE_I32, N, 1);
    yoke_release(yoke_getrf(A.matrix, pivots));
    assert_succeeds(submit_body(YOKE_ONCE, determinants, MATRICES(A.matrix, pivots, D.matrix),
                                ACCESS(YOKE_READ, YOKE_READ, YOKE_WRITE)));
    assert_holds(D, constant(1, 1, -3 * 256), 0);
}
END_TEST

START_TEST(tasks_and_products_alternate_in_order)
{
    enum { N = 10, ROUNDS = 30 };
    set_tile(3);
    struct plain expected = random_plain(YOKE_F64, N, N), m = random_plain(YOKE_F64, N, N);
    m = sum_of(0.1, m, 0, m);
    struct placed A = place_f64(expected), M = place_f64(m);
    yoke_matrix *T = yoke_new(YOKE_F64, N, N);
    for (int round = 0; round < ROUNDS; round++) {
        yoke_release(multiply(M.matrix, A.matrix, T));
        yoke_release(submit_body(round % 2 ? YOKE_ONCE : YOKE_EACH_TILE, increment, MATRICES(T),
                                 ACCESS(YOKE_READ_WRITE)));
        yoke_release(yoke_lacpy(YOKE_ALL, T, A.matrix));
        expected = sum_of(1, product_of(m, expected), 1, constant(N, N, 1));
    }
    give_back(A);
    assert_holds(A, expected, 1000);
}
END_TEST

static void sum_of_others(yoke_task *task, const struct host_part *parts)
{
    (void)task;
    FOR_EACH_IN (parts[0], item, i, j) {
        double complex sum = 0;
        for (int other = 1; other < 8; other++)
            sum += other * get(parts[other], item, i, j);
        put(parts[0], item, i, j, sum);
    }
}

START_TEST(eight_matrices_may_be_views_of_one)
{
    set_tile(4);
    struct plain all = random_plain(YOKE_F64, 5, 8 * 3L), sum = constant(5, 3, 0);
    struct placed A = place_f64(all);
    yoke_matrix *views[8];
    yoke_access access[8];
    for (int64_t i = 0; i < 8; i++) {
        views[i] = yoke_view(A.matrix, 0, 3 * i, 5, 3);
        access[i] = i ? YOKE_READ : YOKE_WRITE;
        sum = sum_of(1, sum, (double)i, rectangle_of(all, 0, 3 * i, 5, 3));
    }
    assert_succeeds(submit_body(_i ? YOKE_ONCE : YOKE_EACH_TILE, sum_of_others, 8, views, access));
    assert_holds(A, with_rectangle(all, 0, 0, sum), 100);
}
END_TEST

static void nothing(yoke_task *task, const struct host_part *parts)
{
    (void)task, (void)parts;
}

START_TEST(only_a_task_that_is_called_once_runs_on_nothing)
{
    yoke_matrix *empty = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 0, 3, NULL, 1);
    yoke_matrix *no_items = yoke_new_batch(YOKE_F64, 2, 2, 0);
    assert_succeeds(submit_body(YOKE_EACH_TILE, nothing, MATRICES(empty), ACCESS(YOKE_WRITE)));
    assert_succeeds(submit_body(YOKE_EACH_CHUNK, nothing, MATRICES(no_items), ACCESS(YOKE_WRITE)));
    ck_assert_int_eq(body_calls, 0);
    assert_succeeds(submit_body(YOKE_ONCE, nothing, MATRICES(empty, no_items),
                                ACCESS(YOKE_WRITE, YOKE_READ_WRITE)));
    assert_succeeds(submit_body(YOKE_ONCE, nothing, 0, NULL, NULL));
    ck_assert_int_eq(body_calls, 2);
}
END_TEST

static void store_argument(yoke_task *task, void *argument)
{
    *(double *)yoke_task_data(task, 0) = yoke_in_task() ? *(double *)argument : NAN;
}

START_TEST(an_argument_is_copied_or_lent)
{
    yoke_set("devices", "cpu");
    double result, value = 1;
    yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &result, 1);
    yoke_release(hold_back(A));
    yoke_future *stored = yoke_submit(NULL, YOKE_ONCE, store_argument, NULL, &value,
                                      _i ? sizeof value : 0, MATRICES(A), ACCESS(YOKE_WRITE));
    value = 2;
    let_go();
    assert_succeeds(stored);
    ck_assert_double_eq(result, _i ? 1 : 2);
    ck_assert(!yoke_in_task());
}
END_TEST

START_TEST(a_cuda_version_is_used_for_large_matrices)
{
    yoke_set("devices", "auto");
    yoke_matrix *small = yoke_new(YOKE_F64, 9, 9), *large = yoke_new(YOKE_F64, 600, 600);
    assert_succeeds(
        submit_body(YOKE_EACH_TILE, increment, MATRICES(small), ACCESS(YOKE_READ_WRITE)));
    ck_assert(yoke_counter("gpu_tasks") == 0);
    assert_succeeds(
        submit_body(YOKE_EACH_TILE, increment, MATRICES(large), ACCESS(YOKE_READ_WRITE)));
    bool has_cuda = gpus_of(CUDA_BACK_END);
    ck_assert((yoke_counter("gpu_tasks") > 0) == has_cuda &&
              (yoke_counter("cpu_tasks") == 1) == has_cuda);
    ck_assert(yoke_counter("downloaded_bytes") == 0);
}
END_TEST

SUITE(user_tasks, EVERY_MODE, EACH_TYPE(every_element_is_given_with_its_place),
      TIMES(a_triangle_gets_just_the_tiles_that_meet_it, 6),
      ONCE(each_call_can_read_all_of_another_matrix), EACH_TYPE(batches_come_in_any_arrangement),
      TIMES(a_repeated_input_has_a_stride_of_zero, 2), TIMES(a_task_reads_factors_and_pivots, 2),
      ONCE(tasks_and_products_alternate_in_order), TIMES(eight_matrices_may_be_views_of_one, 2),
      ONCE(only_a_task_that_is_called_once_runs_on_nothing),
      TIMES(an_argument_is_copied_or_lent, 2), ON_A_GPU(a_cuda_version_is_used_for_large_matrices));
