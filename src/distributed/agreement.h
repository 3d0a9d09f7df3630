/* Brings all ranks to the same outcome. These functions are collective. */
#pragma once

#include "runtime/operation/operation.h"

/* Before any data is touched: true if no rank has failed, and all have made the same call. */
bool agree_to_begin(struct operation *op);

/* Waits for the tasks and copies so far. True if no rank has a failure or a pending error. */
bool agree_so_far(struct operation *op);

/* Matches agree_to_begin from within MPI_Finalize. True if every rank is finalizing. */
bool agree_to_leave(struct communicator *communicator);
