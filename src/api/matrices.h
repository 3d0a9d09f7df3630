/* What the constructors share. */
#ifndef YOKE_MATRICES_H
#define YOKE_MATRICES_H

#include "call.h"

/* The matrix for a description, which it takes the list of; or if there is a refusal, for that. */
yoke_matrix *matrix_wrapped(struct request *call, struct storage *description, bool by_rows);

/* The same for zeros of Yoke's own. */
yoke_matrix *matrix_of_zeros(struct request *call, yoke_type type, int64_t m, int64_t n,
                             int64_t count);

#endif
