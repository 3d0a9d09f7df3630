/* ScaLAPACK, loaded when it is wanted, so that nothing needs it to build. */
#pragma once

#include <yoke_mpi.h>

/* Its routines take only pointers, and this calls any of them. */
typedef void scalapack_routine();

/* A BLACS context on MPI_COMM_WORLD, collectively. False if ScaLAPACK is not installed. */
bool scalapack_open_grid(yoke_layout order, int rows, int cols, int *context);
void scalapack_close_grid(int context);

/* Before that, so that the drop-in sees the grid. False if it cannot be loaded. */
bool scalapack_open_dropin(const char *path);

/* Such as pdgemm_, for "gemm". Only once a grid is open. */
scalapack_routine *scalapack_find(yoke_type type, const char *name);
scalapack_routine *scalapack_find_in_dropin(yoke_type type, const char *name);
