/* What the tests over MPI share. Every rank runs each test, and it fails if it does on any. */
#ifndef YOKE_TESTS_MPI_SUPPORT_H
#define YOKE_TESTS_MPI_SUPPORT_H

#include "runtime/base/base.h"

#include <complex.h>
#include <yoke_mpi.h>

struct test {
    const char *name;
    void (*run)(void);
    int ranks_needed;
    bool needs_scalapack;
};

#define TEST(name, ...)                                                                            \
    {                                                                                              \
#name, name, __VA_ARGS__                                                                   \
    }
extern const struct test number_tests[], serial_tests[], failure_tests[];

extern struct world {
    int rank, size, rows, cols;
    yoke_layout order;
    yoke_mpi_grid *grid;
    int context;   /* BLACS's */
    unsigned seed; /* of sizes and layouts at random; 0 for those of the table */
    int pass;      /* each test runs twice, with other tiles */
    char case_name[200];
    bool failed;
} world;

/* A failed check does not end the test, since the other ranks would wait. */
#define check(condition) check_that(condition, "%s:%d: %s", __FILE__, __LINE__, #condition)
void check_that(bool holds, const char *format, ...) PRINTF_LIKE(2, 3);

/* It waits for the future and releases it. */
#define check_ends(...) check_future(__LINE__, __VA_ARGS__)
#define check_succeeds(future) check_ends(future, YOKE_OK, 0, "")
void check_future(int line, yoke_future *future, yoke_status status, int64_t info,
                  const char *words);

struct layout {
    int mb, nb, rsrc, csrc; /* the last two are taken modulo the grid's sides */
    int top, left;          /* where the matrix lies in a larger one */
};

enum filling {
    NOISE,
    DEFINITE, /* Hermitian, with a heavy diagonal */
    SHUFFLED, /* one heavy entry in each column, in rows at random: the pivots are beyond doubt */
};

enum { M = 2, N, MB, NB, RSRC, CSRC, LLD, DESCRIPTOR_LENGTH };

struct distributed {
    yoke_type type;
    int rows, cols, ia, ja; /* the last two count from 1 */
    int descriptor[DESCRIPTOR_LENGTH];
    void *data;
    int *ipiv;
    yoke_matrix *parent, *matrix, *pivots;
    bool is_replicated;
};

/* The same seed gives the same entries in any layout. Around them is a frame that must not change.
 */
struct distributed distribute(yoke_type type, int rows, int cols, struct layout layout,
                              enum filling filling, int seed);

/* The same entries in an ordinary matrix, which every rank has whole. */
struct distributed replicate(yoke_type type, int rows, int cols, enum filling filling, int seed);

void wrap_pivots(struct distributed *distributed);

/* These two are collective. The caller frees the first, which is column-major. */
double complex *gathered(struct distributed distributed);
int pivot_at(struct distributed distributed, int row);

double epsilon_of(yoke_type type);

/* On the rank that has it. */
void set_entry(struct distributed distributed, int row, int col, double complex value);

/* Unwraps and frees it. */
void give_back(struct distributed distributed, yoke_status mark);

/* Collective. Entries may differ by that many roundings of the largest, and found's frame not at
 * all. */
void check_alike(struct distributed found, struct distributed expected, double roundings);

#endif
