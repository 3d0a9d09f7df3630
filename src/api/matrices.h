/* What the constructors share. */
#pragma once

#include "call.h"

/* Makes the handle, and takes over the description's list of items. After a refusal the handle is
 * invalid. */
yoke_matrix *matrix_wrapped(struct request *call, struct storage *description, bool by_rows);

/* Checks and describes a column-major matrix. */
struct storage matrix_described(struct request *call, yoke_type type, int64_t m, int64_t n,
                                void *data, int64_t ld);

/* Makes a new handle's operations collective, even if it is invalid. */
yoke_matrix *matrix_on_ranks(yoke_matrix *matrix, struct communicator *communicator);

/* Like matrix_wrapped, for a matrix of zeros that Yoke allocates. */
yoke_matrix *matrix_of_zeros(struct request *call, yoke_type type, int64_t m, int64_t n,
                             int64_t count);
