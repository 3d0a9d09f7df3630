/* Solves A x = b, with A distributed over any number of ranks, while they do other work.
 *
 *     mpicc cluster.c $(pkg-config --cflags --libs yoke-mpi) -lm && mpirun -np 4 ./a.out [N]
 */
#include <yoke_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256, DEFAULT_ORDER = 2000 };

static int rank, ranks;

/* Its large entries are on the antidiagonal, so it needs pivoting. */
static double entry(int64_t n, int64_t i, int64_t j)
{
    return 1.0 / (double)(1 + llabs(i - j)) + (i + j == n - 1 ? 100 : 0);
}

static double solution(int64_t i)
{
    return (double)(1 + i % 7);
}

/* The row or column of the whole matrix, for a local one at this place among `lines` of the grid.
 */
static int64_t global(int64_t local, int place, int lines)
{
    return (local / BLOCK * lines + place) * BLOCK + local % BLOCK;
}

static void *allocate(int64_t count, size_t bytes)
{
    void *memory = calloc(count > 0 ? count : 1, bytes);
    if (!memory) {
        fputs("cluster: not enough memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* The program's own work, with its own messages. */
static long count_primes(void)
{
    long primes = 0;
    for (long candidate = 2 + rank; candidate < 200000; candidate += ranks) {
        long divisor = 2;
        while (divisor * divisor <= candidate && candidate % divisor != 0)
            divisor++;
        primes += divisor * divisor > candidate;
    }
    MPI_Allreduce(MPI_IN_PLACE, &primes, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return primes;
}

static bool run(int64_t n)
{
    int shape[2] = {0, 0};
    MPI_Dims_create(ranks, 2, shape);
    const int p = shape[1], q = shape[0]; /* LU likes no more rows than columns */
    yoke_mpi_grid *grid = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, p, q);
    const int row = yoke_mpi_grid_row(grid), col = yoke_mpi_grid_col(grid);

    /* This rank's share, as ScaLAPACK lays it out. b is in the grid's first column. */
    const int64_t rows = yoke_mpi_local_rows(grid, n, BLOCK, 0), lld = rows > 0 ? rows : 1;
    const int64_t cols = yoke_mpi_local_cols(grid, n, BLOCK, 0), b_rows = col == 0 ? rows : 0;
    double *a = allocate(rows * cols, sizeof *a), *b = allocate(b_rows, sizeof *b);
    int32_t *ipiv = allocate(rows, sizeof *ipiv);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            a[i + j * lld] = entry(n, global(i, row, p), global(j, col, q));
    for (int64_t i = 0; i < b_rows; i++)
        for (int64_t j = 0; j < n; j++)
            b[i] += entry(n, global(i, row, p), j) * solution(j);

    yoke_matrix *A = yoke_mpi_wrap(grid, YOKE_F64, n, n, BLOCK, BLOCK, 0, 0, a, lld);
    yoke_matrix *B = yoke_mpi_wrap(grid, YOKE_F64, n, 1, BLOCK, BLOCK, 0, 0, b, lld);
    yoke_matrix *pivots = yoke_mpi_wrap_pivots(A, YOKE_I32, ipiv);
    double start = MPI_Wtime();
    yoke_release(yoke_getrf(A, pivots)); /* a failure, on any rank, reaches every `solved` */
    yoke_future *solved = yoke_getrs(YOKE_NO_TRANS, A, pivots, B);

    long primes = count_primes();

    bool right = yoke_wait(solved) == YOKE_OK;
    double seconds = MPI_Wtime() - start, error = 0;
    if (!right && rank == 0)
        fprintf(stderr, "%s\n", yoke_message(solved));
    yoke_release(solved);
    yoke_unwrap(pivots);
    yoke_unwrap(B);
    yoke_unwrap(A);
    yoke_mpi_grid_release(grid);

    if (right) {
        for (int64_t i = 0; i < b_rows; i++)
            error += fabs(b[i] - solution(global(i, row, p))) / (double)n;
        MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        right = error < 1e-11;
        if (rank == 0)
            printf("n = %ld on %d x %d ranks: %.3f s, mean error %.1e (%s), %ld primes meanwhile\n",
                   (long)n, p, q, seconds, error, right ? "right" : "WRONG", primes);
    }
    free(a);
    free(b);
    free(ipiv);
    return right;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    char *end = "";
    long n = argc > 1 ? strtol(argv[1], &end, 10) : DEFAULT_ORDER;
    bool is_understood = argc <= 2 && !*end && n >= 1 && n <= 1000000;
    if (!is_understood && rank == 0)
        fputs("usage: cluster [N], with N from 1 to 1000000\n", stderr);
    bool right = is_understood && run(n);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
