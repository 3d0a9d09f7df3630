/* Tasks, copies and the cores' other work that have ended, on their way to the trace and the
 * profile. */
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
    SEND_LANE = CORE_LANES + 1024,
    RECEIVE_LANE,
    LANE_LIMIT
};

static inline bool is_copy_lane(int lane)
{
    return lane < CORE_LANES && lane % LANES_A_GPU < STREAM_LANES;
}

static inline bool is_message_lane(int lane)
{
    return lane == SEND_LANE || lane == RECEIVE_LANE;
}

/* What the cores do for the copies. */
enum feeding { FEED_STAGING, FEED_LOCKING, FEED_UNLOCKING, FEEDINGS };
static const char *const feeding_names[FEEDINGS] = {"staging", "locking", "unlocking"};

/* The profile and the picture both say this, with locking and unlocking together. */
#define AVERAGE_CORE                                                                               \
    "The average core computed for %.4f s, staged for %.4f s and locked or unlocked for %.4f s."

struct event {
    const char *name, *category; /* Yoke's own constants, which need no quoting */
    int lane;
    int64_t busy; /* nanoseconds of work, if it has pauses; otherwise 0 */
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

/* The time, or 0 if events are not wanted. */
int64_t event_clock(void);

/* The calling thread, which may be any, has done this from `since` until now. That is from
 * event_clock, and with 0 nothing is recorded. It takes only locks of the last rank. */
void event_fed(enum feeding kind, int64_t since, int64_t bytes);
