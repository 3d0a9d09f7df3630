/* The costs of operations on batches. */
#ifndef YOKE_BATCH_COST_H
#define YOKE_BATCH_COST_H

#include "cost.h"

/* What some of a batch's items take. */
struct chunk_cost {
    double flops, bytes;
    double core_seconds, longest_item; /* on one core */
    double gpu_seconds;                /* for the kernels */
    double bytes_down;
};

struct chunk_cost cost_of_chunk(const struct request *request, struct span items);

/* Of the rate that all the threads reach together. */
double cost_share_of_staging(int threads);

struct estimate cost_of_batch(const struct operation *op);

#endif
