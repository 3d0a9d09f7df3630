/* Whose memory it is: wraps, views, kept and owned matrices. */
#include "../support/support.h"

#include "runtime/matrix/footprint.h"

#include <pthread.h>
#include <sys/mman.h>

START_TEST(the_next_operation_sees_the_callers_changes)
{
    enum { N = 200 };
    set_tile(_i ? 130 : 33);
    struct plain b = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(identity(N)), B = place_f64(b), C = place_f64(b);
    for (int round = 1; round <= 4; round++) {
        overwrite(A, with_diagonal(identity(N), round));
        overwrite(C, b);
        assert_succeeds(
            yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, B.matrix, 1, C.matrix));
        assert_holds(C, sum_of(round, b, 1, b), 0);
        /* A promise that has ended leaves nothing behind. */
        ck_assert_int_eq(yoke_keep(A.matrix, true), YOKE_OK);
        assert_succeeds(multiply(A.matrix, B.matrix, C.matrix));
        ck_assert_int_eq(yoke_keep(A.matrix, false), YOKE_OK);
    }
}
END_TEST

START_TEST(matrices_may_have_different_tiles)
{
    enum { N = 23 };
    struct plain a = positive_definite(YOKE_F64, N), b = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(a), B = place(YOKE_F64, YOKE_ROW_MAJOR, b), C = place_f64(b);
    yoke_matrix *matrices[] = {A.matrix, B.matrix, C.matrix}, *norm = yoke_new(YOKE_F64, 1, 1);
    for (int i = 0; i < 3; i++) {
        set_tile(3 + 4 * i);
        yoke_keep(matrices[i], true);
        assert_succeeds(yoke_lange(YOKE_MAX_NORM, matrices[i], norm));
    }
    assert_succeeds(yoke_symm(YOKE_LEFT, YOKE_UPPER, 1, A.matrix, B.matrix, 0, C.matrix));
    assert_holds(C, product_of(a, b), 100 * N);
    assert_succeeds(yoke_posv(YOKE_LOWER, A.matrix, C.matrix));
    assert_holds(C, b, 10 * N);
}
END_TEST

START_TEST(an_owned_matrix_starts_as_zeros_and_carries_a_chain)
{
    set_tile(6);
    struct plain a = random_plain(TYPE, 17, 17);
    struct placed A = place(TYPE, YOKE_ROW_MAJOR, a), out = place(TYPE, YOKE_COL_MAJOR, a);
    yoke_matrix *square = yoke_new(TYPE, 17, 17);
    ck_assert(yoke_rows(square) == 17 && yoke_cols(square) == 17 && yoke_type_of(square) == TYPE);
    assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, A.matrix, 1, square));
    yoke_release(multiply(square, A.matrix, out.matrix));
    ck_assert_int_eq(yoke_unwrap(square), YOKE_OK);
    assert_holds(out, product_of(product_of(a, a), a), 1000);
}
END_TEST

START_TEST(views_of_one_matrix_may_share_tiles)
{
    set_tile(_i ? 100 : 5);
    struct plain all = random_plain(YOKE_F64, 14, 14);
    struct placed P = place(YOKE_F64, YOKE_ROW_MAJOR, all);
    yoke_matrix *rest = yoke_view(P.matrix, 1, 1, 13, 13), *c = yoke_view(rest, 5, 5, 8, 7);
    ck_assert_int_eq(yoke_unwrap(rest), YOKE_OK);
    assert_succeeds(multiply(yoke_view(P.matrix, 6, 0, 8, 6), yoke_view(P.matrix, 0, 6, 6, 7), c));
    struct plain product = product_of(rectangle_of(all, 6, 0, 8, 6), rectangle_of(all, 0, 6, 6, 7));
    assert_holds(P, with_rectangle(all, 6, 6, product), 16);

    ck_assert_int_eq(yoke_keep(c, true), YOKE_INVALID_ARGUMENT);
    give_back(P);
    assert_ends(yoke_laset(YOKE_ALL, 0, 0, c), YOKE_INVALID_ARGUMENT, "has been unwrapped");
    ck_assert_int_eq(yoke_clear(c), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(c), YOKE_OK);
}
END_TEST

START_TEST(interleaved_wraps_come_back_separately)
{
    double data[4][6] = {0};
    yoke_matrix *top = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 2, 4, &data[0][0], 6);
    yoke_matrix *bottom = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 4, 4, &data[0][2], 6);
    yoke_release(hold_back(top));
    yoke_future *top_filled = yoke_laset(YOKE_ALL, 1, 1, top);
    assert_succeeds(yoke_laset(YOKE_ALL, 2, 2, bottom));
    ck_assert(data[3][5] == 2 && data[3][1] == 0);
    data[1][3] = 7;
    let_go();
    assert_succeeds(top_filled);
    ck_assert(data[3][1] == 1 && data[1][3] == 7 && data[1][2] == 2);
}
END_TEST

START_TEST(wraps_that_share_elements_are_read_but_not_written)
{
    enum { N = 300 };
    set_tile(20);
    double *data = lasting(sizeof(double[N][N])), corner = 0;
    yoke_matrix *all = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, data, N);
    yoke_matrix *out = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &corner, 1);
    yoke_release(yoke_laset(YOKE_ALL, 4, 4, all));
    yoke_matrix *last = yoke_wrap(YOKE_F64, YOKE_ROW_MAJOR, 1, 1, &data[N * N - 1], 1);
    assert_succeeds(yoke_lacpy(YOKE_ALL, last, out));
    ck_assert(corner == 4);
    assert_ends(yoke_laset(YOKE_ALL, 5, 5, all), YOKE_INVALID_ARGUMENT, "A shares elements");
    assert_ends(yoke_laset(YOKE_ALL, 5, 5, last), YOKE_INVALID_ARGUMENT, "A shares elements");
    ck_assert(data[N * N - 1] == 4);
    yoke_unwrap(last);
    assert_succeeds(yoke_laset(YOKE_ALL, 6, 6, all));
    ck_assert(data[N * N - 1] == 6);
}
END_TEST

START_TEST(inputs_are_never_written_and_may_vanish_once_the_future_is_ready)
{
    enum { N = 400, BYTES = sizeof(double) * N * N };
    set_tile(150);
    struct placed C = place_f64(identity(N));
    for (int round = 0; round < 10; round++) {
        void *zeros = mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        yoke_matrix *a = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, zeros, N);
        yoke_future *added = yoke_syrk(YOKE_LOWER, YOKE_TRANS, 1, a, 1, C.matrix);
        assert_succeeds(added);
        munmap(zeros, BYTES);
        yoke_unwrap(a);
    }
    assert_holds(C, identity(N), 0);
}
END_TEST

START_TEST(yoke_malloc_mixes_with_other_memory)
{
    enum { N = 300 };
    set_tile(140);
    struct plain a = random_plain(YOKE_CF64, N, N), locked = {N, N, yoke_malloc(16L * N * N)};
    ck_assert_ptr_nonnull(locked.entries);
    memcpy(locked.entries, a.entries, 16L * N * N);
    yoke_matrix *c = yoke_wrap(YOKE_CF64, YOKE_COL_MAJOR, N, N, locked.entries, N);
    assert_succeeds(yoke_geadd(YOKE_TRANS, 2, place(YOKE_CF64, YOKE_COL_MAJOR, a).matrix, 1, c));
    assert_close(YOKE_CF64, locked, sum_of(2, op_of(YOKE_TRANS, a), 1, a), 0);
    yoke_unwrap(c);
    ck_assert_int_eq(yoke_free(locked.entries), YOKE_OK);
    ck_assert_int_eq(yoke_free(locked.entries), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_free(NULL), YOKE_OK);
    ck_assert_ptr_null(yoke_malloc(SIZE_MAX));
    ck_assert(strstr(yoke_last_message(), "yoke_malloc"));
}
END_TEST

static _Atomic int64_t comparisons;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(footprints_overlap) __real_footprints_overlap, __wrap_footprints_overlap;

bool __wrap_footprints_overlap(const struct footprint *a, const struct footprint *b)
{
    comparisons++;
    return __real_footprints_overlap(a, b);
}
// NOLINTEND(bugprone-reserved-identifier)

static yoke_matrix *wrap_square(double *data, int64_t order, int64_t ld)
{
    return yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, order, order, data, ld);
}

/* The same wrap or a sliding window, of an array that is marked or not. */
START_TEST(a_wrap_is_compared_with_few_of_those_that_it_overlaps)
{
    enum { WRAPS = 1000, ORDER = 30, LD = 2 * WRAPS };
    const int64_t step = _i % 2;
    const yoke_status mark = _i / 2 ? YOKE_INVALID_ARGUMENT : YOKE_OK;
    double *array = lasting(sizeof *array * LD * ORDER);
    yoke_matrix *wraps[WRAPS];
    for (int i = 0; i < WRAPS; i++) {
        wraps[i] = wrap_square(array + i * step, ORDER, LD);
        if (i == 0 && mark)
            assert_ends(multiply(NULL, NULL, wraps[0]), mark, "NULL");
    }
    for (int i = 0; i < WRAPS - 1; i++)
        ck_assert_int_eq(yoke_unwrap(wraps[i]), mark);
    ck_assert_int_lt(comparisons, 10L * WRAPS);
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, wraps[WRAPS - 1]));
}
END_TEST

START_TEST(chunk_queue_and_marks_follow_the_wraps_as_they_come_and_go)
{
    double x[1] = {0};
    yoke_matrix *first = wrap_square(x, 1, 1);
    for (int round = 0; round < 2; round++) {
        assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, first));
        yoke_matrix *unmarked = wrap_square(x, 1, 1);
        assert_ends(yoke_laset(YOKE_ALL, 0, 1, first), YOKE_INVALID_ARGUMENT, "shares elements");
        ck_assert_int_eq(yoke_unwrap(wrap_square(x, 1, 1)), YOKE_INVALID_ARGUMENT);
        ck_assert_int_eq(yoke_clear(first), YOKE_OK);
        ck_assert_int_eq(yoke_unwrap(wrap_square(x, 1, 1)), YOKE_OK);
        ck_assert_int_eq(yoke_unwrap(unmarked), YOKE_OK);
    }
}
END_TEST

/* Diagonal matrices of order 2, whose entries lie in the middle of an allocation. */
enum { AS_DENSE, AS_KEPT, AS_BATCH, AS_SPARSE, FORMS };
enum { ALLOCATED = 4096, OFFSET = 100 };

static yoke_matrix *wrap_as(int form, double *memory)
{
    static const int32_t starts[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
    double *entries = memcpy(memory + OFFSET, (double[]){3, 0, 0, 3}, 4 * sizeof *memory);
    const int64_t two[] = {2};
    yoke_matrix *A =
        form == AS_SPARSE ? yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, 2, 2, 4, starts, columns, entries)
        : form == AS_BATCH
            ? yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, two, two, (void *[]){entries}, two, 1)
            : wrap_square(entries, 2, 2);
    yoke_keep(A, form == AS_KEPT);
    return A;
}

static yoke_future *apply(int form, yoke_matrix *A, struct placed B, struct placed C)
{
    return form == AS_SPARSE ? yoke_spmm(YOKE_NO_TRANS, 1, A, B.matrix, 0, C.matrix)
                             : multiply(A, B.matrix, C.matrix);
}

static void *let_go_later(void *unused)
{
    nap(100000);
    let_go();
    return unused;
}

START_TEST(yoke_free_waits_for_lent_memory_and_later_operations_are_refused)
{
    double *memory = yoke_malloc(ALLOCATED);
    yoke_matrix *A = wrap_as(_i, memory);
    struct placed B = place_f64(constant(2, 2, 1)), C = place_f64(identity(2));
    yoke_release(hold_back(C.matrix));
    yoke_future *product = apply(_i, A, B, C);
    pthread_t thread;
    pthread_create(&thread, NULL, let_go_later, NULL);
    ck_assert_int_eq(yoke_free(memory), YOKE_OK);
    ck_assert(yoke_test(product));
    assert_holds(C, constant(2, 2, 3), 0);
    pthread_join(thread, NULL);

    assert_ends(apply(_i, A, B, C), YOKE_INVALID_ARGUMENT, "yoke_free has freed");
    double *again = mmap(memory, ALLOCATED, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (again == memory) /* the stale wrap shares nothing with what takes its place */
        assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, wrap_as(AS_DENSE, again)));
    ck_assert_int_eq(yoke_unwrap(A), YOKE_OK);
}
END_TEST

static void free_in_task(yoke_task *task, void *memory)
{
    (void)task;
    yoke_free(memory);
}

START_TEST(a_task_may_free_only_what_is_not_lent)
{
    yoke_set("devices", "auto");
    double *lent = yoke_malloc(ALLOCATED), *idle = yoke_malloc(ALLOCATED);
    yoke_matrix *A = wrap_as(AS_DENSE, lent), *B = wrap_as(AS_KEPT, idle);
    const yoke_access reads = YOKE_READ;
    assert_ends(yoke_submit("free", YOKE_ONCE, free_in_task, NULL, lent, 0, 1, &A, &reads),
                YOKE_TASK_FAILED, "it called yoke_free, which would wait");
    assert_succeeds(yoke_submit("free", YOKE_ONCE, free_in_task, NULL, idle, 0, 1, &A, &reads));
    ck_assert_int_eq(yoke_free(lent), YOKE_OK);
    ck_assert_int_eq(yoke_free(idle), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(B), YOKE_OK);
}
END_TEST

SUITE(memory, BOTH_MODE, TIMES(the_next_operation_sees_the_callers_changes, 2),
      ONCE(matrices_may_have_different_tiles),
      EACH_TYPE(an_owned_matrix_starts_as_zeros_and_carries_a_chain),
      TIMES(views_of_one_matrix_may_share_tiles, 2), ONCE(interleaved_wraps_come_back_separately),
      ONCE(wraps_that_share_elements_are_read_but_not_written),
      ONCE(inputs_are_never_written_and_may_vanish_once_the_future_is_ready),
      ONCE(yoke_malloc_mixes_with_other_memory),
      TIMES(a_wrap_is_compared_with_few_of_those_that_it_overlaps, 4),
      ONCE(chunk_queue_and_marks_follow_the_wraps_as_they_come_and_go),
      TIMES(yoke_free_waits_for_lent_memory_and_later_operations_are_refused, FORMS),
      ONCE(a_task_may_free_only_what_is_not_lent));
