/* The user's own tasks, when they fail or are misused. */
#include "../support/user_task_support.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 8, COUNT = 40 };

static void nothing(yoke_task *task, const struct host_part *parts)
{
    (void)task, (void)parts;
}

static void fail_in_last_tile(yoke_task *task, const struct host_part *parts)
{
    if (yoke_task_first_row(task) + parts[0].rows == N &&
        yoke_task_first_col(task) + parts[0].cols == N)
        yoke_task_fail(task, "100%s\nwrong\xff");
}

START_TEST(a_failure_follows_the_data)
{
    set_tile(3);
    struct placed A = place_f64(identity(N)), B = place_f64(identity(N));
    yoke_future *failed = submit_body(_i ? YOKE_ONCE : YOKE_EACH_TILE, fail_in_last_tile,
                                      MATRICES(A.matrix), ACCESS(YOKE_READ_WRITE));
    yoke_future *solved = yoke_potrs(YOKE_LOWER, A.matrix, B.matrix);
    ck_assert_int_eq(yoke_info(failed), 1);
    assert_ends(failed, YOKE_TASK_FAILED, "yoke_submit(body): 100%s wrong (");
    assert_ends(solved, YOKE_TASK_FAILED, "skipped, because yoke_submit(body) failed: 100%s");
    assert_holds(B, identity(N), 0);

    yoke_release(
        submit_body(YOKE_EACH_LOWER_TILE, nothing, MATRICES(A.matrix), ACCESS(YOKE_WRITE)));
    yoke_release(submit_body(YOKE_EACH_TILE, nothing, MATRICES(B.matrix), ACCESS(YOKE_WRITE)));
    ck_assert_int_eq(yoke_unwrap(A.matrix), YOKE_TASK_FAILED);
    ck_assert_int_eq(yoke_unwrap(B.matrix), YOKE_OK);
}
END_TEST

START_TEST(it_is_not_called_after_a_failed_factorization)
{
    set_tile(3);
    struct placed A = place_f64(with_entry(identity(N), N - 1, N - 1, -1));
    yoke_release(hold_back(A.matrix));
    yoke_release(yoke_potrf(YOKE_LOWER, A.matrix));
    yoke_future *read = submit_body(_i ? YOKE_ONCE : YOKE_EACH_TILE, nothing, MATRICES(A.matrix),
                                    ACCESS(YOKE_READ));
    let_go();
    assert_ends(read, YOKE_NOT_POSITIVE_DEFINITE, "yoke_submit(body): skipped, because yoke_potrf");
    ck_assert_int_eq(body_calls, 0);
}
END_TEST

START_TEST(a_cancelled_task_is_not_called)
{
    struct placed A = place_f64(identity(N));
    yoke_release(hold_back(A.matrix));
    yoke_future *task = submit_body(YOKE_EACH_TILE, nothing, MATRICES(A.matrix), ACCESS(YOKE_READ));
    yoke_cancel(task);
    let_go();
    assert_ends(task, YOKE_CANCELLED, "cancelled");
    ck_assert_int_eq(body_calls, 0);
}
END_TEST

static bool is_bad(int64_t item)
{
    return item % 7 == 5;
}

static void fail_some(yoke_task *task, const struct host_part *parts)
{
    for (int64_t item = parts[0].count - 1; item >= 0; item--)
        if (is_bad(yoke_task_first_item(task) + item))
            yoke_task_fail_item(task, item, "it is bad");
}

static _Atomic int visits[COUNT];

static void visit(yoke_task *task, const struct host_part *parts)
{
    for (int64_t item = 0; item < parts[0].count; item++)
        visits[yoke_task_first_item(task) + item]++;
}

START_TEST(failed_items_are_left_out_further_down)
{
    set_tile(_i ? 6 : 100);
    struct plain items[COUNT];
    for (int i = 0; i < COUNT; i++)
        items[i] = with_entry(identity(2), 1, 1, i == 17 ? -1 : 4);
    struct batch A = place_batch_as(SPACED, YOKE_F64, YOKE_COL_MAJOR, items, COUNT);
    yoke_future *first =
        submit_body(YOKE_EACH_CHUNK, fail_some, MATRICES(A.matrix), ACCESS(YOKE_READ_WRITE));
    yoke_release(yoke_potrf(YOKE_LOWER, A.matrix));
    yoke_future *last = submit_body(YOKE_EACH_CHUNK, visit, MATRICES(A.matrix), ACCESS(YOKE_READ));
    for (int i = 0; i < COUNT; i++) {
        ck_assert_int_eq(yoke_info_at(first, i), is_bad(i));
        ck_assert_int_eq(yoke_info_at(last, i), i == 17 ? 2 : is_bad(i));
        ck_assert_int_eq(visits[i], i != 17 && !is_bad(i));
        ck_assert(!visits[i] || AT(item_in(A, i), 1, 1) == 2);
    }
    assert_ends(first, YOKE_TASK_FAILED, "item 5: it is bad");
    assert_ends(last, YOKE_TASK_FAILED, "an item was skipped");

    body_calls = 0;
    assert_ends(submit_body(YOKE_ONCE, nothing, MATRICES(A.matrix), ACCESS(YOKE_READ)),
                YOKE_TASK_FAILED, "skipped, because yoke_submit(body) failed: item 5");
    ck_assert_int_eq(body_calls, 0);
    yoke_release(submit_body(YOKE_ONCE, nothing, MATRICES(A.matrix), ACCESS(YOKE_WRITE)));
    assert_succeeds(submit_body(YOKE_EACH_CHUNK, visit, MATRICES(A.matrix), ACCESS(YOKE_READ)));
    ck_assert_int_eq(visits[5], 1);
}
END_TEST

/* Each comes with the words of the failure that it must cause. */
static const char *const misdeeds[] = {
    "called yoke_wait,",           "called yoke_wait,",  "called yoke_wait,",
    "called yoke_wait,",           "called yoke_wait,",  "called yoke_wait_any,",
    "called yoke_unwrap,",         "called yoke_wrap,",  "asked yoke_task_data for matrix 1,",
    "item 1 of a chunk of 1: why", "no reason was given"};
static int misdeed;
static struct placed held;
static yoke_future *_Atomic own_future;
static _Atomic bool was_refused;

static bool misbehave_in(yoke_task *task)
{
    switch (misdeed) {
    case 0:
        return yoke_wait(own_future) == YOKE_INVALID_ARGUMENT;
    case 1:
        return yoke_wait_for(own_future, 1e6) == YOKE_INVALID_ARGUMENT;
    case 2:
        return yoke_info(own_future) == YOKE_INFO_NOT_COMPUTED;
    case 3:
        return yoke_info_at(own_future, 0) == YOKE_INFO_NOT_COMPUTED;
    case 4:
        return strstr(yoke_message(own_future), "must not");
    case 5:
        return yoke_wait_any((yoke_future *[]){NULL, own_future}, 2) == -1;
    case 6:
        return yoke_unwrap(held.matrix) == YOKE_INVALID_ARGUMENT;
    case 7:
        return yoke_unwrap(yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, first_of(held), 1)) ==
               YOKE_INVALID_ARGUMENT;
    case 8:
        return !yoke_task_data(task, 1);
    case 9:
        yoke_task_fail_item(task, 1, "why");
        return true;
    default:
        yoke_task_fail_item(task, 0, NULL);
        return true;
    }
}

static void misbehave(yoke_task *task, const struct host_part *parts)
{
    (void)parts;
    was_refused = misbehave_in(task);
}

START_TEST(misuse_inside_a_task_fails_it)
{
    held = place_f64(identity(N));
    for (misdeed = 0; misdeed < COUNT_OF(misdeeds); misdeed++) {
        yoke_promise *go = yoke_promise_new();
        yoke_release(yoke_after(yoke_promise_future(go), held.matrix));
        own_future = submit_body(YOKE_ONCE, misbehave, MATRICES(held.matrix), ACCESS(YOKE_WRITE));
        was_refused = false;
        yoke_promise_succeed(go);
        assert_ends(own_future, YOKE_TASK_FAILED, misdeeds[misdeed]);
        ck_assert_msg(was_refused, "misdeed %d", misdeed);
    }
    ck_assert_int_eq(yoke_unwrap(held.matrix), YOKE_TASK_FAILED);
}
END_TEST

static void look_and_submit(yoke_task *task, const struct host_part *parts)
{
    (void)parts;
    yoke_future *fill = yoke_laset(YOKE_ALL, 3, 3, held.matrix);
    if (yoke_wait_for(fill, 0) != YOKE_PENDING || yoke_wait(own_future) != YOKE_OK)
        yoke_task_fail(task, "it was refused");
    yoke_release(fill);
}

START_TEST(a_task_may_submit_and_look_at_what_is_ready)
{
    held = place_f64(identity(N));
    own_future = yoke_all(NULL, 0);
    assert_succeeds(
        submit_body(YOKE_ONCE, look_and_submit, MATRICES(held.matrix), ACCESS(YOKE_READ)));
    give_back(held);
    assert_holds(held, constant(N, N, 3), 0);
}
END_TEST

static void round_upward(yoke_task *task, const struct host_part *parts)
{
    (void)parts;
    if (fegetround() != FE_TONEAREST)
        yoke_task_fail(task, "an earlier call's mode is still set");
    fesetround(FE_UPWARD);
}

START_TEST(a_rounding_mode_ends_with_its_call)
{
    set_tile(1);
    yoke_matrix *A = yoke_new(YOKE_F64, 20, 20);
    assert_succeeds(submit_body(YOKE_EACH_TILE, round_upward, MATRICES(A), ACCESS(YOKE_READ)));
}
END_TEST

static void leave(yoke_task *task, const struct host_part *parts)
{
    (void)task, (void)parts;
    exit(42);
}

START_TEST(a_task_may_end_the_process)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(yoke_wait(submit_body(YOKE_ONCE, leave, 0, NULL, NULL)));
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 42);
}
END_TEST

static void on_cores(yoke_task *task, void *argument)
{
    (void)argument;
    yoke_task_fail(task, "it ran");
}

static void on_gpu(yoke_task *task, void *stream, void *argument)
{
    (void)stream;
    on_cores(task, argument);
}

START_TEST(a_task_needs_a_version_for_an_allowed_device)
{
    struct placed A = place_f64(identity(N));
    yoke_set("devices", "cpu");
    assert_ends(
        yoke_submit("a", YOKE_ONCE, NULL, on_gpu, NULL, 0, MATRICES(A.matrix), ACCESS(YOKE_READ)),
        YOKE_NO_ROUTE, "(cpu): the cpu back end would run it with its C function, but none");
    yoke_set("devices", "gpu");
    assert_ends(yoke_submit("a", YOKE_ONCE, on_cores, NULL, NULL, 0, 0, NULL, NULL), YOKE_NO_ROUTE,
                "(gpu): the cuda back end would run it with its CUDA version, but");
    yoke_set("devices", "auto");
    assert_ends(yoke_submit("a", YOKE_ONCE, NULL, on_gpu, NULL, 0, 0, NULL, NULL),
                yoke_gpu_count() ? YOKE_TASK_FAILED : YOKE_NO_ROUTE, "yoke_submit(a)");
}
END_TEST

START_TEST(names_are_made_plain_and_their_number_is_bounded)
{
    yoke_set("devices", "cpu");
#define RUN(name) yoke_submit(name, YOKE_ONCE, on_cores, NULL, NULL, 0, 0, NULL, NULL)
    assert_ends(RUN("a \"b\"\n\xc3\xa9_901234567890123456789012345"), YOKE_TASK_FAILED,
                "yoke_submit(a__b_____9012345678901234567890): it ran");
    assert_ends(RUN(""), YOKE_TASK_FAILED, "yoke_submit(task):");
    char name[16];
    for (int i = 1; i <= 1024; i++) {
        snprintf(name, sizeof name, "n%d", i);
        assert_ends(RUN(name), YOKE_TASK_FAILED, i < 1024 ? name : "(task)");
    }
    assert_ends(RUN("n7"), YOKE_TASK_FAILED, "(n7)");
}
END_TEST

#define assert_refused(future, words) assert_ends(future, YOKE_INVALID_ARGUMENT, words)

START_TEST(bad_arguments_are_refused)
{
    double x[64] = {0};
    int32_t starts[] = {0, 0};
    yoke_matrix *a = yoke_new(YOKE_F64, 3, 3), *b = yoke_new(YOKE_F64, 3, 4);
    yoke_matrix *two = yoke_new_batch(YOKE_F64, 3, 3, 2),
                *three = yoke_new_batch(YOKE_F32, 1, 1, 3);
    yoke_matrix *repeated = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 1, 1, x, 1, 0, 2);
    yoke_matrix *mixed =
        yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, (int64_t[]){1, 2}, (int64_t[]){1, 2},
                           (void *[]){x + 8, x + 16}, (int64_t[]){2, 2}, 2);
    yoke_matrix *sparse = yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, 1, 1, 0, starts, NULL, NULL);
    const yoke_access *reads = ACCESS(YOKE_READ, YOKE_READ);
    const yoke_access *whole = ACCESS(YOKE_READ, YOKE_READ_WHOLE);
    const struct {
        yoke_split split;
        int count;
        yoke_matrix *const *matrices;
        const yoke_access *access;
        const char *words;
    } cases[] = {
        {(yoke_split)YOKE_READ, MATRICES(a), reads, "split is 221"},
        {YOKE_EACH_TILE, 0, NULL, NULL, "count is 0, but must be from 1 to 8"},
        {YOKE_ONCE, -1, NULL, NULL, "count is -1"},
        {YOKE_ONCE, 1, NULL, reads, "matrices is NULL"},
        {YOKE_ONCE, MATRICES(a), NULL, "access is NULL"},
        {YOKE_ONCE, MATRICES(a, NULL), reads, "the 2nd matrix is NULL"},
        {YOKE_ONCE, MATRICES(yoke_invalid_matrix("50%d off")), reads,
         "constructor failed: 50%d off"},
        {YOKE_ONCE, MATRICES(a), ACCESS(0), "the access to the 1st matrix is 0"},
        {YOKE_ONCE, MATRICES(sparse), reads, "is sparse"},
        {YOKE_ONCE, MATRICES(mixed), reads, "need YOKE_EACH_CHUNK"},
        {YOKE_ONCE, MATRICES(a, a), ACCESS(YOKE_READ, YOKE_WRITE), "share elements"},
        {YOKE_EACH_TILE, MATRICES(a, b), reads, "3 x 3 and the 2nd matrix is 3 x 4"},
        {YOKE_EACH_TILE, MATRICES(two), reads, "has chunks rather than tiles"},
        {YOKE_EACH_TILE, MATRICES(a), whole + 1, "must be one that is cut"},
        {YOKE_EACH_CHUNK, MATRICES(two, three), reads, "a count of 2 and the 2nd matrix of 3"},
        {YOKE_EACH_CHUNK, MATRICES(two, three), whole, "can take it whole"},
        {YOKE_EACH_CHUNK, MATRICES(repeated), ACCESS(YOKE_WRITE), "its stride is 0"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(submit_body(cases[i].split, nothing, cases[i].count, cases[i].matrices,
                                   cases[i].access),
                       cases[i].words);
    assert_refused(yoke_submit("", YOKE_ONCE, NULL, NULL, NULL, 0, 0, NULL, NULL), "both of its");
    assert_refused(yoke_submit("", YOKE_ONCE, on_cores, NULL, NULL, 8, 0, NULL, NULL), "is NULL");
    assert_refused(yoke_submit("", YOKE_ONCE, on_cores, NULL, x, -1, 0, NULL, NULL), "65536");
    ck_assert_int_eq(body_calls, 0);
    ck_assert_int_eq(yoke_unwrap(a), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(b), YOKE_OK);
}
END_TEST

SUITE(user_task_failures, DEFAULT_MODE, TIMES(a_failure_follows_the_data, 2),
      TIMES(it_is_not_called_after_a_failed_factorization, 2), ONCE(a_cancelled_task_is_not_called),
      TIMES(failed_items_are_left_out_further_down, 2), ONCE(misuse_inside_a_task_fails_it),
      ONCE(a_task_may_submit_and_look_at_what_is_ready), ONCE(a_task_may_end_the_process),
      ONCE(a_rounding_mode_ends_with_its_call), ONCE(a_task_needs_a_version_for_an_allowed_device),
      ONCE(names_are_made_plain_and_their_number_is_bounded), ONCE(bad_arguments_are_refused));
