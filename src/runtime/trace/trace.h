/* The timeline in Chrome's trace format. */
#pragma once

#include "event.h"

/* Completes the current file, if any, and starts another unless the path is "". If that cannot be
 * opened, nothing changes and errno says why. */
bool trace_to(const char *path);

bool trace_is_on(void);

void trace_add(const struct event *event, int64_t start, int64_t end);

/* From when it was posted until it ended. Mostly that is waiting, so the profile has none of it. */
void trace_add_message(const struct event *event, int peer, int64_t start, int64_t end);

/* A stretch of time that is on no lane. `kind` is a constant, and `operation` may be 0. */
void trace_add_label(const char *kind, const struct label *label, uint64_t operation, int64_t start,
                     int64_t end);
