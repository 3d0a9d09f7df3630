/* runtime/matrix: the index of address ranges. */
#include "../support/support.h"

#include "runtime/matrix/address_range.h"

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

SUITE(matrix, DEFAULT_MODE, TIMES(overlaps_are_found_exactly, 2));
