/* Promises, and operations that wait for them. */
#include "../support/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 9, BACKLOG = 65536 };

static yoke_future *after(yoke_promise *promise, yoke_matrix *matrix)
{
    yoke_future *future = yoke_promise_future(promise), *held = yoke_after(future, matrix);
    yoke_release(future);
    return held;
}

START_TEST(later_operations_see_what_arrives_meanwhile)
{
    set_tile(4);
    struct plain old = random_plain(YOKE_F64, N, N), fresh = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(old), B = place_f64(old), C = place_f64(old);
    yoke_promise *arrived = yoke_promise_new();
    yoke_release(hold_back(A.matrix)); /* so that A is never given back in between */
    yoke_future *before = multiply(A.matrix, A.matrix, B.matrix);
    yoke_release(after(arrived, A.matrix));
    yoke_future *later = multiply(A.matrix, A.matrix, C.matrix);
    let_go();
    assert_succeeds(before);
    ck_assert_int_eq(yoke_wait_for(later, 0.02), YOKE_PENDING);
    overwrite(A, fresh);
    ck_assert_int_eq(yoke_promise_succeed(arrived), YOKE_OK);
    yoke_promise_release(arrived);
    assert_succeeds(later);
    assert_holds(B, product_of(old, old), 100);
    assert_holds(C, product_of(fresh, fresh), 100);
}
END_TEST

START_TEST(a_broken_promise_fails_the_chain)
{
    static const char *const words[] = {"yoke_promise failed: no such file", "released before",
                                        "yoke_promise failed: it was cancelled",
                                        "yoke_after failed: it was cancelled"};
    struct placed A = place_f64(identity(N)), B = place_f64(constant(N, N, 2));
    yoke_promise *promise = yoke_promise_new();
    yoke_future *held = after(promise, A.matrix),
                *copied = yoke_lacpy(YOKE_ALL, A.matrix, B.matrix);
    if (_i == 0)
        ck_assert_int_eq(yoke_promise_fail(promise, "no such file"), YOKE_OK);
    else if (_i == 1)
        yoke_promise_release(promise);
    else
        yoke_cancel(_i == 2 ? yoke_promise_future(promise) : held);
    yoke_status status = _i < 2 ? YOKE_BROKEN_PROMISE : YOKE_CANCELLED;
    assert_ends(copied, status, words[_i]);
    assert_ends(held, status, "yoke_after");
    if (_i != 1)
        ck_assert_int_eq(yoke_promise_succeed(promise), _i == 3 ? YOKE_OK : YOKE_INVALID_ARGUMENT);
    assert_holds(B, constant(N, N, 2), 0);
    ck_assert_int_eq(yoke_unwrap(A.matrix), status);
}
END_TEST

START_TEST(any_future_can_be_waited_for)
{
    struct placed A = place_f64(constant(N, N, -1)), B = place_f64(identity(N));
    yoke_release(hold_back(A.matrix));
    yoke_future *factored = yoke_potrf(YOKE_LOWER, A.matrix);
    yoke_future *held = yoke_after(factored, B.matrix);
    ck_assert(!yoke_test(held));
    let_go();
    assert_ends(held, YOKE_NOT_POSITIVE_DEFINITE, "yoke_after: skipped, because yoke_potrf");
    yoke_clear(B.matrix);
    assert_succeeds(yoke_after(yoke_all(NULL, 0), B.matrix));
    assert_ends(yoke_after(factored, B.matrix), YOKE_NOT_POSITIVE_DEFINITE, "skipped");
}
END_TEST

START_TEST(a_solve_waits_for_the_info_of_a_promise)
{
    set_tile(1);
    struct placed A = place_f64(sum_of(7, identity(N), 0, identity(N))),
                  B = place_f64(constant(N, N, 1));
    yoke_matrix *other = yoke_new(YOKE_F64, N, N), *first = yoke_new(YOKE_F64, 1, 1);
    yoke_promise *promise = yoke_promise_new();
    yoke_release(hold_back(other)); /* B's info is late, and so is the solve's on its inputs */
    yoke_release(yoke_geadd(YOKE_NO_TRANS, 0, other, 1, B.matrix));
    yoke_release(yoke_potrf(YOKE_LOWER, first));
    yoke_release(after(promise, A.matrix));
    yoke_future *solved = yoke_potrs(YOKE_LOWER, A.matrix, B.matrix);
    yoke_promise_release(promise);
    let_go();
    assert_ends(solved, YOKE_BROKEN_PROMISE, "skipped");
    assert_holds(B, constant(N, N, 1), 0);
    assert_ends(yoke_geadd(YOKE_NO_TRANS, 1, yoke_view(A.matrix, 0, 0, 1, 1), 1, first),
                YOKE_NOT_POSITIVE_DEFINITE, "yoke_potrf failed");
}
END_TEST

START_TEST(a_long_line_of_holds_ends_without_recursion)
{
    enum { LENGTH = 50000 };
    yoke_promise *first = yoke_promise_new();
    yoke_future *last = yoke_promise_future(first);
    for (int i = 0; i < LENGTH; i++)
        last = yoke_after(last, yoke_new(YOKE_F32, 1, 1));
    ck_assert(!yoke_test(last));
    yoke_promise_succeed(first);
    assert_succeeds(last);
}
END_TEST

START_TEST(a_backlog_that_nothing_shortens_refuses_the_call)
{
    double x = 0, one = 1;
    yoke_matrix *X = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &x, 1);
    yoke_matrix *One = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &one, 1);
    yoke_promise *promise = yoke_promise_new();
    yoke_release(after(promise, X));
    for (int i = 2; i < BACKLOG; i++)
        yoke_clear(X);
    yoke_future *last = yoke_geadd(YOKE_NO_TRANS, 1, One, 1, X);
    assert_ends(yoke_geadd(YOKE_NO_TRANS, 1, One, 1, X), YOKE_INVALID_ARGUMENT,
                "65536 operations, the limit, are held by yoke_after");
    for (int i = 1; i < BACKLOG; i++)
        yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, One, 1, X));
    assert_ends(yoke_laset(YOKE_ALL, 0, 0, One), YOKE_INVALID_ARGUMENT, "131072 operations");
    yoke_promise_succeed(promise);
    assert_succeeds(last);
    ck_assert_int_eq(yoke_unwrap(X), YOKE_INVALID_ARGUMENT);
    ck_assert_double_eq(x, 1);
    yoke_matrix *copy = yoke_new(YOKE_F64, 1, 1);
    assert_ends(yoke_lacpy(YOKE_ALL, One, copy), YOKE_INVALID_ARGUMENT, "131072 operations");
    yoke_clear(One);
    assert_succeeds(yoke_lacpy(YOKE_ALL, One, copy));
}
END_TEST

START_TEST(exit_does_not_wait_for_a_promise)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        yoke_matrix *A = yoke_new(YOKE_F64, N, N);
        yoke_wait(yoke_laset(YOKE_ALL, 0, 1, A));
        after(yoke_promise_new(), A);
        yoke_potrf(YOKE_LOWER, A);
        exit(42);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 42);
}
END_TEST

static void *succeed(void *promise)
{
    yoke_promise_succeed(promise);
    yoke_promise_release(promise);
    return NULL;
}

START_TEST(promises_are_kept_from_other_threads)
{
    enum { ROUNDS = 200 };
    struct placed X = place_f64(constant(N, N, 0)), One = place_f64(constant(N, N, 1));
    for (int i = 0; i < ROUNDS; i++) {
        pthread_t thread;
        yoke_promise *promise = yoke_promise_new();
        yoke_release(after(promise, i % 2 ? X.matrix : One.matrix));
        ck_assert_int_eq(pthread_create(&thread, NULL, succeed, promise), 0);
        pthread_detach(thread);
        yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, One.matrix, 1, X.matrix));
    }
    give_back(X);
    assert_holds(X, constant(N, N, ROUNDS), 0);
}
END_TEST

START_TEST(null_is_refused)
{
    yoke_matrix *A = yoke_new(YOKE_F64, 1, 1);
    assert_ends(yoke_after(NULL, A), YOKE_INVALID_ARGUMENT, "the future is NULL");
    assert_ends(after(yoke_promise_new(), NULL), YOKE_INVALID_ARGUMENT, "A is NULL");
    assert_ends(yoke_promise_future(NULL), YOKE_INVALID_ARGUMENT, "the promise is NULL");
    ck_assert_int_eq(yoke_promise_succeed(NULL), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_promise_fail(NULL, NULL), YOKE_INVALID_ARGUMENT);
    yoke_promise_release(NULL);
    ck_assert_int_eq(yoke_unwrap(A), YOKE_INVALID_ARGUMENT);
}
END_TEST

SUITE(promises, DEFAULT_MODE, ONCE(later_operations_see_what_arrives_meanwhile),
      TIMES(a_broken_promise_fails_the_chain, 4), ONCE(any_future_can_be_waited_for),
      ONCE(a_solve_waits_for_the_info_of_a_promise),
      ONCE(a_long_line_of_holds_ends_without_recursion),
      ONCE(a_backlog_that_nothing_shortens_refuses_the_call),
      ONCE(exit_does_not_wait_for_a_promise), ONCE(promises_are_kept_from_other_threads),
      ONCE(null_is_refused));
