/* The choice between the two-stage solvers and one task that calls a library, and what each needs.
 */
#pragma once

#include "runtime/operation/operation.h"

/* Beyond these orders, LAPACK's workspace has more than 2^31 entries. */
enum { MOST_FOR_LIBRARY_EIGENVALUES = 32000, MOST_FOR_LIBRARY_SVD = 20000 };

static inline double order_of(const struct request *request)
{
    const bool is_share = request->communicator && request->critical_path == EIGENVALUES;
    return (double)shorter_side(is_share ? request->arguments.c : request->operands[0].view);
}

/* On that side. Its plan has its devices and its spare bytes. */
bool takes_two_stages(const struct operation *op, enum processor where);

/* The two stages' scratch matrices, in bytes. */
double two_stage_scratch(const struct request *request, enum route route);

/* Of a square of its order. */
double bytes_of_square(const struct request *request);

/* Whether its one GPU could hold such a square in a single tile, beside that many bytes. */
bool has_room_for_one_tile(const struct operation *op, double bytes);

/* The chase and the merges, where a GPU leaves those to the cores. */
double two_stage_seconds_on_cores(const struct request *request);

/* The columns of each matrix of vectors, or 0. */
int64_t vectors_wanted(const struct request *request);
