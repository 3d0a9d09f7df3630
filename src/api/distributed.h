/* What libyoke_mpi calls in libyoke. The two are built together, and no program may use these. */
#pragma once

#include "runtime/matrix/distribution.h"

#pragma GCC visibility push(default)

/* Starts the engine, and then any transport. NULL, or why that cannot be done. */
const char *yoke_private_start_for_ranks(const char *(*start_transport)(void));

/* Of this rank's share of the node's memory, or of its control group's. */
int64_t yoke_private_memory_left(void);

/* False without memory. */
bool yoke_private_open_communicator(struct communicator *communicator);

/* Waits for the operations on a list of communicators, and refuses later ones. Returns whether
 * StarPU is tracing. */
bool yoke_private_close_communicators(struct communicator *first);

/* Wraps this rank's share. The layout has no communicator if its grid is invalid. With a complaint,
 * the wrap fails for that reason. */
yoke_matrix *yoke_private_wrap_share(const char *function, yoke_status status,
                                     const char *complaint, yoke_type type,
                                     struct distribution layout, void *data, int64_t lld);

/* The Fortran module calls this too, since it knows the array's length and faults. */
yoke_matrix *yoke_private_wrap_pivots(const yoke_matrix *A, yoke_type type, void *data,
                                      int64_t length, const char *complaint);

/* Sets what yoke_last_message returns, and returns the status. */
yoke_status yoke_private_report(yoke_status status, const char *function, const char *reason);

#pragma GCC visibility pop
