/* The profile's sums, and the conclusions drawn from them. */
#include "../support/support.h"

#include "runtime/device/staging.h"
#include "runtime/engine/profile_figures.h"

#include <stdlib.h>

static const int64_t MILLISECOND = 1000000;

static struct profile_row row_in(const struct profile_row *rows, const char *name)
{
    for (; *rows->name.text; rows++)
        if (strcmp(rows->name.text, name) == 0)
            return *rows;
    ck_abort_msg("no row %s", name);
    return *rows;
}

static yoke_future *square(yoke_type type, int64_t n)
{
    yoke_matrix *a = yoke_new(type, n, n);
    return multiply(a, a, yoke_new(type, n, n));
}

static void assert_report_has(const char *words)
{
    char *report = yoke_profile();
    ck_assert_msg(strstr(report, words), "no \"%s\" in: %.900s", words, report);
    free(report);
}

START_TEST(calls_are_counted_by_operation_type_and_region)
{
    assert_report_has("is empty");
    yoke_set("devices", "cpu");
    yoke_set("profile", "1");
    set_tile(8);
    yoke_region_begin("products");
    for (int i = 0; i < 3; i++)
        assert_succeeds(square(YOKE_F64, 20));
    assert_succeeds(square(YOKE_CF32, 10));
    yoke_region_end();
    yoke_matrix *zeros = yoke_new(YOKE_F64, 4, 4);
    assert_ends(yoke_potrf(YOKE_LOWER, zeros), YOKE_NOT_POSITIVE_DEFINITE, "order 1");
    yoke_clear(zeros);
    yoke_set("profile", "0");
    assert_succeeds(square(YOKE_F64, 20));

    struct profile *profile = profile_copy();
    struct profile_row real = row_in(profile->operations, "gemm f64");
    ck_assert(real.calls == 3 && real.flops == 3 * 2 * 20 * 20 * 20 && real.failed == 0);
    ck_assert(row_in(profile->operations, "gemm cf32").flops == 8 * 10 * 10 * 10);
    ck_assert_int_eq(row_in(profile->operations, "potrf f64").failed, 1);
    ck_assert_int_eq(row_in(profile->regions, "products").calls, 4);
    ck_assert(yoke_profile_value("calls") == 5 && yoke_profile_value("Failed_Calls") == 1);
    ck_assert(yoke_profile_value("cals") == -1 && yoke_profile_value(NULL) == -1);
    double start = yoke_profile_value("startup_seconds"), busy = yoke_profile_value("busy_seconds");
    ck_assert(0 < start && start < busy && busy <= yoke_profile_value("seconds"));
    ck_assert(real.nanoseconds > 0 && 1e-9 * (double)real.nanoseconds < busy - start);
    ck_assert(yoke_profile_value("cpu_seconds") > 0 && yoke_profile_value("gpu_seconds") == 0);
    assert_report_has("gemm cf32");
    assert_report_has("\nThe bottleneck is ");
}
END_TEST

START_TEST(calls_that_overlap_count_their_time_once)
{
    yoke_future *all[50];
    yoke_gpu_count();
    yoke_set("profile", "1");
    for (int i = 0; i < COUNT_OF(all); i++)
        all[i] = square(YOKE_F64, 200);
    assert_succeeds(yoke_all(all, COUNT_OF(all)));
    yoke_set("profile", "0");
    struct profile *profile = profile_copy();
    ck_assert_int_le(row_in(profile->operations, "gemm f64").nanoseconds,
                     profile->last - profile->first);
}
END_TEST

START_TEST(a_restart_forgets_even_the_calls_in_flight)
{
    yoke_matrix *a = yoke_new(YOKE_F64, 1, 1);
    yoke_set("profile", "1");
    yoke_release(hold_back(a));
    yoke_future *held = yoke_laset(YOKE_ALL, 1, 1, a);
    assert_report_has("laset f64");
    yoke_set("profile", "1");
    let_go();
    assert_succeeds(held);
    assert_succeeds(square(YOKE_F32, 3));
    yoke_set("profile", "0");
    ck_assert(yoke_profile_value("calls") == 1 && profile_copy()->all.under_way == 0);
}
END_TEST

START_TEST(regions_past_the_limit_share_a_row)
{
    yoke_set("profile", "1");
    for (int i = 0; i < REGION_ROWS + 7; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        yoke_region_begin(name);
        assert_succeeds(square(YOKE_F32, 2));
        yoke_region_end();
    }
    yoke_set("profile", "0");
    ck_assert_int_eq(row_in(profile_copy()->regions, "(others)").calls, 7);
}
END_TEST

START_TEST(overlap_agrees_with_counting_each_instant)
{
    enum { INSTANTS = 200000, INTERVALS = 5 * OVERLAP_EDGES };
    static unsigned char going_on[INSTANTS + 200];
    static struct overlap overlap;
    for (int64_t i = 0; i < INTERVALS; i++) {
        int activity = (int)random_below(ACTIVITIES);
        int64_t start = i * INSTANTS / INTERVALS + random_below(150),
                end = start + random_below(30);
        overlap_add(&overlap, activity, start, end);
        for (int64_t instant = start; instant < end; instant++)
            going_on[instant] |= 1 << activity;
    }
    for (unsigned one = 1; one < 1 << ACTIVITIES; one++)
        for (unsigned other = 1; other < 1 << ACTIVITIES; other++) {
            int64_t count = 0;
            for (size_t instant = 0; instant < sizeof going_on; instant++)
                count += (going_on[instant] & one) && (going_on[instant] & other);
            ck_assert_int_eq(llround(1e9 * overlap_seconds(&overlap, one, other)), count);
        }
}
END_TEST

START_TEST(forwarded_calls_of_several_threads_count_their_time_once)
{
    static struct forwarded_calls forwarded;
    struct forwarded_start long_one = forwarded_begin(&forwarded, 100);
    forwarded_end(&forwarded, "dgemm", TOO_SMALL, forwarded_begin(&forwarded, 140), 150);
    struct forwarded_start overlapping = forwarded_begin(&forwarded, 180);
    forwarded_end(&forwarded, "dgetrf", NO_GPU, long_one, 200);
    forwarded_end(&forwarded, "dgetrf", NO_GPU, overlapping, 230);
    forwarded_end(&forwarded, "dgemm", TOO_SMALL, forwarded_begin(&forwarded, 300), 305);
    struct forwarded_sum sum = {0};
    forwarded_add_up(&forwarded, &sum);
    ck_assert(sum.calls == 4 && forwarded.first == 100 && forwarded.last == 305);
    ck_assert_int_eq(llround(1e9 * sum.seconds), 135);
    ck_assert_int_eq(llround(1e9 * sum.seconds_for[NO_GPU]), 150);
}
END_TEST

START_TEST(a_copy_is_hidden_while_any_stream_computes)
{
    static const struct {
        int lane, start, end;
    } events[] = {{COPY_LANES + UP, 10, 30},   {STREAM_LANES, 20, 50},
                  {STREAM_LANES + 1, 25, 60},  {COPY_LANES + UP, 28, 40},
                  {COPY_LANES + DOWN, 35, 45}, {COPY_LANES + DOWN, 55, 80}};
    yoke_set("profile", "1");
    for (int i = 0; i < COUNT_OF(events); i++)
        event_ended(&(struct event){.lane = events[i].lane}, events[i].start * MILLISECOND,
                    events[i].end * MILLISECOND);
    yoke_set("profile", "0");
    ck_assert_double_eq_tol(yoke_profile_value("upload_seconds"), 0.030, 1e-9);
    ck_assert_double_eq_tol(yoke_profile_value("download_seconds"), 0.035, 1e-9);
    ck_assert_double_eq_tol(yoke_profile_value("gpu_seconds"), 0.040, 1e-9);
    ck_assert_double_eq_tol(yoke_profile_value("copy_seconds"), 0.060, 1e-9);
    ck_assert_double_eq_tol(yoke_profile_value("hidden_copy_seconds"), 0.030, 1e-9);
}
END_TEST

START_TEST(the_largest_share_is_named_with_its_remedy)
{
    static const struct {
        double of[FIGURES]; /* of 10 seconds */
        const char *name, *remedy, *why_no_gpu;
        double staged;
        int64_t kept_from_gpu;
    } cases[] = {
        {{[BUSY_SECONDS] = 3, [GPU_SECONDS] = 3},
         .name = "own code between calls, at 70%",
         "Submit work"},
        {{[FORWARDED_SECONDS] = 8}, .name = "own BLAS, at 80%", "YOKE_DEVICES=gpu"},
        {{[BUSY_SECONDS] = 10, [STARTUP_SECONDS] = 6, [GPU_SECONDS] = 4},
         .name = "start, at 60%",
         "paid once"},
        {{[BUSY_SECONDS] = 10, [ALLOCATION_SECONDS] = 9}, .name = "allocation, at 90%", "Reuse"},
        {{[BUSY_SECONDS] = 10, [COPY_SECONDS] = 9, [HIDDEN_COPY_SECONDS] = 2, [GPU_SECONDS] = 3},
         .name = "no arithmetic hides, at 70%",
         "yoke_malloc",
         .staged = 1},
        {{[BUSY_SECONDS] = 10, [COPY_SECONDS] = 9},
         .name = "no arithmetic hides",
         "within a chain.\n"},
        {{[BUSY_SECONDS] = 10, [COPY_SECONDS] = 9, [HIDDEN_COPY_SECONDS] = 8, [GPU_SECONDS] = 8.5},
         .name = "GPU's arithmetic, at 85%",
         "lower precision"},
        {{[BUSY_SECONDS] = 10, [CPU_SECONDS] = 9},
         .name = "cores' arithmetic",
         "in use: it is asleep.",
         "it is asleep"},
        {{[BUSY_SECONDS] = 10, [CPU_SECONDS] = 9},
         .name = "cores' arithmetic",
         "devices=cpu",
         .kept_from_gpu = 1},
        {{[BUSY_SECONDS] = 10, [CPU_SECONDS] = 9}, .name = "cores' arithmetic", "repay the bus"},
        {{[BUSY_SECONDS] = 10, [CPU_SECONDS] = 1}, .name = "devices idle, at 90%", "one batch"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        static struct profile profile = {.all.calls = 1, .spent[UPLOAD].amount = 1};
        profile.spent[STAGING].amount = cases[i].staged;
        profile.kept_from_gpu = cases[i].kept_from_gpu;
        struct figures figures = {
            &profile, .forwarded = {1, 8, .seconds_for = {[NO_GPU] = 1, [START_UNPAID] = 7}}};
        memcpy(figures.of, cases[i].of, sizeof figures.of);
        figures.of[SECONDS] = 10;
        char words[1000] = "";
        FILE *text = fmemopen(words, sizeof words, "w");
        print_bottleneck(&figures, cases[i].why_no_gpu, text);
        fclose(text);
        ck_assert_msg(strstr(words, cases[i].name) && strstr(words, cases[i].remedy), "%d: %s", i,
                      words);
    }
}
END_TEST

static const char *advice_on(struct figures figures)
{
    static char words[1000];
    figures.of[SECONDS] = 10;
    FILE *text = fmemopen(words, sizeof words, "w");
    print_bottleneck(&figures, NULL, text);
    fclose(text);
    return words;
}

START_TEST(a_program_on_the_drop_in_is_not_told_to_use_the_header)
{
    static const enum figure chiefs[] = {SECONDS,      STARTUP_SECONDS, ALLOCATION_SECONDS,
                                         COPY_SECONDS, CPU_SECONDS,     BUSY_SECONDS};
    static struct profile profile = {.all.calls = 1, .spent[STAGING].amount = 1};
    for (int i = 0; i < 2 * COUNT_OF(chiefs); i++) {
        struct figures figures = {&profile, .forwarded.has_used_engine = i % 2};
        figures.of[BUSY_SECONDS] = chiefs[i / 2] == SECONDS ? 1 : 10;
        figures.of[chiefs[i / 2]] = 9;
        const char *words = advice_on(figures);
        ck_assert_msg((strstr(words, "yoke_") || strstr(words, "ubmit")) == (i % 2 == 0), "%s",
                      words);
    }
}
END_TEST

START_TEST(batches_and_tiles_are_mentioned_only_where_they_fit)
{
    yoke_set("profile", "1");
    set_tile(0);
    assert_succeeds(square(YOKE_F32, 2));
    const char *words = advice_on((struct figures){profile_copy(), .of[BUSY_SECONDS] = 10});
    ck_assert_msg(strstr(words, "one batch") && !strstr(words, "tile"), "%s", words);
    set_tile(2);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new_batch(YOKE_F32, 2, 2, 3)));
    yoke_set("profile", "0");
    words = advice_on((struct figures){profile_copy(), .of[BUSY_SECONDS] = 10});
    ck_assert_msg(!strstr(words, "batch") && strstr(words, "setting tile"), "%s", words);

    static const char *const routines[] = {"dgetrf", "sgemm", "sgemm_batch"};
    static struct forwarded_calls forwarded;
    for (int64_t i = 0; i < COUNT_OF(routines); i++) {
        forwarded_end(&forwarded, routines[i], TOO_SMALL, forwarded_begin(&forwarded, 1), 2 + i);
        struct figures figures = {profile_copy(), .of[FORWARDED_SECONDS] = 9};
        forwarded_add_up(&forwarded, &figures.forwarded);
        words = advice_on(figures);
        ck_assert_msg(strstr(words, routines[i]) && !strstr(words, "one batch") == (i != 1), "%s",
                      words);
    }
}
END_TEST

START_TEST(the_gpus_copies_and_kernels_are_all_there)
{
    const int64_t n = 2048;
    double *x = lasting(2 * n * n * sizeof *x);
    yoke_matrix *a = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, x, n);
    yoke_matrix *c = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, x + n * n, n);
    yoke_set("devices", "gpu");
    yoke_set("profile", "1");
    assert_succeeds(multiply(a, a, c));
    yoke_set("profile", "0");
    struct profile *profile = profile_copy();
    const double bytes = (double)(n * n) * sizeof *x;
    ck_assert(profile->spent[UPLOAD].amount == bytes && profile->spent[DOWNLOAD].amount == bytes);
    ck_assert(profile->spent[STAGING].amount == yoke_counter("staged_bytes"));
    ck_assert(profile->spent[ALLOCATION].amount >= 2 * bytes);
    ck_assert(profile->spent[GPU_COMPUTING].amount == yoke_counter("gpu_flops"));
    double hidden = yoke_profile_value("hidden_copy_seconds");
    ck_assert(hidden < yoke_profile_value("copy_seconds"));
    ck_assert(yoke_profile_value("gpu_seconds") < yoke_profile_value("busy_seconds"));
    assert_report_has("the GPU's arithmetic hid");
}
END_TEST

SUITE(profile, DEFAULT_MODE, ONCE(calls_are_counted_by_operation_type_and_region),
      ONCE(calls_that_overlap_count_their_time_once),
      ONCE(a_restart_forgets_even_the_calls_in_flight), ONCE(regions_past_the_limit_share_a_row),
      ONCE(overlap_agrees_with_counting_each_instant),
      ONCE(forwarded_calls_of_several_threads_count_their_time_once),
      ONCE(a_copy_is_hidden_while_any_stream_computes),
      ONCE(the_largest_share_is_named_with_its_remedy),
      ONCE(a_program_on_the_drop_in_is_not_told_to_use_the_header),
      ONCE(batches_and_tiles_are_mentioned_only_where_they_fit),
      ON_A_GPU(the_gpus_copies_and_kernels_are_all_there));
