/* Huge matrices, extreme shapes, floods of operations, and the limits. */
#include "../support/device_support.h"
#include "../support/residuals.h"

#include <limits.h>
#include <malloc.h>
#include <starpu.h>
#include <stdatomic.h>
#include <sys/mman.h>

static const yoke_trans PLAIN = YOKE_NO_TRANS;
static const int64_t PAST_32_BITS = (INT64_C(1) << 32) + 8;

/* Zeros that take memory only where they are written. */
static void *untouched(int64_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

static yoke_matrix *wrap_f32(int64_t m, int64_t n, float *data)
{
    return yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, m, n, data, m);
}

static bool is_near(double found, double expected)
{
    return fabs(found - expected) <= 2e-3 * fabs(expected);
}

static float norm(yoke_norm which, yoke_matrix *a)
{
    float result = NAN;
    yoke_matrix *wrapped = wrap_f32(1, 1, &result);
    assert_succeeds(yoke_lange(which, a, wrapped));
    yoke_unwrap(wrapped);
    return result;
}

/* 8.8 GB. The last 1,309 columns lie past 2^31 elements. */
START_TEST(a_matrix_may_have_more_than_two_billion_elements)
{
    const int64_t n = 47000, last = n - 1;
    float *a = untouched(n * n * 4), *x = lasting(n * sizeof *x), *y = lasting(n * sizeof *y);
    madvise(a, n * n * 4, MADV_HUGEPAGE);
    for (int64_t i = 0; i < n; i++)
        x[i] = (float)(1 + i % 3);
    yoke_matrix *A = wrap_f32(n, n, a), *X = wrap_f32(n, 1, x), *Y = wrap_f32(n, 1, y);
    yoke_set("devices", "gpu");

    assert_succeeds(yoke_gemm(PLAIN, YOKE_TRANS, 1, X, X, 0, A));
    int64_t wrong = 0;
    for (int64_t j = 0; j < n; j += j < n - 1400 ? 97 : 1)
        for (int64_t i = 0; i < n; i++)
            wrong += a[i + j * n] != x[i] * x[j];
    ck_assert_int_eq(wrong, 0);

    a[5 + last * n] = -1000;
    ck_assert_float_eq(norm(YOKE_MAX_NORM, A), 1000);
    memset(x, 0, n * sizeof *x);
    x[last] = 2;
    assert_succeeds(yoke_gemv(PLAIN, 1, A, X, 0, Y));
    ck_assert(y[5] == -2000 && y[last] == 2 * a[last + last * n]);

    /* Diagonal, but for [4 2; 2 10] in its corners. */
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 4, A));
    a[last] = a[last * n] = 2;
    a[last + last * n] = 10;
    assert_succeeds(yoke_potrf(YOKE_LOWER, A));
    ck_assert(is_near(a[last], 1) && a[last * n] == 2 && is_near(a[last + last * n], 3));

    /* The first pivot is now in the last row, so the swap crosses every column. */
    int32_t *pivots = lasting(n * sizeof *pivots);
    a[last] = 8;
    assert_succeeds(yoke_getrf(A, yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, n, 1, pivots, n)));
    ck_assert(pivots[0] == n && is_near(a[last], 0.25) && is_near(a[last * n], 3));
    ck_assert(is_near(a[last + last * n], 1.25));
    ck_assert_double_gt(yoke_counter("gpu_flops"), yoke_counter("cpu_flops"));
}
END_TEST

enum { ROUTINES = 13 };

/* A is positive definite. What LAPACK leaves unspecified is cleared. */
static yoke_future *run_routine(int routine, yoke_matrix *a, yoke_matrix *b)
{
    const int64_t n = yoke_rows(a);
    yoke_matrix *pivots = yoke_new(YOKE_I32, n, 1), *tau = yoke_new(YOKE_F32, n, 1);
    yoke_matrix *first = yoke_view(b, 0, 0, n, 1), *last = yoke_view(b, 0, n - 1, n, 1);
    switch (routine) {
    case 0:
        return yoke_gemm(PLAIN, YOKE_TRANS, 1, a, a, 1, b);
    case 1:
        return yoke_syrk(YOKE_UPPER, YOKE_TRANS, 1, a, 1, b);
    case 2:
        return yoke_trmm(YOKE_RIGHT, YOKE_LOWER, PLAIN, YOKE_NON_UNIT, 1, a, b);
    case 3:
        return yoke_gemv(PLAIN, 1, a, first, 1, last);
    case 4:
        return yoke_geadd(YOKE_TRANS, 1, a, 1, b);
    case 5:
        return yoke_lange(YOKE_INF_NORM, a, yoke_view(last, n - 1, 0, 1, 1));
    case 6:
        yoke_release(yoke_posv(YOKE_LOWER, a, b));
        return yoke_potri(YOKE_LOWER, a);
    case 7: /* B's rows are swapped */
        return yoke_getrf(b, pivots);
    case 8:
        yoke_release(yoke_gesv(a, pivots, b));
        return yoke_getri(a, pivots);
    case 9:
        return yoke_gels(PLAIN, a, b);
    case 10:
        yoke_release(yoke_geqrf(a, tau));
        return yoke_orgqr(a, tau);
    default:
        yoke_release(routine == 11
                         ? yoke_syev(YOKE_VECTORS, YOKE_LOWER, a, last)
                         : yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, a, last, NULL, NULL));
        return yoke_laset(YOKE_ALL, 0, 0, a);
    }
}

static struct plain result_with(int routine, yoke_layout layout, int64_t ld, struct plain both)
{
    const int64_t n = both.rows, bytes = 2 * n * ld * (int64_t)sizeof(float), half = n * ld;
    const int64_t down = layout == YOKE_COL_MAJOR ? 1 : ld, across = down == 1 ? ld : 1;
    float *data = untouched(bytes);
    FOR_EACH (both, i, j)
        data[j / n * half + i * down + j % n * across] = (float)creal(AT(both, i, j));
    yoke_matrix *a = yoke_wrap(YOKE_F32, layout, n, n, data, ld);
    yoke_matrix *b = yoke_wrap(YOKE_F32, layout, n, n, data + half, ld);
    assert_succeeds(run_routine(routine, a, b));
    ck_assert(yoke_unwrap(a) == YOKE_OK && yoke_unwrap(b) == YOKE_OK);
    struct plain found = constant(n, 2 * n, 0);
    FOR_EACH (found, i, j)
        AT(found, i, j) = data[j / n * half + i * down + j % n * across];
    munmap(data, bytes);
    return found;
}

/* The first ld fits the kernels' 32 bits, but its products with a column's number do not. */
START_TEST(offsets_may_pass_32_bits_in_every_routine)
{
    const int64_t n = _i < 2 ? 36 : 7, ld = _i < 2 ? PAST_32_BITS / 32 : PAST_32_BITS;
    struct plain both =
        with_rectangle(random_plain(YOKE_F32, n, 2 * n), 0, 0, positive_definite(YOKE_F32, n));
    set_tile(_i % 2 ? n / 2 - 1 : 0);
    for (int i = 0; i < 2 * ROUTINES; i++) {
        yoke_layout layout = YOKE_ROW_MAJOR + i % 2;
        snprintf(case_name, sizeof case_name, "routine %d, layout %d", i / 2, layout);
        assert_small(distance_from(YOKE_F32, result_with(i / 2, layout, ld, both),
                                   result_with(i / 2, layout, n, both)));
    }
}
END_TEST

/* Page-locked memory for the GPU, and then device memory for the cores. */
START_TEST(columns_may_lie_further_apart_than_a_copys_pitch_reaches)
{
    const int64_t ld = (INT64_C(1) << 29) + 8, bytes = (ld + 2) * 4;
    float *data = _i ? device_bytes(bytes) : yoke_malloc(bytes), columns[2][2] = {{1, 2}, {3, 4}};
    ck_assert_ptr_nonnull(data);
    for (int j = 0; j < 2; j++)
        copy_bytes(data + j * ld, columns[j], sizeof columns[j], NULL);
    yoke_set("devices", _i ? "cpu" : "gpu");
    yoke_matrix *a = yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, 2, 2, data, ld);
    assert_succeeds(yoke_geadd(YOKE_TRANS, 10, wrap_f32(2, 2, &columns[0][0]), 1, a));
    for (int j = 0; j < 2; j++)
        copy_bytes(columns[j], data + j * ld, sizeof columns[j], NULL);
    ck_assert(columns[0][0] == 11 && columns[0][1] == 32);
    ck_assert(columns[1][0] == 23 && columns[1][1] == 44);
}
END_TEST

START_TEST(rows_and_items_may_lie_past_32_bits)
{
    float *data = untouched((2 * PAST_32_BITS + 1) * 4);
    yoke_matrix *column = wrap_f32(2 * PAST_32_BITS, 1, data);
    assert_succeeds(yoke_laset(YOKE_ALL, 9, 4, yoke_view(column, PAST_32_BITS, 0, 2, 1)));
    ck_assert(data[PAST_32_BITS] == 4 && data[PAST_32_BITS + 1] == 9 && data[8] == 0);
    yoke_unwrap(column);

    data[0] = 1;
    data[2 * PAST_32_BITS] = 25;
    assert_succeeds(yoke_potrf(
        YOKE_LOWER, yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, 1, 1, data, 1, PAST_32_BITS, 3)));
    ck_assert(is_near(data[PAST_32_BITS], 2) && is_near(data[2 * PAST_32_BITS], 5));
}
END_TEST

enum { LONG = 10000000 }; /* sums of that many ones are exact */

struct line {
    yoke_matrix *matrix;
    float *data;
};

static struct line line_of(bool tall, int64_t length, float value)
{
    float *data = untouched(length * 4);
    madvise(data, length * 4, MADV_HUGEPAGE);
    for (int64_t i = 0; i < length; i++)
        data[i] = value;
    return (struct line){wrap_f32(tall ? length : 1, tall ? 1 : length, data), data};
}

static bool holds_only(struct line line, int64_t first, double value)
{
    int64_t wrong = 0;
    for (int64_t i = first; i < LONG; i++)
        wrong += !is_near(line.data[i], value);
    return wrong == 0;
}

START_TEST(products_take_a_row_or_a_column_of_ten_million)
{
    const bool tall = _i;
    const yoke_trans to_row = tall ? YOKE_TRANS : PLAIN, to_column = tall ? PLAIN : YOKE_TRANS;
    const yoke_side side = tall ? YOKE_RIGHT : YOKE_LEFT;
    struct line x = line_of(tall, LONG, 0), column = line_of(true, LONG, NAN);
    struct line sum = line_of(true, 1, NAN), two = line_of(true, 1, 2);
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, x.matrix));
    assert_succeeds(yoke_geadd(to_column, 1, x.matrix, 0, column.matrix));
    ck_assert(holds_only(column, 0, 1));
    ck_assert_float_eq(norm(tall ? YOKE_ONE_NORM : YOKE_INF_NORM, x.matrix), LONG);
    ck_assert_float_eq(norm(tall ? YOKE_INF_NORM : YOKE_ONE_NORM, x.matrix), 1);

    assert_succeeds(yoke_gemm(to_row, PLAIN, 1, x.matrix, column.matrix, 0, sum.matrix));
    ck_assert_float_eq(*sum.data, LONG);
    assert_succeeds(yoke_syrk(YOKE_LOWER, to_row, 1, x.matrix, 0, sum.matrix));
    ck_assert_float_eq(*sum.data, LONG);
    assert_succeeds(yoke_gemv(to_row, -1, x.matrix, column.matrix, 1, sum.matrix));
    ck_assert_float_eq(*sum.data, 0);

    assert_succeeds(tall ? multiply(column.matrix, two.matrix, x.matrix)
                         : yoke_gemm(PLAIN, YOKE_TRANS, 1, two.matrix, column.matrix, 0, x.matrix));
    yoke_release(yoke_trsm(side, YOKE_LOWER, PLAIN, YOKE_NON_UNIT, 3, two.matrix, x.matrix));
    yoke_release(yoke_trmm(side, YOKE_LOWER, PLAIN, YOKE_NON_UNIT, 1, two.matrix, x.matrix));
    assert_succeeds(yoke_gemv(to_column, 1, x.matrix, two.matrix, 1, column.matrix));
    ck_assert(holds_only(column, 0, 13));
}
END_TEST

START_TEST(factorizations_take_a_row_or_a_column_of_ten_million)
{
    const bool tall = _i;
    struct line a = line_of(tall, LONG, 1), b = line_of(true, LONG, 3), one = line_of(true, 1, 0);
    int32_t pivot = 0;
    yoke_matrix *pivots = yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, 1, 1, &pivot, 1);
    a.data[LONG - 1] = tall ? 4 : 1;
    assert_succeeds(yoke_getrf(a.matrix, pivots));
    ck_assert(pivot == (tall ? LONG : 1) && holds_only(a, 1, tall ? 0.25 : 1));
    if (!tall) { /* as right-hand sides */
        *one.data = 4;
        yoke_release(yoke_gesv(one.matrix, pivots, a.matrix));
        assert_succeeds(yoke_posv(YOKE_LOWER, one.matrix, a.matrix));
        ck_assert(holds_only(a, 0, 1.0 / 16));
    }

    yoke_release(yoke_laset(YOKE_ALL, 1, 1, a.matrix));
    assert_succeeds(yoke_gels(PLAIN, a.matrix, b.matrix));
    ck_assert(is_near(fabsf(*a.data), sqrt(LONG)));
    ck_assert(tall ? is_near(*b.data, 3) : holds_only(b, 1, 3.0 / LONG));

    yoke_release(yoke_laset(YOKE_ALL, 1, 1, a.matrix));
    assert_succeeds(yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, a.matrix, one.matrix, NULL, NULL));
    ck_assert(is_near(*one.data, sqrt(LONG)));
}
END_TEST

static yoke_matrix *empty(int64_t m, int64_t n)
{
    return wrap_f32(m, n, NULL);
}

/* A walk along the other side would not end. */
START_TEST(an_empty_matrix_is_no_work_however_long)
{
    const int64_t vast = INT64_C(1) << 50;
    yoke_matrix *none = empty(0, 0), *pivots = yoke_new(YOKE_I32, 0, 1), *column = empty(0, 1);
    set_tile(_i);
    for (int tall = 0; tall < 2; tall++) {
        const yoke_side side = tall ? YOKE_RIGHT : YOKE_LEFT;
        const yoke_trans trans = tall ? YOKE_TRANS : PLAIN;
        yoke_matrix *a = empty(tall * vast, !tall * vast), *b = empty(tall * vast, !tall * vast);
        assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, a));
        assert_succeeds(yoke_lacpy(YOKE_LOWER, a, b));
        assert_succeeds(yoke_geadd(PLAIN, 1, a, 2, b));
        assert_succeeds(yoke_prefetch(a));
        for (yoke_norm which = YOKE_ONE_NORM; which <= YOKE_INF_NORM; which += 4)
            ck_assert_float_eq(norm(which, a), 0);
        assert_succeeds(tall ? multiply(a, none, b) : multiply(none, a, b));
        assert_succeeds(yoke_gemm(trans, tall ? PLAIN : YOKE_TRANS, 1, a, a, 2, none));
        assert_succeeds(yoke_syr2k(YOKE_LOWER, trans, 1, a, b, 2, none));
        assert_succeeds(yoke_symm(side, YOKE_LOWER, 1, none, a, 2, b));
        assert_succeeds(yoke_trmm(side, YOKE_LOWER, PLAIN, YOKE_UNIT, 2, none, a));
        assert_succeeds(yoke_trsm(side, YOKE_LOWER, PLAIN, YOKE_UNIT, 2, none, a));

        a = empty((int64_t)tall * INT_MAX, (int64_t)!tall * INT_MAX);
        assert_succeeds(yoke_getrf(a, pivots));
        assert_succeeds(yoke_geqrf(a, column));
        assert_succeeds(yoke_gels(PLAIN, a, empty(INT_MAX, 0)));
        assert_succeeds(yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, a, column, NULL, NULL));
    }
    assert_succeeds(yoke_posv(YOKE_LOWER, none, empty(0, vast)));
    assert_succeeds(yoke_gesv(none, pivots, empty(0, vast)));
}
END_TEST

static int64_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

/* All of them queue on one matrix. To save time, only every tenth has a task. */
START_TEST(a_million_operations_without_a_wait_take_bounded_memory)
{
    enum { MILLION = 1000000, TENTH = MILLION / 10 };
    yoke_set("devices", "cpu");
    struct line one = line_of(true, 1, 1), sum = line_of(true, 1, 0);
    yoke_matrix *none = yoke_view(sum.matrix, 0, 0, 0, 0);
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 0, sum.matrix));
    int64_t before = heap_bytes(), most = 0;
    for (int i = 1; i <= MILLION; i++) {
        yoke_release(i % 10 ? yoke_laset(YOKE_ALL, 0, 0, none)
                            : yoke_geadd(PLAIN, 1, one.matrix, 1, sum.matrix));
        most = i % TENTH ? most : larger(most, heap_bytes() - before);
    }
    ck_assert_int_eq(yoke_unwrap(sum.matrix), YOKE_OK);
    ck_assert_float_eq(*sum.data, TENTH);
    ck_assert_int_lt(most, 256 * MIB); /* 4 KiB for each place in the backlog */
    ck_assert_int_lt(heap_bytes() - before, MIB);
}
END_TEST

START_TEST(reading_a_kept_matrix_leaves_nothing_behind)
{
    enum { READS = 60000 };
    yoke_set("devices", "cpu");
    struct line one = line_of(true, 1, 1), sum = line_of(true, 1, 0);
    yoke_keep(one.matrix, true);
    int64_t heap[2];
    for (int round = 0; round < COUNT_OF(heap); round++) {
        for (int i = 1; i < READS; i++)
            yoke_release(yoke_geadd(PLAIN, 1, one.matrix, 1, sum.matrix));
        assert_succeeds(yoke_geadd(PLAIN, 1, one.matrix, 1, sum.matrix));
        heap[round] = heap_bytes();
    }
    ck_assert_float_eq(*sum.data, 2 * READS);
    ck_assert_int_lt(heap[1] - heap[0], 8L * READS);
}
END_TEST

#ifdef STARPU_FORGETS_READERS
#define WITH_YOKES_STARPU(test) ONCE(test)
#else
#define WITH_YOKES_STARPU(test) WITH_GPUS(test, 1, INT_MAX) /* and so skipped */
#endif

static void count_call(yoke_future *ready, void *calls)
{
    (void)ready;
    ++*(atomic_long *)calls;
}

/* Work that grew with the square of their number would outlast the test's time limit. */
START_TEST(a_million_futures_may_wait_at_once)
{
    enum { COUNT = 1000000 };
    atomic_long calls = 0;
    yoke_future **futures = lasting(COUNT * sizeof(yoke_future *));
    yoke_promise *promise = yoke_promise_new();
    yoke_future *first = yoke_promise_future(promise);
    int64_t before = heap_bytes(), at_a_tenth = 0;
    for (int i = 0; i < COUNT; i++) { /* half of them side by side, and half in a chain */
        futures[i] = yoke_then(i < COUNT / 2 ? first : futures[i - 1], count_call, &calls);
        at_a_tenth = i + 1 == COUNT / 10 ? heap_bytes() - before : at_a_tenth;
    }
    ck_assert_int_lt(heap_bytes() - before, 11 * at_a_tenth);
    yoke_future *all = yoke_all(futures, COUNT);
    yoke_promise_succeed(promise);
    assert_succeeds(all);
    ck_assert_int_eq(calls, COUNT);
}
END_TEST

/* A search that passed by all the other rows would outlast the test's time limit. */
START_TEST(each_row_of_a_tall_matrix_may_be_wrapped_by_itself)
{
    enum { ROWS = 200000, COLUMNS = 3 };
    float *data = untouched(4L * ROWS * COLUMNS);
    yoke_matrix **rows = lasting(ROWS * sizeof(yoke_matrix *));
    for (int i = 0; i < ROWS; i++)
        rows[i] = yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, 1, COLUMNS, data + i, ROWS);
    wrap_f32(1, 1, data + 2L * ROWS + 77);
    assert_ends(yoke_laset(YOKE_ALL, 5, 5, rows[77]), YOKE_INVALID_ARGUMENT, "shares elements");
    assert_succeeds(yoke_laset(YOKE_ALL, 5, 5, rows[78]));
    for (int i = 0; i < ROWS; i++)
        yoke_unwrap(rows[i]);
    ck_assert(data[2L * ROWS + 77] == 0 && data[2L * ROWS + 78] == 5);
}
END_TEST

static void assert_refused(yoke_future *future, const char *words)
{
    ck_assert_msg(yoke_test(future), "not refused at once: %s", words);
    assert_ends(future, YOKE_INVALID_ARGUMENT, words);
}

/* Nothing may be read at the address. */
static yoke_matrix *unreadable(int64_t m, int64_t n, int64_t ld, int64_t count)
{
    static float nothing;
    return yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, m, n, &nothing, ld, 0, count);
}

static yoke_matrix *sparse(int64_t m, int64_t n)
{
    static const int32_t starts[1];
    return yoke_wrap_csr(YOKE_F32, YOKE_I32, 0, m, n, 0, starts, NULL, NULL);
}

START_TEST(constructors_take_sizes_up_to_their_limits)
{
    const int64_t most = INT_MAX, elements = INT64_C(1) << 54;
    for (int64_t past = 0; past < 2; past++) {
        const struct {
            yoke_matrix *matrix;
            const char *words;
        } cases[] = {
            {unreadable(1, 1 << 27, (1 << 27) - 1 + past, 1), "overflows the address space"},
            {yoke_new(YOKE_F32, 0, elements - 2 + 2 * past), "overflows the address space"},
            {unreadable(1, 1, 1, most + past), "count is 2147483648"},
            {yoke_new_batch(YOKE_F32, 0, 0, most + past), "count is 2147483648"},
            {unreadable(1, most + past, 1, 2), "no more than 2147483647"},
            {unreadable(1, 2, most + past, 2), "no more than 2147483647"},
            {yoke_new_batch(YOKE_F32, most + past, 0, 2), "no more than 2147483647"},
            {sparse(most - 1 + past, 1), "below 2147483647"},
            {sparse(1, most - 1 + past), "below 2147483647"},
        };
        for (int i = 0; i < COUNT_OF(cases); i++) {
            ck_assert_msg((yoke_count(cases[i].matrix) == 0) == past, "case %d", i);
            if (past)
                assert_refused(yoke_prefetch(cases[i].matrix), cases[i].words);
            yoke_unwrap(cases[i].matrix);
        }
    }
}
END_TEST

static void do_nothing(yoke_task *task, void *argument)
{
    (void)task, (void)argument;
}

/* Each call has an operand that is held back: one within the limit is queued, and never begins. */
START_TEST(calls_past_a_limit_are_refused_at_once)
{
    const int64_t past = _i, side = INT_MAX + past, order = 32000 + past, rank = 20000 + past;
    const yoke_job no = YOKE_NO_VECTORS;
    yoke_matrix *tall = empty(side, 0), *wide = empty(0, side), *column = empty(0, 1);
    yoke_matrix *square =
        yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, order, order, untouched(2 * order * order * 4),
                        order, order * order, 2);
    yoke_matrix *part = yoke_view(square, 0, 0, order, rank), *pivots = yoke_new(YOKE_I64, 0, 1);
    yoke_matrix *held[] = {tall, wide, square, column, column, column, column, column, column};
    yoke_access reads[COUNT_OF(held)];
    yoke_future *never = yoke_promise_future(yoke_promise_new());
    for (int i = 0; i < COUNT_OF(held); i++) {
        yoke_release(yoke_after(never, held[i]));
        reads[i] = YOKE_READ;
    }
    const char *const too_long = "no more than 2147483647 rows or columns";
    const struct {
        yoke_future *future;
        const char *words;
    } cases[] = {
        {yoke_getrf(tall, pivots), too_long},
        {yoke_getrf(wide, pivots), too_long},
        {yoke_geqrf(tall, column), too_long},
        {yoke_geqrf(wide, column), too_long},
        {yoke_orgqr(tall, column), too_long},
        {yoke_ormqr(YOKE_LEFT, PLAIN, tall, column, empty(side, 0)), too_long},
        {yoke_gels(PLAIN, wide, tall), too_long},
        {yoke_gesvd(no, no, tall, column, NULL, NULL), too_long},
        {yoke_syev(no, YOKE_LOWER, square, yoke_new_batch(YOKE_F32, order, 1, 2)),
         "no more than 32000"},
        {yoke_gesvd(no, no, part, yoke_new_batch(YOKE_F32, rank, 1, 2), NULL, NULL),
         "no more than 20000"},
        {yoke_submit("", YOKE_ONCE, do_nothing, NULL, NULL, 0, 8 + _i, held, reads), "count is 9"},
        {yoke_submit("", YOKE_ONCE, do_nothing, NULL, lasting(65 * KIB), 64 * KIB + past, 1, held,
                     reads),
         "65536"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (past)
            assert_refused(cases[i].future, cases[i].words);
        else
            ck_assert_msg(!yoke_test(cases[i].future), "%s", yoke_message(cases[i].future));
}
END_TEST

START_TEST(a_matrix_may_have_a_million_tiles_and_no_more)
{
    const int64_t most = 1 << 20;
    set_tile(1);
    struct line at = line_of(true, most, 0), past = line_of(true, most + 1, 0);
    assert_succeeds(yoke_laset(YOKE_ALL, 5, 5, yoke_view(at.matrix, most - 1, 0, 1, 1)));
    assert_ends(yoke_laset(YOKE_ALL, 5, 5, yoke_view(past.matrix, most, 0, 1, 1)),
                YOKE_INVALID_ARGUMENT, "more than 1048576, the limit");
    ck_assert(at.data[most - 1] == 5 && past.data[most] == 0);
}
END_TEST

SUITE(size, DEFAULT_MODE, ON_A_GPU(a_matrix_may_have_more_than_two_billion_elements),
      TIMES(offsets_may_pass_32_bits_in_every_routine, 4),
      TIMES_ON_A_GPU(columns_may_lie_further_apart_than_a_copys_pitch_reaches, 2),
      ONCE(rows_and_items_may_lie_past_32_bits),
      TIMES(products_take_a_row_or_a_column_of_ten_million, 2),
      TIMES(factorizations_take_a_row_or_a_column_of_ten_million, 2),
      TIMES(an_empty_matrix_is_no_work_however_long, 2),
      ONCE(a_million_operations_without_a_wait_take_bounded_memory),
      WITH_YOKES_STARPU(reading_a_kept_matrix_leaves_nothing_behind),
      ONCE(a_million_futures_may_wait_at_once),
      ONCE(each_row_of_a_tall_matrix_may_be_wrapped_by_itself),
      ONCE(constructors_take_sizes_up_to_their_limits),
      TIMES(calls_past_a_limit_are_refused_at_once, 2),
      ONCE(a_matrix_may_have_a_million_tiles_and_no_more));
