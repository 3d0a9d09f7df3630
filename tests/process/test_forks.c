/* The child of a fork. Check's assertions are for the test's own process, so a child just exits. */
#include "../support/children.h"
#include "../support/solves.h"

#include "runtime/base/base.h"
#include "runtime/machine/interpose.h"
#include "runtime/machine/topology.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 60, PATIENCE = 60 };

static bool computes_everything(void)
{
    yoke_set("devices", "auto");
    bool is_right = yoke_gpu_count() == 0;
    for (enum solver solver = 0; solver < SOLVERS; solver++)
        is_right &= solves_rightly(solver, N);
    return is_right;
}

START_TEST(a_child_computes_and_so_does_its_own_child)
{
    set_tile(_i ? 7 : 64);
    ck_assert(solves_rightly(BY_GESV, N));
    void *locked = yoke_malloc(MIB);
    pid_t child = fork();
    if (child == 0) {
        bool is_right = computes_everything() && yoke_free(locked) == YOKE_OK;
        pid_t grandchild = fork();
        if (grandchild == 0)
            _exit(!computes_everything());
        exit(!is_right || status_within(grandchild, PATIENCE) != 0);
    }
    ck_assert_int_eq(status_within(child, PATIENCE), 0);
    ck_assert(solves_rightly(BY_GESV, N));
}
END_TEST

static atomic_int callbacks;

static void count_callback(yoke_future *ready, void *unused)
{
    (void)ready, (void)unused;
    callbacks++;
}

START_TEST(inherited_work_fails_with_a_message_and_goes_on_in_the_parent)
{
    struct placed A = place_f64(identity(2)), C = place_f64(constant(2, 2, 5));
    yoke_set("devices", "cpu");
    yoke_future *running = yoke_submit("wait", YOKE_ONCE, return_when_told, NULL, NULL, 0, 1,
                                       &C.matrix, (yoke_access[]){YOKE_READ_WRITE});
    yoke_future *queued = multiply(A.matrix, A.matrix, C.matrix);
    yoke_future *then = yoke_then(queued, count_callback, NULL), *all = yoke_all(&then, 1);
    yoke_promise *promise = yoke_promise_new();
    yoke_future *promised = yoke_promise_future(promise);
    nap(_i * 300000L);
    pid_t child = fork();
    if (child == 0) {
        bool is_right = yoke_test(running) && ends_as(all, YOKE_SYSTEM_ERROR, "forked") &&
                        ends_as(then, YOKE_SYSTEM_ERROR, "forked") &&
                        ends_as(queued, YOKE_SYSTEM_ERROR, "forked") && callbacks == 0;
        is_right &= ends_as(yoke_submitted(), YOKE_SYSTEM_ERROR, "forked") &&
                    ends_as(yoke_submitted(), YOKE_OK, "");
        is_right &= ends_as(yoke_geadd(YOKE_NO_TRANS, 1, A.matrix, 1, C.matrix), YOKE_SYSTEM_ERROR,
                            "forked");
        is_right &= ends_as(multiply(A.matrix, A.matrix, C.matrix), YOKE_OK, "") &&
                    !difference(YOKE_F64, contents(C), identity(2), 0);
        is_right &= !yoke_test(promised) && yoke_promise_succeed(promise) == YOKE_OK &&
                    ends_as(yoke_then(promised, count_callback, NULL), YOKE_OK, "") &&
                    callbacks == 1;
        _exit(!is_right || yoke_unwrap(C.matrix) != YOKE_OK);
    }
    ck_assert_int_eq(status_within(child, PATIENCE), 0);
    tell_to_return();
    assert_succeeds(all);
    assert_holds(C, identity(2), 0);
}
END_TEST

START_TEST(a_matrix_of_yokes_is_whole_in_the_child_unless_it_was_on_a_gpu)
{
    const bool on_gpu = _i;
    yoke_set("devices", on_gpu ? "gpu" : "cpu");
    yoke_matrix *own = yoke_new(YOKE_F64, 2, 2);
    struct placed kept = place_f64(constant(2, 2, 0)), C = place_f64(constant(2, 2, 0));
    yoke_keep(kept.matrix, true);
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 3, own));
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 2, kept.matrix));
    pid_t child = fork();
    if (child == 0) {
        yoke_set("devices", "auto");
        bool is_right = ends_as(multiply(own, kept.matrix, C.matrix),
                                on_gpu ? YOKE_SYSTEM_ERROR : YOKE_OK, on_gpu ? "on a GPU" : "");
        is_right &= on_gpu || !difference(YOKE_F64, contents(C), with_diagonal(identity(2), 6), 0);
        is_right &= ends_as(multiply(kept.matrix, kept.matrix, C.matrix), YOKE_OK, "") &&
                    !difference(YOKE_F64, contents(C), with_diagonal(identity(2), 4), 0);
        _exit(!is_right);
    }
    ck_assert_int_eq(status_within(child, PATIENCE), 0);
}
END_TEST

START_TEST(a_result_that_is_only_on_a_gpu_fails_in_the_child)
{
    a_matrix_of_yokes_is_whole_in_the_child_unless_it_was_on_a_gpu->fn(1);
}
END_TEST

static atomic_bool has_enough;

static bool squares_three(void)
{
    double a = 3, c = 0;
    yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &a, 1),
                *C = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &c, 1);
    yoke_release(multiply(A, A, C));
    return yoke_unwrap(C) == YOKE_OK && yoke_unwrap(A) == YOKE_OK && c == 9;
}

static void *keep_calling(void *is_right)
{
    while (!has_enough)
        *(bool *)is_right &= squares_three();
    return NULL;
}

START_TEST(a_fork_may_come_at_any_moment_of_another_threads_first_calls)
{
    enum { CHILDREN = 40 };
    pid_t children[CHILDREN];
    pthread_t thread;
    bool is_right = true;
    yoke_set("devices", "cpu");
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_calling, &is_right), 0);
    for (int i = 0; i < CHILDREN; i++) {
        if ((children[i] = fork()) == 0)
            _exit(!squares_three());
        nap(100L * i);
    }
    for (int i = 0; i < CHILDREN; i++)
        ck_assert_int_eq(status_within(children[i], PATIENCE), 0);
    has_enough = true;
    pthread_join(thread, NULL);
    ck_assert(is_right);
}
END_TEST

static void do_nothing(void)
{
}

static void *keep_adding_exit_handlers(void *unused)
{
    for (int i = 0; i < 4000000 && !has_enough; i++)
        atexit(do_nothing);
    return unused;
}

/* The child inherits the lock on those handlers, so it can compute but could not call exit. */
START_TEST(a_fork_may_come_while_another_thread_adds_an_exit_handler)
{
    pthread_t thread;
    yoke_set("devices", "cpu");
    ck_assert(squares_three());
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_adding_exit_handlers, NULL), 0);
    for (int i = 0; i < 10; i++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(!squares_three());
        ck_assert_int_eq(status_within(child, PATIENCE), 0);
    }
    has_enough = true;
    pthread_join(thread, NULL);
}
END_TEST

static atomic_bool has_busy_plug_in, start_has_begun;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
__typeof__(topology_discover) __real_topology_discover, __wrap_topology_discover;

/* Stands in for the constructors of the plug-ins and drivers that the start loads. */
bool __wrap_topology_discover(struct topology *topology, void (*on_plug_ins_loaded)(void))
{
    start_has_begun = true;
    for (int i = 0; i < 1000000 && has_busy_plug_in; i++)
        atexit(do_nothing);
    return __real_topology_discover(topology, on_plug_ins_loaded);
}
// NOLINTEND(bugprone-reserved-identifier)

START_TEST(a_child_can_exit_though_the_start_was_adding_exit_handlers)
{
    pid_t children[10];
    has_busy_plug_in = fork_may_wait_for_start();
    yoke_future *first = yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F64, 1, 1));
    while (!start_has_begun)
        nap(100);
    for (int i = 0; i < COUNT_OF(children); i++, nap(1000))
        if ((children[i] = fork()) == 0)
            (has_busy_plug_in ? exit : _exit)(i % 2 && !computes_everything());
    for (int i = 0; i < COUNT_OF(children); i++)
        ck_assert_int_eq(status_within(children[i], PATIENCE), 0);
    assert_succeeds(first);
    ck_assert(solves_rightly(BY_GESV, N));
}
END_TEST

SUITE(forks, DEFAULT_MODE, TIMES(a_child_computes_and_so_does_its_own_child, 2),
      TIMES(inherited_work_fails_with_a_message_and_goes_on_in_the_parent, 2),
      ONCE(a_matrix_of_yokes_is_whole_in_the_child_unless_it_was_on_a_gpu),
      ON_A_GPU(a_result_that_is_only_on_a_gpu_fails_in_the_child),
      TIMES(a_fork_may_come_at_any_moment_of_another_threads_first_calls, 3),
      ONCE(a_fork_may_come_while_another_thread_adds_an_exit_handler),
      ONCE(a_child_can_exit_though_the_start_was_adding_exit_handlers));
