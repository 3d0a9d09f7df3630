/* What the benchmark computes: a few steps over up to three matrices and a column. */
#pragma once

#include "routines/table.h"
#include "runtime/base/types.h"

#include <complex.h>

/* A job is one routine that has a JOB row in the table, in one variant: left, lower, not
 * transposed, non-unit, with alpha = beta = 1 and thin vectors. Or it is the chain: C += A A^H,
 * then potrf of C and potrs for B. For gemv and spmm, see kept.h. */
#define CHAIN ROUTINE_COUNT

/* NULL for a routine that has no job. */
extern const char *const job_names[CHAIN + 1];

enum { A, B, C, COLUMN /* of pivots, tau or values */, MATRICES, ITERATIONS = MATRICES };

struct matrix {
    int which;
    int64_t rows, cols; /* 0 x 0 if the job has no use for it */
    bool definite;      /* Hermitian with a heavy diagonal, so also well conditioned */
    bool triangle;      /* only its lower part need move */
    bool read, written;
    bool real;            /* of the job's precision, even if the job is complex */
    bool pivoting_system; /* well conditioned by one heavy entry a column, far off the diagonal */
    int lower_exponent;   /* the entries below the diagonal are scaled by 2 to that power */
    bool is_one;          /* a real 1 x 1 */
    bool counts_up;       /* from 1: pivots that swap nothing */
    bool has_reflectors;  /* or, if it is B, their triangles T: see entries.h */
    int64_t like;         /* the matrix whose entries it starts with */
    yoke_type type;
    void *data;
};

struct step {
    enum routine_id routine;
    int a, b, c;                 /* which matrices the baselines get; c is the output */
    int arguments[MATRICES + 1]; /* those that Yoke gets, in order */
    struct sizes sizes;
    bool adjoint_b;
};

struct job {
    enum routine_id routine;
    yoke_type type;
    int64_t m, n, k;
    yoke_factor_precision precision; /* of the mixed solvers */
    bool values_alone;               /* of syev, geev and gesvd */
    bool is_graded;                  /* gemm's A and B, in opposed ways along k */
    bool random_system; /* rather than a well-conditioned one, for gesv; or a stencil, for spmm */
    struct matrix matrices[MATRICES];
    struct step whole;    /* the job as one call, unless it is the chain */
    struct step steps[3]; /* as the baselines compute it */
    int step_count;
    double flops;   /* 0 for an operation that only moves data */
    bool row_major; /* how the matrices are filled at present */

    /* For batches. The sizes above are then an item's, and the flops are those of all. */
    int64_t count, smallest;     /* of the orders, if they differ */
    size_t (*offsets)[MATRICES]; /* then, in bytes, of each item and of the end */
};

/* The size fields come from the options; 0 stands for the default. Returns NULL, or what is wrong
 * with them. */
const char *job_describe(struct job *job);

/* After job_describe, and likewise. A count of 0 stands for 512 MiB an operand. */
const char *job_make_batch(struct job *job, int64_t count);

/* One item of a batch, as a job of its own. */
struct job job_item(const struct job *job, int64_t i);

/* The bytes that must go to a GPU, and come back. */
double job_bytes(const struct job *job, bool written);

/* Fills every matrix, or only those that the job overwrites. */
void job_fill(struct job *job, bool row_major, bool all);

/* The error of the result in memory along a random direction, in units of what rounding explains.
 * It is checked against the formulas that the inputs came from. NaN without memory. */
double job_residual(const struct job *job);
enum { RESIDUAL_LIMIT = 30 };

static inline size_t matrix_size(const struct job *job, int which)
{
    if (job->offsets)
        return job->offsets[job->count][which];
    return (job->count ? job->count : 1) * job->matrices[which].rows * job->matrices[which].cols *
           element_bytes(job->matrices[which].type);
}

static inline bool is_spectral(enum routine_id routine)
{
    return routine == HEEV || routine == HEGVX || routine == GEEV || routine == GESVD;
}

static inline bool is_mixed(const struct job *job)
{
    return job->routine == GESV_MIXED || job->routine == POSV_MIXED;
}

static inline bool is_least_squares(enum routine_id routine)
{
    return routine == GELS || routine == GELSD || routine == GELSS || routine == GELSY;
}

/* In a block, as Julia has them. */
enum { JOB_REFLECTORS = 36 };

/* So small that a job's matrix has full rank. */
#define JOB_RCOND 0x1p-40
