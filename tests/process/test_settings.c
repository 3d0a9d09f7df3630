/* Settings, as people type them. */
#include "../support/support.h"

#include <pthread.h>
#include <stdlib.h>

START_TEST(spellings_give_one_value_or_a_message)
{
    static const struct {
        const char *name, *text, *value; /* no value: refused */
    } cases[] = {
        {"tile", "512", "512"},
        {" TILE ", "\t64 \r\n", "64"},
        {"YOKE_TILE", "Auto", "auto"},
        {"tile", "", "auto"},
        {"tile", "0", NULL},
        {"tile", "-4", NULL},
        {"tile", "5x", NULL},
        {"tile", "1.5", NULL},
        {"tile", "99999999999999999999", NULL},
        {"devices", " CPU\r", "cpu"},
        {"devices", "tpu", NULL},
        {"device_memory", "8g", "8589934592"},
        {"device_memory", "8 GiB", "8589934592"},
        {"device_memory", "8GB\r\n", "8589934592"},
        {"device_memory", "1.5m", "1572864"},
        {"device_memory", "4096", "4096"},
        {"device_memory", "9007199254740993", "9007199254740993"},
        {"device_memory", "4611686018427387903", "4611686018427387903"},
        {"device_memory", "4194303.9999999999999 TiB", "4611686018427387903"},
        {"device_memory", "0.3333333333333333 GiB", "357913941"},
        {"device_memory", ".5k", "512"},
        {"device_memory", "4194304T", NULL},
        {"device_memory", "99999999999999999999", NULL},
        {"device_memory", "0.0009k", NULL},
        {"device_memory", "1,5G", NULL},
        {"device_memory", "1.5", NULL},
        {"device_memory", "G", NULL},
        {"device_memory", "8 gigs", NULL},
        {"device_memory", "99999999999T", NULL},
        {"verbose", " OFF\r\n", "0"},
        {"profile", "True", "1"},
        {"profile", "2", NULL},
        {"profile", "", "0"},
        {"reproducible", " On", "1"},
        {"reproducible", "", "0"},
        {"eigensolver", " Tiled", "tiled"},
        {"arithmetic", "INT8 ", "int8"},
        {"page_locks", "Off ", "0"},
        {"page_locks", "", "1"},
        {"tuning", "no", "0"},
        {"tuning", "", "1"},
        {"trace", "/proc/none/run.json", NULL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char *before = strdup(yoke_get(cases[i].name));
        yoke_status status = yoke_set(cases[i].name, cases[i].text);
        ck_assert_msg(status == (cases[i].value ? YOKE_OK : YOKE_INVALID_ARGUMENT), "%s = %s",
                      cases[i].name, cases[i].text);
        ck_assert_str_eq(yoke_get(cases[i].name), cases[i].value ? cases[i].value : before);
        ck_assert(cases[i].value || strstr(yoke_last_message(), cases[i].text));
        free(before);
    }
    ck_assert_int_eq(yoke_set("tiles", "4"), YOKE_INVALID_ARGUMENT);
    ck_assert(strstr(yoke_last_message(), "no setting \"tiles\"; the settings are tile, devices"));
    ck_assert_ptr_null(yoke_get(NULL));
    ck_assert_int_eq(yoke_set_local("trace", "run.json"), YOKE_INVALID_ARGUMENT);
}
END_TEST

static double tasks_so_far(void)
{
    return yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks");
}

START_TEST(a_bad_variable_fails_operations_until_it_is_overridden)
{
    setenv("YOKE_TILE", "huge", 1);
    setenv("YOKE_DEVICES", " Cpu ", 1);
    struct placed A = place_f64(identity(8));
    assert_ends(yoke_laset(YOKE_ALL, 2, 2, A.matrix), YOKE_INVALID_ARGUMENT,
                "yoke_laset: YOKE_TILE is \"huge\", but must be auto or a positive whole number");
    assert_holds(A, identity(8), 0);
    set_tile(4);
    assert_succeeds(yoke_laset(YOKE_ALL, 2, 2, A.matrix));
    ck_assert(yoke_counter("cpu_tasks") == 4);
}
END_TEST

static void *fill_on_this_thread(void *matrix)
{
    return yoke_laset(YOKE_ALL, 1, 1, matrix);
}

START_TEST(an_operation_takes_its_threads_settings_when_submitted)
{
    yoke_matrix *held = yoke_new(YOKE_F64, 1, 1), *a = yoke_new(YOKE_F64, 12, 12);
    yoke_matrix *b = yoke_new(YOKE_F64, 12, 12), *column = yoke_new(YOKE_F64, 12, 1);
    set_tile(6);
    ck_assert_int_eq(yoke_set_local("tile", "4"), YOKE_OK);
    assert_succeeds(fill_on_this_thread(a));
    ck_assert(tasks_so_far() == 9);

    pthread_t other;
    void *filled;
    pthread_create(&other, NULL, fill_on_this_thread, b);
    pthread_join(other, &filled);
    assert_succeeds(filled);
    ck_assert(tasks_so_far() == 9 + 4);

    yoke_release(hold_back(held));
    yoke_future *product = multiply(yoke_new(YOKE_F64, 12, 1), held, column);
    ck_assert_int_eq(yoke_set_local("tile", NULL), YOKE_OK);
    ck_assert_str_eq(yoke_get("tile"), "6");
    let_go();
    assert_succeeds(product);
    ck_assert(tasks_so_far() == 9 + 4 + 3);
}
END_TEST

START_TEST(asking_for_a_missing_gpu_fails_with_the_reason)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    yoke_set("devices", "gpu");
    struct placed A = place_f64(identity(8));
    assert_ends(yoke_laset(YOKE_ALL, 2, 2, A.matrix), YOKE_NO_ROUTE, "devices allowed (gpu): ");
    assert_holds(A, identity(8), 0);
    yoke_set("devices", "auto");
    assert_succeeds(yoke_laset(YOKE_ALL, 2, 2, A.matrix));
}
END_TEST

SUITE(settings, DEFAULT_MODE, ONCE(spellings_give_one_value_or_a_message),
      ONCE(a_bad_variable_fails_operations_until_it_is_overridden),
      ONCE(an_operation_takes_its_threads_settings_when_submitted),
      ONCE(asking_for_a_missing_gpu_fails_with_the_reason));
