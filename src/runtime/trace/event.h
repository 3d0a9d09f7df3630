/* Tasks and copies that have ended, on their way to the trace and the profile. */
#pragma once

#include "runtime/base/label.h"
#include "runtime/machine/gpu.h"

#include <stdbool.h>
#include <stdint.h>

/* A lane is a row of the timeline: the first of its kind, plus a worker's or direction's number.
 * Each GPU has a block of them. */
enum {
    COPY_LANES = 0,
    STREAM_LANES = 2,
    LANES_A_GPU = 200,
    CORE_LANES = MAX_GPUS * LANES_A_GPU,
    LANE_LIMIT = CORE_LANES + 1024
};

static inline bool is_copy_lane(int lane)
{
    return lane < CORE_LANES && lane % LANES_A_GPU < STREAM_LANES;
}

struct event {
    const char *name, *category; /* Yoke's own constants, which need no quoting */
    int lane;
    int further_cores; /* that its own threads took */
    uint64_t operation;
    int row, col; /* of the first tile that a task writes, in the order of memory */
    double flops, bytes;
    struct label region;
};

struct event event_of_copy(const struct gpu *gpu, enum direction direction, int64_t bytes,
                           const char *how);

/* Nothing is timed otherwise. */
bool events_are_wanted(void);

/* Times are from nanoseconds_now. */
void event_ended(const struct event *event, int64_t start, int64_t end);
