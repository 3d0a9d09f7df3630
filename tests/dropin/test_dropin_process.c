/* The drop-in as a guest: threads, fork, exit, and what it leaves behind. */
#include "../support/dropin_support.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 24, THREADS = 6 };

static blas_routine *dgemm;
static atomic_long right, wrong;
static atomic_bool stop;

static void prepare(void)
{
    hand_everything_over();
    dgemm = symbol_in("libyoke_blas", "dgemm_");
}

/* It uses nothing of Check's, so that any thread or child may call it. */
static bool product_is_right(void)
{
    static const double shared[N * N] = {[0] = 2, [N * N - 1] = 5};
    double c[N * N] = {[0] = 1};
    dgemm("N", "N", INT(N), INT(N), INT(N), &(double){1}, shared, INT(N), shared, INT(N),
          &(double){1}, c, INT(N));
    return c[0] == 5 && c[1] == 0 && c[N * N - 1] == 25;
}

static void *keep_multiplying(void *unused)
{
    while (!stop)
        ++*(product_is_right() ? &right : &wrong);
    return unused;
}

static pthread_t threads[THREADS];

static void start_threads(void)
{
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, keep_multiplying, NULL), 0);
}

static void wait_for_products(long count)
{
    while (right + wrong < count)
        nap(1000);
}

static void join_threads(void)
{
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static bool succeeds(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

START_TEST(threads_race_to_the_first_call)
{
    prepare();
    start_threads();
    wait_for_products(60);
    join_threads();
    ck_assert_int_eq(wrong, 0);
    ck_assert(dropin_counter("cpu_flops") + dropin_counter("gpu_flops") ==
              2 * pow(N, 3) * (double)right);
}
END_TEST

START_TEST(a_child_gets_answers_whenever_it_was_forked)
{
    prepare();
    pid_t early = fork();
    if (early == 0)
        _exit(!(product_is_right() && engine_answered()));
    ck_assert(succeeds(early));
    start_threads();
    wait_for_products(1);
    for (int round = 0; round < 5; round++) {
        pid_t child = fork();
        if (child == 0)
            exit(!product_is_right());
        ck_assert(succeeds(child));
    }
    join_threads();
    ck_assert(wrong == 0 && engine_answered() && product_is_right() && engine_answered());
}
END_TEST

static void judge_at_exit(void)
{
    join_threads();
    _exit(wrong > 0 || !product_is_right());
}

START_TEST(exit_spoils_no_call_of_another_thread)
{
    prepare();
    pid_t child = fork();
    if (child == 0) {
        atexit(judge_at_exit);
        if (_i)
            product_is_right(); /* then the engine is loaded by the main thread */
        start_threads();
        wait_for_products(10);
        exit(1);
    }
    ck_assert(succeeds(child));
}
END_TEST

static sigjmp_buf way_out;

static void leave_the_call(int signal)
{
    siglongjmp(way_out, signal);
}

START_TEST(a_signal_handler_may_jump_away)
{
    static int jumps;
    setenv("OPENBLAS_NUM_THREADS", "1", 1); /* or the signal could go to one of its threads */
    prepare();
    ck_assert(product_is_right());
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave_the_call}, NULL);
    sigsetjmp(way_out, true);
    if (jumps++ < 5) {
        ualarm(20000, 0);
        keep_multiplying(NULL);
    }
    ck_assert(wrong == 0 && engine_answered() && product_is_right() && engine_answered());
}
END_TEST

START_TEST(another_rounding_mode_is_forwarded)
{
    prepare();
    fesetround(FE_UPWARD);
    ck_assert(product_is_right() && !engine_is_loaded());
    fesetround(FE_TONEAREST);
    ck_assert(product_is_right() && engine_answered());
}
END_TEST

START_TEST(floating_point_traps_and_flags_stay_as_they_were)
{
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    prepare();
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    ck_assert(product_is_right());
    ck_assert(fegetexcept() == traps && !fetestexcept(traps) && engine_answered());
}
END_TEST

static int entries_in(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Nothing piles up that could stall a later call, and nothing runs between calls. */
START_TEST(two_hundred_calls_leave_nothing_behind)
{
    setenv("OPENBLAS_NUM_THREADS", "2", 1);
    prepare();
    setenv("YOKE_TILE", "12", 1);
    ck_assert(product_is_right() && engine_answered());
    int (*own_threads)(void) =
        dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "openblas_get_num_threads");
    int threads_of_own = own_threads();
    int tasks = entries_in("/proc/self/task"), files = entries_in("/proc/self/fd");
    size_t bytes = 0;
    for (int round = 0; round < 200; round++) {
        ck_assert(product_is_right() && engine_answered());
        bytes = round == 50 ? (size_t)mallinfo2().uordblks : bytes;
    }
    nap(300000);
    double busy = processor_seconds();
    nap(300000);
    ck_assert_double_lt(processor_seconds() - busy, 0.03);
    ck_assert_uint_lt(mallinfo2().uordblks, bytes + 100 * KIB);
    ck_assert_int_le(entries_in("/proc/self/task"), tasks);
    ck_assert_int_eq(entries_in("/proc/self/fd"), files);
    ck_assert_int_eq(own_threads(), threads_of_own);
}
END_TEST

static void *multiply_once(void *unused)
{
    ++*(product_is_right() ? &right : &wrong);
    return unused;
}

static void multiply_in_task(yoke_task *task, void *argument)
{
    (void)task;
    pthread_t thread;
    multiply_once(argument);
    if (pthread_create(&thread, NULL, multiply_once, argument) == 0)
        pthread_join(thread, NULL);
}

#define ENGINES(name)                                                                              \
    ((__typeof__(name) *)dlsym(dlopen("libyoke.so.0", RTLD_NOW | RTLD_NOLOAD), #name))

START_TEST(calls_are_forwarded_while_the_engine_waits_for_the_program)
{
    prepare();
    ck_assert(product_goes_to_engine(N, N, N));
    ENGINES(yoke_set_local)("devices", "cpu");
    double flops = dropin_counter("cpu_flops") + dropin_counter("gpu_flops");
    yoke_future *task =
        ENGINES(yoke_submit)("", YOKE_ONCE, multiply_in_task, NULL, NULL, 0, 0, NULL, NULL);
    ck_assert_int_eq(ENGINES(yoke_wait)(task), YOKE_OK);

    double a = 3, c = 0;
    yoke_promise *promise = ENGINES(yoke_promise_new)();
    yoke_future *held =
        ENGINES(yoke_after)(ENGINES(yoke_promise_future)(promise),
                            ENGINES(yoke_wrap)(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &c, 1));
    dgemm("N", "N", INT(1), INT(1), INT(1), &a, &a, INT(1), &a, INT(1), &a, &c, INT(1));
    ck_assert(right == 2 && c == 27);
    ck_assert(dropin_counter("cpu_flops") + dropin_counter("gpu_flops") == flops);
    ENGINES(yoke_promise_succeed)(promise);
    ck_assert_int_eq(ENGINES(yoke_wait)(held), YOKE_OK);
    engine_answered();
    ck_assert(product_goes_to_engine(N, N, N));
}
END_TEST

static double cores_busy_in_product(void)
{
    enum { ORDER = 1500 };
    static double a[ORDER * ORDER], c[ORDER * ORDER];
    double busy = processor_seconds();
    int64_t start = nanoseconds_now();
    dgemm("N", "N", INT(ORDER), INT(ORDER), INT(ORDER), &(double){1}, a, INT(ORDER), a, INT(ORDER),
          &(double){1}, c, INT(ORDER));
    return (processor_seconds() - busy) / (1e-9 * (double)(nanoseconds_now() - start));
}

START_TEST(the_engine_follows_the_threads_of_the_programs_blas)
{
    prepare();
    setenv("YOKE_TILE", "250", 1);
    setenv("YOKE_DEVICES", "cpu", 1);
    ck_assert(product_is_right());
    void (*set_threads)(int) =
        dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "openblas_set_num_threads");
    set_threads(1);
    nap(500000); /* its own threads spin at first */
    ck_assert_double_lt(cores_busy_in_product(), 1.2);
    ck_assert(engine_answered());
}
END_TEST

START_TEST(the_users_choice_of_cores_stays)
{
    static const struct {
        const char *for_process, *for_thread, *afterwards;
    } cases[] = {{"", "", "5"}, {"3", "", "5"}, {"", "2", "2"}, {"3", "auto", "auto"}};
    prepare();
    ck_assert(product_is_right() && engine_answered());
    ENGINES(yoke_set)("cores", cases[_i].for_process);
    ENGINES(yoke_set_local)("cores", cases[_i].for_thread);
    ck_assert(product_is_right() && engine_answered());
    ENGINES(yoke_set)("cores", "5");
    ck_assert_str_eq(ENGINES(yoke_get)("cores"), cases[_i].afterwards);
}
END_TEST

SUITE(dropin_process, DEFAULT_MODE, ONCE(the_engine_follows_the_threads_of_the_programs_blas),
      TIMES(the_users_choice_of_cores_stays, 4),
      ONCE(calls_are_forwarded_while_the_engine_waits_for_the_program),
      ONCE(threads_race_to_the_first_call), ONCE(a_child_gets_answers_whenever_it_was_forked),
      TIMES(exit_spoils_no_call_of_another_thread, 2), ONCE(a_signal_handler_may_jump_away),
      ONCE(another_rounding_mode_is_forwarded),
      ONCE(floating_point_traps_and_flags_stay_as_they_were),
      ONCE(two_hundred_calls_leave_nothing_behind));
