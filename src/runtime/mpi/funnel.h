/* A communicator for a call that blocks, in a program whose MPI takes calls from only one thread.
 * The engine's threads queue their messages, and the caller moves them while it waits. */
#pragma once

#include "runtime/matrix/communicator.h"

#include <mpi.h>

/* Collective: the ranks of `duplicate`, which stays the caller's. NULL without memory. A new one
 * has no `tags` yet. */
struct communicator *funnel_open(MPI_Comm duplicate);

/* Moves the messages until its operations have finished. */
void funnel_serve(struct communicator *communicator);

void funnel_close(struct communicator *communicator);
