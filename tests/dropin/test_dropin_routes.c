/* Which calls the drop-in hands to the engine. */
#include "../support/dropin_support.h"

#include <dlfcn.h>
#include <pthread.h>

START_TEST(without_a_gpu_nothing_is_loaded_or_printed)
{
    setenv(_i ? "CUDA_VISIBLE_DEVICES" : "YOKE_DEVICES", _i ? "" : "cpu", 1);
    unsetenv("HOME");
    printed();
    const int64_t n = 1024;
    double *x = lasting(2 * n * n * sizeof *x);
    x[0] = 3;
    for (int round = 0; round < 3; round++)
        symbol_in("libyoke_blas", "dgemm_")("N", "N", INT(n), INT(n), INT(n), &(double){1}, x,
                                            INT(n), x, INT(n), &(double){1}, x + n * n, INT(n));
    ck_assert(x[n * n] == 27 && !engine_is_loaded());
    ck_assert_str_eq(printed(), "");
}
END_TEST

/* B is A's first column, and A is the identity over and over. */
static void fit_tall_system(int64_t m, int64_t n)
{
    float *a = lasting(m * (n + 2) * sizeof *a), *b = a + m * n, *work = b + m;
    for (int64_t i = 0; i < m; i++)
        a[i + i % n * m] = 1, b[i] = i % n ? 0.0F : 1.0F;
    int64_t info = 1;
    BLAS(YOKE_F32, gels, "N", INT(m), INT(n), INT(1), a, INT(m), b, INT(m), work, INT(m), &info);
    ck_assert(written(info) == 0 && fabsf(b[0] - 1) < 1e-3 && fabsf(b[1]) < 1e-3);
}

START_TEST(without_a_gpu_a_very_tall_system_is_taken_from_threaded_openblas)
{
    setenv("YOKE_DEVICES", "cpu", 1);
    fit_tall_system(20000, 64);
    ck_assert(!engine_is_loaded());
    fit_tall_system(66000, 256);
    int (*threads)(void) = dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "openblas_get_num_threads");
    ck_assert(engine_answered() == (threads() > 1));
}
END_TEST

START_TEST(each_size_must_reach_its_minimum)
{
    static const struct {
        const char *size, *m, *n, *k;
        int64_t least[3];
    } cases[] = {{"20", "", "", "", {20, 20, 20}},   {" 20\r", "Auto", "", "", {20, 20, 20}},
                 {"20", "30", "", "2", {30, 20, 2}}, {"", "", "9", "", {1, 9, 1}},
                 {"0", "", "", "", {1, 1, 1}},       {"", "200", "150", "100", {200, 150, 100}}};
    setenv("YOKE_MIN_SIZE", cases[_i].size, 1);
    setenv("YOKE_MIN_M", cases[_i].m, 1);
    setenv("YOKE_MIN_N", cases[_i].n, 1);
    setenv("YOKE_MIN_K", cases[_i].k, 1);
    printed();
    const int64_t m = cases[_i].least[0], n = cases[_i].least[1], k = cases[_i].least[2];
    ck_assert(!product_goes_to_engine(m - 1, n + 5, k + 5));
    ck_assert(!product_goes_to_engine(m + 5, n - 1, k + 5));
    ck_assert(!product_goes_to_engine(m + 5, n + 5, k - 1));
    ck_assert(!engine_is_loaded());
    ck_assert(product_goes_to_engine(m, n, k));
    ck_assert_str_eq(printed(), "");
}
END_TEST

START_TEST(a_bad_setting_is_named_once_and_the_answer_is_right)
{
    static const struct {
        const char *variable, *value, *message;
        bool by_engine;
    } cases[] = {
        {"YOKE_MIN_K", "1,000",
         "yoke: YOKE_MIN_K is ignored: it is \"1,000\", but must be auto or a whole number\n",
         true},
        {"YOKE_TILE", "big",
         "yoke: the program's own BLAS is used, since YOKE_TILE is \"big\", but must be auto or a "
         "positive whole number\n",
         false}};
    hand_everything_over();
    setenv(cases[_i].variable, cases[_i].value, 1);
    printed();
    for (int round = 0; round < 2; round++)
        ck_assert(product_goes_to_engine(9, 9, 9) == cases[_i].by_engine);
    ck_assert_str_eq(printed(), cases[_i].message);
}
END_TEST

START_TEST(an_engine_that_cannot_run_is_passed_over)
{
    hand_everything_over();
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("YOKE_DEVICES", "gpu", 1);
    printed();
    ck_assert(!product_goes_to_engine(9, 9, 9) && !product_goes_to_engine(9, 9, 9));
    ck_assert(engine_is_loaded());
    ck_assert_str_eq(printed(), "");
}
END_TEST

static void *make_a_product(void *by_engine)
{
    *(bool *)by_engine = product_goes_to_engine(9, 9, 9);
    return NULL;
}

static bool goes_to_engine_from_another_thread(void)
{
    pthread_t thread;
    bool by_engine = false;
    pthread_create(&thread, NULL, make_a_product, &by_engine);
    pthread_join(thread, NULL);
    return by_engine;
}

START_TEST(yoke_set_reaches_the_dropin)
{
    ck_assert(_i || !product_goes_to_engine(9, 9, 9)); /* or it is loaded after the setting */
    __typeof__(yoke_set) *set = (void *)symbol_in("libyoke", "yoke_set");
    __typeof__(yoke_set) *set_local = (void *)symbol_in("libyoke", "yoke_set_local");
    ck_assert_int_eq(set("min_size", "9"), YOKE_OK);
    ck_assert(product_goes_to_engine(9, 9, 9) && !product_goes_to_engine(9, 8, 9));
    ck_assert_int_eq(set("min_size", "-3"), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(set_local("min_m", "50"), YOKE_OK);
    ck_assert(!product_goes_to_engine(9, 9, 9) && goes_to_engine_from_another_thread());
    ck_assert(set("min_size", NULL) == YOKE_OK && set_local("min_m", "2") == YOKE_OK);
    ck_assert(product_goes_to_engine(2, 1, 1) && !goes_to_engine_from_another_thread());
}
END_TEST

START_TEST(cblas_has_every_spelling)
{
    static const char *const names[] = {"cblas_dsyrk", "cblas_dsyrk64_", "scipy_cblas_dsyrk",
                                        "scipy_cblas_dsyrk64_"};
    typedef void syrk(int, int, int, int64_t, int64_t, double, void *, int64_t, double, void *,
                      int64_t);
    hand_everything_over();
    for (int i = 0; i < 2 * COUNT_OF(names); i++) {
        bool wide = i % 2 || i == 4;
        int64_t junk = wide ? 0 : INT64_C(7) << 32; /* the upper half of an int's register */
        struct plain a = random_plain(YOKE_F64, 9, 5), c = random_plain(YOKE_F64, 9, 9);
        struct placed A = place(YOKE_F64, YOKE_ROW_MAJOR, a),
                      C = place(YOKE_F64, YOKE_ROW_MAJOR, c);
        syrk *call = (void *)symbol_in(i < 4 ? "libyoke_blas" : "libyoke_blas64", names[i % 4]);
        call(YOKE_ROW_MAJOR, YOKE_UPPER, YOKE_NO_TRANS, junk + 9, junk + 5, 2, first_of(A),
             junk + A.ld, 3, first_of(C), junk + C.ld);
        assert_holds(C, merged(YOKE_UPPER, sum_of(2, product_of(a, adjoint_of(a)), 3, c), c), 100);
        ck_assert_msg(engine_answered(), "%s", names[i % 4]);
    }
}
END_TEST

/* The product of matrices of ones, into pages that were never touched. */
static void make_large_product(int64_t n, double *a)
{
    double *c = malloc(n * n * sizeof *c);
    for (int64_t i = 0; i < n * n; i++)
        a[i] = 1;
    symbol_in("libyoke_blas", "dgemm_")("N", "T", INT(n), INT(n), INT(n), &(double){1}, a, INT(n),
                                        a, INT(n), &(double){0}, c, INT(n));
    int64_t right = 0;
    for (int64_t i = 0; i < n * n; i++)
        right += c[i] == (double)n;
    ck_assert_int_eq(right, n * n);
    free(c);
}

START_TEST(by_default_only_a_large_call_starts_the_gpu)
{
    const int64_t n = 12000;
    unsetenv("YOKE_DEVICES");
    double *a = malloc(n * n * sizeof *a);
    make_large_product(1000, a);
    ck_assert(!engine_is_loaded());
    make_large_product(n, a);
    ck_assert(engine_answered() && dropin_counter("gpu_flops") >= 2 * pow(n, 3));
    ck_assert(!product_goes_to_engine(150, 150, 150));
    make_large_product(4000, a);
    ck_assert(engine_answered());
    free(a);
}
END_TEST

START_TEST(a_blas_on_one_thread_is_left_sooner)
{
    const int64_t n = 5500;
    unsetenv("YOKE_DEVICES");
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    make_large_product(n, lasting(n * n * sizeof(double)));
    ck_assert(engine_answered());
}
END_TEST

START_TEST(page_locked_and_pageable_memory_mix_under_a_small_cap)
{
    const int64_t n = 8000;
    setenv("YOKE_MIN_SIZE", "1", 1);
    setenv("YOKE_DEVICE_MEMORY", "256M", 1);
    __typeof__(yoke_malloc) *page_locked = (void *)symbol_in("libyoke", "yoke_malloc");
    make_large_product(n, page_locked(n * n * sizeof(double)));
    ck_assert(dropin_counter("gpu_flops") > pow(n, 3));
}
END_TEST

SUITE(dropin_routes, DEFAULT_MODE, TIMES(without_a_gpu_nothing_is_loaded_or_printed, 2),
      ONCE(without_a_gpu_a_very_tall_system_is_taken_from_threaded_openblas),
      TIMES(each_size_must_reach_its_minimum, 6),
      TIMES(a_bad_setting_is_named_once_and_the_answer_is_right, 2),
      ONCE(an_engine_that_cannot_run_is_passed_over), TIMES(yoke_set_reaches_the_dropin, 2),
      ONCE(cblas_has_every_spelling), ON_A_GPU(by_default_only_a_large_call_starts_the_gpu),
      ON_A_GPU(a_blas_on_one_thread_is_left_sooner),
      ON_A_GPU(page_locked_and_pageable_memory_mix_under_a_small_cap));
