/* The shapes and steps of each job. */
#include "job.h"

#include "kept.h"
#include "runtime/base/base.h"

const char *const job_names[CHAIN + 1] = {
#define JOB(ID, name, ...) [ID] = (name),
#include "routines/table.def"
    [CHAIN] = "chain"};

/* The words in which the table describes a job's matrices. */

static struct matrix input(int which, int64_t rows, int64_t cols)
{
    return (struct matrix){which, rows, cols, .read = true, .like = which};
}

static struct matrix output(int which, int64_t rows, int64_t cols)
{
    return (struct matrix){which, rows, cols, .written = true, .like = which};
}

static struct matrix updated(int which, int64_t rows, int64_t cols)
{
    return (struct matrix){which, rows, cols, .read = true, .written = true, .like = which};
}

/* A mixed solver's B. Its baselines solve in place, so they start from the same entries in C. */
static struct matrix copy_of_c(int64_t rows, int64_t cols)
{
    return (struct matrix){B, rows, cols, .like = C};
}

static struct matrix pivots(int64_t count)
{
    return (struct matrix){COLUMN, count, 1, .written = true, .like = COLUMN, .type = YOKE_I32};
}

static struct matrix definite(struct matrix matrix)
{
    matrix.definite = true;
    return matrix;
}

static struct matrix triangle(struct matrix matrix)
{
    matrix.triangle = true;
    return definite(matrix);
}

static struct matrix real(struct matrix matrix)
{
    matrix.real = true;
    return matrix;
}

static struct matrix number_one(int which)
{
    return (struct matrix){which, 1, 1, .read = true, .real = true, .is_one = true, .like = which};
}

/* A unit triangle is well conditioned only if its other entries are small. */
static struct matrix lu_factors(struct matrix matrix)
{
    matrix.lower_exponent = -1 - ilogb(sqrt((double)matrix.rows));
    return definite(matrix);
}

static struct matrix indefinite(struct matrix matrix)
{
    matrix.triangle = true;
    return matrix;
}

static struct matrix no_swaps(int64_t count)
{
    return (struct matrix){COLUMN, count, 1, .read = true, .counts_up = true, .type = YOKE_I32};
}

static struct matrix free_columns(int64_t count)
{
    return (struct matrix){B, count, 1, .read = true, .written = true, .type = YOKE_I32};
}

static struct matrix blocks_of_t(int64_t count)
{
    return output(B, smaller(count, JOB_REFLECTORS), count);
}

static struct matrix reflectors(struct matrix matrix)
{
    matrix.has_reflectors = true;
    return matrix;
}

static struct matrix their_blocks(int64_t count)
{
    return reflectors(input(B, smaller(count, JOB_REFLECTORS), count));
}

static struct matrix complex_values(const struct job *job, int64_t count)
{
    return output(COLUMN, count, is_complex(job->type) ? 1 : 2);
}

/* The list ends at the first that has no rows. A mixed solver's iterations, or a rank, come after
 * it. */
static void set_matrices(struct job *job, const struct matrix list[MATRICES])
{
    int count = 0;
    for (; count < MATRICES && list[count].rows; count++) {
        job->matrices[list[count].which] = list[count];
        job->whole.arguments[count] = list[count].which;
    }
    job->whole.arguments[count] = ITERATIONS;
    for (struct matrix *x = job->matrices; x < job->matrices + MATRICES; x++)
        if (x->type != YOKE_I32)
            x->type = x->real ? real_type(job->type) : job->type;
}

static void describe_matrices(struct job *job, struct sizes sizes)
{
    const int64_t m = sizes.m, n = sizes.n, k = sizes.k, nrhs = sizes.nrhs;
    const bool vectors = sizes.vectors;
    switch (job->routine) {
#define JOB(ID, name, fortran_arguments, ...)                                                      \
    case ID:                                                                                       \
        set_matrices(job, (struct matrix[MATRICES]){__VA_ARGS__});                                 \
        break;
#include "routines/table.def"
    default: /* the chain, whose gemm updates all of C */
        set_matrices(job, (struct matrix[MATRICES]){input(A, n, k), updated(B, n, nrhs),
                                                    definite(updated(C, n, n))});
    }
}

static void choose_sizes(struct job *job)
{
    bool solves = job->routine == POTRS || job->routine == POSV || job->routine == CHAIN ||
                  job->routine == GESV || job->routine == TRTRS || job->routine == SYTRS ||
                  job->routine == SYSV || is_mixed(job);
    if (!job->m)
        job->m = solves ? 256 : job->n;
    if (!job->k)
        job->k = job->routine == CHAIN            ? (job->n + 7) / 8
                 : job->routine == HEGVX          ? (job->n + 4) / 5
                 : is_least_squares(job->routine) ? 1
                 : job->routine == GEMQRT         ? smaller(job->m, job->n)
                 : job->routine == SPMM           ? 64
                                                  : job->n;
}

/* What --m, N and --k mean for the routine. */
static struct sizes sizes_of(const struct job *job)
{
    struct sizes sizes = {job->m, job->n, job->k, is_least_squares(job->routine) ? job->k : job->m,
                          !job->values_alone};
    if (job->routine == SPMM)
        return (struct sizes){.m = job->n, .n = job->k, .k = NONZEROS_IN_A_ROW * job->n};
    if (job->routine == GEMV || job->routine == GESV || is_mixed(job) || job->routine == CHAIN)
        sizes.m = job->n;
    if (job->routine == GESVD)
        sizes.k = job->values_alone ? 0 : job->n;
    return sizes;
}

static void add_step(struct job *job, struct step step)
{
    step.sizes = job->whole.sizes;
    job->flops += flops_of(job->type, multiply_adds_of(step.routine, step.sizes));
    job->steps[job->step_count++] = step;
}

static void describe_steps(struct job *job)
{
    if (job->routine == CHAIN) {
        add_step(job, (struct step){GEMM, A, A, C, {A, A, C}, .adjoint_b = true});
        add_step(job, (struct step){POTRF, C, C, C, .arguments = {C}});
        add_step(job, (struct step){POTRS, C, C, B, .arguments = {C, B}});
    } else if (job->routine == POSV || job->routine == POSV_MIXED) {
        add_step(job, (struct step){POTRF, A, A, A, .arguments = {A}});
        add_step(job, (struct step){POTRS, A, A, C, .arguments = {A, C}});
    } else if (job->routine == GESV || job->routine == GESV_MIXED) {
        job->matrices[A].pivoting_system = !job->random_system;
        add_step(job, (struct step){GETRF, A, A, A, .arguments = {A, COLUMN}});
        add_step(job, (struct step){GETRS, A, A, C, .arguments = {A, COLUMN, C}});
    } else {
        job->whole.a = job->whole.arguments[0];
        add_step(job, job->whole);
    }
}

const char *job_describe(struct job *job)
{
    enum routine_id routine = job->routine;
    choose_sizes(job);
    job->whole = (struct step){routine, A, B, C, .sizes = sizes_of(job)};
    describe_matrices(job, job->whole.sizes);
    describe_steps(job);
    if (routine == SPMM && (job->n < NONZEROS_IN_A_ROW || job->matrices[A].rows > INT32_MAX))
        return "spmm has 10 nonzeros in a row and 32-bit indices, so N must be from 10 to "
               "214748364";
    if (job->values_alone && routine != HEEV && routine != GEEV && routine != GESVD)
        return "only syev, geev and gesvd take --values";
    if (job->is_graded && routine != GEMM)
        return "only gemm takes --graded";
    if (routine == GEMQRT && job->k > job->m)
        return "--k counts gemqrt's reflectors, so it must be at most --m";
    if (routine == HEGVX && job->k > job->n)
        return "--k counts sygvx's eigenpairs, so it must be at most N";
    return (is_least_squares(routine) || routine == GESVD) && job->m < job->n
               ? "--m must be at least N, since cuSOLVER takes no wide matrix"
               : NULL;
}

double job_bytes(const struct job *job, bool written)
{
    double bytes = 0;
    for (int i = 0; i < MATRICES; i++) {
        const struct matrix *matrix = &job->matrices[i];
        if (written ? matrix->written : matrix->read)
            bytes += (double)matrix_size(job, i) * (matrix->triangle ? 0.5 : 1);
    }
    return bytes;
}
