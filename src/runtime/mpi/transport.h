/* Communicators for the engine, on StarPU-MPI. */
#pragma once

#include "runtime/matrix/communicator.h"

#include <mpi.h>

/* Once the engine has started. NULL, or why it failed. */
const char *transport_start(void);

/* In MPI_Finalize, with no message left. */
void transport_stop(void);

/* Collective: for those ranks, on a duplicate. NULL without memory. */
struct communicator *transport_open(MPI_Comm ranks);

/* Whether it has the same ranks, in the same order. */
bool transport_serves(const struct communicator *communicator, MPI_Comm ranks);

/* Keeps StarPU-MPI's thread from taking a core while it waits for messages. */
void polling_install(void);

/* How long to rest when nothing has happened for that long, in nanoseconds. */
int64_t polling_pause_after(int64_t quiet);

/* A message has been posted or has ended, so more is likely to follow. */
void polling_note_activity(void);
