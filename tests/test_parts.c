/* Parts of the runtime that no machine exercises fully from outside. */
#include "support.h"

#include "runtime/cost/cost.h"
#include "runtime/cost/history.h"
#include "runtime/cost/tile_shape.h"
#include "runtime/device/host_copy.h"
#include "runtime/device/staging.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/prefault.h"
#include "runtime/machine/cgroup.h"
#include "runtime/machine/huge_pages.h"
#include "runtime/machine/topology.h"
#include "runtime/matrix/address_range.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool covers(const struct address_range *region, int64_t byte)
{
    int64_t offset = byte - region->start;
    return offset >= 0 && offset / region->pitch < region->runs &&
           offset % region->pitch < region->run_bytes;
}

static int visits;

static bool count_visit(const struct address_range *other, const void *unused)
{
    (void)other, (void)unused;
    visits++;
    return false;
}

START_TEST(overlaps_are_found_exactly)
{
    enum { REGIONS = 300, SPACE = 600 };
    struct address_range *regions = lasting(REGIONS * sizeof *regions), *index = NULL;
    for (int i = 0; i < REGIONS; i++) {
        int64_t pitch = _i ? 40 : 6 + 2 * random_below(4); /* or narrow bands of one matrix */
        regions[i] = (struct address_range){.start = random_below(SPACE - 100),
                                            .run_bytes = 1 + random_below(_i ? 4 : pitch),
                                            .runs = 1 + random_below(8),
                                            .pitch = pitch};
        int expected = visits = 0;
        for (int j = i / 2; j < i; j++) {
            bool shared = false;
            for (int64_t byte = 0; byte < 2L * SPACE; byte++)
                shared |= covers(&regions[i], byte) && covers(&regions[j], byte);
            expected += shared;
        }
        ck_assert_ptr_null(range_find(index, &regions[i], count_visit, NULL));
        ck_assert_int_eq(visits, expected);
        range_insert(&index, &regions[i]);
        if (i % 2)
            range_remove(&index, &regions[i / 2]);
    }
}
END_TEST

static struct staging *staging;

/* Plays the bus, with host memory for the device. */
static void carry(struct ring *ring, const struct transfer *transfer)
{
    uint32_t chunk;
    ck_assert(staging_add(staging, transfer, &chunk));
    int64_t bytes = transfer->device_pitch * transfer->runs;
    for (int64_t done = 0; done < bytes; done += SLOT_BYTES, chunk++) {
        while (!has_reached(ring->cores_done, count_needed(transfer->direction == DOWN, chunk)))
            nap(20);
        char *slot = ring_slot(ring, chunk), *device = transfer->device + done;
        memcpy(transfer->direction == UP ? device : slot, transfer->direction == UP ? slot : device,
               smaller(SLOT_BYTES, bytes - done));
        ring->bus_done = chunk + 1;
    }
    while (!has_reached(ring->cores_done, chunk))
        nap(20);
}

START_TEST(staging_carries_ragged_tiles_both_ways)
{
    /* The second is longer than the ring, and the third has columns longer than a slot. */
    static const int64_t shapes[][2] = {{1003, 301}, {16391, 4500}, {9000001, 2}, {7, 50000}};
    struct ring *rings = huge_pages_map(DIRECTIONS * sizeof *rings, 2);
    ck_assert(rings && (staging = staging_start(rings, 3, NULL)));
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        int64_t run = shapes[i][0], runs = shapes[i][1], pitch = run + 5;
        char *from = lasting(pitch * runs), *back = lasting(pitch * runs);
        for (int64_t at = 0; at < pitch * runs; at++)
            from[at] = (char)(at % pitch < run ? 1 + at % 113 : 0);
        struct transfer transfer = {UP,  from,        lasting((run + 9) * runs), pitch, run + 9,
                                    run, .runs = runs};
        carry(&rings[UP], &transfer);
        ck_assert_int_eq(transfer.device[(runs - 1) * (run + 9)], from[(runs - 1) * pitch]);
        transfer.direction = DOWN;
        transfer.host = back;
        carry(&rings[DOWN], &transfer);
        ck_assert(memcmp(from, back, pitch * runs) == 0);
        forget_memory();
    }
}
END_TEST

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

START_TEST(the_tightest_cgroup_quota_counts)
{
    static const struct {
        const char *script;
        int quota;
    } cases[] = {
        {"echo 0::/a/b >self; mkdir -p a/b; echo max 100000 >a/b/cpu.max", 0},
        {"echo 0::/a/b >self; mkdir -p a/b; echo 800000 100000 >a/b/cpu.max;"
         "echo 150000 100000 >a/cpu.max",
         2},
        {"echo 0::/ >self; echo 200000 100000 >cpu.max", 2},
        {"echo 4:cpu,cpuacct:/outside >self; mkdir cpu,cpuacct; cd cpu,cpuacct;"
         "echo 300000 >cpu.cfs_quota_us; echo 100000 >cpu.cfs_period_us",
         3},
    };
    char folder[] = "/tmp/yoke-test-XXXXXX", command[64];
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && system(cases[_i].script) == 0);
    ck_assert_int_eq(cgroup_cpu_quota("self", "."), cases[_i].quota);
    snprintf(command, sizeof command, "rm -r %s", folder);
    ck_assert_int_eq(system(command), 0);
}
END_TEST

static int64_t resident_pages(char *memory, int64_t pages)
{
    unsigned char *resident = lasting(pages);
    int64_t count = 0;
    ck_assert_int_eq(mincore(memory, pages * getpagesize(), resident), 0);
    for (int64_t i = 0; i < pages; i++)
        count += resident[i] & 1;
    return count;
}

START_TEST(a_fresh_output_gets_its_pages_and_keeps_its_values)
{
    const int64_t page = getpagesize(), rows = 2 * page / 8, ld = 2 * rows, cols = 20 * MIB / page;
    double *memory =
        mmap(NULL, ld * cols * 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, ld * cols * 8, MADV_NOHUGEPAGE);
    memory[ld] = 1.0 / 3;
    yoke_matrix *C = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, rows, cols, memory, ld);
    struct operation op = {
        .request = {.operands = {{.view = C->view, .writes = true}}, .operand_count = 1},
        .pending = 1};
    engine.staging_threads = 14;
    prefault_outputs(&op);
    while (op.pending > 1)
        nap(1000);
    ck_assert_int_eq(resident_pages((char *)memory, 4 * cols), 2 * cols); /* but not the gaps */
    ck_assert(memory[ld] == 1.0 / 3 && memory[0] == 0);
}
END_TEST

/* A flush faults like a read, so it maps fresh pages, and dies on forbidden ones. */
START_TEST(flushes_keep_to_their_runs_and_end_on_demand)
{
    const int64_t page = getpagesize(), runs = 8192, pitch = 4 * page;
    struct ring *rings = huge_pages_map(DIRECTIONS * sizeof *rings, 2);
    ck_assert(rings && (staging = staging_start(rings, 3, NULL)));
    for (int64_t awaited = runs - 1; awaited > 0; awaited /= 4) {
        char *host = mmap(NULL, runs * pitch, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int64_t run = 0; run < runs; run++)
            ck_assert_int_eq(mprotect(host + run * pitch + 3 * page, page, PROT_NONE), 0);
        staging_flush(staging, &(struct transfer){UP, host + 5, NULL, pitch, 3 * page + 100,
                                                  3 * page - 5, .runs = runs});
        while (host_can_flush() && !resident_pages(host + awaited * pitch + 2 * page, 1))
            nap(20);
        staging_end_flushes();
        ck_assert_int_eq(mprotect(host, runs * pitch, PROT_NONE), 0);
        nap(2000);
        munmap(host, runs * pitch);
    }
}
END_TEST

/* Each is cut by the end of a slot and of a piece somewhere. */
START_TEST(staging_carries_scattered_items_both_ways)
{
    enum { COUNT = 900, MOST = 200 };
    struct ring *rings = huge_pages_map(DIRECTIONS * sizeof *rings, 2);
    ck_assert(rings && (staging = staging_start(rings, 3, NULL)));
    struct item *lists[] = {lasting(COUNT * sizeof **lists), lasting(COUNT * sizeof **lists)};
    int64_t packed = 0, wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        struct item item = {NULL, random_below(MOST), random_below(MOST), .packed_at = packed};
        item.ld = item.rows + 1 - i % 2;
        for (int side = 0; side < 2; side++) {
            lists[side][i] = item;
            lists[side][i].data = lasting(item.ld * item.cols);
        }
        FOR_EACH (item, row, col)
            lists[0][i].data[row + col * item.ld] = (char)(1 + packed++ % 113);
    }
    char *image = lasting(packed);
    for (enum direction direction = UP; direction <= DOWN; direction++) {
        struct items items = {COUNT, 1, .list = lists[direction]};
        struct transfer transfer = transfer_of_items(direction, &items, image);
        carry(&rings[direction], &transfer);
    }
    for (int64_t at = 0; at < packed; at++)
        wrong += image[at] != 1 + at % 113;
    for (int i = 0; i < COUNT; i++)
        wrong += memcmp(lists[0][i].data, lists[1][i].data, lists[0][i].ld * lists[0][i].cols) != 0;
    ck_assert(packed > SLOT_BYTES && wrong == 0);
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

SUITE(parts, TIMES(a_product_gets_large_tiles_only_if_the_cores_share_them_evenly, 6),
      TIMES(a_small_real_product_is_one_tile_on_one_strong_gpu, 5),
      ONCE(a_host_that_beats_its_estimates_still_tries_the_close_routes),
      ONCE(staging_carries_scattered_items_both_ways),
      ONCE(routes_that_are_close_are_tried_and_the_best_is_kept),
      ONCE(a_fresh_output_gets_its_pages_and_keeps_its_values),
      TIMES(overlaps_are_found_exactly, 2), ONCE(staging_carries_ragged_tiles_both_ways),
      ONCE(flushes_keep_to_their_runs_and_end_on_demand),
      TIMES(the_tightest_cgroup_quota_counts, 4));
