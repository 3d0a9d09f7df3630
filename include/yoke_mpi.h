/* Yoke on matrices that are distributed over MPI ranks, as ScaLAPACK lays them out.
 *
 * These take such matrices, and views of them, with the arguments that yoke.h gives:
 *
 *     Level 3                      potrf, potrs, posv, potri, lauum    trtri, trtrs
 *     getrf, getrs, gesv, getri    geqrf, orgqr, ormqr, gels           syev, syevx
 *     sygst, sygv, sygvx           and the complex twins of all those
 *
 * Any other operation fails with YOKE_NO_ROUTE. Waiting, yoke_after, yoke_keep, yoke_clear and
 * yoke_unwrap are local to each rank.
 *
 *  - W, tau and `found` are ordinary matrices. Every rank has all of each, with the same entries.
 *  - On a grid of three rows or more, LU picks the pivots of its tall panels by a tournament. So
 *    they are not partial pivoting's, and entries of L may exceed 1.
 *  - MPI must have been started with MPI_THREAD_MULTIPLE. Yoke's messages have a communicator of
 *    their own, so the program may send its own meanwhile.
 *  - Every rank of a communicator makes the same wraps and the same operations, in the same order.
 *    An operation still returns at once. Those on one communicator run one after another, and
 *    cannot be cancelled.
 *  - All of a call's matrices have the same communicator. Their grids and blocks may differ, at a
 *    cost in speed.
 *  - A failure on any rank fails every rank's future, with the same status and info. So do
 *    arguments that differ between ranks. Only a rank that refuses a call itself keeps its own
 *    reason.
 *  - MPI_Finalize waits for unfinished operations.
 *  - A rank aborts if MPI reports an error in mid-operation, or if it then lacks the few bytes for
 *    a message, since the others would wait for ever.
 */
#ifndef YOKE_MPI_H
#define YOKE_MPI_H

#include <mpi.h>
#include <yoke.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct yoke_mpi_grid yoke_mpi_grid;

/* Arranges all of the communicator's ranks in rows x cols, as BLACS does: YOKE_ROW_MAJOR is its
 * order "R", in which ranks 0 and 1 share a row. It is collective, and starts the engine. Never
 * NULL: if it fails, it does so on every rank, and gives a grid whose matrices fail every operation
 * with its message. An intercommunicator is refused. The communicator may be freed afterwards. */
yoke_mpi_grid *yoke_mpi_grid_new(MPI_Comm communicator, yoke_layout order, int rows, int cols);

/* The same for a communicator's Fortran handle. */
yoke_mpi_grid *yoke_mpi_grid_from_fortran(MPI_Fint communicator, yoke_layout order, int rows,
                                          int cols);

/* YOKE_OK, or why yoke_mpi_grid_new failed; yoke_last_message then has the message. */
yoke_status yoke_mpi_grid_status(const yoke_mpi_grid *grid);

/* Drops the handle, on this rank. Its matrices stay usable. NULL is ignored. */
void yoke_mpi_grid_release(yoke_mpi_grid *grid);

/* This rank's place, counted from 0; -1 if the grid has failed. */
int yoke_mpi_grid_row(const yoke_mpi_grid *grid);
int yoke_mpi_grid_col(const yoke_mpi_grid *grid);

/* How many of m rows this rank has, in a block-cyclic layout with blocks of mb that starts at grid
 * row rsrc; and likewise for columns. These are ScaLAPACK's numroc. 0 for bad arguments. */
int64_t yoke_mpi_local_rows(const yoke_mpi_grid *grid, int64_t m, int64_t mb, int rsrc);
int64_t yoke_mpi_local_cols(const yoke_mpi_grid *grid, int64_t n, int64_t nb, int csrc);

/* Names an m x n matrix whose mb x nb blocks are block-cyclic on the grid, the first on the rank at
 * (rsrc, csrc). `data` has this rank's blocks, column-major with the leading dimension lld, in host
 * memory; it may be NULL if there are none. Nothing is copied or sent. Otherwise it is like
 * yoke_wrap, and yoke_rows, yoke_cols and yoke_view refer to the whole matrix.
 *
 * Small blocks are regrouped into tiles of up to the setting `tile`, as it is now. So while an
 * operation writes any part of the matrix, all of its elements may be out of place. A tile, a
 * column and lld elements take less than 2 GiB each. Integer types are refused. */
yoke_matrix *yoke_mpi_wrap(const yoke_mpi_grid *grid, yoke_type type, int64_t m, int64_t n,
                           int64_t mb, int64_t nb, int rsrc, int csrc, void *data, int64_t lld);

/* The same from ScaLAPACK's descriptor of nine integers, whose context is not looked at. */
yoke_matrix *yoke_mpi_wrap_descriptor(const yoke_mpi_grid *grid, yoke_type type, void *data,
                                      const int *descriptor);

/* Names ScaLAPACK's ipiv for A, in YOKE_I32 or YOKE_I64: each rank has an entry for each of its
 * rows of the whole matrix. If A is a view, the pivots count from its first row, where ScaLAPACK's
 * count from the whole matrix's. */
yoke_matrix *yoke_mpi_wrap_pivots(const yoke_matrix *A, yoke_type type, void *ipiv);

/* Like yoke_invalid_matrix, in place of a wrap on this rank: its operations fail on every rank. */
yoke_matrix *yoke_mpi_invalid_matrix(const yoke_mpi_grid *grid, const char *reason);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
