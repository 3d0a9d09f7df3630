/* libyoke_mpi: grids of ranks, and the wraps that take them. */
#include <yoke_mpi.h>

#include "communicators.h"
#include "distributed.h"
#include "routines/scalapack_call.h"
#include "runtime/base/failure.h"

#include <stdio.h>
#include <stdlib.h>

struct yoke_mpi_grid {
    struct distribution layout; /* with no matrix yet, and no communicator if it has failed */
    yoke_status status;
    char reason[REASON_BYTES];
};

static yoke_mpi_grid without_memory = {.status = YOKE_OUT_OF_MEMORY,
                                       .reason = "there is not enough host memory"};

/* The first refusal stands. */
PRINTF_LIKE(4, 5)
static void require(yoke_mpi_grid *grid, bool holds, yoke_status status, const char *format, ...)
{
    if (holds || grid->status != YOKE_OK)
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(grid->reason, sizeof grid->reason, format, values);
    va_end(values);
    grid->status = status;
}

/* Failures that cannot be reported to the other ranks. */
static void check_communicator(yoke_mpi_grid *grid, MPI_Comm ranks)
{
    int started = 0, ended = 0, is_inter = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    require(grid, started && !ended, YOKE_INVALID_ARGUMENT,
            ended ? "MPI has been finalized"
                  : "MPI has not been started; call MPI_Init_thread first");
    require(grid, ranks != MPI_COMM_NULL, YOKE_INVALID_ARGUMENT,
            "the communicator is MPI_COMM_NULL");
    if (grid->status == YOKE_OK)
        MPI_Comm_test_inter(ranks, &is_inter);
    require(grid, !is_inter, YOKE_INVALID_ARGUMENT, "the communicator is an intercommunicator");
}

static void check_this_rank(yoke_mpi_grid *grid, MPI_Comm ranks, yoke_layout order, int rows,
                            int cols)
{
    int level, size;
    MPI_Query_thread(&level);
    MPI_Comm_size(ranks, &size);
    require(
        grid, level == MPI_THREAD_MULTIPLE, YOKE_INVALID_ARGUMENT,
        "MPI's thread level is %s, but must be MPI_THREAD_MULTIPLE; ask MPI_Init_thread for that",
        level == MPI_THREAD_SINGLE     ? "MPI_THREAD_SINGLE"
        : level == MPI_THREAD_FUNNELED ? "MPI_THREAD_FUNNELED"
                                       : "MPI_THREAD_SERIALIZED");
    require(grid, order == YOKE_ROW_MAJOR || order == YOKE_COL_MAJOR, YOKE_INVALID_ARGUMENT,
            "order is %d, but must be YOKE_ROW_MAJOR or YOKE_COL_MAJOR", (int)order);
    require(grid, rows > 0 && (int64_t)rows * cols == size, YOKE_INVALID_ARGUMENT,
            "the grid is %d x %d, but the communicator has %d ranks", rows, cols, size);
    const char *why_not_started = grid->status == YOKE_OK ? communicators_start() : NULL;
    require(grid, !why_not_started, YOKE_SYSTEM_ERROR, "the engine could not start: %s",
            why_not_started ? why_not_started : "");
}

/* Every rank takes the first failure that any has. */
static bool agree(yoke_mpi_grid *grid, MPI_Comm ranks)
{
    int rank, size, first;
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_size(ranks, &size);
    MPI_Allreduce(grid->status == YOKE_OK ? &size : &rank, &first, 1, MPI_INT, MPI_MIN, ranks);
    if (first == size)
        return true;
    yoke_mpi_grid failed = *grid;
    MPI_Bcast(&failed, sizeof failed, MPI_BYTE, first, ranks);
    grid->status = grid->status == failed.status ? grid->status : YOKE_OK;
    require(grid, false, failed.status, "on rank %d, %s", first, failed.reason);
    return false;
}

static void check_alike(yoke_mpi_grid *grid, MPI_Comm ranks, yoke_layout order, int rows)
{
    int extremes[] = {rows, -rows, (int)order, -(int)order};
    MPI_Allreduce(MPI_IN_PLACE, extremes, COUNT_OF(extremes), MPI_INT, MPI_MAX, ranks);
    require(grid, extremes[0] == -extremes[1] && extremes[2] == -extremes[3], YOKE_INVALID_ARGUMENT,
            "the grid's shape or order differs between ranks");
}

static void arrange(yoke_mpi_grid *grid, MPI_Comm ranks, yoke_layout order, int rows, int cols)
{
    check_this_rank(grid, ranks, order, rows, cols);
    if (!agree(grid, ranks))
        return;
    check_alike(grid, ranks, order, rows);
    if (grid->status == YOKE_OK)
        grid->layout = (struct distribution){
            communicators_take(ranks),
            .rows = {.lines = rows, .rank_step = order == YOKE_ROW_MAJOR ? cols : 1},
            .cols = {.lines = cols, .rank_step = order == YOKE_ROW_MAJOR ? 1 : rows}};
    require(grid, grid->layout.communicator, without_memory.status, "%s", without_memory.reason);
}

yoke_mpi_grid *yoke_mpi_grid_new(MPI_Comm communicator, yoke_layout order, int rows, int cols)
{
    yoke_mpi_grid *grid = malloc(sizeof *grid), made = {0};
    check_communicator(&made, communicator);
    if (made.status == YOKE_OK) {
        made = grid ? made : without_memory;
        arrange(&made, communicator, order, rows, cols);
    }
    if (grid)
        *grid = made;
    yoke_mpi_grid_status(&made);
    return grid ? grid : &without_memory;
}

yoke_mpi_grid *yoke_mpi_grid_from_fortran(MPI_Fint communicator, yoke_layout order, int rows,
                                          int cols)
{
    yoke_mpi_grid trial = {0};
    check_communicator(&trial, MPI_COMM_SELF); /* without MPI, converting would end the process */
    return yoke_mpi_grid_new(trial.status == YOKE_OK ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL,
                             order, rows, cols);
}

yoke_status yoke_mpi_grid_status(const yoke_mpi_grid *grid)
{
    if (!grid)
        return yoke_private_report(YOKE_INVALID_ARGUMENT, __func__, "the grid is NULL");
    return grid->status == YOKE_OK
               ? YOKE_OK
               : yoke_private_report(grid->status, "yoke_mpi_grid_new", grid->reason);
}

void yoke_mpi_grid_release(yoke_mpi_grid *grid)
{
    if (grid && grid->layout.communicator)
        grid->layout.communicator->users--;
    if (grid != &without_memory)
        free(grid);
}

static bool is_good(const yoke_mpi_grid *grid)
{
    return grid && grid->layout.communicator;
}

int yoke_mpi_grid_row(const yoke_mpi_grid *grid)
{
    return is_good(grid) ? line_of_rank(&grid->layout.rows, grid->layout.communicator->rank) : -1;
}

int yoke_mpi_grid_col(const yoke_mpi_grid *grid)
{
    return is_good(grid) ? line_of_rank(&grid->layout.cols, grid->layout.communicator->rank) : -1;
}

static struct axis cyclic_axis(struct axis lines, int64_t length, int64_t block, int first)
{
    return (struct axis){length, block, lines.lines, lines.rank_step, .first = first};
}

static int64_t count_held(const yoke_mpi_grid *grid, struct axis axis)
{
    bool is_sound =
        axis.length >= 0 && axis.block > 0 && axis.first >= 0 && axis.first < axis.lines;
    return is_sound ? held_before(&axis, grid->layout.communicator->rank, axis.length) : 0;
}

int64_t yoke_mpi_local_rows(const yoke_mpi_grid *grid, int64_t m, int64_t mb, int rsrc)
{
    return is_good(grid) ? count_held(grid, cyclic_axis(grid->layout.rows, m, mb, rsrc)) : 0;
}

int64_t yoke_mpi_local_cols(const yoke_mpi_grid *grid, int64_t n, int64_t nb, int csrc)
{
    return is_good(grid) ? count_held(grid, cyclic_axis(grid->layout.cols, n, nb, csrc)) : 0;
}

/* A failed wrap on a good grid still takes part in operations, to fail them on every rank. */
static yoke_matrix *refuse(const char *function, const yoke_mpi_grid *grid, const char *complaint)
{
    char reason[2 * REASON_BYTES];
    bool has_failed = grid && !is_good(grid);
    if (has_failed)
        snprintf(reason, sizeof reason, "yoke_mpi_grid_new failed: %s", grid->reason);
    return yoke_private_wrap_share(function, has_failed ? grid->status : YOKE_INVALID_ARGUMENT,
                                   has_failed ? reason : complaint, YOKE_F64,
                                   grid ? grid->layout : (struct distribution){0}, NULL, 0);
}

static yoke_matrix *wrap(const char *function, const yoke_mpi_grid *grid, yoke_type type, int64_t m,
                         int64_t n, int64_t mb, int64_t nb, int rsrc, int csrc, void *data,
                         int64_t lld)
{
    if (!is_good(grid))
        return refuse(function, grid, "the grid is NULL");
    struct distribution layout = {grid->layout.communicator,
                                  .rows = cyclic_axis(grid->layout.rows, m, mb, rsrc),
                                  .cols = cyclic_axis(grid->layout.cols, n, nb, csrc)};
    return yoke_private_wrap_share(function, YOKE_OK, NULL, type, layout, data, lld);
}

yoke_matrix *yoke_mpi_wrap(const yoke_mpi_grid *grid, yoke_type type, int64_t m, int64_t n,
                           int64_t mb, int64_t nb, int rsrc, int csrc, void *data, int64_t lld)
{
    return wrap(__func__, grid, type, m, n, mb, nb, rsrc, csrc, data, lld);
}

yoke_matrix *yoke_mpi_wrap_descriptor(const yoke_mpi_grid *grid, yoke_type type, void *data,
                                      const int *descriptor)
{
    enum { DENSE_KIND = 1 };
    const int *d = descriptor;
    if (!d || d[KIND] != DENSE_KIND)
        return refuse(__func__, grid,
                      d ? "the descriptor's first entry is not 1, a dense matrix's"
                        : "the descriptor is NULL");
    return wrap(__func__, grid, type, d[M], d[N], d[MB], d[NB], d[RSRC], d[CSRC], data, d[LLD]);
}

yoke_matrix *yoke_mpi_wrap_pivots(const yoke_matrix *A, yoke_type type, void *ipiv)
{
    return yoke_private_wrap_pivots(A, type, ipiv, INT64_MAX, "");
}

yoke_matrix *yoke_mpi_invalid_matrix(const yoke_mpi_grid *grid, const char *reason)
{
    return refuse("its constructor", grid, reason ? reason : "");
}
