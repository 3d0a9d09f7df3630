/* The timeline in Chrome's trace format. */
#ifndef YOKE_TRACE_H
#define YOKE_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* A lane is a row of the timeline: the first of its kind, plus a worker's or direction's number. */
enum { COPY_LANES = 0, STREAM_LANES = 2, CORE_LANES = 200, LANE_LIMIT = 1024 };

/* The strings are Yoke's own constants, and need no escaping. */
struct trace_event {
    const char *name, *category;
    int lane;
    uint64_t operation;
    double flops, bytes;
};

/* Completes the current file, if any, and starts another unless the path is "". If that cannot be
 * opened, nothing changes and errno says why. */
bool trace_to(const char *path);

bool trace_is_on(void);

/* Times are from nanoseconds_now. */
void trace_add(const struct trace_event *event, int64_t start, int64_t end);

/* In the child of a fork: the file is the parent's. */
void trace_forget(void);

#endif
