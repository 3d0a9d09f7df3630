/* The cores and a GPU of like speed in one call. */
#include "../cuda_stand_in/control.h"
#include "../support/solves.h"

#include "runtime/cost/gpu_rate.h"
#include "runtime/cost/rates.h"
#include "runtime/machine/gpu.h"
#include "runtime/sched/gpu_polling.h"

static void check_square(int64_t order)
{
    struct plain a = random_plain(YOKE_F64, order, order);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(C, product_of(a, a), (double)order);
}

/* The stand-in claims a strong card's peak, and computes on one core. */
START_TEST(a_slow_gpu_is_found_out_before_the_first_large_call)
{
    ck_assert_int_eq(yoke_gpu_count(), 1);
    const double claimed = cost_rate(GPU, YOKE_F64);
    yoke_set("devices", "auto");
    gpu_rate_limits = (struct gpu_rate_limits){.least_flops = 2e6, .patience = 60, .lifetime = 60};
    check_square(90);
    ck_assert_double_eq(cost_rate(GPU, YOKE_F64), claimed);
    check_square(110);
    ck_assert_double_lt(cost_rate(GPU, YOKE_F64), claimed / 8);

    yoke_set("reproducible", "1"); /* whose tiles must not follow a timing */
    check_square(110);
    ck_assert_double_eq(cost_rate(GPU, YOKE_F64), claimed);
}
END_TEST

START_TEST(a_busy_gpu_does_not_hold_up_planning)
{
    ck_assert_int_eq(yoke_gpu_count(), 1);
    const double claimed = cost_rate(GPU, YOKE_F64);
    yoke_set("devices", "auto");
    gpu_rate_limits.least_flops = 0;
    stand_in()->pause(true);
    check_square(4);
    ck_assert_int_gt(stand_in()->calls("cublasDgemm*"), 0);
    ck_assert_double_eq(cost_rate(GPU, YOKE_F64), claimed);
    stand_in()->pause(false);
}
END_TEST

START_TEST(with_few_cores_only_threads_that_wait_for_the_gpu_pause)
{
    yoke_set("cores", "2");
    yoke_set("devices", "cpu");
    disable_direct_dispatch();
    set_tile(8);
    check_square(100);
    ck_assert_int_lt(gpu_polling_pauses[CPU], yoke_counter("cpu_tasks") / 100);

    yoke_set("devices", "gpu");
    struct placed A = place_f64(identity(8)), C = place_f64(identity(8));
    stand_in()->pause(true);
    yoke_future *product = multiply(A.matrix, A.matrix, C.matrix);
    for (long before = gpu_polling_pauses[GPU]; gpu_polling_pauses[GPU] < before + 20;)
        nap(1000); /* or the test times out */
    stand_in()->pause(false);
    assert_succeeds(product);
}
END_TEST

START_TEST(a_probe_that_fails_changes_nothing)
{
    ck_assert_int_eq(yoke_gpu_count(), 1);
    const double claimed = cost_rate(GPU, YOKE_F64);
    yoke_set("devices", "auto");
    gpu_rate_limits = (struct gpu_rate_limits){.patience = 60};
    (stand_in()->fail)(_i ? "cublasDgemm*" : "cudaMallocFromPoolAsync", 1, _i);
    check_square(110);
    ck_assert_int_gt(stand_in()->calls("cudaMallocFromPoolAsync"), 0);
    ck_assert_double_eq(cost_rate(GPU, YOKE_F64), claimed);
}
END_TEST

START_TEST(the_cores_do_what_a_gpu_does_not_get_to)
{
    enum { TILE = 8, A_SIDE = 12, TASKS = A_SIDE * A_SIDE };
    yoke_set("devices", "auto");
    level_the_devices();
    set_tile(TILE);
    struct plain a = random_plain(YOKE_F64, (int64_t)A_SIDE * TILE, TILE), b = op_of(YOKE_TRANS, a);
    struct placed A = place_f64(a), B = place_f64(b), C = place_f64(constant(a.rows, a.rows, 0));
    stand_in()->pause(true);
    yoke_future *product = multiply(A.matrix, B.matrix, C.matrix);
    while (yoke_counter("cpu_tasks") < TASKS - GPU_STREAMS) /* or the test times out */
        nap(1000);
    stand_in()->pause(false);
    assert_succeeds(product);
    assert_holds(C, product_of(a, b), TILE);
}
END_TEST

/* As with many cores, whose QR keeps several partial sums. */
START_TEST(shared_solvers_are_right)
{
    yoke_set("devices", "auto");
    level_the_devices();
    cost_model.cores = 16;
    cost_model.of[GPU].double_rate *= 24;
    cost_model.of[GPU].memory_rate *= 24;
    cost_model.of[GPU].task_latency = cost_model.of[CPU].task_latency = 0;
    set_tile(24);
    ck_assert_msg(solves_rightly(_i, 250), "%s", last_difference);
    ck_assert_double_gt(yoke_counter("cpu_flops"), 0);
    ck_assert_double_gt(yoke_counter("gpu_flops"), 0);
}
END_TEST

SUITE(hybrid, DEFAULT_MODE, ON_THE_STAND_IN(a_slow_gpu_is_found_out_before_the_first_large_call, 1),
      ON_THE_STAND_IN(a_busy_gpu_does_not_hold_up_planning, 1),
      ON_THE_STAND_IN(with_few_cores_only_threads_that_wait_for_the_gpu_pause, 1),
      ON_THE_STAND_IN(a_probe_that_fails_changes_nothing, 2),
      ON_THE_STAND_IN(the_cores_do_what_a_gpu_does_not_get_to, 1),
      TIMES_ON_A_GPU(shared_solvers_are_right, BY_GELS + 1));
