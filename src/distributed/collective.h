/* Operations on distributed matrices. Every rank runs the whole algorithm on proxies. Each task
 * runs on the rank that owns its output, and its inputs are sent there. */
#pragma once

#include "runtime/operation/operation.h"

/* Runs the request's across_ranks, with an agreement before and after. */
algorithm collectively;

/* For MPI_Finalize: fails the other ranks' operations until all of them finalize too. */
algorithm take_leave;
