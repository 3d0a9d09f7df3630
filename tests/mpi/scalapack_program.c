/* An ordinary ScaLAPACK program for four ranks, which knows nothing of Yoke. It prints what each
 * call leaves, so that runs with and without the drop-in can be compared. With the word "nan", it
 * gives the generalized eigensolver one, on which ScaLAPACK's own might not end. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef void routine();
routine Cblacs_get, Cblacs_gridinit, Cblacs_gridmap, Cblacs_gridinfo, Cblacs_gridexit;
routine pdgemm_, pdgesv_, pdgetrf_, pdgetrs_, pdpotrf_, pdposv_, pdsyevd_, pdsyevx_, pdsygvx_,
    pdsygst_;
int run_program(int argc, char **argv);

enum { SIDE = 45, BLOCK = 4, N = 30, CORNER = 2 * BLOCK + 1, ROOM = 20000 };
enum { KIND, CONTEXT, ROWS, COLS, MB, NB, RSRC, CSRC, LLD, DESCRIPTOR_LENGTH };

static struct {
    const char *name;
    int context, rows, cols, row, col;
    int first_col; /* of the matrices */
} grid;

static struct matrix {
    int descriptor[DESCRIPTOR_LENGTH];
    double data[SIDE * SIDE];
} a, b, z;

static double w[SIDE], work[ROOM];
static int ipiv[SIDE + BLOCK], iwork[ROOM], info, found;

#define INT(x)                                                                                     \
    &(int)                                                                                         \
    {                                                                                              \
        x                                                                                          \
    }
#define REAL(x)                                                                                    \
    &(double)                                                                                      \
    {                                                                                              \
        x                                                                                          \
    }
#define AT(m, i, j) (m).data, INT(i), INT(j), (m).descriptor
#define LETTER (size_t)1

static int global_index(int local, int line, int first, int lines)
{
    return (local / BLOCK * lines + (line + lines - first) % lines) * BLOCK + local % BLOCK;
}

/* Symmetric, with that much more on the diagonal. What lies past the matrix is filled too. */
static void fill(struct matrix *m, double shift)
{
    const int first_col = grid.first_col;
    *m = (struct matrix){
        .descriptor = {1, grid.context, SIDE, SIDE, BLOCK, BLOCK, 0, first_col, SIDE}};
    for (int at = 0; at < SIDE * SIDE && grid.rows > 0; at++) {
        const int i = global_index(at % SIDE, grid.row, 0, grid.rows),
                  j = global_index(at / SIDE, grid.col, first_col, grid.cols);
        m->data[at] = sin((i + 1.5) * (j + 1.5) + shift) + (i == j ? shift : 0);
    }
}

static void begin(void)
{
    fill(&a, 0);
    fill(&b, SIDE);
    fill(&z, 1);
    memset(w, 0, sizeof w);
    memset(ipiv, 0, sizeof ipiv);
    info = found = 0;
}

static double weighted_sum(const double *x, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += fabs(x[i]) * (1 + i % 7);
    return sum;
}

/* An eigensolver leaves A unspecified. */
static void end(const char *what, bool with_a)
{
    int rank, mine[] = {info, found}, all[4][2];
    double sums[] = {with_a ? weighted_sum(a.data, SIDE * SIDE) : 0,
                     weighted_sum(b.data, SIDE * SIDE), weighted_sum(z.data, SIDE * SIDE),
                     weighted_sum(w, SIDE), 0};
    for (int i = 0; i < SIDE && grid.rows > 0; i++) { /* ScaLAPACK has workspace in the others */
        const int row = 1 + global_index(i, grid.row, 0, grid.rows);
        sums[4] += row >= CORNER && row < CORNER + N ? ipiv[i] * row : 0;
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allgather(mine, 2, MPI_INT, all, 2, MPI_INT, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, sums, 5, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("= %s, %s: info %d %d %d %d, found %d %d; %.7g %.7g %.7g %.7g; pivots %.0f\n",
               grid.name, what, all[0][0], all[1][0], all[2][0], all[3][0], all[0][1], all[3][1],
               sums[0], sums[1], sums[2], sums[3], sums[4]);
    fflush(stdout);
    begin();
}

static void solve_systems(void)
{
    pdgesv_(INT(N), INT(7), AT(a, CORNER, CORNER), ipiv, AT(z, CORNER, 3), &info);
    end("gesv at an offset", true);
    pdgetrf_(INT(N), INT(N), AT(a, CORNER, 1), ipiv, &info);
    pdgetrs_("t", INT(N), INT(5), AT(a, CORNER, 1), ipiv, AT(z, CORNER, 2), &info, LETTER);
    end("getrs leaves the pivots", true);
    pdposv_("u", INT(N), INT(9), AT(b, 1, CORNER - BLOCK), AT(z, 1, 1), &info, LETTER);
    fill(&b, SIDE);
    end("posv off the diagonal", true);
    pdposv_("L", INT(N), INT(9), AT(b, CORNER, CORNER), AT(z, CORNER, 1), &info, LETTER);
    end("posv", true);
}

static void multiply(void)
{
    if (grid.rows > 0) /* PBLAS would abort */
        pdgemm_("N", "T", INT(N), INT(N), INT(11), REAL(-1), AT(a, 14, 2), AT(a, 14, 2), REAL(0.5),
                AT(a, 14, 14));
    end("gemm within one matrix", true);
    int wider[DESCRIPTOR_LENGTH];
    memcpy(wider, a.descriptor, sizeof wider);
    wider[NB] = 2 * BLOCK;
    if (grid.rows > 0)
        pdgemm_("N", "N", INT(8), INT(8), INT(8), REAL(1), a.data, INT(1), INT(1), wider,
                AT(b, 1, 1), REAL(1), AT(a, 25, 25));
    end("gemm with two descriptors of one array", true);
}

static void solve_pencil(const char *range, int *failures)
{
    pdsygvx_(INT(1), "V", range, "U", INT(N), AT(a, 1, 1), AT(b, 1, 1), REAL(-0.01), REAL(0.05),
             INT(3), INT(12), REAL(0), &found, INT(0), w, REAL(-1), AT(z, 1, 1), work, INT(ROOM),
             iwork, INT(ROOM), failures, (int[8]){0}, (double[4]){0}, &info, LETTER, LETTER,
             LETTER);
}

/* Z is not looked at. */
static void find_values(int lwork)
{
    pdsyevx_("N", "V", "L", INT(N), AT(a, 1, 1), REAL(-1), REAL(2), INT(0), INT(0), REAL(0), &found,
             INT(0), w, REAL(-1), NULL, NULL, NULL, NULL, work, &lwork, iwork, INT(ROOM),
             (int[N]){0}, (int[8]){0}, (double[4]){0}, &info, LETTER, LETTER, LETTER);
    if (found < SIDE) /* the rest is unspecified */
        memset(w + found, 0, (SIDE - found) * sizeof *w);
}

static void solve_eigenproblems(void)
{
    int failures[N] = {0};
    grid.first_col = 0; /* with any other, ScaLAPACK 2.2.1's pdsyevd finds wrong values */
    begin();
    pdsyevd_("V", "L", INT(N), AT(a, 1, 1), w, AT(z, 1, 1), work, INT(-1), iwork, INT(1), &info,
             LETTER, LETTER);
    const int asked = found = grid.rows > 0 ? (int)*work : 0;
    end("syevd's query", true);
    for (int lwork = asked - 1; lwork <= asked + 2000; lwork += 2001) {
        pdsyevd_("V", "L", INT(N), AT(a, 1, 1), w, AT(z, 1, 1), work, &lwork, iwork, INT(ROOM),
                 &info, LETTER, LETTER);
        end(lwork < asked ? "syevd with a short workspace" : "syevd", false);
    }
    find_values(ROOM);
    end("syevx in an interval", false);
    find_values(10 * N - 1);
    end("syevx with a short workspace", true);
    solve_pencil("I", failures);
    memset(w + found, 0, (SIDE - found) * sizeof *w);
    end("sygvx", false);
    fill(&b, 1.5);
    solve_pencil("A", failures);
    found = *failures;
    fill(&b, 0);
    end("sygvx with B not definite", true);
    pdsygst_(INT(2), "L", INT(N), AT(a, 1, 1), AT(b, 1, 1), w, &info, LETTER);
    end("sygst", true);
}

static void pass_bad_arguments(void)
{
    const bool is_last = grid.row == grid.rows - 1 && grid.col == grid.cols - 1;
    a.descriptor[LLD] = is_last ? 2 : SIDE;
    pdgetrf_(INT(N), INT(N), AT(a, 1, 1), ipiv, &info);
    end("a short lld on one rank", true);
    a.descriptor[NB] = BLOCK + 1;
    pdgetrf_(INT(N), INT(N), AT(a, 1, 1), ipiv, &info);
    end("oblong blocks", true);
    pdpotrf_("L", INT(is_last ? 1 : N), AT(b, 1, 1), &info, LETTER);
    end("another order on one rank", true);
    pdpotrf_(is_last ? "U" : "L", INT(N), AT(b, 1, 1), &info, LETTER);
    end("another uplo on one rank", true);
    pdpotrf_("X", INT(N), AT(b, 1, 1), &info, LETTER);
    end("a bad uplo", true);
    pdpotrf_("L", INT(N), AT(b, 2, 2), &info, LETTER);
    end("an offset within a block", true);
    pdpotrf_("L", INT(SIDE + 1), AT(b, 1, 1), &info, LETTER);
    end("an order past the matrix", true);
    b.descriptor[KIND] = 7;
    pdpotrf_("L", INT(N), AT(b, 1, 1), &info, LETTER);
    end("a bad kind", true);
}

static void run_on_grid(const char *name, bool with_nan)
{
    grid.name = name;
    Cblacs_gridinfo(grid.context, &grid.rows, &grid.cols, &grid.row, &grid.col);
    grid.first_col = grid.cols - 1;
    begin();
    if (with_nan) {
        a.data[0] = NAN;
        solve_pencil("I", (int[N]){0});
        end("sygvx with NaN", false);
    } else {
        solve_systems();
        multiply();
        solve_eigenproblems();
        pass_bad_arguments();
    }
    if (grid.rows > 0)
        Cblacs_gridexit(grid.context);
}

int run_program(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    Cblacs_get(-1, 0, &grid.context);
    Cblacs_gridinit(&grid.context, "C", 2, 2);
    run_on_grid("2 x 2", argc > 1 && strcmp(argv[argc - 1], "nan") == 0);
    Cblacs_get(-1, 0, &grid.context);
    Cblacs_gridmap(&grid.context, (int[]){3, 0, 2}, 1, 1, 3);
    run_on_grid("three of the ranks", false);
    return MPI_Finalize();
}
