/* runtime/cost: tile sizes and the timing history, on machines that are only described. */
#include "../support/support.h"

#include "runtime/cost/rates.h"
#include "runtime/cost/tile_shape.h"
#include "runtime/matrix/storage.h"
#include "runtime/model/history.h"
#include "runtime/operation/operation.h"

START_TEST(a_product_gets_large_tiles_only_if_the_cores_share_them_evenly)
{
    static const struct {
        int cores, order;
        bool partly, factors;
        int tile;
    } cases[] = {{16, 4096, .tile = 1024},
                 {12, 4096, .tile = 512},
                 {16, 2048, .tile = 256},
                 {16, 4000, .tile = 512},
                 {16, 4096, .partly = true, .tile = 512},
                 {16, 4096, .factors = true, .tile = 256}};
    struct storage storage = {.type = YOKE_F64, .rows = cases[_i].order, .cols = cases[_i].order};
    struct request request = {.operands = {{.view = whole(&storage), .partly = cases[_i].partly},
                                           {.view = whole(&storage), .writes = true}},
                              .operand_count = 2,
                              .type = YOKE_F64,
                              .flops = 1,
                              .factors = cases[_i].factors};
    cost_set_up(cases[_i].cores);
    ck_assert_int_eq(tile_shape_for(&request, &storage, (struct device_set){0}).rows,
                     cases[_i].tile);
}
END_TEST

START_TEST(a_small_real_product_is_one_tile_on_one_strong_gpu)
{
    static const struct {
        yoke_type type;
        unsigned gpus;
        double gpu_rate, flops;
        int tile;
    } cases[] = {{YOKE_F64, 1, 50e12, 2e9, 1024},
                 {YOKE_CF64, 1, 50e12, 8e9, 512},
                 {YOKE_F64, 3, 50e12, 2e9, 512},
                 {YOKE_F64, 1, 1e12, 2e9, 512},
                 {YOKE_F64, 1, 50e12, 2e7, 512}};
    struct storage storage = {.type = cases[_i].type, .rows = 1024, .cols = 1024};
    struct request request = {.operands = {{.view = whole(&storage), .writes = true}},
                              .operand_count = 1,
                              .type = storage.type,
                              .flops = cases[_i].flops};
    cost_set_up(16);
    cost_model.of[CPU].double_rate = 50e9;
    cost_model.of[GPU].double_rate = cases[_i].gpu_rate;
    struct device_set devices = {.members = cases[_i].gpus, .available = 16384 * MIB};
    ck_assert_int_eq(tile_shape_for(&request, &storage, devices).rows, cases[_i].tile);
}
END_TEST

/* The GPU's first run is slow, and sharing is never worth a try. */
START_TEST(routes_that_are_close_are_tried_and_the_best_is_kept)
{
    const double estimates[ROUTES] = {[ON_CPU] = 1, [ON_GPU] = 1.2, [ON_BOTH] = 9};
    double truths[ROUTES] = {[ON_CPU] = 2, [ON_GPU] = 1.5};
    int taken[2][ROUTES] = {0};
    ck_assert_int_eq(history_choose(7, estimates), ON_CPU);
    for (int run = 0; run < 400; run++) {
        enum route route = history_choose(7, estimates);
        truths[ON_CPU] = run < 50 ? 2 : 1;
        bool is_cold = taken[run >= 200][route]++ == 0 && route == ON_GPU;
        history_note(7, route, truths[route] / estimates[route] * (is_cold ? 20 : 1));
        ck_assert(run != 49 || (taken[0][ON_CPU] == 2 && taken[0][ON_GPU] == 48));
    }
    ck_assert(taken[1][ON_CPU] >= 197 && taken[0][ON_BOTH] + taken[1][ON_BOTH] == 0);
}
END_TEST

START_TEST(a_host_that_beats_its_estimates_still_tries_the_close_routes)
{
    const double estimates[ROUTES] = {[ON_CPU] = 1, [ON_GPU] = 9, [ON_BOTH] = 1.1};
    const double truths[ROUTES] = {[ON_CPU] = 0.6, [ON_BOTH] = 0.4};
    enum route route = ON_CPU;
    for (int run = 0; run < 6; run++) {
        route = history_choose(7, estimates);
        history_note(7, route, truths[route] / estimates[route]);
    }
    ck_assert_int_eq(route, ON_BOTH);
}
END_TEST

SUITE(cost, DEFAULT_MODE, TIMES(a_product_gets_large_tiles_only_if_the_cores_share_them_evenly, 6),
      TIMES(a_small_real_product_is_one_tile_on_one_strong_gpu, 5),
      ONCE(routes_that_are_close_are_tried_and_the_best_is_kept),
      ONCE(a_host_that_beats_its_estimates_still_tries_the_close_routes));
