/* Strided ranges of addresses, and an index that finds those that share bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `runs` runs of `run_bytes` bytes, `pitch` bytes apart. Not empty, and pitch >= run_bytes. */
struct address_range {
    int64_t start, run_bytes, runs, pitch;

    /* A treap by start, where each node knows the bounds of those below it, and its own. */
    struct address_range *children[2];
    int64_t lowest_start, furthest_end;
    int64_t furthest_first_end; /* of a first run */
    bool one_pitch;
};

static inline char *range_run(const struct address_range *range, int64_t run)
{
    return (char *)range->start + run * range->pitch; // NOLINT(performance-no-int-to-ptr)
}

bool ranges_overlap(const struct address_range *a, const struct address_range *b);

void range_insert(struct address_range **index, struct address_range *range);
void range_remove(struct address_range **index, struct address_range *range);

/* The first range of the index that shares a byte with `range` and is accepted, or NULL. */
typedef bool range_test(const struct address_range *other, const void *context);
struct address_range *range_find(struct address_range *index, const struct address_range *range,
                                 range_test *accept, const void *context);
