/* The engine's communicators, from the first grid until MPI_Finalize. */
#pragma once

#include "runtime/matrix/communicator.h"

#include <mpi.h>

/* Starts the engine and StarPU-MPI, once. NULL, or why that failed. */
const char *communicators_start(void);

/* Collective: takes a reference to the engine's communicator for the program's. NULL on every rank
 * if any has no memory. */
struct communicator *communicators_take(MPI_Comm ranks);
