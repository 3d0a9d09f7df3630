/* Operations on distributed matrices. Every rank runs the whole algorithm on proxies. Each task
 * runs on the rank that owns its output, and its inputs are sent there. */
#pragma once

#include "runtime/operation/operation.h"

/* Runs the request's across_ranks, with an agreement before and after. */
algorithm collectively;

/* For MPI_Finalize: fails the other ranks' operations until all of them finalize too. */
algorithm take_leave;

/* agreement.c brings all ranks to the same outcome. Its functions are collective. */

/* Before any data is touched: true if no rank has failed, and all have made the same call. */
bool agree_to_begin(struct operation *op);

/* Waits for the tasks and copies so far. True if no rank has a failure or a pending error. Once
 * the algorithm has begun, running out of memory no longer leaves the operands intact. */
bool agree_so_far(struct operation *op, bool has_begun);

/* Matches agree_to_begin from within MPI_Finalize. True if every rank is finalizing. */
bool agree_to_leave(struct communicator *communicator);
