/* Fills and checks the distributed problems. Entries are a function of their place, so no rank
 * needs another's. */
#include "problem.h"

#include "cli/bench/entries.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE, MIDDLE, EXPECTED, FOUND, VECTORS };

/* Which entries of a matrix count. */
enum form { WHOLE, TRANSPOSED, ORIGINAL, LOWER, LOWER_TRANSPOSED, UNIT_LOWER, UPPER };

static int64_t global_row(const struct problem *p, int64_t i)
{
    return (i / p->block * p->grid_rows + yoke_mpi_grid_row(p->grid)) * p->block + i % p->block;
}

static int64_t global_col(const struct problem *p, int64_t j)
{
    return (j / p->block * p->grid_cols + yoke_mpi_grid_col(p->grid)) * p->block + j % p->block;
}

bool problem_allocate(struct problem *p)
{
    p->rows = yoke_mpi_local_rows(p->grid, p->n, p->block, 0);
    p->cols = yoke_mpi_local_cols(p->grid, p->n, p->block, 0);
    p->ld = p->rows ? p->rows : 1;
    p->count = p->task == PRODUCT || p->task == PENCIL ? 3 : p->task == EIGENPAIRS ? 2 : 1;
    p->wanted = p->task == PENCIL ? (p->n + 4) / 5 : p->n;
    p->values = calloc(p->n, sizeof(double));
    p->pivots = calloc(p->rows + p->block, sizeof(int));
    p->vectors = calloc(p->n, VECTORS * sizeof(double));
    int has_all = p->pivots && p->vectors && p->values;
    for (int i = 0; i < p->count; i++)
        has_all &= (p->matrices[i] = calloc(p->ld * p->cols + 1, sizeof(double))) != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &has_all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return has_all;
}

void problem_free(struct problem *p)
{
    for (int i = 0; i < p->count; i++)
        free(p->matrices[i]);
    free(p->pivots);
    free(p->vectors);
    free(p->values);
}

/* LU's matrix is plain noise, so that nearly every row is swapped with a distant one. */
static double entry(const struct problem *p, int which, int64_t i, int64_t j)
{
    const bool is_symmetric = p->task != PRODUCT && p->task != LU;
    if (i == j && (p->task == CHOLESKY || (p->task == PENCIL && which == 1)))
        return ceil(sqrt(p->n)) + 1;
    return creal(is_symmetric && i < j ? noise(false, which, j, i) : noise(false, which, i, j));
}

void problem_fill(const struct problem *p)
{
    memset(p->values, 0, p->n * sizeof *p->values);
    for (int which = 0; which < p->count; which++)
        for (int64_t j = 0; j < p->cols; j++)
            for (int64_t i = 0, col = global_col(p, j); i < p->rows; i++)
                p->matrices[which][i + j * p->ld] = entry(p, which, global_row(p, i), col);
}

static double *vector(const struct problem *p, int which)
{
    return p->vectors + (int64_t)which * p->n;
}

static void multiply(const struct problem *p, int which, enum form form, int from, int to)
{
    const double *x = vector(p, from);
    double *y = memset(vector(p, to), 0, p->n * sizeof *y);
    for (int64_t j = 0; j < p->cols; j++)
        for (int64_t i = 0, col = global_col(p, j); i < p->rows; i++) {
            int64_t row = global_row(p, i);
            double value = form == ORIGINAL                   ? entry(p, which, row, col)
                           : form == UNIT_LOWER && row == col ? 1
                                                              : p->matrices[which][i + j * p->ld];
            if (form == UPPER ? row > col : form >= LOWER && row < col)
                continue;
            if (form == LOWER_TRANSPOSED || form == TRANSPOSED)
                y[col] += value * x[row];
            else
                y[row] += value * x[col];
        }
    MPI_Allreduce(MPI_IN_PLACE, y, p->n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void swap_expected(const struct problem *p)
{
    double *pivots = memset(vector(p, MIDDLE), 0, p->n * sizeof *pivots), *y = vector(p, EXPECTED);
    for (int64_t i = 0; i < p->rows; i++)
        pivots[global_row(p, i)] = p->pivots[i];
    MPI_Allreduce(MPI_IN_PLACE, pivots, p->n, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < p->n; i++) {
        int other = pivots[i] >= 1 && pivots[i] <= p->n ? (int)pivots[i] - 1 : i;
        double held = y[i];
        y[i] = y[other];
        y[other] = held;
    }
}

static double distance(const struct problem *p, int found, int expected, int count)
{
    double error = 0, size = 0;
    for (int i = 0; i < count; i++) {
        error += pow(vector(p, found)[i] - vector(p, expected)[i], 2);
        size += pow(vector(p, expected)[i], 2);
    }
    return sqrt(error / size) / (p->n * DBL_EPSILON);
}

static void multiply_by_b_z(const struct problem *p, int from, int to)
{
    multiply(p, p->count - 1, WHOLE, from, p->task == PENCIL ? MIDDLE : to);
    if (p->task == PENCIL)
        multiply(p, 1, ORIGINAL, MIDDLE, to);
}

/* Z^T B Z = I, and A Z = B Z W. */
static double residual_of_pairs(const struct problem *p)
{
    double *probe = vector(p, PROBE);
    memset(probe + p->wanted, 0, (p->n - p->wanted) * sizeof *probe);
    multiply_by_b_z(p, PROBE, EXPECTED);
    multiply(p, p->count - 1, TRANSPOSED, EXPECTED, FOUND);
    const double of_angles = distance(p, FOUND, PROBE, p->wanted);
    multiply(p, p->count - 1, WHOLE, PROBE, MIDDLE);
    multiply(p, 0, ORIGINAL, MIDDLE, EXPECTED);
    for (int i = 0; i < p->wanted; i++)
        probe[i] *= p->values[i];
    multiply_by_b_z(p, PROBE, FOUND);
    return of_angles + distance(p, FOUND, EXPECTED, p->n);
}

double problem_residual(const struct problem *p)
{
    for (int i = 0; i < p->n; i++)
        vector(p, PROBE)[i] = creal(noise(false, p->count, i, 0));
    if (p->task >= EIGENPAIRS)
        return residual_of_pairs(p);
    if (p->task == PRODUCT) {
        multiply(p, 1, ORIGINAL, PROBE, MIDDLE);
        multiply(p, 0, ORIGINAL, MIDDLE, EXPECTED);
        multiply(p, 2, WHOLE, PROBE, FOUND);
    } else {
        multiply(p, 0, ORIGINAL, PROBE, EXPECTED);
        multiply(p, 0, p->task == LU ? UPPER : LOWER_TRANSPOSED, PROBE, MIDDLE);
        multiply(p, 0, p->task == LU ? UNIT_LOWER : LOWER, MIDDLE, FOUND);
    }
    if (p->task == LU)
        swap_expected(p);
    return distance(p, FOUND, EXPECTED, p->n);
}
