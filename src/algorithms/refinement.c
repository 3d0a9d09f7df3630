/* Solving in single precision, and refining the solution with residuals in double. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "parts.h"
#include "runtime/base/types.h"

#include <float.h>
#include <math.h>

/* The reasons for falling back are numbered as in LAPACK's dsgesv. */
enum { MOST_ITERATIONS = 30, OVERFLOWS = -2, NOT_FACTORED = -3, STALLED = -MOST_ITERATIONS - 1 };

/* Each step must shrink the error by this factor, or solving in FP64 is faster. */
static const double LEAST_PROGRESS = 0.7;

/* In a small system, the residual's own rounding can keep it this far above LAPACK's bound. */
static const double ROUNDING_FLOOR = 4;

struct refinement {
    struct dag *dag;
    bool hermitian;
    struct view a, b, x, pivots;
    struct view factors, correction; /* in single precision */
    struct view residual;
    const double *norms[2]; /* the larger is a's infinity norm, or at least half of it */
};

static yoke_uplo part_of(const struct refinement *r)
{
    return r->hermitian ? YOKE_LOWER : YOKE_ALL;
}

static void submit_norm(struct refinement *r)
{
    struct dag *dag = r->dag;
    r->norms[0] = r->norms[1] = bring_to_host(dag, largest_fold(dag, FOLD_SUM, part_of(r), r->a));
    if (r->hermitian)
        r->norms[1] = bring_to_host(dag, largest_fold(dag, FOLD_SUM, YOKE_UPPER, transpose(r->a)));
}

static double norm_of(const struct refinement *r)
{
    return dag_stopped(r->dag) ? 0 : fmax(*r->norms[0], *r->norms[1]);
}

static void factor_copy(struct refinement *r, bool tf32)
{
    struct dag *dag = r->dag;
    copy_part(dag, part_of(r), r->a, r->factors);
    submit_norm(r);
    allow_tf32(dag, tf32);
    (r->hermitian ? cholesky : lu)(dag, &(struct arguments){.c = r->factors, .d = r->pivots});
    allow_tf32(dag, false);
}

static void correct(const struct refinement *r, bool is_first)
{
    struct dag *dag = r->dag;
    copy_part(dag, YOKE_ALL, is_first ? r->b : r->residual, r->correction);
    if (r->hermitian)
        cholesky_solve(dag, &(struct arguments){.a = r->factors, .c = r->correction});
    else
        solve_with_lu(dag, r->factors, r->pivots, r->correction);
    if (is_first)
        copy_part(dag, YOKE_ALL, r->correction, r->x);
    else
        add_multiple(dag, 1, r->correction, r->x);
}

/* The worst column's residual, in units of what LAPACK accepts. Infinite if any is not a number. */
static double scaled_residual(const struct refinement *r)
{
    struct dag *dag = r->dag;
    copy_part(dag, YOKE_ALL, r->b, r->residual);
    (r->hermitian ? symmetric_product : general_product)(
        dag, &(struct arguments){r->a, r->x, r->residual,
                                 .with = {.alpha = -1, .beta = 1, .hermitian = r->hermitian}});
    const double *residuals =
        bring_to_host(dag, fold_rows(dag, FOLD_MAX, YOKE_ALL, transpose(r->residual)));
    const double *sizes = bring_to_host(dag, fold_rows(dag, FOLD_MAX, YOKE_ALL, transpose(r->x)));
    dag_wait(dag);
    if (dag_stopped(dag))
        return INFINITY;
    double accepted = norm_of(r) * DBL_EPSILON / 2 * sqrt((double)r->a.rows);
    double worst = 0;
    for (int64_t j = 0; j < r->x.cols; j++) {
        double error = residuals[j] == 0 ? 0 : residuals[j] / sizes[j] / accepted;
        worst = isnan(error) ? INFINITY : fmax(worst, error);
    }
    return worst;
}

/* Returns the iterations, or why it gave up. */
static int64_t refine(struct refinement *r, bool tf32)
{
    factor_copy(r, tf32);
    double before = INFINITY;
    for (int64_t iterations = 0;; iterations++) {
        correct(r, iterations == 0);
        double error = scaled_residual(r);
        bool unfactored = dag_drop_pending_error(r->dag);
        if (unfactored) { /* the error may have dropped the norm's tasks */
            submit_norm(r);
            dag_wait(r->dag);
        }
        if (norm_of(r) > FLT_MAX)
            return OVERFLOWS;
        if (unfactored)
            return NOT_FACTORED;
        bool stalled = error >= LEAST_PROGRESS * before || iterations == MOST_ITERATIONS;
        if (error <= (stalled ? ROUNDING_FLOOR : 1))
            return iterations;
        if (stalled)
            return STALLED;
        before = error;
    }
}

static void solve_in_double(const struct refinement *r)
{
    struct view output = r->a; /* see to_factor in api/cholesky.c */
    output.conjugated = false;
    copy_part(r->dag, YOKE_ALL, r->b, r->x);
    if (r->hermitian)
        cholesky_and_solve(r->dag, &(struct arguments){.a = output, .b = r->a, .c = r->x});
    else
        lu_and_solve(r->dag, &(struct arguments){.a = output, .c = r->x, .d = r->pivots});
}

void refined_solve(struct dag *dag, const struct arguments *args)
{
    int64_t iterations = 0;
    yoke_type type = type_of(args->a), single = is_complex(type) ? YOKE_CF32 : YOKE_F32;
    struct refinement r = {dag, args->with.hermitian, args->a, args->b, args->c, .pivots = args->d};
    if (!is_empty(r.a)) {
        r.factors = scratch_like(dag, single, r.a);
        r.correction = scratch_like(dag, single, r.x);
        r.residual = scratch_like(dag, type, r.x);
        iterations = refine(&r, args->with.tf32);
    }
    if (args->e.storage)
        submit_map(dag, (struct parameters){.map = MAP_ADD_ROW, .row = iterations},
                   (struct view){0}, args->e);
    if (iterations < 0)
        solve_in_double(&r);
}
