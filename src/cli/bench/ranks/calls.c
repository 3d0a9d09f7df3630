/* Each way takes the same arrays. */
#include "calls.h"

#include "options.h"
#include "scalapack.h"

#include <stdio.h>
#include <stdlib.h>

static yoke_future *submit(const struct problem *p, yoke_matrix *const m[], yoke_matrix *column)
{
    const yoke_subset lowest = {0};
    switch (p->task) {
    case PRODUCT:
        return yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, m[0], m[1], 0, m[2]);
    case CHOLESKY:
        return yoke_potrf(YOKE_LOWER, m[0]);
    case LU:
        return yoke_getrf(m[0], column);
    case EIGENPAIRS:
        return yoke_syevx(YOKE_LOWER, m[0], lowest, column, m[1], NULL);
    default:
        return yoke_sygvx(1, YOKE_NOT_FACTORED, YOKE_LOWER, m[0], m[1], lowest, column, m[2], NULL);
    }
}

static void call_yoke(const struct problem *p, bool distributes)
{
    yoke_matrix *m[3] = {0}, *column = NULL;
    for (int i = 0; i < p->count; i++) {
        const int cols = i == p->count - 1 ? p->wanted : p->n;
        m[i] = distributes ? yoke_mpi_wrap(p->grid, YOKE_F64, p->n, cols, p->block, p->block, 0, 0,
                                           p->matrices[i], p->ld)
                           : yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, p->n, cols, p->matrices[i], p->ld);
    }
    if (p->task == LU)
        column = distributes ? yoke_mpi_wrap_pivots(m[0], YOKE_I32, p->pivots)
                             : yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, p->n, 1, p->pivots, p->n);
    if (p->task >= EIGENPAIRS)
        column = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, p->wanted, 1, p->values, p->wanted);
    yoke_future *done = submit(p, m, column);
    if (yoke_wait(done) != YOKE_OK && yoke_mpi_grid_row(p->grid) + yoke_mpi_grid_col(p->grid) == 0)
        fprintf(stderr, "yoke: %s\n", yoke_message(done));
    yoke_release(done);
    yoke_unwrap(column);
    for (int i = 0; i < p->count; i++)
        yoke_unwrap(m[i]);
}

void solve_with_yoke(const struct problem *p, int context)
{
    (void)context;
    call_yoke(p, true);
}

void solve_without_mpi(const struct problem *p, int context)
{
    (void)context;
    call_yoke(p, false);
}

#define MATRIX(i) p->matrices[i], &one, &one, layout
#define LETTER (size_t)1

/* A query, and then the call. sygvx is fastest if it does not reorthogonalize. */
static void call_eigensolver(const struct problem *p, scalapack_routine *routine, const int *layout)
{
    const int one = 1, ranks = p->grid_rows * p->grid_cols;
    const double zero = 0;
    double query[3], *work = query, *gaps = calloc(ranks, sizeof *gaps);
    int *integers = calloc(p->n + 2L * ranks + 1, sizeof(int)), *iwork = integers;
    int lwork = -1, liwork = -1, found, info;
    for (int round = 0; round < 2 && work && iwork && gaps; round++) {
        if (p->task == EIGENPAIRS)
            routine("V", "L", &p->n, MATRIX(0), p->values, MATRIX(1), work, &lwork, iwork, &liwork,
                    &info, LETTER, LETTER);
        else
            routine(&one, "V", "I", "L", &p->n, MATRIX(0), MATRIX(1), &zero, &zero, &one,
                    &p->wanted, &zero, &found, &(int){0}, p->values, &zero, MATRIX(2), work, &lwork,
                    iwork, &liwork, integers, integers + p->n, gaps, &info, LETTER, LETTER, LETTER);
        if (round == 0) {
            /* pdsyevd's answer leaves out what its pdormtr wants for wide blocks. */
            lwork = (int)(*work + (double)(p->rows + p->cols + 2L * p->block) * p->block);
            liwork = *iwork;
            work = calloc(lwork, sizeof *work);
            iwork = calloc(liwork, sizeof *iwork);
        }
    }
    free(work == query ? NULL : work);
    free(iwork == integers ? NULL : iwork);
    free(integers);
    free(gaps);
}

static void call_scalapack(const struct problem *p, int context, scalapack_routine *routine)
{
    const int layout[] = {1, context, p->n, p->n, p->block, p->block, 0, 0, (int)p->ld};
    const int one = 1, *n = &p->n;
    const double alpha = 1, beta = 0;
    int info;
    if (p->task == PRODUCT)
        routine("N", "N", n, n, n, &alpha, MATRIX(0), MATRIX(1), &beta, MATRIX(2));
    else if (p->task == CHOLESKY)
        routine("L", n, MATRIX(0), &info, LETTER);
    else if (p->task == LU)
        routine(n, n, MATRIX(0), p->pivots, &info);
    else
        call_eigensolver(p, routine, layout);
}

void solve_with_dropin(const struct problem *p, int context)
{
    call_scalapack(p, context, scalapack_find_in_dropin(YOKE_F64, task_names[p->task]));
}

void solve_with_scalapack(const struct problem *p, int context)
{
    call_scalapack(p, context, scalapack_find(YOKE_F64, task_names[p->task]));
}
