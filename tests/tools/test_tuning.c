/* The tune cache: its format, its effect, and files that must have none. */
#include "../support/support.h"

#include "runtime/base/tune_file.h"
#include "runtime/cost/rates.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEY "0123456789abcdef-fedcba9876543210"
#define HEAD "version = 1\nkey = " KEY "\n"

static char folder[] = "/tmp/yoke-test-XXXXXX", path[PATH_MAX], why[TUNE_WHY_BYTES];
static struct tune_file file;

static void remove_folder(void)
{
    char inner[PATH_MAX];
    snprintf(inner, sizeof inner, "%s/yoke", folder);
    remove(path), rmdir(inner), rmdir(folder);
}

static void make_folder(void)
{
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("XDG_CACHE_HOME", folder, 1);
    ck_assert(tune_folder(path) && mkdir(path, 0700) == 0);
    snprintf(path, sizeof path, "%s/yoke/" TUNE_FILE_PREFIX KEY, folder);
}

static bool is_read(const char *text, size_t bytes)
{
    FILE *out = fopen(path, "w");
    fwrite(text, 1, bytes, out);
    fclose(out);
    return tune_file_read(path, &file, why);
}

/* Users have stored this. Never change it: add a file for each later version. */
static const char version_1[] = "# Written by yoke tune. It is safe to delete.\n" HEAD "\n"
                                "flops.cpu.f64 = 610000000000\n"
                                "flops.gpu.f32 = 52000000000000\n"
                                "bus.staged = 41000000000\n"
                                "tile.gpu.potrf.8192 = 1024\n"
                                "crossover.dgetrf = 1536\n"
                                "end\n\n# Yoke 0.1.0\n";

static void assert_is_version_1(void)
{
    ck_assert_int_eq(tune_value(&file, "flops.cpu.f64"), 610000000000);
    ck_assert_int_eq(tune_value(&file, "flops.gpu.f32"), 52000000000000);
    ck_assert_int_eq(tune_value(&file, "bus.staged"), 41000000000);
    ck_assert_int_eq(tune_value(&file, "tile.gpu.potrf.%d", 8192), 1024);
    ck_assert_int_eq(tune_value(&file, "crossover.dgetrf"), 1536);
    ck_assert_int_eq(tune_value(&file, "bus.direct"), 0);
}

START_TEST(version_1_opens_whole_however_it_was_saved)
{
    static const char retyped[] =
        "\xef\xbb\xbf  VERSION=1\r\nKey\t=  0123456789ABCDEF-FEDCBA9876543210 \r\n\r\n"
        "Flops.CPU.f64=610000000000 # by hand\r\nflops.gpu.f32 = +52000000000000\r\n"
        "a.later.figure = 7\r\nbus.staged = 41000000000\r\ntile.gpu.potrf.8192 = 01024\r\n"
        "crossover.dgetrf = 1536\r\n End";
    make_folder();
    ck_assert_msg(is_read(version_1, strlen(version_1)), "%s", why);
    assert_is_version_1();
    ck_assert_msg(is_read(retyped, strlen(retyped)), "%s", why);
    assert_is_version_1();
    ck_assert(tune_key_of("foobar") == UINT64_C(0x85944171f73967e8)); /* FNV-1a's test vector */
    remove_folder();
}
END_TEST

START_TEST(a_damaged_or_foreign_file_gives_nothing_but_the_reason)
{
    static const struct {
        const char *text, *reason;
    } cases[] = {
        {"", "no line \"end\""},
        {"version = 2\nkey = " KEY "\nend\n", "line 1 names a version"},
        {"version = \"1\"\n", "line 1 has a version that is no whole number"},
        {"bus.staged = 41000000000\n" HEAD "end\n", "line 1 comes before the version"},
        {"version = 1\nkey = 0-0\nend\n", "line 2 has the key of another machine"},
        {"version = 1\nbus.staged = 41000000000\nend\n", "no line \"key\""},
        {HEAD "tile.cpu.gemm.1024 = 1\nend\n", "line 3 has a value"},
        {HEAD "flops.cpu.f64 = 6e11\nend\n", "line 3 has a value"},
        {HEAD "flops.cpu.f64 = 0\nend\n", "line 3 has a value"},
        {HEAD "bus.direct = 99999999999999999999\nend\n", "line 3 has a value"},
        {HEAD "bus.direct\nend\n", "line 3 is not of the form"},
        {HEAD "x = 1\nX = 2\nend\n", "line 4 repeats a name"},
        {HEAD "Ends.x = 1\nend\n", "line 3 has a name that begins with \"end\""},
        {HEAD "end\nx = 1\n", "line 4 comes after the end"},
    };
    make_folder();
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(!is_read(cases[i].text, strlen(cases[i].text)) && file.count == 0 &&
                          strstr(why, cases[i].reason),
                      "%d: %s", i, why);
    for (size_t length = 0; length < (size_t)(strstr(version_1, "end\n") + 3 - version_1); length++)
        ck_assert(!is_read(version_1, length) && file.count == 0);
    ck_assert(!is_read(version_1, sizeof version_1) && strstr(why, "not UTF-8"));

    ck_assert(!tune_entry_is_valid(&(struct tune_entry){"ends.x", 1})); /* so none is written */

    char *many = lasting(1 << 17), *end = stpcpy(many, HEAD);
    for (int i = 0; i <= TUNE_ENTRIES; i++)
        end += sprintf(end, "figure.%d = 1\n", i);
    ck_assert(!is_read(many, strlen(many)) && strstr(why, "one entry too many"));
    ck_assert(!is_read(many, 1 << 17) && strstr(why, "64 KiB"));
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0 && !tune_file_read(path, &file, why));
    ck_assert(unlink(path) == 0 && mkdir(path, 0700) == 0 && !tune_file_read(path, &file, why));
    remove_folder();
}
END_TEST

/* A child finds the name, since this process's engine must start with the file there. */
static void write_own_cache(const char *entries)
{
    make_folder();
    char *shared = mmap(NULL, PATH_MAX, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0)
        _exit(snprintf(shared, PATH_MAX, "%s", yoke_tune_file()) < 0);
    wait(NULL);
    snprintf(path, sizeof path, "%s", shared);
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "version = 1\nkey = %s\n%s\nend\n", basename(path) + strlen(TUNE_FILE_PREFIX),
            entries);
    fclose(out);
}

static double tasks_to_fill(yoke_type type, int64_t order)
{
    double before = yoke_counter("cpu_tasks");
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new(type, order, order)));
    return yoke_counter("cpu_tasks") - before;
}

START_TEST(the_engine_follows_its_cache_unless_tuning_is_off)
{
    write_own_cache("flops.cpu.f64 = 6000000\nbus.staged = 70000000\ntile.cpu.gemm.1024 = 1024");
    yoke_set("devices", "cpu");
    ck_assert(tasks_to_fill(YOKE_F64, 1024) == 1 && tasks_to_fill(YOKE_F64, 1400) == 1);
    ck_assert(tasks_to_fill(YOKE_F64, 1500) > 1 && tasks_to_fill(YOKE_F32, 1024) > 1);
    ck_assert_double_eq_tol(cost_rate(CPU, YOKE_F64) * cost_model.cores, 6e6, 1);
    ck_assert(cost_model.bus_rate == 7e7 && cost_rate(CPU, YOKE_F32) > 1e9);
    ck_assert(strstr(yoke_describe(), "in use, with 3 figures"));

    yoke_set("tuning", "off");
    ck_assert(tasks_to_fill(YOKE_F64, 1024) > 1 && cost_rate(CPU, YOKE_F64) > 1e9);
    yoke_set("tuning", NULL);
    ck_assert(tasks_to_fill(YOKE_F64, 1024) == 1);
    remove_folder();
}
END_TEST

START_TEST(the_most_extreme_figures_cost_only_time)
{
    write_own_cache(_i ? "flops.cpu.f64 = 1000000\nflops.gpu.f64 = 100000000000000000\n"
                         "bus.staged = 100000000000000\nbus.direct = 10000000\n"
                         "tile.cpu.gemm.256 = 8192\ntile.gpu.gemm.256 = 8192"
                       : "flops.cpu.f64 = 100000000000000000\nflops.gpu.f64 = 1000000\n"
                         "bus.staged = 10000000\nbus.direct = 100000000000000\n"
                         "tile.cpu.gemm.256 = 129\ntile.gpu.gemm.256 = 129");
    struct plain a = random_plain(YOKE_F64, 200, 200);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(C, product_of(a, a), 2000);
    yoke_matrix *batch = yoke_new_batch(YOKE_F64, 8, 8, 1000);
    assert_succeeds(multiply(batch, batch, yoke_new_batch(YOKE_F64, 8, 8, 1000)));
    ck_assert(strstr(yoke_describe(), "in use, with 6 figures"));
    remove_folder();
}
END_TEST

START_TEST(the_folder_follows_the_xdg_rules)
{
    setenv("HOME", "/home/a b", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    ck_assert(tune_folder(path) && strcmp(path, "/home/a b/.cache/yoke") == 0);
    unsetenv("HOME");
    ck_assert_ptr_null(yoke_tune_file());
    ck_assert(strstr(yoke_last_message(), "neither XDG_CACHE_HOME nor HOME"));
}
END_TEST

SUITE(tuning, DEFAULT_MODE, ONCE(version_1_opens_whole_however_it_was_saved),
      ONCE(a_damaged_or_foreign_file_gives_nothing_but_the_reason),
      ONCE(the_engine_follows_its_cache_unless_tuning_is_off),
      TIMES(the_most_extreme_figures_cost_only_time, 2), ONCE(the_folder_follows_the_xdg_rules));
