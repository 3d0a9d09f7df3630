/* Programs that use StarPU, OpenMP or CUDA themselves, or that unload Yoke. */
#include "../support/device_support.h"
#include "../support/dropin_support.h"

#include "runtime/engine/engine.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <unistd.h>

enum { N = 12 };

static void compute_something(void)
{
    set_tile(4);
    struct plain a = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(C, product_of(a, a), 100);
    give_back(A), give_back(C);
}

static char models[] = "/tmp/yoke-test-XXXXXX";

/* Without GPUs, whose bus it would measure. */
static void prepare_for_starpu(void)
{
    ck_assert_ptr_nonnull(mkdtemp(models));
    setenv("STARPU_PERF_MODEL_DIR", models, 1);
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_NCPU", "2", 1);
    setenv("STARPU_NOPENCL", "0", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("YOKE_DEVICES", "auto", 1);
}

static void remove_models(void)
{
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", models);
    ck_assert_int_eq(system(command), 0);
}

static void add_one(void *buffers[], void *unused)
{
    (void)unused;
    ++*(int *)STARPU_VARIABLE_GET_PTR(buffers[0]); // NOLINT(performance-no-int-to-ptr)
}

static void count_worker(void *count)
{
    ++*(atomic_int *)count;
}

/* Tasks for any worker beside Yoke's, and then one for each. */
static void run_starpu_tasks(void)
{
    enum { TASKS = 50 };
    static struct starpu_codelet codelet = {
        .cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}};
    int sum = 0;
    atomic_int workers = 0;
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&sum, sizeof sum);
    for (int i = 0; i < TASKS; i++)
        ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, handle, 0), 0);
    compute_something();
    starpu_data_unregister(handle);
    ck_assert_int_eq(sum, TASKS);
    starpu_execute_on_each_worker(count_worker, &workers, STARPU_CPU);
    ck_assert_int_eq(workers, starpu_cpu_worker_get_count());
}

START_TEST(the_program_may_start_and_stop_starpu_before_or_after_yoke)
{
    const bool yoke_is_first = _i;
    prepare_for_starpu();
    if (yoke_is_first)
        compute_something();
    for (int round = 0; round < 2; round++) {
        ck_assert_int_eq(starpu_init(NULL), 0);
        run_starpu_tasks();
        starpu_shutdown();
        compute_something();
    }
    ck_assert(resources.joined != yoke_is_first);
    remove_models();
}
END_TEST

START_TEST(yoke_starts_a_starpu_that_the_program_has_stopped)
{
    prepare_for_starpu();
    ck_assert_int_eq(starpu_init(NULL), 0);
    starpu_shutdown();
    compute_something();
    ck_assert(!resources.joined);
    remove_models();
}
END_TEST

/* The engine starts in the background, so either may be first. */
START_TEST(the_program_may_start_starpu_while_yoke_starts)
{
    prepare_for_starpu();
    yoke_future *first = yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F64, N, N));
    nap(3000L * _i);
    ck_assert_int_eq(starpu_init(NULL), 0);
    assert_succeeds(first);
    run_starpu_tasks();
    bool has_yokes_policy = strcmp(starpu_sched_get_sched_policy()->policy_name, "yoke") == 0;
    ck_assert(resources.joined != has_yokes_policy);
    remove_models();
}
END_TEST

static void note_worker(void *buffers[], void *kind)
{
    (void)buffers;
    *(enum starpu_worker_archtype *)kind = starpu_worker_get_type(starpu_worker_get_id());
}

/* Its data must get there and back, though Yoke has nothing for the GPU's thread to do. */
START_TEST(the_programs_starpu_tasks_reach_the_gpu_that_yoke_opened)
{
    static struct starpu_codelet codelet = {.cuda_funcs = {note_worker},
                                            .opencl_funcs = {note_worker},
                                            .nbuffers = 1,
                                            .modes = {STARPU_RW}};
    ck_assert_int_gt(yoke_gpu_count(), 0);
    ck_assert_int_eq(starpu_init(NULL), 0);
    enum starpu_worker_archtype kind = STARPU_CPU_WORKER;
    int value = 7;
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);
    ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, &kind,
                                        sizeof kind, 0),
                     0);
    starpu_task_wait_for_all();
    value = 0;
    starpu_data_unregister(handle);
    ck_assert(kind != STARPU_CPU_WORKER && value == 7);
    starpu_shutdown();
    yoke_set("devices", "gpu");
    compute_something();
}
END_TEST

static blas_routine *dgemm;

static void square_three(void *right)
{
    double a = 3, c = 0, one = 1;
    dgemm("N", "N", INT(1), INT(1), INT(1), &one, &a, INT(1), &a, INT(1), &one, &c, INT(1));
    *(atomic_int *)right += c == 9;
}

/* A call that waited for the engine would hold the worker that has to answer it. */
START_TEST(the_dropin_forwards_the_calls_of_the_programs_starpu_tasks)
{
    prepare_for_starpu();
    hand_everything_over();
    dgemm = symbol_in("libyoke_blas", "dgemm_");
    ck_assert_int_eq(starpu_init(NULL), 0);
    ck_assert(_i || product_goes_to_engine(9, 9, 9));
    atomic_int right = 0;
    starpu_execute_on_each_worker(square_three, &right, STARPU_CPU);
    ck_assert_int_eq(right, starpu_cpu_worker_get_count());
    ck_assert(!engine_answered() && product_goes_to_engine(9, 9, 9));
    remove_models();
}
END_TEST

static void count_in_parallel(yoke_task *task, void *count)
{
    (void)task;
#pragma omp parallel num_threads(2)
    count_worker(count);
}

START_TEST(openmp_threads_may_submit_tasks_that_use_openmp)
{
    atomic_int count = 0;
    omp_set_num_threads(3);
    yoke_set("devices", "cpu");
#pragma omp parallel
    yoke_wait(yoke_submit("", YOKE_ONCE, count_in_parallel, NULL, &count, 0, 0, NULL, NULL));
    ck_assert_int_eq(count, 6);
    compute_something();
    ck_assert_int_eq(omp_get_max_threads(), 3);
}
END_TEST

static void *open_yoke(void)
{
    const char *built = ".libs/libyoke.so.0";
    void *library = dlopen(access(built, F_OK) == 0 ? built : basename(built), RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    return library;
}

#define LOADED(name) ((__typeof__(name) *)dlsym(library, #name))

/* Not on the main thread, whose hook for the exit would keep the library loaded anyway. */
static void *start_and_unload(void *entries)
{
    void *library = open_yoke();
    LOADED(yoke_set)("tile", "2");
    yoke_matrix *a = LOADED(yoke_wrap)(YOKE_F64, YOKE_COL_MAJOR, N, N, entries, N);
    yoke_future *filled = LOADED(yoke_laset)(YOKE_ALL, 7, 7, a);
    ck_assert_int_eq(dlclose(library), 0);
    return filled;
}

START_TEST(work_goes_on_after_dlclose_and_the_library_opens_again)
{
    static double entries[N * N];
    pthread_t thread;
    void *filled;
    ck_assert_int_eq(pthread_create(&thread, NULL, start_and_unload, entries), 0);
    pthread_join(thread, &filled);
    ck_assert(engine_is_loaded());
    void *library = open_yoke();
    ck_assert_int_eq(LOADED(yoke_wait)(filled), YOKE_OK);
    ck_assert(entries[0] == 7 && entries[N * N - 1] == 7);
    ck_assert_str_eq(LOADED(yoke_get)("tile"), "2");
}
END_TEST

/* Yoke is never told of this buffer or stream, and StarPU finds no figures of its own on disk. */
START_TEST(the_programs_gpu_buffer_and_stream_survive_the_very_first_start)
{
    enum { BYTES = 1 << 20 };
    char *pattern = lasting(BYTES), *found = lasting(BYTES);
    for (int i = 0; i < BYTES; i++)
        pattern[i] = (char)(1 + i % 101);
    ck_assert_ptr_nonnull(mkdtemp(models));
    setenv("HOME", models, 1);
    setenv("XDG_CACHE_HOME", models, 1);
    setenv("STARPU_BUS_CALIBRATE", "1", 1);
    void *buffer = device_bytes(BYTES), *copy = device_bytes(BYTES), *stream = new_stream();
    copy_bytes(buffer, pattern, BYTES, NULL);
    stall(stream);
    copy_bytes(copy, buffer, BYTES, stream);

    yoke_set("devices", "gpu");
    compute_something();
    ck_assert_double_gt(yoke_counter("gpu_tasks"), 0);
    ck_assert_int_eq(yoke_trim(), YOKE_OK);

    assert_succeeds(yoke_stream_future(stream));
    copy_bytes(found, copy, BYTES, NULL);
    ck_assert(memcmp(found, pattern, BYTES) == 0);
    remove_models();
}
END_TEST

SUITE(hosts, DEFAULT_MODE, TIMES(the_program_may_start_and_stop_starpu_before_or_after_yoke, 2),
      ONCE(yoke_starts_a_starpu_that_the_program_has_stopped),
      TIMES(the_program_may_start_starpu_while_yoke_starts, 4),
      ON_A_GPU(the_programs_starpu_tasks_reach_the_gpu_that_yoke_opened),
      TIMES(the_dropin_forwards_the_calls_of_the_programs_starpu_tasks, 2),
      ONCE(openmp_threads_may_submit_tasks_that_use_openmp),
      ONCE(work_goes_on_after_dlclose_and_the_library_opens_again),
      ON_A_GPU(the_programs_gpu_buffer_and_stream_survive_the_very_first_start));
