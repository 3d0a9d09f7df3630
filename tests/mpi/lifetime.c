/* How a job begins and ends: lifetime SCENE, on two ranks. Each prints what it was told. */
#include "runtime/base/old_glibc.h"

#include <yoke_mpi.h>

#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum { ORDER = 200 };

static double entries[ORDER * ORDER];

static yoke_matrix *four_times_identity(const yoke_mpi_grid *grid)
{
    for (int j = 0; j < yoke_mpi_local_cols(grid, ORDER, ORDER / 2, 0); j++)
        entries[yoke_mpi_grid_col(grid) * ORDER / 2 + j + j * ORDER] = 4;
    return yoke_mpi_wrap(grid, YOKE_F64, ORDER, ORDER, 10, ORDER / 2, 0, 0, entries, ORDER);
}

static void tell(yoke_future *future)
{
    printf("status %d: %s\n", yoke_wait(future), yoke_message(future));
    yoke_release(future);
}

static void repeat_product(const yoke_mpi_grid *grid)
{
    enum { SIDE = 64, SETTLING = 30, ROUNDS = 200 };
    static double zeros[2][SIDE * SIDE];
    yoke_set("tile", "1");
    yoke_matrix *A = yoke_mpi_wrap(grid, YOKE_F64, SIDE, SIDE, 8, 8, 0, 0, zeros[0], SIDE);
    yoke_matrix *C = yoke_mpi_wrap(grid, YOKE_F64, SIDE, SIDE, 8, 8, 0, 0, zeros[1], SIDE);
    double before = 0;
    for (int round = 0; round < ROUNDS; round++) {
        before = round == SETTLING ? (double)mallinfo2().uordblks : before;
        yoke_future *done = yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A, A, 0, C);
        yoke_wait(done);
        yoke_release(done);
    }
    printf("the heap %s\n", (double)mallinfo2().uordblks - before < 8e5 ? "is flat" : "grows");
    yoke_unwrap(A);
    yoke_unwrap(C);
}

/* Rank 1 has none of it, and its device cannot hold the one tile. */
static void multiply_foreign_tile(const yoke_mpi_grid *grid)
{
    static double zeros[ORDER * ORDER], results[ORDER];
    yoke_matrix *A = yoke_mpi_wrap(grid, YOKE_F64, ORDER, ORDER, ORDER, ORDER, 0, 0, zeros, ORDER);
    yoke_matrix *C = yoke_mpi_wrap(grid, YOKE_F64, ORDER, 1, ORDER, 1, 0, 1, results, ORDER);
    yoke_matrix *column = yoke_view(A, 0, 0, ORDER, 1);
    tell(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A, column, 0, C));
    yoke_unwrap(column);
    yoke_unwrap(A);
    yoke_unwrap(C);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    int level, rank = 0;
    if (strcmp(scene, "unstarted") != 0) {
        MPI_Init_thread(&argc, &argv,
                        strcmp(scene, "funneled") == 0 ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE,
                        &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    yoke_mpi_grid *grid = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 1, 2);
    yoke_matrix *A = four_times_identity(grid);
    yoke_future *factored = yoke_potrf(YOKE_LOWER, A);
    if (strcmp(scene, "unwaited") != 0)
        tell(factored);
    for (int i = 0; i < 2 && strcmp(scene, "one-more") == 0 && rank == 1; i++) {
        yoke_clear(A);
        tell(yoke_potrf(YOKE_LOWER, A));
    }
    if (strcmp(scene, "foreign") == 0)
        multiply_foreign_tile(grid);
    if (strcmp(scene, "long") == 0)
        repeat_product(grid);
    if (strcmp(scene, "exit") == 0 && rank == 1) {
        yoke_release(yoke_potrf(YOKE_LOWER, A));
        return 7;
    }
    if (strcmp(scene, "exit") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(scene, "unstarted") != 0)
        MPI_Finalize();
    if (strcmp(scene, "unwaited") == 0)
        printf("ready %d, first entry %g\n", yoke_test(factored), entries[rank * ORDER / 2]);
    if (strcmp(scene, "finalized") == 0)
        tell(yoke_potrf(YOKE_LOWER, A));
    yoke_unwrap(A);
    yoke_mpi_grid_release(grid);
    return 0;
}
