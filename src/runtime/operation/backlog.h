/* The count of unfinished operations, whose limit bounds their memory. All under order_lock. */
#ifndef YOKE_BACKLOG_H
#define YOKE_BACKLOG_H

#include "runtime/base/failure.h"

/* Waits for room. NULL if there is some; else the call's refusal, as none is going to be made. */
struct failure *backlog_wait_for_room(const char *function);

/* Likewise if even a refused operation, or one from a task, would be too many. */
struct failure *backlog_add(const char *function);

long backlog_length(void);
void backlog_note_begun(void);
void backlog_note_finished(void);

/* After every operation has advanced as far as it can. */
void backlog_note_rest(void);

void backlog_wait_until_empty(int64_t deadline);

#endif
