/* However the process ends, Yoke neither holds it up nor changes its status. The tasks here would
 * never return, so the time allowed need not be tight. */
#include "../support/children.h"
#include "../support/solves.h"

#include "runtime/base/base.h"
#include "runtime/future/order.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STATUS = 42, PATIENCE = 30 };

static yoke_matrix *output;
static yoke_future *endless;
static atomic_bool is_running;
static volatile char *page;

static void write_for_ever(yoke_task *task, void *unused)
{
    (void)task, (void)unused;
    for (is_running = true;; nap(1000))
        *page = 1;
}

/* As a C++ program's destructors would. The task then faults, like one in a library that is gone.
 */
static void clean_up(void)
{
    if (yoke_wait(endless) != YOKE_CANCELLED)
        _exit(1);
    yoke_unwrap(output);
    munmap((void *)page, 1);
    nap(50000);
}

static void begin_endless_task(void)
{
    atexit(clean_up);
    page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    yoke_set("devices", "cpu");
    output = yoke_new(YOKE_F64, 1, 1);
    endless = yoke_submit("endless", YOKE_ONCE, write_for_ever, NULL, NULL, 0, 1, &output,
                          (yoke_access[]){YOKE_WRITE});
    while (!is_running)
        nap(1000);
}

static void leave_on_signal(int number)
{
    (void)number;
    exit(STATUS); // NOLINT(bugprone-signal-handler): as programs do
}

static void *leave_soon(void *unused)
{
    nap(20000);
    exit(STATUS);
    return unused;
}

enum way { FROM_MAIN, FROM_A_STRANGER, FROM_A_HANDLER_IN_A_WAIT, FROM_A_HANDLER_IN_THE_LOCK, WAYS };

START_TEST(exit_does_not_wait_for_a_long_task)
{
    pid_t child = fork();
    if (child == 0) {
        begin_endless_task();
        signal(SIGALRM, leave_on_signal);
        if (_i == FROM_MAIN)
            exit(STATUS);
        if (_i == FROM_A_STRANGER)
            pthread_create(&(pthread_t){0}, NULL, leave_soon, NULL);
        else
            ualarm(20000, 0);
        if (_i == FROM_A_HANDLER_IN_THE_LOCK)
            pthread_mutex_lock(&order_lock);
        else
            yoke_wait(endless);
        for (;;)
            pause();
    }
    ck_assert_int_eq(status_within(child, PATIENCE), STATUS);
}
END_TEST

static pthread_t waiter;

static void *wait_for_the_task(void *unused)
{
    return yoke_wait(endless) == YOKE_CANCELLED ? unused : &waiter;
}

static void join_waiter(void)
{
    void *failed;
    if (pthread_join(waiter, &failed) != 0 || failed)
        _exit(2);
    nap(300000);
}

/* In the last run main is let go while an exit handler is still at work. */
START_TEST(a_thread_whose_wait_is_cancelled_does_not_change_the_status)
{
    pid_t child = fork();
    if (child == 0) {
        if (_i == 2)
            atexit(join_waiter);
        begin_endless_task();
        pthread_create(&waiter, NULL, wait_for_the_task, NULL);
        pthread_create(&(pthread_t){0}, NULL, leave_soon, NULL);
        exit((int)(_i == 1 ? yoke_unwrap(yoke_view(output, 0, 0, 1, 1)) : yoke_wait(endless)));
    }
    ck_assert_int_eq(status_within(child, PATIENCE), STATUS);
}
END_TEST

/* It often interrupts malloc, which in the last loop is the program's own call. */
START_TEST(a_handler_may_exit_from_a_loop_of_small_calls)
{
    for (int run = 0; run < 5; run++) {
        pid_t child = fork();
        if (child == 0) {
            yoke_matrix *a = yoke_new(YOKE_F64, 8, 8), *c = yoke_new(YOKE_F64, 8, 8);
            yoke_gpu_count();
            signal(SIGALRM, leave_on_signal);
            ualarm(10000 + 3000 * run, 0);
            if (_i < 2)
                for (yoke_future *done;; yoke_release(done))
                    yoke_wait_for(done = multiply(a, a, c), _i);
            for (void *volatile memory;; free(memory))
                memory = calloc(1, 4096);
        }
        ck_assert_int_eq(status_within(child, PATIENCE), STATUS);
    }
}
END_TEST

static void use_malloc(void)
{
    mallinfo2(); /* it takes the lock, and spends nearly all its time so */
}

/* With one arena, no thread can allocate once the handler has interrupted malloc. */
START_TEST(exit_ends_though_no_thread_can_allocate)
{
    pid_t child = fork();
    if (child == 0) {
        mallopt(M_ARENA_MAX, 1);
        atexit(use_malloc);
        yoke_gpu_count();
        signal(SIGALRM, leave_on_signal);
        ualarm(10000, 0);
        for (;;)
            use_malloc();
    }
    ck_assert_int_eq(status_within(child, PATIENCE), STATUS);
}
END_TEST

static void *hold_a_stream(void *unused)
{
    flockfile(stdout);
    is_running = true;
    nap(500000);
    funlockfile(stdout);
    return unused;
}

static void flush_and_leave(void)
{
    fflush(stdout);
    _exit(STATUS);
}

START_TEST(an_exit_handler_may_wait_for_a_stream)
{
    pid_t child = fork();
    if (child == 0) {
        yoke_gpu_count();
        atexit(flush_and_leave);
        pthread_create(&(pthread_t){0}, NULL, hold_a_stream, NULL);
        while (!is_running)
            nap(1000);
        exit(0);
    }
    ck_assert_int_eq(status_within(child, PATIENCE), STATUS);
}
END_TEST

static atomic_int *witness; /* shared with the child */

static void note_callback(yoke_future *ready, void *unused)
{
    (void)ready, (void)unused;
    nap(999999);
    nap(300000);
    ++*witness;
}

static void count_with_openmp(yoke_task *task, void *unused)
{
    (void)task, (void)unused;
#pragma omp parallel num_threads(3)
    ++*witness;
}

static void *outlive_main(void *unused)
{
    note_callback(NULL, NULL);
    *witness += solves_rightly(BY_POSV, 20);
    return unused;
}

START_TEST(after_pthread_exit_the_process_ends_with_the_last_of_its_work)
{
    yoke_set("devices", "auto");
    witness = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        yoke_future *filled = yoke_laset(YOKE_ALL, 0, 1, yoke_new(YOKE_F64, 9, 9));
        if (_i == 1)
            yoke_then(filled, note_callback, NULL);
        if (_i == 2)
            pthread_create(&(pthread_t){0}, NULL, outlive_main, NULL);
        if (_i == 3)
            yoke_submit("count", YOKE_ONCE, count_with_openmp, NULL, NULL, 0, 0, NULL, NULL);
        pthread_exit(NULL);
    }
    ck_assert_int_eq(status_within(child, PATIENCE), 0);
    ck_assert_int_eq(*witness, _i);
}
END_TEST

START_TEST(after_pthread_exit_a_busy_process_still_takes_signals)
{
    witness = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGUSR1, SIG_DFL);
        yoke_promise *never = yoke_promise_new();
        yoke_matrix *a = yoke_new(YOKE_F64, 9, 9);
        yoke_after(yoke_promise_future(never), a);
        yoke_laset(YOKE_ALL, 0, 1, a);
        *witness = 1;
        pthread_exit(NULL);
    }
    while (!*witness)
        nap(1000);
    nap(100000);
    kill(child, SIGUSR1);
    ck_assert_int_eq(status_within(child, PATIENCE), -SIGUSR1);
}
END_TEST

SUITE(endings, DEFAULT_MODE, TIMES(exit_does_not_wait_for_a_long_task, WAYS),
      TIMES(a_thread_whose_wait_is_cancelled_does_not_change_the_status, 3),
      TIMES(a_handler_may_exit_from_a_loop_of_small_calls, 3),
      TIMES(exit_ends_though_no_thread_can_allocate, 3),
      TIMES(after_pthread_exit_the_process_ends_with_the_last_of_its_work, 4),
      ONCE(an_exit_handler_may_wait_for_a_stream),
      ONCE(after_pthread_exit_a_busy_process_still_takes_signals));
