/* The drop-in's cost model, on machines that are only described. */
#include "../support/support.h"

#include "dropin/costs.h"
#include "dropin/routines.h"

static const struct routine product = {.pace = {1, 1, 0}};
static const struct symbol gemm = {.routine = &product};

static struct call call_of(yoke_type type, int64_t m, int64_t n, int64_t k)
{
    return (struct call){&gemm,
                         .type = type,
                         .arrays = {{type, m, k, .use = READS},
                                    {type, k, n, .use = READS},
                                    {type, m, n, .use = WRITES}},
                         .array_count = 3,
                         .m = m,
                         .n = n,
                         .k = k,
                         .multiply_adds = volume(m, n, k)};
}

static struct circumstances node = {.own_rate = 600e9, .bus_rate = 25e9};

static enum reason reason;

static enum side choice(yoke_type type, int64_t m, int64_t n, int64_t k)
{
    struct call call = call_of(type, m, n, k);
    return costs_choose(&call, &node, &reason);
}

/* Makes the same call many times, given what each side would take. Returns the total. */
static double run_calls(int count, int64_t order, double own, double engine, double start)
{
    struct call call = call_of(YOKE_F64, order, order, order);
    double began = node.seconds_running;
    for (int i = 0; i < count; i++) {
        enum side side = costs_choose(&call, &node, &reason);
        costs_note(&call, &node, side, side == OWN ? own : engine);
        node.seconds_running += side == OWN ? own : engine + (node.engine_started ? 0 : start);
        node.engine_started |= side == ENGINE;
    }
    return node.seconds_running - began;
}

START_TEST(shape_type_and_start_all_count)
{
    ck_assert_int_eq(choice(YOKE_F64, 4096, 4096, 4096), OWN);
    ck_assert_int_eq(choice(YOKE_F64, 50000, 50000, 32), OWN);
    ck_assert_int_eq(choice(YOKE_CF64, 4500, 4500, 4500), ENGINE);
    node.engine_started = true;
    ck_assert_int_eq(choice(YOKE_F64, 4096, 4096, 4096), ENGINE);
    ck_assert_int_eq(choice(YOKE_F64, 2048, 2048, 2048), ENGINE);
    ck_assert_int_eq(choice(YOKE_F64, 16384, 32, 16384), OWN);
    ck_assert_int_eq(choice(YOKE_F64, 256, 256, 256), OWN);
}
END_TEST

START_TEST(the_reason_tells_a_start_from_a_loss)
{
    ck_assert(choice(YOKE_F64, 4096, 4096, 4096) == OWN && reason == START_UNPAID);
    ck_assert(choice(YOKE_F64, 16384, 32, 16384) == OWN && reason == OWN_IS_FASTER);
}
END_TEST

START_TEST(tuned_figures_move_the_first_choices)
{
    node.start_is_free = true;
    ck_assert(choice(YOKE_F64, 512, 512, 512) == OWN);
    ck_assert(choice(YOKE_F64, 2048, 2048, 2048) == ENGINE);
    node.crossover = 512;
    ck_assert(choice(YOKE_F64, 512, 512, 512) == ENGINE);
    ck_assert(choice(YOKE_F64, 16384, 32, 16384) == OWN);
    node.crossover = 3072;
    ck_assert(choice(YOKE_F64, 2048, 2048, 2048) == OWN);
    node.crossover = 0;
    node.gpu_rate = 400e9;
    ck_assert(choice(YOKE_F64, 8192, 8192, 8192) == OWN);
}
END_TEST

START_TEST(the_count_of_threads_bears_on_both_sides)
{
    node.start_is_free = node.engine_started = true;
    ck_assert_int_eq(choice(YOKE_F64, 400, 400, 400), OWN);
    node.own_threads = 1;
    ck_assert_int_eq(choice(YOKE_F64, 400, 400, 400), ENGINE);
    node.own_threads = 0;
    ck_assert_int_eq(choice(YOKE_F64, 1024, 1024, 1024), ENGINE);
    node.engine_cores = 1;
    ck_assert_int_eq(choice(YOKE_F64, 1024, 1024, 1024), OWN);
}
END_TEST

START_TEST(times_hold_only_for_their_count_of_threads)
{
    node.start_is_free = node.engine_started = true;
    node.own_threads = 1;
    run_calls(10, 256, 0.02, 0.001, 0);
    node.own_threads = 0;
    ck_assert_int_eq(choice(YOKE_F64, 256, 256, 256), OWN);
}
END_TEST

START_TEST(asking_for_the_gpu_waives_the_start)
{
    node.start_is_free = true;
    ck_assert_int_eq(choice(YOKE_F64, 2048, 2048, 2048), ENGINE);
    ck_assert_int_eq(choice(YOKE_F64, 256, 256, 256), OWN);
}
END_TEST

START_TEST(the_start_never_adds_a_tenth_and_is_made_in_the_end)
{
    const double own = 0.035;
    double total = 0;
    for (int calls = 1; calls <= 1000; calls++) {
        total += run_calls(1, 2048, own, 0.007, 0.6);
        ck_assert_double_le(total, 1.1 * own * calls);
    }
    ck_assert_double_lt(total, 0.5 * own * 1000);
}
END_TEST

START_TEST(a_gpu_that_proves_slow_is_left)
{
    node.start_is_free = node.engine_started = true;
    ck_assert_double_lt(run_calls(200, 2048, 0.03, 0.1, 0), 1.1 * 200 * 0.03);
}
END_TEST

START_TEST(a_blas_that_proves_slow_is_left)
{
    node.start_is_free = node.engine_started = true;
    ck_assert_int_eq(choice(YOKE_F64, 300, 300, 300), OWN);
    ck_assert_double_lt(run_calls(200, 300, 0.02, 0.001, 0), 0.1 * 200 * 0.02);
}
END_TEST

START_TEST(one_odd_call_changes_no_route_for_long)
{
    node.start_is_free = node.engine_started = true;
    struct call call = call_of(YOKE_F64, 2048, 2048, 2048);
    costs_note(&call, &node, OWN, 50e-6);
    ck_assert_double_lt(run_calls(10, 2048, 0.03, 0.007, 0), 5 * 0.03);
    run_calls(1, 2048, 0.03, 1, 0);
    ck_assert_int_eq(choice(YOKE_F64, 2048, 2048, 2048), ENGINE);
}
END_TEST

SUITE(dropin_costs, DEFAULT_MODE, ONCE(shape_type_and_start_all_count),
      ONCE(the_reason_tells_a_start_from_a_loss), ONCE(tuned_figures_move_the_first_choices),
      ONCE(the_count_of_threads_bears_on_both_sides),
      ONCE(times_hold_only_for_their_count_of_threads), ONCE(asking_for_the_gpu_waives_the_start),
      ONCE(the_start_never_adds_a_tenth_and_is_made_in_the_end),
      ONCE(a_gpu_that_proves_slow_is_left), ONCE(a_blas_that_proves_slow_is_left),
      ONCE(one_odd_call_changes_no_route_for_long));
