/* Tasks and copies that have ended, on their way to the trace and the profile. */
#ifndef YOKE_EVENT_H
#define YOKE_EVENT_H

#include "label.h"

#include <stdbool.h>
#include <stdint.h>

/* A lane is a row of the timeline: the first of its kind, plus a worker's or direction's number. */
enum { COPY_LANES = 0, STREAM_LANES = 2, CORE_LANES = 200, LANE_LIMIT = 1024 };

struct event {
    const char *name, *category; /* Yoke's own constants, which need no quoting */
    int lane;
    int further_cores; /* that its own threads took */
    uint64_t operation;
    int row, col; /* of the first tile that a task writes, in the order of memory */
    double flops, bytes;
    struct label region;
};

/* Nothing is timed otherwise. */
bool events_are_wanted(void);

/* Times are from nanoseconds_now. */
void event_ended(const struct event *event, int64_t start, int64_t end);

#endif
