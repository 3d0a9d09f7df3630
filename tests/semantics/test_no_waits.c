/* Dropping handles, the future of a thread's operations, and tasks on disjoint views. */
#include "../support/user_task_support.h"

#include "runtime/machine/resources.h"
#include "runtime/operation/backlog.h"

#include <malloc.h>
#include <pthread.h>

static yoke_matrix *column_at(double *memory, int64_t rows)
{
    return yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, rows, 1, memory, rows);
}

static void *let_go_later(void *unused)
{
    nap(100000);
    let_go();
    return unused;
}

START_TEST(dropping_waits_for_nothing_and_loses_nothing)
{
    double result[2] = {0};
    yoke_matrix *own = yoke_new(YOKE_F64, 3, 1), *view = yoke_view(own, 1, 0, 2, 1),
                *survivor = yoke_view(own, 0, 0, 1, 1), *wrap = column_at(result, 2);
    yoke_release(hold_back(own));
    yoke_release(yoke_laset(YOKE_ALL, 7, 7, own));
    yoke_release(yoke_lacpy(YOKE_ALL, view, wrap));
    yoke_drop(view), yoke_drop(own), yoke_drop(wrap), yoke_drop(NULL);
    yoke_drop(yoke_new(YOKE_F64, -1, 1));
    yoke_future *all = yoke_submitted();
    ck_assert(!yoke_test(all));
    assert_ends(yoke_laset(YOKE_ALL, 0, 0, survivor), YOKE_INVALID_ARGUMENT, "unwrapped");
    let_go();
    assert_succeeds(all);
    ck_assert(result[0] == 7 && result[1] == 7);
}
END_TEST

START_TEST(dropped_matrices_are_freed)
{
    enum { ORDER = 512, ROUNDS = 100 };
    size_t before = 0;
    for (int round = 0; round < ROUNDS; round++) {
        yoke_matrix *A = yoke_new(YOKE_F64, ORDER, ORDER);
        yoke_release(yoke_laset(YOKE_ALL, 1, 1, A));
        yoke_drop(A);
        assert_succeeds(yoke_submitted());
        before = round == 0 ? (size_t)mallinfo2().uordblks + mallinfo2().hblkhd : before;
    }
    ck_assert_uint_lt(mallinfo2().uordblks + mallinfo2().hblkhd,
                      before + sizeof(double) * ORDER * ORDER * ROUNDS / 4);
}
END_TEST

START_TEST(a_call_waits_while_dropped_matrices_take_too_much_memory)
{
    most_dropped_bytes = 1000;
    yoke_matrix *A = yoke_new(YOKE_F64, 10, 10), *B = yoke_new(YOKE_F64, 10, 10),
                *other = yoke_new(YOKE_F64, 1, 1);
    yoke_future *first = hold_back(A);
    yoke_drop(A);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, other));
    yoke_future *second = hold_back(B);
    yoke_drop(B);
    pthread_t thread;
    pthread_create(&thread, NULL, let_go_later, NULL);
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, other));
    ck_assert(yoke_test(first) || yoke_test(second));
    pthread_join(thread, NULL);
    assert_succeeds(yoke_submitted());
}
END_TEST

START_TEST(a_call_does_not_wait_for_dropped_matrices_that_only_the_caller_can_free)
{
    most_dropped_bytes = 1;
    yoke_promise *promise = yoke_promise_new();
    yoke_matrix *A = yoke_new(YOKE_F64, 1, 1);
    yoke_release(yoke_after(yoke_promise_future(promise), A));
    yoke_drop(A);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F64, 1, 1)));
    yoke_promise_succeed(promise);
    assert_succeeds(yoke_submitted());
}
END_TEST

static yoke_future *doubling;

static void submit_doubling(yoke_task *task, void *matrix)
{
    (void)task;
    doubling = yoke_scal(2, matrix);
}

/* Whether the old ones are gone yet must make no difference, even to a task, which cannot wait. */
START_TEST(a_write_follows_the_dropped_wraps_of_its_memory)
{
    double shared[2] = {1, 3}, copies[2] = {0}, later = 0;
    yoke_promise *promises[2];
    for (int i = 0; i < 2; i++) {
        yoke_matrix *old = column_at(&shared[i], 1), *to = column_at(&copies[i], 1);
        promises[i] = yoke_promise_new();
        yoke_release(yoke_after(yoke_promise_future(promises[i]), to));
        yoke_release(yoke_lacpy(YOKE_ALL, old, to));
        yoke_drop(old);
    }
    yoke_matrix *new = column_at(shared, 2);
    yoke_set_local("devices", "cpu");
    if (_i & 1)
        assert_succeeds(yoke_submit("submit", YOKE_ONCE, submit_doubling, NULL, new, 0, 0, 0, 0));
    yoke_set_local("devices", NULL);
    if (!(_i & 1))
        submit_doubling(NULL, new);
    yoke_release(yoke_lacpy(YOKE_ALL, yoke_view(new, 1, 0, 1, 1), column_at(&later, 1)));
    yoke_drop(new);
    for (int i = 0; i < 2; i++) {
        nap(50000);
        ck_assert(!yoke_test(doubling));
        yoke_promise_succeed(promises[i ^ (_i / 2)]);
    }
    assert_succeeds(doubling);
    assert_succeeds(yoke_submitted());
    ck_assert(copies[0] == 1 && copies[1] == 3 && shared[0] == 2 && shared[1] == 6 && later == 6);
}
END_TEST

START_TEST(a_live_wrap_beside_a_dropped_one_still_refuses_a_write)
{
    double shared = 1;
    yoke_matrix *old = column_at(&shared, 1), *to = yoke_new(YOKE_F64, 1, 1);
    yoke_release(hold_back(to));
    yoke_release(yoke_lacpy(YOKE_ALL, old, to));
    yoke_drop(old);
    yoke_matrix *live = column_at(&shared, 1), *new = column_at(&shared, 1);
    assert_ends(yoke_laset(YOKE_ALL, 2, 2, new), YOKE_INVALID_ARGUMENT, "shares elements");
    let_go();
    ck_assert(yoke_unwrap(to) == YOKE_OK && yoke_unwrap(live) == YOKE_OK && shared == 1);
}
END_TEST

static void *fail_in_another_thread(void *unused)
{
    yoke_release(yoke_potrf(YOKE_LOWER, NULL));
    return unused;
}

START_TEST(submitted_tells_of_this_threads_first_failure_once)
{
    assert_succeeds(yoke_submitted());
    yoke_matrix *zeros = yoke_new(YOKE_F64, 2, 2);
    yoke_release(hold_back(zeros));
    yoke_release(yoke_potrf(YOKE_LOWER, zeros));
    yoke_release(yoke_getrf(NULL, NULL)); /* which fails sooner */
    yoke_future *first = yoke_submitted(), *second = yoke_submitted(),
                *cancelled = yoke_submitted();
    pthread_t thread;
    pthread_create(&thread, NULL, fail_in_another_thread, NULL);
    pthread_join(thread, NULL);
    yoke_cancel(cancelled);
    assert_ends(cancelled, YOKE_CANCELLED, "");
    ck_assert(!yoke_test(second));
    let_go();
    assert_ends(first, YOKE_NOT_POSITIVE_DEFINITE, "order 1");
    assert_succeeds(second);
    assert_succeeds(yoke_submitted());
}
END_TEST

static void ask_and_then_fail(yoke_future *ready, void *asked)
{
    (void)ready;
    *(yoke_future **)asked = yoke_submitted();
    yoke_release(yoke_potrf(YOKE_LOWER, NULL));
}

static void ask_in_a_task(yoke_task *task, void *asked)
{
    (void)task;
    ask_and_then_fail(NULL, asked);
}

/* There are more rounds than threads, so some thread has had a failure before. */
START_TEST(submitted_tells_a_callback_or_a_task_only_of_its_own_calls)
{
    yoke_future *ready = yoke_all(NULL, 0), *asked;
    yoke_set_local("devices", "cpu");
    for (int round = 0; round < 1000; round++) {
        assert_succeeds(
            _i ? yoke_submit("ask", YOKE_ONCE, ask_in_a_task, NULL, &asked, 0, 0, NULL, NULL)
               : yoke_then(ready, ask_and_then_fail, &asked));
        assert_succeeds(asked);
    }
}
END_TEST

static _Atomic int arrived;

/* Doubles its part once as many tasks have begun as the argument says. */
static void meet_and_double(yoke_task *task, void *argument)
{
    const int *how = argument;
    arrived++;
    for (int tries = 0; arrived < how[0] && tries < 20000; tries++)
        nap(1000);
    double *part = yoke_task_data(task, 0);
    for (int64_t i = 0; i < yoke_task_rows(task, 0); i++)
        part[i] *= 2;
    if (arrived < how[0] || how[1])
        yoke_task_fail(task, how[1] ? "as planned" : "it stayed alone");
}

static yoke_future *double_rows(yoke_matrix *A, int64_t first, int64_t count, int together,
                                bool fails)
{
    yoke_matrix *view = yoke_view(A, first, 0, count, 1);
    yoke_set_local("devices", "cpu");
    yoke_future *future =
        yoke_submit("double", YOKE_ONCE, meet_and_double, NULL, (int[]){together, fails},
                    2 * sizeof(int), MATRICES(view), ACCESS(YOKE_READ_WRITE));
    yoke_set_local("devices", NULL);
    yoke_drop(view);
    return future;
}

static int two_if_possible(void)
{
    yoke_gpu_count();
    return (int)smaller(2, allowed_workers());
}

/* In tiles of their own, and within one. */
START_TEST(tasks_on_disjoint_views_run_side_by_side)
{
    double values[8];
    const int together = two_if_possible();
    set_tile(_i ? 4 : 0);
    yoke_matrix *A = column_at(values, 8), *sum = yoke_new(YOKE_F64, 1, 1);
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, A));
    yoke_release(double_rows(A, 0, 4, together, false));
    yoke_release(double_rows(A, 4, 4, together, false));
    yoke_release(double_rows(A, 3, 2, 0, false));
    yoke_release(yoke_dot(A, A, sum));
    yoke_release(double_rows(A, 0, 1, 0, false));
    yoke_release(yoke_hadamard_product(YOKE_NO_TRANS, A, sum, A));
    assert_succeeds(yoke_submitted());
    for (int i = 0; i < 8; i++)
        ck_assert_double_eq(values[i], 56 * (i == 0 || i == 3 || i == 4 ? 4 : 2));
}
END_TEST

START_TEST(a_failure_beside_a_task_still_fails_it)
{
    double values[8] = {0};
    const int together = two_if_possible();
    yoke_matrix *A = column_at(values, 8);
    yoke_future *futures[] = {double_rows(A, 0, 4, together, true), double_rows(A, 4, 4, 0, false),
                              double_rows(A, 3, 1, 0, false)};
    for (int i = 0; i < COUNT_OF(futures); i++)
        assert_ends(futures[i], YOKE_TASK_FAILED, i ? "skipped" : "as planned");
    const int calls = arrived;
    assert_ends(double_rows(A, 7, 1, 0, false), YOKE_TASK_FAILED, "skipped");
    ck_assert(calls <= 2 && arrived == calls);
}
END_TEST

/* More than a tile's sharers, or the writers that a task looks past, can number. */
START_TEST(many_small_views_keep_their_order)
{
    enum { ROWS = 600, TASKS = 3000 };
    double values[ROWS], expected[ROWS];
    for (int i = 0; i < ROWS; i++)
        values[i] = expected[i] = 1;
    yoke_matrix *A = column_at(values, ROWS);
    yoke_release(hold_back(A));
    for (int task = 0; task < TASKS; task++) {
        const int64_t first = task < ROWS - 3 ? task : random_below(ROWS - 3),
                      count = task < ROWS ? 1 : 1 + random_below(3);
        yoke_matrix *view = yoke_view(A, first, 0, count, 1);
        const bool fills = task > ROWS && random_below(8) == 0;
        yoke_release(fills ? yoke_laset(YOKE_ALL, 3, 3, view)
                           : double_rows(A, first, count, 0, false));
        yoke_drop(view);
        for (int64_t i = first; i < first + count; i++)
            expected[i] = fills ? 3 : 2 * expected[i];
    }
    let_go();
    assert_succeeds(yoke_submitted());
    for (int i = 0; i < ROWS; i++)
        ck_assert_double_eq(values[i], expected[i]);
}
END_TEST

SUITE(no_waits, BOTH_MODE, ONCE(dropping_waits_for_nothing_and_loses_nothing),
      ONCE(dropped_matrices_are_freed),
      ONCE(a_call_waits_while_dropped_matrices_take_too_much_memory),
      ONCE(a_call_does_not_wait_for_dropped_matrices_that_only_the_caller_can_free),
      TIMES(a_write_follows_the_dropped_wraps_of_its_memory, 4),
      ONCE(a_live_wrap_beside_a_dropped_one_still_refuses_a_write),
      ONCE(submitted_tells_of_this_threads_first_failure_once),
      TIMES(submitted_tells_a_callback_or_a_task_only_of_its_own_calls, 2),
      TIMES(tasks_on_disjoint_views_run_side_by_side, 2),
      ONCE(a_failure_beside_a_task_still_fails_it), ONCE(many_small_views_keep_their_order));
