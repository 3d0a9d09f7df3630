/* The caller's memory, page-locked in place while it is lent. */
#include "../cuda_stand_in/control.h"
#include "../support/device_support.h"
#include "../support/solves.h"

#include "runtime/device/cuda_api.h"
#include "runtime/device/locks/lease.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 190, ELEMENTS = N * N, BYTES = sizeof(double) * N * N, PAGE = 4096 };

static void lock_small_matrices(void)
{
    yoke_set("devices", "gpu");
    set_tile(48);
    lock_in_place();
}

static int64_t locked_pages_in(const void *memory, int64_t bytes)
{
    int64_t count = 0;
    for (int64_t at = 0; at < bytes; at += PAGE)
        count += cuda_is_page_locked((const char *)memory + at);
    return count;
}

static double *filled(double *a, double value)
{
    for (int i = 0; i < N * N; i++)
        a[i] = value + i % 7;
    return a;
}

static yoke_matrix *wrapped(double *a)
{
    return yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, a, N);
}

static yoke_future *add_product(yoke_matrix *a, yoke_matrix *b, yoke_matrix *c)
{
    return yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, a, b, 1, c);
}

/* c was filled with 0, and has had a b added that many times. Integers make it exact. */
static bool has_products(const double *a, const double *b, const double *c, int times)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            double sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[i + k * N] * b[k + j * N];
            if (c[i + j * N] != (i + j * N) % 7 + times * sum)
                return false;
        }
    return true;
}

static void check_product(double *a, double *b, double *c)
{
    assert_succeeds(add_product(wrapped(a), wrapped(b), wrapped(filled(c, 0))));
    ck_assert(has_products(a, b, c, 1));
}

static double *new_matrix(double value)
{
    return filled(lasting(BYTES), value);
}

START_TEST(products_are_right_and_leave_no_lock)
{
    lock_small_matrices();
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans trans = choose(&v, 2) ? YOKE_TRANS : YOKE_NO_TRANS;
        yoke_layout layout = choose(&v, 2) ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR;
        double beta = choose(&v, 2);
        set_tile(choose(&v, 2) ? 17 : 64);
        struct plain a = random_plain(TYPE, 131, 90), b = random_plain(TYPE, 90, 150);
        struct plain c = random_plain(TYPE, 131, 150);
        struct placed A = place(TYPE, layout, op_of(trans, a)), B = place(TYPE, layout, b);
        struct placed C = place(TYPE, layout, c);
        double before = yoke_counter("locked_bytes");
        assert_succeeds(yoke_gemm(trans, YOKE_NO_TRANS, 1, A.matrix, B.matrix, beta, C.matrix));
        const int64_t size = element_bytes(TYPE);
        ck_assert_int_eq(locked_pages_in(A.memory, a.rows * a.cols * size) +
                             locked_pages_in(B.memory, b.rows * b.cols * size) +
                             locked_pages_in(C.memory, c.rows * c.cols * size),
                         0);
        ck_assert_double_gt(yoke_counter("locked_bytes") - before, (double)(size * 131 * 90));
        assert_holds(C, sum_of(1, product_of(a, b), beta, c), 90);
        give_back(A), give_back(B), give_back(C);
    }
}
END_TEST

START_TEST(only_the_pages_at_the_ends_are_staged)
{
    lock_small_matrices();
    check_product(new_matrix(1), new_matrix(2), new_matrix(0));
    ck_assert_double_ge(yoke_counter("locked_bytes"), 3 * (BYTES - 2 * PAGE));
    ck_assert_double_le(yoke_counter("staged_bytes"), 4 * 2 * PAGE);
}
END_TEST

START_TEST(solvers_are_right_in_core_and_out_of_it)
{
    lock_small_matrices();
    if (_i)
        yoke_set("device_memory", "200K");
    set_tile(24);
    for (enum solver solver = 0; solver < BY_BATCH_POSV; solver++) {
        double before = yoke_counter("locked_bytes");
        ck_assert_msg(solves_rightly(solver, N), "solver %d: %s", solver, last_difference);
        ck_assert_double_gt(yoke_counter("locked_bytes"), before);
    }
}
END_TEST

START_TEST(nothing_is_locked_if_staging_keeps_up_or_the_setting_is_off)
{
    lock_small_matrices();
    if (_i)
        ck_assert_int_eq(yoke_set("page_locks", "off"), YOKE_OK);
    else
        lock_limits.staging_rate = 1e11;
    check_product(new_matrix(1), new_matrix(2), new_matrix(0));
    ck_assert_double_eq(yoke_counter("locked_bytes"), 0);
}
END_TEST

START_TEST(wraps_may_share_pages_or_all_their_memory)
{
    lock_small_matrices();
    double *all = lasting(3UL * BYTES), *second = all + ELEMENTS, *c = second + ELEMENTS;
    filled(all, 1), filled(second, 2);
    double *inputs[] = {second, all, all + N * N / 2};
    check_product(all, inputs[_i], c);
    ck_assert_double_gt(yoke_counter("locked_bytes"), BYTES);
    ck_assert_int_eq(locked_pages_in(all, 3L * BYTES), 0);
}
END_TEST

START_TEST(the_programs_own_locks_are_left_alone)
{
    lock_small_matrices();
    ck_assert_int_gt(yoke_gpu_count(), 0);
    double *c = aligned_alloc(PAGE, round_up(BYTES, PAGE));
    char *part = (char *)c + (_i ? 9 * PAGE : 0);
    ck_assert(cuda_lock_pages(part, 5UL * PAGE));
    check_product(new_matrix(1), new_matrix(2), c);
    ck_assert_int_eq(locked_pages_in(part, 5L * PAGE), 5);
    ck_assert_int_eq(locked_pages_in(c, BYTES), 5);
}
END_TEST

static double *mapped(int file, int protection, int flags)
{
    double *memory = mmap(NULL, BYTES, protection, flags, file, 0);
    ck_assert_ptr_ne(memory, MAP_FAILED);
    return memory;
}

static int file_of(const double *values)
{
    int file = fileno(tmpfile());
    ck_assert_int_eq(write(file, values, BYTES), BYTES);
    return file;
}

START_TEST(files_and_read_only_memory_are_staged)
{
    lock_small_matrices();
    const int sharing = _i ? MAP_SHARED : MAP_PRIVATE, both = PROT_READ | PROT_WRITE;
    double *b = filled(mapped(-1, both, MAP_PRIVATE | MAP_ANONYMOUS), 2);
    ck_assert_int_eq(mprotect(b, BYTES, PROT_READ), 0);
    check_product(mapped(file_of(new_matrix(1)), PROT_READ, sharing), b,
                  mapped(file_of(b), both, MAP_SHARED));
    ck_assert_double_eq(yoke_counter("locked_bytes"), 0);
}
END_TEST

START_TEST(a_new_output_may_have_no_pages_yet_and_a_files_is_staged)
{
    lock_small_matrices();
    double *a = new_matrix(1), *b = new_matrix(2), *expected = new_matrix(0);
    assert_succeeds(multiply(wrapped(a), wrapped(b), wrapped(expected)));
    const double before = yoke_counter("locked_bytes");
    double *c = mapped(_i ? file_of(a) : -1, PROT_READ | PROT_WRITE,
                       _i ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS);
    assert_succeeds(multiply(wrapped(a), wrapped(b), wrapped(c)));
    ck_assert(!_i || yoke_counter("locked_bytes") - before <= 2 * BYTES);
    ck_assert_mem_eq(c, expected, BYTES);
}
END_TEST

START_TEST(an_input_that_was_never_written_gets_no_pages_of_its_own)
{
    lock_small_matrices();
    check_product(mapped(-1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS), new_matrix(2),
                  new_matrix(0));
    ck_assert_double_le(yoke_counter("locked_bytes"), 2 * BYTES);
}
END_TEST

static const struct refusal {
    const char *function;
    int nth;
    bool from_then_on;
} refusals[] = {{"cuMemHostRegister", 1, true},
                {"cuMemHostRegister", 3, false},
                {"cuMemHostRegister", 20, true},
                {"cuCtxCreate", 1, true},
                {"cudaMemcpy2DAsync", 2, false}};

START_TEST(what_the_driver_refuses_is_staged)
{
    lock_small_matrices();
    ck_assert_int_gt(yoke_gpu_count(), 0);
    const int64_t before = stand_in()->page_locked_bytes();
    (stand_in()->fail)(refusals[_i].function, refusals[_i].nth, refusals[_i].from_then_on);
    check_product(new_matrix(1), new_matrix(2), new_matrix(0));
    ck_assert_int_ge(stand_in()->calls(refusals[_i].function), refusals[_i].nth);
    ck_assert_int_eq(stand_in()->page_locked_bytes(), before);
}
END_TEST

START_TEST(a_chain_hands_its_locks_on_and_a_cancel_leaves_none)
{
    enum { CALLS = 6 };
    lock_small_matrices();
    double *a = new_matrix(1), *b = new_matrix(2), *c = new_matrix(0);
    yoke_matrix *A = wrapped(a), *B = wrapped(b), *C = wrapped(c);
    yoke_future *futures[CALLS];
    for (int i = 0; i < CALLS; i++)
        futures[i] = add_product(A, B, C);
    while (_i && yoke_counter("locked_bytes") == 0)
        nap(20);
    for (int i = 0; _i && i < CALLS; i++)
        yoke_cancel(futures[i]);
    for (int i = 0; i < CALLS; i++)
        yoke_wait(futures[i]);
    ck_assert(_i || has_products(a, b, c, CALLS));
    ck_assert_int_eq(
        locked_pages_in(a, BYTES) + locked_pages_in(b, BYTES) + locked_pages_in(c, BYTES), 0);
}
END_TEST

static atomic_bool is_blocked, may_go_on;

static void wait_on_gpu(yoke_task *task, void *stream, void *unused)
{
    (void)task, (void)stream, (void)unused;
    for (is_blocked = true; !may_go_on;)
        nap(100);
}

/* The task holds c, whose write-back keeps its pages locked. */
static yoke_future *block_with_locks(double *c)
{
    yoke_future *future =
        yoke_submit("wait", YOKE_ONCE, NULL, wait_on_gpu, NULL, 0, 1, (yoke_matrix *[]){wrapped(c)},
                    (yoke_access[]){YOKE_READ_WRITE});
    while (!is_blocked)
        nap(100);
    ck_assert_int_gt(locked_pages_in(c, BYTES), 0);
    return future;
}

START_TEST(a_fork_finds_nothing_locked)
{
    lock_small_matrices();
    double *c = new_matrix(3);
    yoke_future *future = block_with_locks(c);
    pid_t child = fork();
    if (child == 0)
        _exit(c[N * N / 2] != 3 + N * N / 2 % 7 ||
              (stand_in() && stand_in()->is_page_locked(c + N * N / 2)));
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    may_go_on = true;
    assert_succeeds(future);
    ck_assert_mem_eq(c, new_matrix(3), BYTES);
    ck_assert_int_eq(locked_pages_in(c, BYTES), 0);
}
END_TEST

START_TEST(the_program_can_copy_a_whole_matrix_that_is_locked)
{
    lock_small_matrices();
    double *c = aligned_alloc(PAGE, round_up(BYTES, PAGE)), *copy = lasting(BYTES);
    void *on_device = device_bytes(BYTES);
    yoke_future *future = block_with_locks(filled(c, 3));
    copy_bytes(on_device, c, BYTES, NULL);
    copy_bytes(copy, on_device, BYTES, NULL);
    may_go_on = true;
    assert_succeeds(future);
    ck_assert_mem_eq(copy, c, BYTES);
}
END_TEST

SUITE(page_locks, DEFAULT_MODE, TIMES_ON_A_GPU(products_are_right_and_leave_no_lock, 4),
      ON_A_GPU(only_the_pages_at_the_ends_are_staged),
      TIMES_ON_A_GPU(solvers_are_right_in_core_and_out_of_it, 2),
      TIMES_ON_A_GPU(nothing_is_locked_if_staging_keeps_up_or_the_setting_is_off, 2),
      TIMES_ON_A_GPU(wraps_may_share_pages_or_all_their_memory, 3),
      TIMES_ON_A_GPU(the_programs_own_locks_are_left_alone, 2),
      TIMES_ON_A_GPU(files_and_read_only_memory_are_staged, 2),
      TIMES_ON_A_GPU(a_new_output_may_have_no_pages_yet_and_a_files_is_staged, 2),
      ON_A_GPU(an_input_that_was_never_written_gets_no_pages_of_its_own),
      ON_THE_STAND_IN(what_the_driver_refuses_is_staged, COUNT_OF(refusals)),
      TIMES_ON_A_GPU(a_chain_hands_its_locks_on_and_a_cancel_leaves_none, 2),
      ON_A_GPU(a_fork_finds_nothing_locked),
      ON_A_GPU(the_program_can_copy_a_whole_matrix_that_is_locked));
