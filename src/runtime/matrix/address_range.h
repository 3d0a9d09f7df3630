/* Strided regions of memory, and an index that finds those that share bytes. */
#ifndef YOKE_ADDRESS_RANGE_H
#define YOKE_ADDRESS_RANGE_H

#include <stdbool.h>
#include <stdint.h>

/* `runs` runs of `run_bytes` bytes, `pitch` bytes apart. Not empty, and pitch >= run_bytes. */
struct region {
    int64_t start, run_bytes, runs, pitch;

    /* A treap by start, where each node knows the bounds of those below it, and its own. */
    struct region *children[2];
    int64_t lowest_start, furthest_end;
    int64_t furthest_first_end; /* of a first run */
    bool one_pitch;
};

static inline char *region_run(const struct region *region, int64_t run)
{
    return (char *)region->start + run * region->pitch; // NOLINT(performance-no-int-to-ptr)
}

bool regions_overlap(const struct region *a, const struct region *b);

void region_insert(struct region **index, struct region *region);
void region_remove(struct region **index, struct region *region);

/* The first region of the index that shares a byte with `region` and is accepted, or NULL. */
typedef bool region_test(const struct region *other, const void *context);
struct region *region_find(struct region *index, const struct region *region, region_test *accept,
                           const void *context);

#endif
