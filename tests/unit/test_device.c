/* runtime/device: the staging rings, with host memory in place of a device. */
#include "../support/support.h"

#include "runtime/device/host_copy.h"
#include "runtime/device/staging.h"
#include "runtime/machine/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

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

START_TEST(streaming_copies_keep_to_their_bytes)
{
    enum { LONGEST = 9000, ROOM = LONGEST + 128 };
    char from[ROOM], to[ROOM], expected[ROOM];
    for (int at = 0; at < ROOM; at++)
        from[at] = (char)(1 + at % 113);
    for (int bytes = 0; bytes < LONGEST; bytes += 1 + bytes / 100)
        for (int offset = 0; offset < 64; offset += 7) {
            memset(to, 0, ROOM);
            memset(expected, 0, ROOM);
            memcpy(expected + offset, from + 3, bytes);
            host_copy(to + offset, from + 3, bytes, bytes + 5, offset % 2);
            host_copy_fence();
            ck_assert_mem_eq(to, expected, ROOM);
        }
}
END_TEST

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
        staging_yield_to_program(i % 2);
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

SUITE(device, DEFAULT_MODE, ONCE(streaming_copies_keep_to_their_bytes),
      ONCE(staging_carries_ragged_tiles_both_ways), ONCE(staging_carries_scattered_items_both_ways),
      ONCE(flushes_keep_to_their_runs_and_end_on_demand));
