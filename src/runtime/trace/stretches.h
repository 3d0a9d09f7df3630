/* Joins a core's pieces of staging or locking into one event of the trace. */
#pragma once

#include "event.h"

void stretches_add(int core, enum feeding kind, int64_t start, int64_t end, int64_t bytes);

/* Writes those that are still open. */
void stretches_end(void);
