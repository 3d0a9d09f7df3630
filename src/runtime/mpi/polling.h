/* Keeps StarPU-MPI's thread from taking a core while it waits for messages. */
#pragma once

#include <stdint.h>

void polling_install(void);

/* How long to rest when nothing has happened for that long, in nanoseconds. */
int64_t polling_pause_after(int64_t quiet);

/* A message has been posted or has ended, so more is likely to follow. */
void polling_note_activity(void);
