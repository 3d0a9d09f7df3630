/* A call, decoded. Routines read their arguments in order, and each reader makes the reference's
 * check, so the first bad position is the one that it would report. */
#pragma once

#include "dropin/binding/symbol.h"
#include "routines/table.h"
#include "runtime/base/base.h"
#include "runtime/base/geometry.h"
#include "runtime/base/types.h"

enum use { READS = 1, WRITES = 2, UPDATES = READS | WRITES, TRIANGLE = 4 };
/* The real geevx takes all of these arrays, and nearly all of these matrices. */
enum { MAX_ARRAYS = 9, MAX_WORKSPACES = 3, MAX_MATRICES = MAX_ARRAYS + 10 };

struct array {
    yoke_type type;
    int64_t rows, cols, ld;
    void *data;
    int use;
};

struct workspace {
    yoke_type type;
    void *data;
    int64_t length; /* as given, or the least if that is more */
};

/* The eigenvalues that an expert driver asks for, and where it wants to hear of them. */
struct selection {
    char range; /* LAPACK's letter */
    double above, up_to;
    int64_t first, count;              /* from 0. For an interval, the engine's answer sets them. */
    void *found, *supports, *failures; /* M, ISUPPZ and IFAIL, or NULL */
};

struct call {
    const struct symbol *symbol;
    const struct frame *frame;
    yoke_type type;
    int width;
    int position, words_read, reals_read;

    int bad_position;
    int short_position; /* of a workspace that is shorter than the reference's least */
    bool is_query;      /* for the lengths of the workspaces */
    bool is_extension;  /* it is valid only in some libraries */
    bool changes_nothing;
    bool is_left_out;        /* a case that the program's LAPACK does better */
    bool is_beyond_engine;   /* such a case that the engine cannot do at all */
    bool gains_on_cores;     /* at this shape the engine beats OpenBLAS even without a GPU */
    bool has_replaced_input; /* with a result, so the call can no longer be forwarded */
    bool on_device;          /* an array is in device memory, so only the engine can take it */

    yoke_layout layout;
    struct routine_options options;
    char left_job, right_job;        /* LAPACK's letters for vectors; syev has only the first */
    struct array arrays[MAX_ARRAYS]; /* in the order of the arguments */
    struct workspace workspaces[MAX_WORKSPACES];
    int array_count, workspace_count;
    void *info;
    struct selection selection;
    const struct groups *groups; /* if it is a batch; then its arrays only tell how much it moves */

    int64_t m, n, k; /* to compare with YOKE_MIN_M and the like */
    double multiply_adds;
    double multiply_adds_on_cores; /* what the engine does without the GPU, at LAPACK's pace */

    const struct program_routine *blas;  /* in the program's BLAS */
    int blas_threads;                    /* 0 if it cannot tell */
    yoke_matrix *matrices[MAX_MATRICES]; /* the arrays, wrapped, and then any temporaries */
    int matrix_count;
    union {
        float in_single;
        double in_double;
    } largest_result;    /* see overflow.h */
    bool was_not_finite; /* so the engine refused it */
};

/* Unless this holds, the argument that was read last is bad. */
void require(struct call *call, bool holds);

/* One of these capitals, in either case. */
char read_letter(struct call *call, const char *letters);

/* Only CBLAS has this argument. */
void read_layout(struct call *call);

yoke_side read_side(struct call *call);
yoke_uplo read_uplo(struct call *call);
yoke_diag read_diag(struct call *call);

/* `letters` is "NTC", with '-' for each that is not allowed. */
yoke_trans read_trans(struct call *call, const char *letters);

int64_t read_size(struct call *call);
yoke_scalar read_scalar(struct call *call, yoke_type type);

/* An array and its leading dimension. */
void read_matrix(struct call *call, int64_t rows, int64_t cols, int use);
void read_column(struct call *call, yoke_type type, int64_t length, int use);

/* An array and its length. */
void read_workspace(struct call *call, yoke_type type, int64_t least);

/* The address of an argument that is not read now, such as an array whose length is not given. */
void *skip_argument(struct call *call);

void read_info(struct call *call);

/* m, n and k are compared with the minimums, and `sizes` gives the multiply-adds. */
void set_sizes(struct call *call, int64_t m, int64_t n, int64_t k, struct sizes sizes);

/* An array is runs of elements: its columns, or its rows. These count from the array's first, and
 * leave out a triangle that is not used. */
int64_t run_count(const struct call *call, const struct array *x);
struct span elements_of_run(const struct call *call, const struct array *x, int64_t run);

int64_t operand_bytes(const struct call *call);
bool overwrites_inputs(const struct call *call);
bool is_on_device(const struct array *x);

static inline yoke_type index_type(const struct call *call)
{
    return call->width == 8 ? YOKE_I64 : YOKE_I32;
}
