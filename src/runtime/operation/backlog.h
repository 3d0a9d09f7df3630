/* The count of unfinished operations, whose limit bounds their memory. All under order_lock. */
#pragma once

#include "runtime/base/failure.h"

/* Past this, callers wait. Tests may set it; 0 stands for the default. */
extern int64_t most_dropped_bytes;

/* Waits until the backlog is below its limit, and returns NULL. If it never will be, the call's
 * refusal. */
struct failure *backlog_wait_for_room(const char *function);

/* Counts one more. Refused calls and calls from tasks do not wait, so they have a higher limit. */
struct failure *backlog_add(const char *function);

long backlog_length(void);
void backlog_note_begun(void);
void backlog_note_finished(void);

/* After every operation has advanced as far as it can. */
void backlog_note_rest(void);

void backlog_wait_until_empty(int64_t deadline);
