/* Runs the tests on one grid, under mpirun: suite ROWS r|c [WORD [SEED]]. With a word, only the
 * tests that have it in their name are run. With a seed, sizes, layouts and tiles are at random. */
#include "support.h"

#include "cli/bench/ranks/scalapack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int passed, failed, skipped;

static void run_tests(const struct test *tests, const char *word, bool has_scalapack)
{
    for (const struct test *test = tests; test->name; test++) {
        if (!strstr(test->name, word))
            continue;
        if (world.size < test->ranks_needed || (test->needs_scalapack && !has_scalapack)) {
            skipped++;
            continue;
        }
        snprintf(world.case_name, sizeof world.case_name, "%s", test->name);
        world.failed = false;
        static const char *const tiles[] = {"1",  "17", "6",
                                            "11", "24", "40"}; /* 1 leaves the blocks */
        for (world.pass = 0; world.pass < 2; world.pass++) {
            yoke_set("tile",
                     tiles[world.seed ? rand_r(&world.seed) % COUNT_OF(tiles) : world.pass]);
            test->run();
        }
        MPI_Allreduce(MPI_IN_PLACE, &world.failed, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
        *(world.failed ? &failed : &passed) += 1;
        if (world.failed && world.rank == 0)
            printf("FAILED: %s\n", test->name);
    }
}

int main(int argc, char **argv)
{
    int level;
    setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    world.rows = argc > 1 ? (int)larger(1, strtol(argv[1], NULL, 10)) : 1;
    world.cols = world.size / world.rows;
    world.order = argc > 2 && *argv[2] == 'c' ? YOKE_COL_MAJOR : YOKE_ROW_MAJOR;
    world.seed = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    world.grid = yoke_mpi_grid_new(MPI_COMM_WORLD, world.order, world.rows, world.cols);
    if (yoke_mpi_grid_status(world.grid) != YOKE_OK) {
        puts(yoke_last_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    bool has_scalapack = scalapack_open_grid(world.order, world.rows, world.cols, &world.context);
    run_tests(number_tests, argc > 3 ? argv[3] : "", has_scalapack);
    run_tests(serial_tests, argc > 3 ? argv[3] : "", has_scalapack);
    run_tests(failure_tests, argc > 3 ? argv[3] : "", has_scalapack);
    if (has_scalapack)
        scalapack_close_grid(world.context);
    yoke_mpi_grid_release(world.grid);
    MPI_Finalize();
    if (world.rank == 0)
        printf("%.0f tasks on a GPU\n%d passed, %d failed, %d skipped\n", yoke_counter("gpu_tasks"),
               passed, failed, skipped);
    return failed > 0;
}
