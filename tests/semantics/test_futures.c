/* Waiting, composing and cancelling. */
#include "../support/support.h"

#include "runtime/future/future.h"
#include "runtime/machine/threads.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static struct placed ones(void)
{
    return place_f64(constant(9, 9, 1));
}

static yoke_future *fill_with(double value, struct placed matrix)
{
    return yoke_laset(YOKE_ALL, value, value, matrix.matrix);
}

START_TEST(a_future_is_pending_until_what_it_depends_on_is_done)
{
    struct placed A = ones(), B = ones(), unrelated = ones();
    yoke_future *held = hold_back(A.matrix), *copied = yoke_lacpy(YOKE_ALL, A.matrix, B.matrix);
    assert_succeeds(fill_with(3, unrelated));
    assert_holds(unrelated, constant(9, 9, 3), 0);
    ck_assert(!yoke_test(copied));
    ck_assert_int_eq(yoke_wait_for(copied, 0), YOKE_PENDING);
    ck_assert_int_eq(yoke_wait_for(copied, NAN), YOKE_PENDING);
    ck_assert_int_eq(yoke_wait_for(copied, 0.02), YOKE_PENDING);
    let_go();
    ck_assert_int_eq(yoke_wait_for(copied, INFINITY), YOKE_OK);
    ck_assert(yoke_test(copied) && yoke_test(held));
    ck_assert_int_eq(yoke_wait(copied), YOKE_OK);
    ck_assert_int_eq(yoke_info(copied), 0);
    ck_assert_str_eq(yoke_message(copied), "");
}
END_TEST

static void *announce_and_succeed_later(void *promise)
{
    nap(5000);
    future_announce(yoke_promise_future(promise));
    nap(20000); /* far longer than its waiter spins */
    yoke_promise_succeed(promise);
    return NULL;
}

START_TEST(an_announced_future_is_waited_for_like_any_other)
{
    yoke_promise *promise = yoke_promise_new();
    yoke_future *never = yoke_promise_future(yoke_promise_new());
    yoke_future *late = yoke_promise_future(promise);
    future_announce(never);
    ck_assert(!yoke_test(never));
    ck_assert_int_eq(yoke_wait_for(never, 0), YOKE_PENDING);
    ck_assert_int_eq(yoke_wait_for(never, 0.002), YOKE_PENDING);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, announce_and_succeed_later, promise), 0);
    if (_i)
        ck_assert_int_eq(yoke_wait_any((yoke_future *[]){never, late}, 2), 1);
    else
        ck_assert_int_eq(yoke_wait(late), YOKE_OK);
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(a_small_operation_overtakes_endless_ones)
{
    enum { N = 1200 }; /* 27 million tasks */
    set_tile(4);
    yoke_matrix *a = yoke_new(YOKE_F64, N, N), *c = yoke_new(YOKE_F64, N, N);
    yoke_future *endless = multiply(a, a, c), *others[20]; /* more than there are threads for */
    for (int i = 0; i < COUNT_OF(others); i++)
        others[i] = multiply(a, a, yoke_new(YOKE_F64, N, N));
    while (yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks") < 10000)
        nap(1000);
    struct placed small = ones();
    assert_succeeds(fill_with(2, small));
    ck_assert(!yoke_test(endless));
    yoke_cancel(endless);
    for (int i = 0; i < COUNT_OF(others); i++)
        yoke_cancel(others[i]);
    assert_ends(endless, YOKE_CANCELLED, "yoke_gemm: it was cancelled");
    ck_assert_int_eq(yoke_unwrap(c), YOKE_CANCELLED);
    ck_assert_int_eq(yoke_unwrap(a), YOKE_OK);
}
END_TEST

START_TEST(any_and_all_follow_their_members)
{
    struct placed A = ones(), B = ones();
    yoke_future *futures[] = {NULL, hold_back(A.matrix), fill_with(2, B), yoke_potrf(0, NULL)};
    ck_assert_int_eq(yoke_wait_any(futures, 3), 2);
    ck_assert_int_eq(yoke_wait_any(futures, 1), -1);
    yoke_future *good = yoke_all(futures, 3), *bad = yoke_all(futures, 4);
    yoke_future *dropped = yoke_all(futures, 3);
    yoke_cancel(dropped);
    assert_ends(dropped, YOKE_CANCELLED, "yoke_all");
    ck_assert(!yoke_test(good) && !yoke_test(bad));
    for (int i = 0; i < 4; i++)
        yoke_release(futures[i]);
    let_go();
    assert_succeeds(good);
    assert_ends(bad, YOKE_INVALID_ARGUMENT, "yoke_potrf: uplo");
    assert_succeeds(yoke_all(NULL, 0));
    assert_ends(yoke_all(NULL, 2), YOKE_INVALID_ARGUMENT, "futures is NULL");
    assert_ends(yoke_all(futures, -1), YOKE_INVALID_ARGUMENT, "count is -1");
}
END_TEST

START_TEST(long_chains_of_futures_and_operations_complete)
{
    enum { LENGTH = 70000 }; /* more than the queue holds */
    struct placed A = ones(), sum = place_f64(constant(9, 9, 0));
    yoke_future *last = hold_back(A.matrix);
    for (int i = 0; i < LENGTH; i++) {
        yoke_future *next = yoke_all(&last, 1);
        yoke_release(last);
        last = next;
    }
    let_go();
    assert_succeeds(last);
    for (int i = 0; i < LENGTH; i++)
        yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, A.matrix, 1, sum.matrix));
    give_back(sum);
    assert_holds(sum, constant(9, 9, LENGTH), 0);
}
END_TEST

static pthread_t test_thread;

static void add_from_callback(yoke_future *ready, void *argument)
{
    struct placed *matrix = argument;
    if (yoke_test(ready) && !pthread_equal(pthread_self(), test_thread)) {
        yoke_future *added = fill_with(creal(AT(contents(*matrix), 0, 0)) + 1, *matrix);
        yoke_wait(added);
        yoke_release(added);
    }
}

START_TEST(a_callback_sees_the_result_and_may_submit_and_wait)
{
    test_thread = pthread_self();
    struct placed A = ones();
    yoke_future *filled = fill_with(5, A);
    assert_succeeds(yoke_then(filled, add_from_callback, &A));
    assert_holds(A, constant(9, 9, 6), 0);
    /* Also after a future that is ready already, and after a failure. */
    assert_ends(yoke_then(yoke_potrf(YOKE_LOWER, NULL), add_from_callback, &A),
                YOKE_INVALID_ARGUMENT, "A is NULL");
    assert_holds(A, constant(9, 9, 7), 0);
    assert_ends(yoke_then(filled, NULL, NULL), YOKE_INVALID_ARGUMENT, "callback is NULL");
    assert_ends(yoke_then(NULL, add_from_callback, NULL), YOKE_INVALID_ARGUMENT, "future is NULL");
}
END_TEST

static void meet(yoke_future *ready, void *barrier)
{
    (void)ready;
    pthread_barrier_wait(barrier);
}

START_TEST(callbacks_never_wait_for_each_other)
{
    enum { CALLBACKS = 40 };
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, CALLBACKS);
    yoke_future *held = hold_back(ones().matrix), *called[CALLBACKS];
    for (int i = 0; i < CALLBACKS; i++)
        called[i] = yoke_then(held, meet, &barrier);
    let_go();
    assert_succeeds(yoke_all(called, CALLBACKS));
}
END_TEST

static void count_call(yoke_future *ready, void *calls)
{
    (void)ready;
    ++*(atomic_int *)calls;
}

START_TEST(cancelling_drops_one_operation_and_never_reaches_upstream)
{
    atomic_int calls = 0;
    struct placed A = ones(), B = ones(), C = ones();
    yoke_release(hold_back(A.matrix));
    yoke_future *before = fill_with(2, A), *dropped = yoke_lacpy(YOKE_ALL, A.matrix, B.matrix);
    yoke_future *after = yoke_lacpy(YOKE_ALL, B.matrix, C.matrix);
    yoke_future *uncalled = yoke_then(before, count_call, &calls);
    yoke_cancel(dropped);
    yoke_cancel(uncalled);
    assert_ends(uncalled, YOKE_CANCELLED, "yoke_then");
    let_go();
    assert_ends(dropped, YOKE_CANCELLED, "yoke_lacpy: it was cancelled");
    assert_ends(after, YOKE_CANCELLED, "skipped, because yoke_lacpy failed: it was cancelled");
    assert_succeeds(yoke_then(before, count_call, &calls));
    yoke_cancel(before); /* too late to matter */
    assert_succeeds(before);
    assert_holds(A, constant(9, 9, 2), 0);
    assert_holds(B, constant(9, 9, 1), 0);
    ck_assert_int_eq(calls, 1);
}
END_TEST

static void *wait_on_this_thread(void *future)
{
    yoke_wait(future);
    return NULL;
}

START_TEST(cancelling_a_waiting_thread_harms_no_other)
{
    yoke_future *held = hold_back(ones().matrix);
    pthread_t waiter;
    pthread_create(&waiter, NULL, wait_on_this_thread, held);
    nap(20000);
    pthread_cancel(waiter);
    nap(20000);
    let_go();
    assert_succeeds(fill_with(2, ones()));
    pthread_join(waiter, NULL);
}
END_TEST

enum { THREADS = 6, ADDITIONS = 150 };

static void *add_repeatedly(void *shared)
{
    struct placed *matrices = shared;
    for (int i = 0; i < ADDITIONS; i++) {
        yoke_future *added = yoke_geadd(YOKE_TRANS, 1, matrices[0].matrix, 1, matrices[1].matrix);
        if (i % 16 == 0)
            yoke_wait(added);
        yoke_release(added);
    }
    return NULL;
}

START_TEST(many_threads_may_share_matrices)
{
    set_tile(4);
    struct placed matrices[] = {ones(), ones()};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_repeatedly, matrices);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    give_back(matrices[1]);
    assert_holds(matrices[1], constant(9, 9, 1 + THREADS * ADDITIONS), 0);
}
END_TEST

static atomic_int callback_threads, most_callback_threads = 1 << 30;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(thread_start) __real_thread_start, __wrap_thread_start;

bool __wrap_thread_start(const char *name, void *(*body)(void *), void *argument)
{
    bool for_callbacks = strcmp(name, "yoke-callback") == 0;
    if (for_callbacks && callback_threads >= most_callback_threads)
        return false;
    callback_threads += for_callbacks;
    return __real_thread_start(name, body, argument);
}
// NOLINTEND(bugprone-reserved-identifier)

static void count_under_a_lock(yoke_future *ready, void *calls)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    nap(500);
    count_call(ready, calls);
    pthread_mutex_unlock(&lock);
}

START_TEST(callbacks_that_keep_returning_share_a_few_threads)
{
    enum { CALLBACKS = 1000 };
    atomic_int calls = 0;
    yoke_future *filled = fill_with(2, ones()), *called[CALLBACKS];
    for (int i = 0; i < CALLBACKS; i++)
        called[i] = yoke_then(filled, count_under_a_lock, &calls);
    assert_succeeds(yoke_all(called, CALLBACKS));
    ck_assert_int_eq(calls, CALLBACKS);
    ck_assert_int_lt(callback_threads, CALLBACKS / 5);
}
END_TEST

START_TEST(no_callback_is_dropped_for_lack_of_a_thread)
{
    enum { STARTED_EARLY, THEN_POLLED, THEN_AWAITED, NEVER };
    atomic_int calls = 0;
    most_callback_threads = _i == STARTED_EARLY;
    yoke_promise *promise = yoke_promise_new();
    yoke_future *called = yoke_then(yoke_promise_future(promise), count_call, &calls);
    most_callback_threads = 0;
    yoke_promise_succeed(promise);
    if (_i != STARTED_EARLY)
        ck_assert_int_eq(yoke_wait_for(called, 0.05), YOKE_PENDING);
    most_callback_threads = _i == THEN_POLLED || _i == THEN_AWAITED;
    while ((_i == STARTED_EARLY && calls == 0) || (_i == THEN_POLLED && !yoke_test(called)))
        nap(1000);
    assert_succeeds(called);
    ck_assert_int_eq(calls, 1);
    ck_assert_int_eq(callback_threads, _i != NEVER);
}
END_TEST

/* The shell sends itself two signals, and dies of the first that is not blocked. */
static void spawn_shell(void *status)
{
    pid_t child;
    char *words[] = {"sh", "-c", "kill -USR1 $$; kill -TERM $$", NULL};
    if (posix_spawnp(&child, "sh", NULL, NULL, words, environ) == 0)
        waitpid(child, status, 0);
}

static void spawn_from_callback(yoke_future *ready, void *status)
{
    (void)ready;
    spawn_shell(status);
}

static void spawn_from_task(yoke_task *task, void *status)
{
    (void)task;
    spawn_shell(status);
}

START_TEST(a_spawned_program_has_the_submitters_signal_mask)
{
    yoke_set("devices", "auto");
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    int status = 0;
    assert_succeeds(_i ? yoke_submit("spawn", YOKE_ONCE, spawn_from_task, NULL, &status, 0, 1,
                                     (yoke_matrix *[]){ones().matrix}, (yoke_access[]){YOKE_READ})
                       : yoke_then(fill_with(2, ones()), spawn_from_callback, &status));
    ck_assert(WIFSIGNALED(status));
    ck_assert_int_eq(WTERMSIG(status), SIGTERM);
}
END_TEST

START_TEST(a_forked_child_starts_its_own_threads_for_callbacks)
{
    atomic_int calls = 0;
    yoke_future *filled = fill_with(2, ones());
    assert_succeeds(yoke_then(filled, count_call, &calls));
    pid_t child = fork();
    if (child == 0)
        _exit(yoke_wait_for(yoke_then(filled, count_call, &calls), 20) == YOKE_OK ? calls : 0);
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), 2);
}
END_TEST

SUITE(futures, BOTH_MODE, ONCE(a_future_is_pending_until_what_it_depends_on_is_done),
      TIMES(an_announced_future_is_waited_for_like_any_other, 2),
      ONCE(a_small_operation_overtakes_endless_ones), ONCE(any_and_all_follow_their_members),
      ONCE(long_chains_of_futures_and_operations_complete),
      ONCE(a_callback_sees_the_result_and_may_submit_and_wait),
      ONCE(callbacks_never_wait_for_each_other),
      ONCE(cancelling_drops_one_operation_and_never_reaches_upstream),
      ONCE(cancelling_a_waiting_thread_harms_no_other), ONCE(many_threads_may_share_matrices),
      ONCE(callbacks_that_keep_returning_share_a_few_threads),
      TIMES(no_callback_is_dropped_for_lack_of_a_thread, 4),
      TIMES(a_spawned_program_has_the_submitters_signal_mask, 2),
      ONCE(a_forked_child_starts_its_own_threads_for_callbacks));
