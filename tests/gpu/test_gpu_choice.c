/* The setting gpus, and yoke_trim where there is nothing to trim. */
#include "../support/support.h"

#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/gpus.h"

#include <signal.h>
#include <starpu.h>
#include <stdlib.h>

/* For cuda:0, cuda:1, a GPU at opencl:0 and a processor at opencl:1. */
static const char *those_chosen(void)
{
    static char marks[5];
    for (int i = 0; i < 4; i++) {
        struct gpu gpu = {i < 2 ? CUDA_BACK_END : OPENCL_BACK_END, i % 2, .is_processor = i == 3};
        marks[i] = gpu_choice_includes(&gpu) ? 'x' : '-';
    }
    return marks;
}

START_TEST(lists_are_read_as_people_type_them)
{
    static const char *const cases[][2] = {{"auto", "xxx-"},     {" None\r\n", "----"},
                                           {"1", "-x--"},        {"0, 1", "xx--"},
                                           {"CUDA", "xx--"},     {"opencl", "--x-"},
                                           {"1 0,", "xx--"},     {"cuda:0,OpenCL : 1", "x--x"},
                                           {"opencl:7", "----"}, {"", "xxx-"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(yoke_set("gpus", cases[i][0]), YOKE_OK);
        ck_assert_str_eq(those_chosen(), cases[i][1]);
    }
}
END_TEST

START_TEST(a_bad_list_changes_nothing)
{
    static const char *const bad[] = {
        "gpu0", "-1", "0-3", "cuda:", "64", "0;1", "cudas", "none,0", "99999999999999999999999"};
    yoke_set("gpus", "1");
    for (int i = 0; i < COUNT_OF(bad); i++) {
        ck_assert_msg(yoke_set("gpus", bad[i]) == YOKE_INVALID_ARGUMENT, "%s", bad[i]);
        ck_assert(strstr(yoke_last_message(), "a list such as 0,1"));
        ck_assert_str_eq(those_chosen(), "-x--");
    }
}
END_TEST

START_TEST(it_is_fixed_once_the_engine_starts)
{
    setenv("YOKE_GPUS", "cuda:63", 1);
    yoke_set("devices", "auto");
    ck_assert_int_eq(yoke_gpu_count(), 0);
    ck_assert(strstr(yoke_describe(), "the setting gpus names cuda:63, which is not there"));
    ck_assert_int_eq(yoke_set("gpus", "63"), YOKE_OK);
    ck_assert_int_eq(yoke_set("gpus", "auto"), YOKE_INVALID_ARGUMENT);
    ck_assert(strstr(yoke_last_message(), "before the engine starts"));
    ck_assert_int_eq(yoke_set_local("gpus", "63"), YOKE_INVALID_ARGUMENT);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F64, 9, 9)));
}
END_TEST

START_TEST(devices_past_those_looked_at_are_not_called_missing)
{
    setenv("YOKE_GPUS", "cuda:20,opencl:16", 1);
    ck_assert_int_eq(yoke_gpu_count(), 0);
    gpus.seen[CUDA_BACK_END] = 24;
    gpus.seen[OPENCL_BACK_END] = MAX_FOUND_EACH; /* where its driver stops counting */
    const char *text = yoke_describe();
    ck_assert(strstr(text, "no device past cuda:15") && strstr(text, "no device past opencl:15"));
    ck_assert(strstr(text, "names cuda:20, which is past that"));
    ck_assert(strstr(text, "names opencl:16, which is past that"));
    ck_assert_ptr_null(strstr(text, "is not there"));
}
END_TEST

/* PoCL's would install a handler. tests/gpu/accelerators provides it. */
START_TEST(drivers_that_are_not_wanted_are_not_loaded)
{
    setenv("YOKE_GPUS", "none", 1);
    unsetenv("HWLOC_COMPONENTS");
    if (_i)
        setenv("HWLOC_COMPONENTS", "-gl", 1);
    ck_assert_int_eq(yoke_gpu_count(), 0);
    ck_assert_pstr_eq(getenv("HWLOC_COMPONENTS"), _i ? "-gl" : NULL);
    ck_assert(signal(SIGUSR2, SIG_DFL) == SIG_DFL);
}
END_TEST

static void trim_in_task(yoke_task *task, void *status)
{
    (void)task;
    *(yoke_status *)status = yoke_trim();
}

START_TEST(trimming_is_harmless_but_not_for_a_task)
{
    yoke_set("devices", "auto");
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    struct placed C = place_f64(identity(5));
    yoke_matrix *owned = yoke_new(YOKE_F64, 5, 5);
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 3, owned));
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    assert_succeeds(yoke_lacpy(YOKE_ALL, owned, C.matrix));
    assert_holds(C, with_diagonal(identity(5), 3), 0);
    yoke_status in_task = YOKE_OK;
    yoke_wait(yoke_submit("trim", YOKE_ONCE, trim_in_task, NULL, &in_task, 0, 0, NULL, NULL));
    ck_assert_int_ne(in_task, YOKE_OK);
}
END_TEST

SUITE(gpu_choice, DEFAULT_MODE, ONCE(lists_are_read_as_people_type_them),
      ONCE(a_bad_list_changes_nothing), ONCE(it_is_fixed_once_the_engine_starts),
      ONCE(devices_past_those_looked_at_are_not_called_missing),
      TIMES(drivers_that_are_not_wanted_are_not_loaded, 2),
      ONCE(trimming_is_harmless_but_not_for_a_task));
