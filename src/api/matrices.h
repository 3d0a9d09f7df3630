/* What the constructors share. */
#ifndef YOKE_MATRICES_H
#define YOKE_MATRICES_H

#include "call.h"

/* The matrix for a description, which it takes the list of; or if there is a refusal, for that. */
yoke_matrix *matrix_wrapped(struct request *call, struct storage *description, bool by_rows);

/* Checks and describes a column-major matrix. */
struct storage matrix_described(struct request *call, yoke_type type, int64_t m, int64_t n,
                                void *data, int64_t ld);

/* For a new handle, even one that has failed: its operations are collective. */
yoke_matrix *matrix_on_ranks(yoke_matrix *matrix, struct communicator *communicator);

/* Like matrix_wrapped, for zeros of Yoke's own. */
yoke_matrix *matrix_of_zeros(struct request *call, yoke_type type, int64_t m, int64_t n,
                             int64_t count);

#endif
