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
