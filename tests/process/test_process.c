/* The engine as a guest in a process, and its trace. */
#include "../support/support.h"

#include "../support/children.h"
#include "runtime/engine/engine.h"
#include "runtime/machine/topology.h"

#include <fcntl.h>
#include <fenv.h>
#include <jansson.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* 27 tasks */
static void compute_something(void)
{
    set_tile(4);
    struct plain a = random_plain(YOKE_F64, 12, 12);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(C, product_of(a, a), 100);
}

static char *environment_as_text(void)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    for (char **entry = environ; *entry; entry++)
        fprintf(stream, "%s\n", *entry);
    fclose(stream);
    return text;
}

START_TEST(starting_prints_nothing_and_leaves_the_process_as_it_was)
{
    char folder[] = "/tmp/yoke-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("TMPDIR", _i ? "/proc/none" : folder, 1);
    setenv("STARPU_SCHED", "eager", 1);
    unsetenv("XDG_CACHE_HOME");
    ck_assert_int_eq(_i == 2 ? setenv("HOME", "/proc", 1) : unsetenv("HOME"), 0);
    char *environment = environment_as_text();
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    struct sigaction actions[NSIG] = {0}, action;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &actions[number]);
    FILE *printed = tmpfile();
    dup2(fileno(printed), STDOUT_FILENO);
    dup2(fileno(printed), STDERR_FILENO);

    compute_something();

    fflush(NULL);
    ck_assert_int_eq(lseek(fileno(printed), 0, SEEK_END), 0);
    ck_assert(strcmp(environment_as_text(), environment) == 0);
    sched_getaffinity(0, sizeof after, &after);
    ck_assert(CPU_EQUAL(&before, &after));
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != actions[number].sa_handler)
            ck_abort_msg("signal %d has another handler", number);
    ck_assert_msg(rmdir(folder) == 0, "files were left behind");
}
END_TEST

START_TEST(an_idle_engine_uses_no_processor)
{
    compute_something();
    nap(100000);
    clock_t before = clock();
    nap(400000);
    ck_assert_int_lt(clock() - before, CLOCKS_PER_SEC / 25);
}
END_TEST

START_TEST(workers_keep_to_the_affinity_mask)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    compute_something();
    ck_assert_int_eq(resources.cpu_workers, 1);
}
END_TEST

START_TEST(a_quota_of_two_on_64_cores_gives_two_workers)
{
    char folder[] = "/tmp/yoke-test-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    ck_assert_int_eq(system("echo 0::/ >self; echo 200000 100000 >cpu.max"), 0);
    cgroup_membership = "self";
    cgroup_mount = folder;
    setenv("HWLOC_SYNTHETIC", "core:64 pu:1", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    yoke_set("devices", "cpu");
    compute_something();
    ck_assert_int_eq(resources.topology.all_cores, 64);
    ck_assert_int_eq(starpu_cpu_worker_get_count(), 2);
    ck_assert(unlink("self") == 0 && unlink("cpu.max") == 0 && rmdir(folder) == 0);
}
END_TEST

static int processors_allowed(void)
{
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return CPU_COUNT(&mask);
}

static void count_processors(yoke_task *task, void *argument)
{
    (void)argument;
    *(int32_t *)yoke_task_data(task, 0) = processors_allowed();
}

static void count_processors_for_gpu(yoke_task *task, void *stream, void *count)
{
    (void)task, (void)stream;
    *(int *)count = processors_allowed();
}

static void *succeed_later(void *promise)
{
    nap(300000);
    yoke_promise_succeed(promise);
    return NULL;
}

START_TEST(workers_leave_their_cores_only_while_the_program_computes)
{
    const bool waits = _i;
    int32_t of_worker = 0;
    yoke_set("devices", "cpu");
    yoke_matrix *count = yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, 1, 1, &of_worker, 1);
    yoke_promise *later = yoke_promise_new();
    yoke_future *start = yoke_promise_future(later);
    yoke_release(yoke_after(start, count));
    yoke_future *done = yoke_submit("count", YOKE_EACH_TILE, count_processors, NULL, NULL, 0, 1,
                                    &count, (yoke_access[]){YOKE_WRITE});
    pthread_t thread;
    pthread_create(&thread, NULL, succeed_later, later);
    while (!waits && !yoke_test(done))
        nap(1000);
    ck_assert_int_eq(yoke_wait(done), YOKE_OK);
    pthread_join(thread, NULL);

    bool may_bind = resources.cpu_workers > 1 && !resources.topology.why_fewer;
    if (waits && may_bind)
        ck_assert_int_lt(of_worker, processors_allowed());
    else if (!waits)
        ck_assert_int_eq(of_worker, processors_allowed());
}
END_TEST

START_TEST(a_worker_that_drives_the_gpu_leaves_its_core)
{
    int of_worker = 0;
    yoke_set("devices", "gpu");
    yoke_matrix *any = yoke_new(YOKE_F64, 1, 1);
    yoke_promise *later = yoke_promise_new();
    yoke_release(yoke_after(yoke_promise_future(later), any));
    yoke_future *done = yoke_submit("count", YOKE_EACH_TILE, NULL, count_processors_for_gpu,
                                    &of_worker, 0, 1, &any, (yoke_access[]){YOKE_WRITE});
    pthread_t thread;
    pthread_create(&thread, NULL, succeed_later, later);
    ck_assert_int_eq(yoke_wait(done), YOKE_OK);
    pthread_join(thread, NULL);
    ck_assert_int_eq(of_worker, processors_allowed());
}
END_TEST

/* cuBLAS registers such handlers as it works, and they tear it down. */
static void expect_gpu_left(void)
{
    if (!exit_state.has_begun)
        _exit(1);
}

static void leave(yoke_future *ready, void *unused)
{
    (void)ready, (void)unused;
    atexit(expect_gpu_left);
    exit(42);
}

/* The last two leave from a callback, while the main thread waits or goes on submitting. */
START_TEST(a_process_may_exit_with_work_in_flight)
{
    pid_t child = fork();
    if (child == 0) {
        set_tile(100);
        yoke_matrix *a = yoke_new(YOKE_F64, 8000, 8000), *c = yoke_new(YOKE_F64, 8000, 8000);
        for (int i = 0; i < 1000; i++)
            yoke_release(multiply(a, a, c));
        while (_i && yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks") == 0)
            nap(1000); /* else it leaves while the engine starts */
        if (_i < 2)
            exit(42);
        yoke_then(yoke_all(NULL, 0), leave, NULL);
        for (;;) {
            yoke_future *next = multiply(a, a, c);
            if (_i == 2)
                yoke_wait(next);
            yoke_release(next);
        }
    }
    ck_assert_int_eq(status_within(child, 100), 42);
}
END_TEST

/* All are in StarPU's hands when they are cancelled. The last is its output's first write. */
START_TEST(a_long_chain_of_tasks_is_dropped_without_recursion)
{
    enum { LENGTH = 12000 };
    static yoke_future *chain[LENGTH];
    struct placed one = place_f64(identity(1));
    yoke_matrix *sum = yoke_new(YOKE_F64, 1, 1), *fresh = yoke_new(YOKE_F64, 1, 1);
    yoke_set("devices", "cpu");
    yoke_release(yoke_submit("first", YOKE_ONCE, return_when_told, NULL, NULL, 0, 1, &sum,
                             (yoke_access[]){YOKE_WRITE}));
    for (int i = 0; i < LENGTH - 1; i++)
        chain[i] = yoke_geadd(YOKE_NO_TRANS, 1, one.matrix, 1, sum);
    chain[LENGTH - 1] = yoke_lacpy(YOKE_ALL, sum, fresh);
    while (!engine_has_started() || starpu_task_nsubmitted() <= LENGTH)
        nap(1000);
    for (int i = 0; i < LENGTH; i++)
        yoke_cancel(chain[i]);
    tell_to_return();
    assert_ends(chain[LENGTH - 1], YOKE_CANCELLED, "cancelled");
    ck_assert_double_eq(yoke_counter("cpu_tasks"), 1);
    yoke_clear(fresh);
    assert_succeeds(yoke_lacpy(YOKE_ALL, fresh, one.matrix));
}
END_TEST

static void compute_at_exit(void)
{
    double x = 1;
    yoke_set("devices", "auto");
    yoke_matrix *matrix = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &x, 1);
    _exit(yoke_wait(yoke_laset(YOKE_ALL, 0, 42, matrix)) == YOKE_OK ? (int)x : 0);
}

START_TEST(exit_handlers_may_compute)
{
    pid_t child = fork();
    if (child == 0) {
        atexit(compute_at_exit);
        if (_i)
            yoke_wait(yoke_laset(YOKE_ALL, 0, 0, yoke_new(YOKE_F64, 9, 9)));
        exit(0);
    }
    ck_assert_int_eq(status_within(child, 100), 42);
}
END_TEST

static void leave_work_running(void)
{
    yoke_set("devices", "cpu");
    set_tile(500);
    yoke_matrix *a = yoke_new(YOKE_F64, 8000, 8000);
    yoke_release(multiply(a, a, yoke_new(YOKE_F64, 8000, 8000)));
    while (yoke_counter("cpu_tasks") < 4)
        nap(1000);
}

START_TEST(an_exit_handler_may_leave_work_in_flight)
{
    pid_t child = fork();
    if (child == 0) {
        atexit(leave_work_running);
        yoke_wait(yoke_laset(YOKE_ALL, 0, 0, yoke_new(YOKE_F64, 9, 9)));
        exit(42);
    }
    ck_assert_int_eq(status_within(child, 100), 42);
}
END_TEST

START_TEST(the_first_callers_rounding_mode_does_not_stick)
{
    fesetround(FE_UPWARD);
    yoke_gpu_count();
    fesetround(FE_TONEAREST);
    struct placed tiny = place_f64(constant(1, 1, 1e-30)), one = place_f64(identity(1));
    assert_succeeds(yoke_geadd(YOKE_NO_TRANS, 1, tiny.matrix, 1, one.matrix));
    assert_holds(one, identity(1), 0);
}
END_TEST

/* Each setenv may free the array that the engine's start would be reading. */
START_TEST(the_program_may_set_variables_while_the_engine_starts)
{
    char name[32];
    int count = 0;
    yoke_future *first = yoke_laset(YOKE_ALL, 0, 1, yoke_new(YOKE_F64, 9, 9));
    for (; !yoke_test(first); count++) {
        snprintf(name, sizeof name, "MINE_%d", count);
        setenv(name, "1", 1);
        ck_assert(!getenv("STARPU_SILENT") && !getenv("HWLOC_COMPONENTS"));
    }
    assert_succeeds(first);
    while (count-- > 0) {
        snprintf(name, sizeof name, "MINE_%d", count);
        ck_assert_ptr_nonnull(getenv(name));
    }
}
END_TEST

static atomic_bool start_may_go_on;

static void *close_later(void *pipe)
{
    nap(200000);
    start_may_go_on = true;
    close(*(int *)pipe);
    return NULL;
}

/* A driver that is being loaded reads the real environment. Here a pipe holds the start up. */
START_TEST(a_change_of_the_environment_waits_for_the_start)
{
    char path[64], entry[] = "MINE=1";
    snprintf(path, sizeof path, "/tmp/yoke-test-pipe-%d", getpid());
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    setenv("HWLOC_XMLFILE", path, 1);
    yoke_future *first = yoke_laset(YOKE_ALL, 0, 1, yoke_new(YOKE_F64, 9, 9));
    int pipe = open(path, O_WRONLY);
    unlink(path);
    pthread_t closer;
    ck_assert_int_eq(pthread_create(&closer, NULL, close_later, &pipe), 0);
    ck_assert_int_eq(_i ? putenv(entry) : setenv("MINE", "1", 1), 0);
    ck_assert(start_may_go_on);
    ck_assert_str_eq(getenv("MINE"), "1");
    unsetenv("MINE");
    pthread_join(closer, NULL);
    yoke_wait(first);
}
END_TEST

START_TEST(the_trace_has_an_event_for_each_task_and_copy)
{
    char path[] = "/tmp/yoke-test-\"trace\"-XXXXXX";
    close(mkstemp(path));
    ck_assert_int_eq(yoke_set("trace", path), YOKE_OK);
    compute_something();
    ck_assert_int_eq(yoke_set("trace", NULL), YOKE_OK);
    json_t *trace = json_load_file(path, 0, NULL), *event;
    unlink(path);
    ck_assert_ptr_nonnull(trace);
    size_t i;
    double tasks = 0, all_flops = 0, all_bytes = 0;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event) {
        const char *phase, *name;
        double start, length, flops, bytes;
        if (json_unpack(event, "{s:s, s:s, s:F, s:F, s:{s:F, s:F}}", "ph", &phase, "name", &name,
                        "ts", &start, "dur", &length, "args", "flops", &flops, "bytes", &bytes))
            continue;
        ck_assert(strcmp(phase, "X") == 0 && start > 0 && length > 0);
        tasks += strcmp(name, "gemm") == 0;
        all_flops += flops;
        all_bytes += bytes;
    }
    ck_assert(tasks == 27 && all_flops == 2 * 12 * 12 * 12);
    ck_assert(all_bytes == yoke_counter("uploaded_bytes") + yoke_counter("downloaded_bytes"));
    json_decref(trace);
}
END_TEST

SUITE(process, DEFAULT_MODE, TIMES(starting_prints_nothing_and_leaves_the_process_as_it_was, 3),
      ONCE(an_idle_engine_uses_no_processor), ONCE(workers_keep_to_the_affinity_mask),
      ONCE(a_quota_of_two_on_64_cores_gives_two_workers),
      TIMES(workers_leave_their_cores_only_while_the_program_computes, 2),
      ON_A_GPU(a_worker_that_drives_the_gpu_leaves_its_core),
      TIMES(a_process_may_exit_with_work_in_flight, 4), TIMES(exit_handlers_may_compute, 2),
      ONCE(an_exit_handler_may_leave_work_in_flight),
      ONCE(a_long_chain_of_tasks_is_dropped_without_recursion),
      ONCE(the_first_callers_rounding_mode_does_not_stick),
      TIMES(the_program_may_set_variables_while_the_engine_starts, 8),
      TIMES(a_change_of_the_environment_waits_for_the_start, 2),
      ONCE(the_trace_has_an_event_for_each_task_and_copy));
