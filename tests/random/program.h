/* A random program: its matrices, its steps, and what a serial run of them gives. */
#ifndef YOKE_TESTS_PROGRAM_H
#define YOKE_TESTS_PROGRAM_H

#include "routines/table.h"
#include "runtime/base/base.h"
#include "runtime/base/types.h"

#include <complex.h>
#include <math.h>

/* The first matrices have the program's type. One is real, and one holds pivots. */
enum { GENERAL_MATRICES = 4, REALS = GENERAL_MATRICES, PIVOTS, MATRICES };
enum { MAX_ITEMS = 5, MAX_WINDOWS = 5, MAX_STEPS = 64, CROWD_THREADS = 3 };

/* A view of a matrix, or with `given` a separate input: column-major, item after item. */
struct window {
    int matrix, row, col, rows, cols;
    yoke_access access;
    bool partly;
    const double complex *given;
};

/* A step's action is one of these, or a routine's ID. */
// clang-format off
#define OTHER_ACTIONS(each) \
    each(PREFETCH) each(USER_TASK) each(BROKEN_PROMISE) \
    each(KEEP) each(UNKEEP) each(CLEAR) each(TRIM) each(REWRITE) each(REWRITE_LATER)
// clang-format on
#define AS_ENUMERATOR(name) name,
enum { LAST_ROUTINE = ROUTINE_COUNT - 1, OTHER_ACTIONS(AS_ENUMERATOR) FIRST_WITHOUT_FUTURE = KEEP };

/* How an operation is submitted, and what becomes of its future. */
enum manner {
    CHECKED_AT_END,
    RELEASED,
    WAITED, /* and then its outputs are compared */
    FROM_CALLBACK,
    FROM_THREAD,
    FROM_CROWD,       /* submitted by several threads at once; only for sums */
    CANCELLED_HELD,   /* before it can begin */
    CANCELLED_RACING, /* so either outcome is right */
    MANNERS
};

enum { ANY_ARGUMENT = -1000 };
struct cause {
    yoke_status status;
    int64_t info; /* or ANY_ARGUMENT */
    int step;
};

struct sticky_errors {
    struct cause whole, items[MAX_ITEMS];
};

struct step {
    int action;
    enum manner manner;
    struct window windows[MAX_WINDOWS];
    int window_count;
    yoke_side side;
    yoke_uplo uplo;
    yoke_trans trans, trans_b;
    yoke_diag diag;
    yoke_norm norm;
    yoke_job job;
    int itype;
    yoke_split split;
    double complex alpha, beta;
    bool task_fails;
    int tile, patience; /* the microseconds before a cancel */
    bool on_cores;

    struct sticky_errors expected; /* of its future; for a REWRITE, of its matrix */
    double complex *after;         /* every matrix, if it is WAITED; for a REWRITE, before it */
};

enum memory { BY_COLUMNS, BY_ROWS, PAGE_LOCKED, BY_POINTERS, OWNED, MEMORIES };

/* Every matrix is square. In all arrays of values, NaN stands for "unspecified". */
struct program {
    uint64_t seed;
    yoke_type type, pivot_type;
    int order, items;
    int64_t device_memory; /* 0 for no cap */
    enum memory memories[MATRICES];
    double complex *first_values, *last_values;
    struct sticky_errors last_errors[MATRICES];
    struct step steps[MAX_STEPS];
    int step_count;
    struct allocation *allocations;
};

static inline int64_t offset_of(const struct program *program, int matrix, int item)
{
    return ((int64_t)matrix * program->items + item) * program->order * program->order;
}

static inline int64_t value_count(const struct program *program)
{
    return offset_of(program, MATRICES, 0);
}

static inline yoke_type type_of(const struct program *program, int matrix)
{
    return matrix == PIVOTS  ? program->pivot_type
           : matrix == REALS ? real_type(program->type)
                             : program->type;
}

static inline double epsilon_of(const struct program *program)
{
    return is_single(program->type) ? 0x1p-23 : 0x1p-52;
}

static inline bool is_output(const struct window *window)
{
    return window->access != YOKE_READ;
}

/* What a USER_TASK makes of an element of each window. */
static inline double complex user_task_result(double complex a, double complex b, int row, int col)
{
    return (conj(a) + b) / 2 + (row - 2 * col) % 5 / 16.0;
}

/* A `plain` one is short, and nothing in it hides a failure: so it stays right under faults. */
struct program *program_new(uint64_t seed, bool plain);
void program_free(struct program *program);

/* Zeros, which last as long as the program. */
void *program_memory(struct program *program, size_t bytes);
void program_print(const struct program *program);

/* malloc that never returns NULL. */
void *memory_or_abort(size_t bytes);

#endif
