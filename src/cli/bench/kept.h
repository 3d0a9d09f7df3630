/* The jobs of many products with one kept matrix: each result is the next one's input, as in an
 * iterative solver. The first input is in B, and the last result goes to C. */
#pragma once

#include "bench.h"

enum { PRODUCTS = 100, NONZEROS_IN_A_ROW = 10 };

static inline bool is_kept(const struct job *job)
{
    return !job->count && (job->routine == GEMV || job->routine == SPMM);
}

/* The factor that keeps the results near 1. */
double kept_alpha(const struct job *job);

/* Where spmm's values lie, which are the one column of A. Made once; NULL without memory. */
struct pattern {
    int32_t *row_starts, *columns;
};
const struct pattern *kept_pattern(const struct job *job);

/* Frees what was cached for this job. */
void kept_forget(void);

runner run_kept, run_kept_resident;
