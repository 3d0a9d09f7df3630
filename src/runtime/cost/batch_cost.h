/* The costs of operations on batches. */
#pragma once

#include "rates.h"
#include "runtime/base/geometry.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/plan.h"
#include "runtime/operation/request.h"

/* What some of a batch's items take. */
struct chunk_cost {
    double flops, bytes;
    double core_seconds, longest_item; /* on one core */
    double gpu_seconds;                /* for the kernels */
    double bytes_down;
};

struct chunk_cost cost_of_chunk(const struct request *request, struct span items);

/* The bytes that an operation's operands would have to move. */
struct moved_bytes {
    double up, down; /* to run on the GPU */
    double staged;   /* of those, for a batch */
    double home;     /* to run on the cores */
};

/* Sets the time of each route that is open to it, and the rest of the estimate. */
void cost_of_batch(const struct operation *op, struct moved_bytes copies, double seconds[ROUTES],
                   struct estimate *estimate);

bool batch_is_staged(const struct storage *storage);
