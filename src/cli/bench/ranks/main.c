/* yoke bench ranks. It is a program of its own, so that the yoke command needs no MPI. */
#include "calls.h"
#include "cli/bench/job.h"
#include "cli/preload.h"
#include "options.h"
#include "routines/table.h"
#include "scalapack.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct timing {
    double seconds, residual;
    double last_value; /* of the eigenvalues */
    int block;
};

struct bench {
    struct choices choices;
    int rank, context;
    double idle_bytes; /* resident, with the engine started and no matrix */
    struct timing yoke, scalapack, without_mpi; /* the best times, and the worst residuals */
};

static double over_ranks(double value, MPI_Op how)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, how, MPI_COMM_WORLD);
    return value;
}

/* The most that has been resident since the last call. */
static double take_peak_memory(void)
{
    double kibibytes = NAN;
    char line[256];
    FILE *file = fopen("/proc/self/status", "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtod(line + strlen("VmHWM:"), NULL);
    if (file)
        fclose(file);
    if ((file = fopen("/proc/self/clear_refs", "we"))) {
        fputs("5", file);
        fclose(file);
    }
    return 1024 * kibibytes;
}

static double time_once(const struct bench *bench, const struct problem *p, solver *solve,
                        struct timing *best)
{
    problem_fill(p);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    solve(p, bench->context);
    double seconds = over_ranks(MPI_Wtime() - start, MPI_MAX), residual = problem_residual(p);
    best->residual = fmax(best->residual, isnan(residual) ? INFINITY : residual);
    if (!best->block || seconds < best->seconds)
        *best = (struct timing){seconds, best->residual, p->values[p->wanted - 1], p->block};
    return seconds;
}

/* What the 2-D algorithm sends: each tile of a factor goes along its grid row or column. The
 * eigensolvers are set against a product. */
static double bound_on_bytes(const struct problem *p)
{
    return (p->grid_rows + p->grid_cols - 2.0) * p->n * p->n * sizeof(double) /
           (p->task == CHOLESKY || p->task == LU ? 2 : 1);
}

static bool time_block_size(struct bench *bench, struct problem *p)
{
    if (!problem_allocate(p)) {
        problem_free(p);
        return false;
    }
    double yoke = INFINITY, scalapack = INFINITY, peak = 0, sent = yoke_counter("sent_bytes");
    for (int i = 0; i < bench->choices.repeats; i++) {
        take_peak_memory();
        yoke = fmin(yoke,
                    time_once(bench, p,
                              bench->choices.through_dropin ? solve_with_dropin : solve_with_yoke,
                              &bench->yoke));
        peak = fmax(peak, take_peak_memory() - bench->idle_bytes);
        if (bench->choices.with_scalapack)
            scalapack =
                fmin(scalapack, time_once(bench, p, solve_with_scalapack, &bench->scalapack));
        if (p->grid_rows * p->grid_cols == 1)
            time_once(bench, p, solve_without_mpi, &bench->without_mpi);
    }
    sent = over_ranks(yoke_counter("sent_bytes") - sent, MPI_SUM) / bench->choices.repeats;
    double share = (double)(p->count * p->rows * p->cols) * sizeof(double);
    double shares = over_ranks(share > 0 ? peak / share : 0, MPI_MAX);
    char baseline[32] = "-";
    if (bench->choices.with_scalapack)
        snprintf(baseline, sizeof baseline, "%.4g", scalapack);
    if (bench->rank == 0)
        printf("%6d%10.4g%12s%10.1f%10.2f%10.2f\n", p->block, yoke, baseline, sent / 1e6,
               sent > 0 ? sent / bound_on_bytes(p) : 0, shares);
    fflush(stdout);
    problem_free(p);
    return true;
}

static void print_best(const char *name, const struct choices *choices, struct timing best)
{
    static const enum routine_id routines[] = {
        [PRODUCT] = GEMM, [CHOLESKY] = POTRF, [LU] = GETRF, [EIGENPAIRS] = SYEVX, [PENCIL] = SYGVX};
    const struct sizes sizes = {
        .m = choices->n, .n = choices->n, .k = choices->n / (choices->task == PENCIL ? 5 : 1)};
    printf("%-10s best at block %d: %.4g s, %.1f Gflop/s, residual %.2g (%s)\n", name, best.block,
           best.seconds, 2 * multiply_adds_of(routines[choices->task], sizes) / best.seconds / 1e9,
           best.residual, best.residual < RESIDUAL_LIMIT ? "right" : "WRONG");
}

static void print_summary(const struct bench *bench)
{
    print_best("yoke", &bench->choices, bench->yoke);
    if (bench->scalapack.block) {
        print_best("scalapack", &bench->choices, bench->scalapack);
        printf("yoke is %.2f x scalapack\n", bench->scalapack.seconds / bench->yoke.seconds);
    }
    if (bench->without_mpi.block) {
        print_best("no MPI", &bench->choices, bench->without_mpi);
        printf("yoke takes %.2f x its time without MPI\n",
               bench->yoke.seconds / bench->without_mpi.seconds);
    }
    double on_gpu = yoke_counter("gpu_flops");
    printf("%.0f%% of rank 0's flops on a GPU\n",
           100 * on_gpu / fmax(1, on_gpu + yoke_counter("cpu_flops")));
}

/* Returns NULL, or why it could not run. */
static const char *run_on(struct bench *bench, const yoke_mpi_grid *grid)
{
    struct choices *choices = &bench->choices;
    if (yoke_mpi_grid_status(grid) != YOKE_OK)
        return yoke_last_message();
    if (choices->through_dropin &&
        over_ranks(!scalapack_open_dropin(scalapack_dropin_path()), MPI_MAX) > 0)
        return "libyoke_scalapack cannot be loaded";
    if ((choices->with_scalapack || choices->through_dropin) &&
        !scalapack_open_grid(YOKE_ROW_MAJOR, choices->grid_rows, choices->grid_cols,
                             &bench->context))
        return "ScaLAPACK is not installed (libscalapack-openmpi-dev); --baselines none does "
               "without it";
    bench->idle_bytes = take_peak_memory();
    if (bench->rank == 0)
        printf("%s f64 of order %d, on %d x %d ranks\n%6s%10s%12s%10s%10s%10s\n",
               task_names[choices->task], choices->n, choices->grid_rows, choices->grid_cols,
               "block", "yoke s", "scalapack s", "MB sent", "x bound", "x share");
    for (int i = 0; i < choices->block_count; i++)
        if (!time_block_size(bench, &(struct problem){choices->task, grid, choices->grid_rows,
                                                      choices->grid_cols, choices->n,
                                                      .block = choices->blocks[i]}))
            return "there is not enough memory for the matrices";
    if (bench->rank == 0)
        print_summary(bench);
    const double theirs = bench->scalapack.last_value;
    if (bench->scalapack.block &&
        !(fabs(bench->yoke.last_value - theirs) <= 1e-8 * (1 + fabs(theirs))))
        return "the eigenvalues are not those that ScaLAPACK finds";
    return fmax(fmax(bench->yoke.residual, bench->scalapack.residual),
                bench->without_mpi.residual) < RESIDUAL_LIMIT
               ? NULL
               : "a result is wrong";
}

int main(int argc, char **argv)
{
    struct bench bench = {0};
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &bench.rank);
    int status = read_choices(argc, argv, &bench.choices);
    if (status < 0) {
        yoke_mpi_grid *grid = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR,
                                                bench.choices.grid_rows, bench.choices.grid_cols);
        const char *why_not = run_on(&bench, grid);
        if (why_not && bench.rank == 0)
            fprintf(stderr, "yoke: %s\n", why_not);
        status = why_not ? EXIT_FAILURE : EXIT_SUCCESS;
        yoke_mpi_grid_release(grid);
    }
    MPI_Finalize();
    return status;
}
