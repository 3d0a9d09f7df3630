/* Under ulimit, a call gives its result, or YOKE_OUT_OF_MEMORY with its operands intact. */
#include "../support/children.h"
#include "../support/solves.h"

#include "runtime/base/base.h"
#include "runtime/base/reserve.h"
#include "runtime/machine/openblas_buffers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { N = 500, PATIENCE = 60 };
enum outcome { RIGHT, REFUSED, WRONG };

static void leave_only(int resource, int64_t bytes)
{
    char text[128] = "", *next = text;
    FILE *sizes = fopen("/proc/self/statm", "re");
    if (!sizes || !fgets(text, sizeof text, sizes))
        _exit(WRONG);
    fclose(sizes);
    int64_t pages = 0;
    for (int column = 0; column <= (resource == RLIMIT_AS ? 0 : 5); column++)
        pages = strtoll(next, &next, 10);
    setrlimit(resource, &(struct rlimit){pages * getpagesize() + bytes, RLIM_INFINITY});
}

static enum outcome outcome_of(const struct solve *solve, yoke_future *done)
{
    yoke_status status = yoke_wait(done);
    if (status == YOKE_OUT_OF_MEMORY && solve_is_untouched(solve))
        return REFUSED;
    if (status != YOKE_OK)
        fprintf(stderr, "%s\n", yoke_message(done));
    return status == YOKE_OK && solve_is_right(solve) ? RIGHT : WRONG;
}

static enum outcome with_only(int resource, int64_t bytes, enum solver solver, bool has_started)
{
    pid_t child = fork();
    if (child == 0) {
        yoke_set("gpus", "none");
        yoke_set("devices", "cpu");
        if (has_started)
            solves_rightly(BY_POSV, 2);
        struct solve solve = solve_new(solver, N);
        leave_only(resource, bytes);
        _exit(outcome_of(&solve, solve_submit(&solve)));
    }
    int status = status_within(child, PATIENCE);
    ck_assert_msg(status == RIGHT || status == REFUSED, "solver %d with %ld MiB: status %d", solver,
                  (long)(bytes / MIB), status);
    return status;
}

START_TEST(a_call_is_right_or_refused_whatever_memory_is_left)
{
    const int resource = _i % 2 ? RLIMIT_AS : RLIMIT_DATA;
    const bool has_started = _i / 2;
    enum outcome outcome = with_only(resource, 0, BY_SYEV, has_started);
    ck_assert_int_eq(outcome, REFUSED);
    enum solver solver = 0;
    for (int64_t bytes = MIB; bytes < 2048 * MIB;
         bytes += bytes * 2 / 3, solver = (solver + 1) % SOLVERS)
        outcome = with_only(resource, bytes, solver, has_started);
    ck_assert_int_eq(outcome, RIGHT);
}
END_TEST

/* It is admitted, and its tasks wait for this one. */
static void take_the_rest(yoke_task *task, void *resource)
{
    (void)task;
    nap(200000);
    leave_only(*(int *)resource, 0);
    for (size_t bytes = MIB; bytes >= 64; bytes /= 4)
        while (malloc(bytes)) // NOLINT(clang-analyzer-unix.Malloc)
            continue;
}

START_TEST(a_call_that_has_begun_ends_though_the_program_takes_all_memory)
{
    const enum solver solvers[] = {BY_POSV, BY_GESV, BY_BATCH_POSV};
    int resource = _i % 2 ? RLIMIT_AS : RLIMIT_DATA;
    pid_t child = fork();
    if (child == 0) {
        yoke_set("gpus", "none");
        yoke_set("devices", "cpu");
        set_tile(16);
        struct solve solve = solve_new(solvers[_i / 2], N);
        yoke_submit("take", YOKE_ONCE, take_the_rest, NULL, &resource, 0, 1, &solve.A,
                    (yoke_access[]){YOKE_READ});
        _exit(outcome_of(&solve, solve_submit(&solve)));
    }
    ck_assert_int_eq(status_within(child, PATIENCE), RIGHT);
}
END_TEST

START_TEST(the_reserve_gives_way_to_an_allocation_that_it_was_claimed_for)
{
    pid_t child = fork();
    if (child == 0) {
        bool is_claimed = reserve_claim((struct claim){.kernels = 300 * MIB});
        leave_only(_i ? RLIMIT_AS : RLIMIT_DATA, 0);
        void *volatile plain = malloc(200 * MIB);
        void *memory = reserve_malloc(200 * MIB);
        reserve_free(memory);
        void *volatile again = malloc(200 * MIB);
        _exit(!is_claimed || plain || !memory || again ||
              reserve_claim((struct claim){.kernels = 400 * MIB}));
    }
    ck_assert_int_eq(status_within(child, PATIENCE), 0);
}
END_TEST

/* ulimit -s sets this default as a program starts. */
START_TEST(the_engines_threads_have_stacks_of_their_own_size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, _i ? 1024 * KIB * MIB : 40 * KIB);
    ck_assert_int_eq(pthread_setattr_default_np(&attributes), 0);
    for (enum solver solver = 0; solver < SOLVERS; solver++)
        ck_assert_msg(solves_rightly(solver, N), "solver %d: %s", solver, last_difference);
}
END_TEST

START_TEST(openblas_gets_no_more_threads_than_it_has_tables_for)
{
    ck_assert_int_eq(openblas_most_threads("OpenBLAS 0.3.21 DYNAMIC_ARCH Haswell MAX_THREADS=8"),
                     8);
    ck_assert_int_eq(openblas_most_threads("OpenBLAS 0.3.21 Haswell SINGLE_THREADED"), 1);
}
END_TEST

SUITE(limits, DEFAULT_MODE, TIMES(a_call_is_right_or_refused_whatever_memory_is_left, 4),
      TIMES(a_call_that_has_begun_ends_though_the_program_takes_all_memory, 6),
      TIMES(the_reserve_gives_way_to_an_allocation_that_it_was_claimed_for, 2),
      TIMES(the_engines_threads_have_stacks_of_their_own_size, 2),
      ONCE(openblas_gets_no_more_threads_than_it_has_tables_for));
