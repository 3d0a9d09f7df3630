/* Eigenvalues and singular values: the checks and the scaling around their one large task. */
#include "algorithms.h"

#include "codelets/spectral.h"
#include "reflectors.h"
#include "runtime/submitter.h"
#include "runtime/types.h"

#include <math.h>
#include <stdlib.h>

static void scale(struct operation *op, int exponent, yoke_uplo part, struct view a)
{
    scaled_add(op, &(struct arguments){.c = a, .with = {.beta = ldexp(1, exponent), .part = part}});
}

/* The libraries may loop for ever on NaN, and square entries without care. So this fails the
 * operation unless a is finite, and scales it unless it is near 1. Returns the exponent used. */
static int normalize(struct operation *op, yoke_uplo part, struct view a)
{
    enum { NEAR = 10, MOST = 1000 };
    const double *largest = bring_to_host(op, largest_fold(op, FOLD_MAX, part, a));
    submitter_wait_for_tasks(op);
    if (operation_stopped(op) || *largest == 0)
        return 0;
    if (!isfinite(*largest)) {
        operation_fail(
            op,
            failure_new(YOKE_NOT_FINITE, 1, op->request.function,
                        "A holds NaN or infinity, or entries so large that its norm overflows"));
        return 0;
    }
    int exponent = (int)larger(-MOST, smaller(-ilogb(*largest), MOST));
    exponent = abs(exponent) <= NEAR ? 0 : exponent;
    scale(op, exponent, part, a);
    return exponent;
}

void eigenvalues(struct operation *op, const struct arguments *args)
{
    int exponent = normalize(op, args->with.part, args->c);
    submit_syev(op, args->with.part == YOKE_LOWER ? args->c : adjoint(args->c), args->d,
                args->with.vectors ? args->c : (struct view){0});
    scale(op, -exponent, YOKE_ALL, args->d);
}

static void decompose_square(struct operation *op, struct view a, const struct arguments *args)
{
    int exponent = normalize(op, YOKE_ALL, a);
    submit_gesvd(op, a, args->c, subview(args->d, 0, 0, a.rows, a.rows), args->e);
    scale(op, -exponent, YOKE_ALL, args->c);
}

/* A tall a is Q R, and R's left vectors are then multiplied by Q. */
void singular_values(struct operation *op, const struct arguments *args)
{
    struct view a = args->a, u = args->d;
    if (is_empty(a)) {
        set_to_identity_times(op, 1, u);
        return;
    }
    if (a.rows == a.cols) {
        decompose_square(op, a, args);
        return;
    }
    struct reflectors q = factor_qr(op, a);
    struct view r = scratch_like(op, type_of(a), leading_square(a));
    copy_with_zeros(op, YOKE_UPPER, leading_square(a), r);
    set_to_identity_times(op, 1, u);
    decompose_square(op, r, args);
    apply_reflectors(op, q, false, u);
}
