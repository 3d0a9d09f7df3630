/* Keeps StarPU-MPI's thread from taking a core while it waits for messages. */
#ifndef YOKE_POLLING_H
#define YOKE_POLLING_H

void polling_install(void);

/* A message has been posted or has ended, so more is likely to follow. */
void polling_note_activity(void);

#endif
