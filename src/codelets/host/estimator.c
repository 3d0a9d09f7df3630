/* The steps are LAPACK's lacn2. Each vector is scaled by about the root of the matrix's norm before
 * its solve, so that neither the solution nor its products with the matrix leave the range. */
#include "estimator.h"

#include "codelets/cpu/fortran.h"
#include "entries.h"
#include "runtime/task/tiling.h"

typedef void lapack_lacn2(const int *n, ...); /* the real ones have an array of signs */
lapack_lacn2 slacn2_, dlacn2_, clacn2_, zlacn2_;

struct estimator {
    enum wish wish;
    bool broke_down;
    double rcond;

    /* lacn2's own */
    int kase, saved[3];
    struct typed_scalar estimate;
    int *signs;
    void *best;
};

struct estimator *estimator_new(struct dag *dag, struct view x)
{
    struct estimator *e = scratch_memory(dag, sizeof *e);
    if (!e || !(e->signs = scratch_memory(dag, x.rows * sizeof *e->signs)) ||
        !(e->best = scratch_memory(dag, x.rows * element_bytes(type_of(x)))))
        return NULL;
    e->rcond = x.rows == 0;
    return e;
}

static bool is_usable(struct block x)
{
    bool any = false;
    for (int64_t i = 0; i < x.rows; i++) {
        if (!is_finite_number(entry_at(x, i, 0)))
            return false;
        any |= entry_at(x, i, 0) != 0;
    }
    return any;
}

static void advance(struct estimator *e, struct block x, double anorm)
{
    const double scale = ldexp(1, ilogb(anorm) / 2);
    if (is_complex(x.type))
        LAPACK(x.type, lacn2, lacn2, INT(x.rows), e->best, x.data, &e->estimate, &e->kase,
               e->saved);
    else
        LAPACK(x.type, lacn2, lacn2, INT(x.rows), e->best, x.data, e->signs, &e->estimate, &e->kase,
               e->saved);
    e->wish = (enum wish)e->kase;
    if (e->kase == 0)
        e->rcond = scale / anorm / creal(value_of(real_type(x.type), &e->estimate));
    for (int64_t i = 0; i < x.rows; i++)
        set_entry(x, i, 0, scale * entry_at(x, i, 0));
}

static const char *run_step(struct kernel_call *call)
{
    struct estimator *e = call->with.state;
    const double anorm = creal(entry_at(call->a, 0, 0));
    if (anorm < 0 || !isfinite(anorm))
        *call->info = (struct kernel_info){1, anorm};
    else if (e->kase != 0 && !is_usable(call->c))
        e->broke_down = true;
    else if (anorm > 0 && call->c.rows > 0)
        advance(e, call->c, anorm);
    return NULL;
}

static struct failure *explain_norm(const struct request *request, const struct parameters *with,
                                    struct kernel_info info)
{
    (void)with;
    if (info.value < 0)
        return failure_new(YOKE_INVALID_ARGUMENT, -request->operands[1].position, request->function,
                           "anorm is %g, but cannot be negative", info.value);
    return failure_new(YOKE_NOT_FINITE, 1, request->function, "the norm of A is NaN or infinity");
}

enum wish estimator_step(struct dag *dag, struct estimator *estimator, struct view anorm,
                         struct view x)
{
    static const struct codelet step = {"lacn2", run_step, ON_CORES, .explain = explain_norm,
                                        .halts = true};
    estimator->wish = WISHES_NOTHING; /* should the task be dropped */
    task_submit(dag, &step,
                &(struct arguments){.a = anorm,
                                    .c = is_empty(x) ? (struct view){0} : x,
                                    .with = {.state = estimator}},
                0, false);
    dag_wait(dag);
    return estimator->wish;
}

bool estimator_broke_down(const struct estimator *estimator)
{
    return estimator->broke_down;
}

double estimator_result(const struct estimator *estimator)
{
    return estimator->rcond;
}
