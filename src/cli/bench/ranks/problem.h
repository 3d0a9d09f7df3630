/* The benchmark's distributed problems, in FP64: making them, and checking their results. */
#pragma once

#include <yoke_mpi.h>

/* The last finds the lowest fifth. */
enum task { PRODUCT, CHOLESKY, LU, EIGENPAIRS, PENCIL };

struct problem {
    enum task task;
    const yoke_mpi_grid *grid;
    int grid_rows, grid_cols, n, block;

    int64_t rows, cols, ld; /* of this rank's arrays */
    int count;              /* of matrices. The last is the result. */
    double *matrices[3];
    int *pivots;
    double *vectors; /* for the check */
    double *values;  /* eigenvalues, of which `wanted` are */
    int wanted;
};

/* All of these are collective. The first is false on every rank if any lacks the memory. */
bool problem_allocate(struct problem *problem);
void problem_free(struct problem *problem);

void problem_fill(const struct problem *problem);

/* How far the result, applied to a vector, is from what the inputs give: in roundings for each
 * term. */
double problem_residual(const struct problem *problem);
