/* Condition numbers. LAPACK's estimator asks for solves with one vector, until it is content. */
#include "algorithms.h"

#include "codelets/host/estimator.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "parts.h"

struct triangle {
    struct view a;
    yoke_uplo part;
    bool unit;
};

/* The matrix is the product of its triangles. */
struct factors {
    struct triangle of[2];
    int count;
};

static struct triangle adjoint_triangle(struct triangle t)
{
    return (struct triangle){adjoint(t.a), flip(t.part), t.unit};
}

/* By gemv, since a gemm would copy each tile before it read it. */
static void substitute(struct dag *dag, struct triangle t, struct view x)
{
    const bool is_lower = t.part == YOKE_LOWER;
    struct cuts steps = CUT_ROWS(dag, t.a, transpose(t.a));
    for (int64_t k = 0; k < steps.count; k++) {
        struct span step = span_at(steps, is_lower ? k : steps.count - 1 - k);
        struct span known =
            is_lower ? (struct span){0, step.first} : (struct span){step.end, x.rows};
        if (length_of(known) > 0)
            vector_product(dag, &(struct arguments){rows_in(cols_in(t.a, known), step),
                                                    rows_in(x, known), rows_in(x, step),
                                                    .with = {.alpha = -1, .beta = 1}});
        submit_trsm(dag, t.part, t.unit, 1, diagonal_block(t.a, step), rows_in(x, step));
    }
}

static void solve(struct dag *dag, const struct factors *f, bool with_adjoint, struct view x)
{
    for (int i = 0; i < f->count; i++)
        substitute(dag, with_adjoint ? adjoint_triangle(f->of[f->count - 1 - i]) : f->of[i], x);
}

/* The infinity norm is the adjoint's 1-norm. */
static void estimate(struct dag *dag, const struct factors *f, yoke_norm norm, struct view anorm,
                     struct view rcond)
{
    struct view a = f->of[0].a, x = scratch_columns(dag, type_of(a), a, 1);
    struct estimator *estimator = estimator_new(dag, x);
    if (!estimator)
        return;
    for (enum wish wish; (wish = estimator_step(dag, estimator, anorm, x)) != WISHES_NOTHING;)
        solve(dag, f, (wish == WISHES_ADJOINT_SOLVE) != (norm == YOKE_INF_NORM), x);
    /* Finite factors that overflow a solve are as good as singular. */
    for (int i = 0; estimator_broke_down(estimator) && i < f->count; i++)
        submit_check_finite(
            dag, norm_of_part(dag, YOKE_MAX_NORM, f->of[i].part, f->of[i].unit, f->of[i].a));
    dag_wait(dag);
    set_to_identity_times(dag, estimator_result(estimator), rcond);
}

void lu_condition(struct dag *dag, const struct arguments *args)
{
    const struct factors f = {{{args->a, YOKE_LOWER, true}, {args->a, YOKE_UPPER, false}}, 2};
    estimate(dag, &f, args->with.norm, args->b, args->c);
}

void cholesky_condition(struct dag *dag, const struct arguments *args)
{
    const struct triangle l = {args->a, YOKE_LOWER, false};
    estimate(dag, &(struct factors){{l, adjoint_triangle(l)}, 2}, YOKE_ONE_NORM, args->b, args->c);
}

void triangular_condition(struct dag *dag, const struct arguments *args)
{
    const struct triangle t = {args->a, args->with.part, args->with.unit};
    if (is_empty(t.a))
        set_to_identity_times(dag, 1, args->c);
    else
        estimate(dag, &(struct factors){{t}, 1}, args->with.norm,
                 norm_of_part(dag, args->with.norm, t.part, t.unit, t.a), args->c);
}
