/* Labels, regions and the cores' lanes, in the trace and the log. */
#include "../support/dropin_support.h"

#include "runtime/machine/resources.h"
#include "runtime/trace/profile.h"
#include "runtime/trace/stretches.h"

#include <jansson.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

static char path[] = "/tmp/yoke-test-XXXXXX";

static void begin_trace(void)
{
    close(mkstemp(path));
    ck_assert_int_eq(yoke_set("trace", path), YOKE_OK);
}

/* Jansson takes only valid UTF-8. */
static json_t *end_trace(void)
{
    ck_assert_int_eq(yoke_set("trace", NULL), YOKE_OK);
    json_t *trace = json_load_file(path, 0, NULL);
    unlink(path);
    ck_assert_ptr_nonnull(trace);
    return json_object_get(trace, "traceEvents");
}

static bool has_text(json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

static json_t *label_in(json_t *events, const char *phase, const char *kind, const char *name)
{
    size_t i;
    json_t *event;
    json_array_foreach (events, i, event)
        if (has_text(event, "ph", phase) && has_text(event, "cat", kind) &&
            has_text(event, "name", name))
            return event;
    ck_abort_msg("no %s \"%s\"", kind, name);
    return NULL;
}

static double time_of(json_t *event)
{
    return json_number_value(json_object_get(event, "ts"));
}

static int tasks_in_region(json_t *events, const char *name)
{
    size_t i;
    json_t *event;
    int count = 0;
    json_array_foreach (events, i, event)
        count += has_text(event, "name", "fill") &&
                 has_text(json_object_get(event, "args"), "region", name);
    return count;
}

static void *fill(void *unused)
{
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F32, 2, 2)));
    return unused;
}

#define TEN(text) text text text text text text text text text text
static const struct {
    const char *given, *kept;
} labels[] = {
    {"step 1", "step 1"},
    {"a\"b\\c\"}]} <&> %s %n", "a\"b\\c\"}]} <&> %s %n"},
    {"one\r\ntwo\tthree\x1b[2J\x7f", "one  two three [2J "},
    {"Schr\xc3\xb6"
     "dinger \xf0\x9f\x90\x88",
     "Schr\xc3\xb6"
     "dinger \xf0\x9f\x90\x88"},
    {"Latin-1 \xe9t\xe9, \xed\xa0\x80surrogate, cut \xe2\x82", "Latin-1 t, surrogate, cut "},
    {"not\xef\xbf\xbf"
     "a\xe2\x80\xa8"
     "character",
     "not a character"},
    {TEN(TEN("\"\"")), TEN(TEN("\""))},
    {"xy" TEN(TEN("\xe2\x82\xac")),
     "xy" TEN("\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac") "\xe2\x82\xac\xe2\x82\xac"},
};

START_TEST(any_label_stays_text)
{
    printed();
    begin_trace();
    yoke_set("verbose", "on");
    yoke_set("profile", "1");
    ck_assert_int_eq(yoke_region_begin(labels[_i].given), YOKE_OK);
    assert_succeeds(
        yoke_label(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F32, 2, 2)), labels[_i].given));
    ck_assert_int_eq(yoke_region_end(), YOKE_OK);
    json_t *events = end_trace();
    label_in(events, "b", "region", labels[_i].kept);
    label_in(events, "e", "future", labels[_i].kept);
    ck_assert_int_eq(tasks_in_region(events, labels[_i].kept), 1);
    ck_assert(strstr(printed(), labels[_i].kept) && strstr(yoke_profile(), labels[_i].kept));
    yoke_set("profile", "0");
}
END_TEST

START_TEST(an_operation_is_in_its_threads_innermost_region)
{
    pthread_t other;
    begin_trace();
    yoke_region_begin("outer");
    fill(NULL);
    yoke_region_begin("inner");
    fill(NULL), fill(NULL), fill(NULL);
    pthread_create(&other, NULL, fill, NULL);
    pthread_join(other, NULL);
    yoke_region_end();
    fill(NULL);
    yoke_region_end();
    json_t *events = end_trace();
    ck_assert_int_eq(tasks_in_region(events, "outer"), 2);
    ck_assert_int_eq(tasks_in_region(events, "inner"), 3);
    ck_assert_int_eq(tasks_in_region(events, ""), 1);
    ck_assert(time_of(label_in(events, "b", "region", "outer")) <
              time_of(label_in(events, "b", "region", "inner")));
    ck_assert(time_of(label_in(events, "e", "region", "inner")) <
              time_of(label_in(events, "e", "region", "outer")));
}
END_TEST

static double number_in(json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

START_TEST(a_regions_bar_covers_its_operations_execution)
{
    yoke_set("devices", "cpu");
    yoke_matrix *a = yoke_new(YOKE_F64, 1, 1);
    begin_trace();
    yoke_release(hold_back(a));
    yoke_region_begin("outer");
    yoke_region_begin("inner");
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, a));
    yoke_future *second = yoke_laset(YOKE_ALL, 2, 2, a);
    yoke_region_end();
    yoke_region_end();
    yoke_region_begin("still held");
    yoke_region_end();
    let_go();
    assert_succeeds(second);
    json_t *events = end_trace(), *event;
    ck_assert_int_eq(tasks_in_region(events, "inner"), 2);
    for (const char *const *name = (const char *[]){"outer", "inner", NULL}; *name; name++) {
        const double begins = time_of(label_in(events, "b", "region", *name));
        const double ends = time_of(label_in(events, "e", "region", *name));
        ck_assert_double_ge(begins, time_of(label_in(events, "e", "region", "still held")));
        size_t i;
        json_array_foreach (events, i, event) {
            const double task_ends = time_of(event) + number_in(event, "dur");
            ck_assert(!has_text(event, "name", "fill") ||
                      (begins <= task_ends && task_ends <= ends));
        }
    }
}
END_TEST

struct on_cores {
    int events, lanes;
    int64_t nanoseconds;
    double bytes;
};

static struct on_cores on_cores(json_t *events, const char *category)
{
    struct on_cores sum = {0};
    bool is_used[LANE_LIMIT] = {0};
    size_t i;
    json_t *event;
    json_array_foreach (events, i, event) {
        json_t *args = json_object_get(event, "args");
        const int lane = (int)number_in(event, "tid");
        if (!has_text(event, "cat", category) || lane < CORE_LANES)
            continue;
        ck_assert_int_lt(lane, CORE_LANES + resources.cpu_workers);
        sum.events++;
        sum.lanes += !is_used[lane];
        is_used[lane] = true;
        sum.nanoseconds += llround(1e3 * (json_object_get(args, "busy") ? number_in(args, "busy")
                                                                        : number_in(event, "dur")));
        sum.bytes += number_in(args, "bytes");
    }
    return sum;
}

static void begin_trace_and_profile(const char *devices)
{
    yoke_gpu_count();
    yoke_set("devices", devices);
    begin_trace();
    yoke_set("profile", "1");
}

static json_t *end_trace_and_profile(void)
{
    yoke_set("profile", "0");
    return end_trace();
}

static void assert_as_in_profile(struct on_cores traced, enum cost cost)
{
    const struct profile *profile = profile_copy();
    ck_assert_int_gt(traced.nanoseconds, 0);
    ck_assert_int_eq(traced.nanoseconds, profile->spent[cost].nanoseconds);
    ck_assert(cost == CORES_COMPUTING || traced.bytes == profile->spent[cost].amount);
}

START_TEST(pieces_are_joined_across_short_pauses)
{
    const int64_t start = nanoseconds_now(), microsecond = 1000;
    yoke_gpu_count();
    begin_trace();
    for (int64_t piece = 0; piece < 100; piece++)
        stretches_add(0, FEED_STAGING, start + 100 * piece * microsecond,
                      start + (100 * piece + 40) * microsecond, 256);
    stretches_add(0, FEED_LOCKING, start, start + microsecond, 1);
    stretches_add(0, FEED_LOCKING, start + 900 * microsecond, start + 902 * microsecond, 1);
    json_t *events = end_trace();
    const struct on_cores staged = on_cores(events, "staging"),
                          locked = on_cores(events, "locking");
    ck_assert(staged.events == 2 && staged.nanoseconds == 4000 * microsecond &&
              staged.bytes == 25600);
    ck_assert(locked.events == 2 && locked.nanoseconds == 3 * microsecond);
}
END_TEST

START_TEST(feeding_is_on_the_lane_of_its_core_and_in_the_profile)
{
    cpu_set_t allowed, one;
    ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    begin_trace_and_profile("cpu");
    for (int processor = 0; processor < CPU_SETSIZE; processor++) {
        if (!CPU_ISSET(processor, &allowed))
            continue;
        CPU_ZERO(&one);
        CPU_SET(processor, &one);
        ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
        const int64_t since = event_clock();
        nap(100);
        event_fed(_i, since, 4096);
    }
    const struct on_cores traced = on_cores(end_trace_and_profile(), feeding_names[_i]);
    ck_assert_int_eq(traced.lanes, resources.cpu_workers);
    ck_assert(traced.bytes == 4096.0 * CPU_COUNT(&allowed));
    assert_as_in_profile(traced, (enum cost[]){STAGING, LOCKING, UNLOCKING}[_i]);
    char name[32];
    snprintf(name, sizeof name, "%s_seconds", feeding_names[_i]);
    ck_assert_double_gt(yoke_profile_value(name), 0);
}
END_TEST

START_TEST(the_threads_inside_a_task_are_on_other_lanes_and_in_the_profile)
{
    enum { ORDER = 1000 };
    yoke_matrix *a = yoke_new(YOKE_F64, ORDER, ORDER), *values = yoke_new(YOKE_F64, ORDER, 1);
    begin_trace_and_profile("cpu");
    assert_succeeds(yoke_syev(YOKE_VECTORS, YOKE_LOWER, a, values));
    json_t *events = end_trace_and_profile(), *event;
    const struct on_cores traced = on_cores(events, "yoke_syev");
    assert_as_in_profile(traced, CORES_COMPUTING);
    int helpers = 0;
    size_t i;
    json_array_foreach (events, i, event)
        helpers += has_text(event, "name", "help");
    ck_assert_int_eq(helpers > 0, allowed_workers() > 1);
    ck_assert_int_gt(traced.lanes, helpers);
}
END_TEST

START_TEST(the_trace_has_all_the_staging_that_the_profile_has)
{
    const int64_t n = 1024;
    double *x = lasting(2 * n * n * sizeof *x);
    yoke_matrix *a = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, x, n);
    yoke_matrix *c = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, x + n * n, n);
    begin_trace_and_profile("gpu");
    assert_succeeds(multiply(a, a, c));
    const struct on_cores staged = on_cores(end_trace_and_profile(), "staging");
    ck_assert(staged.bytes == yoke_counter("staged_bytes"));
    assert_as_in_profile(staged, STAGING);
}
END_TEST

START_TEST(misused_regions_are_reported_and_stay_paired)
{
    ck_assert_int_eq(yoke_region_end(), YOKE_INVALID_ARGUMENT);
    begin_trace();
    yoke_region_begin("outermost");
    ck_assert_int_eq(yoke_region_begin(NULL), YOKE_INVALID_ARGUMENT);
    for (int depth = 3; depth <= 20; depth++)
        ck_assert_int_eq(yoke_region_begin("deep"), depth <= 16 ? YOKE_OK : YOKE_INVALID_ARGUMENT);
    ck_assert(strstr(yoke_last_message(), "nest only 16 deep"));
    for (int depth = 20; depth > 1; depth--)
        ck_assert_int_eq(yoke_region_end(), YOKE_OK);
    fill(NULL);
    ck_assert_int_eq(tasks_in_region(end_trace(), "outermost"), 1);
}
END_TEST

START_TEST(a_future_can_be_labelled_before_or_after_it_is_ready)
{
    begin_trace();
    yoke_matrix *a = yoke_new(YOKE_F64, 1, 1);
    yoke_release(hold_back(a));
    yoke_future *filled = yoke_label(yoke_laset(YOKE_ALL, 1, 1, a), "early");
    yoke_release(yoke_label(yoke_all(&filled, 1), "released"));
    let_go();
    yoke_wait(filled);
    nap(1000);
    ck_assert_ptr_eq(yoke_label(filled, "late"), filled);
    ck_assert_ptr_eq(yoke_label(filled, NULL), filled);
    ck_assert_ptr_null(yoke_label(NULL, "nothing"));
    json_t *events = end_trace();
    for (const char *const *phase = (const char *[]){"b", "e", NULL}; *phase; phase++)
        ck_assert(time_of(label_in(events, *phase, "future", "early")) ==
                  time_of(label_in(events, *phase, "future", "late")));
    label_in(events, "e", "future", "released");
}
END_TEST

START_TEST(the_log_has_each_calls_shape_route_and_tiles)
{
    printed();
    setenv("YOKE_VERBOSE", " Yes\r", 1);
    yoke_set("devices", "cpu");
    set_tile(4);
    yoke_matrix *a = yoke_new(YOKE_F64, 9, 3), *c = yoke_new(YOKE_F64, 9, 9);
    assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, a, a, 0, c));
    yoke_wait(yoke_potrf(YOKE_LOWER, c));
    yoke_clear(c);
    yoke_wait(yoke_potrf(YOKE_LOWER, NULL));
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F32, 0, 5)));
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, yoke_new_batch(YOKE_CF32, 4, 4, 3)));
    yoke_set("verbose", "off");
    fill(NULL);
    ck_assert_str_eq(
        printed(),
        "yoke: #1 gemm f64, A 9 x 3 in tiles of 4 x 3, B 9 x 3 in tiles of 4 x 3, C 9 x 9 in tiles "
        "of 4 x 4: on the cores\n"
        "yoke: #2 potrf f64, A 9 x 9 in tiles of 4 x 4: on the cores\n"
        "yoke: #2 potrf f64, A 9 x 9: failed: the leading minor of order 1 is not positive "
        "definite\n"
        "yoke: #4 potrf: failed: A is NULL\n"
        "yoke: #5 laset f32, A 0 x 5: nothing to compute\n"
        "yoke: #6 laset cf32, 3 items, A 4 x 4 in 3 chunks: on the cores\n");
}
END_TEST

START_TEST(a_full_disk_ends_the_trace_with_one_message)
{
    printed();
    setenv("YOKE_TRACE", "/dev/full", 1);
    fill(NULL), fill(NULL);
    yoke_set("trace", NULL);
    ck_assert_str_eq(
        printed(),
        "yoke: the trace ends here, since it cannot be written: No space left on device\n");
}
END_TEST

START_TEST(a_program_that_closes_the_trace_keeps_its_own_files)
{
    yoke_set("devices", "cpu"); /* the driver's files are closed too */
    printed();
    int lowest = dup(STDERR_FILENO);
    close(lowest);
    begin_trace();
    unlink(path);
    for (int file = lowest; file < 1024; file++)
        close(file);
    FILE *own = tmpfile();
    fill(NULL);
    ck_assert(lseek(fileno(own), 0, SEEK_END) == 0 && strstr(printed(), "the trace ends here"));
}
END_TEST

static pid_t fork_with_region(const char *label)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    if (label) {
        yoke_region_begin(label);
        yoke_region_end();
    }
    _exit(yoke_set("trace", NULL));
}

START_TEST(a_forked_child_begins_its_own_trace_at_its_first_event)
{
    begin_trace();
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, yoke_new(YOKE_F64, 2, 2)));
    const char *labels[] = {NULL, "second", "third"};
    for (int i = 0; i < COUNT_OF(labels); i++)
        ck_assert_int_gt(waitpid(fork_with_region(labels[i]), NULL, 0), 0);
    ck_assert_ptr_null(strstr(json_dumps(end_trace(), 0), "second"));
    for (int i = 1; i < COUNT_OF(labels); i++) {
        char own[sizeof path + 32];
        snprintf(own, sizeof own, "%s.process%d", path, i + 1);
        json_t *trace = json_load_file(own, 0, NULL);
        unlink(own);
        ck_assert(trace && strstr(json_dumps(trace, 0), labels[i]));
    }
}
END_TEST

SUITE(labels, DEFAULT_MODE, ONCE(a_program_that_closes_the_trace_keeps_its_own_files),
      TIMES(any_label_stays_text, COUNT_OF(labels)),
      ONCE(an_operation_is_in_its_threads_innermost_region),
      ONCE(a_regions_bar_covers_its_operations_execution),
      ONCE(pieces_are_joined_across_short_pauses),
      TIMES(feeding_is_on_the_lane_of_its_core_and_in_the_profile, FEEDINGS),
      ONCE(the_threads_inside_a_task_are_on_other_lanes_and_in_the_profile),
      WITH_DEVICE_MEMORY(the_trace_has_all_the_staging_that_the_profile_has, 1),
      ONCE(misused_regions_are_reported_and_stay_paired),
      ONCE(a_future_can_be_labelled_before_or_after_it_is_ready),
      ONCE(the_log_has_each_calls_shape_route_and_tiles),
      ONCE(a_full_disk_ends_the_trace_with_one_message),
      ONCE(a_forked_child_begins_its_own_trace_at_its_first_event));
