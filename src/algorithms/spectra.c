/* Eigenvalues and singular values: the checks and the scaling around their one large task. */
#include "algorithms.h"

#include "codelets/spectral.h"
#include "reflectors.h"

#include <math.h>

/* The libraries may loop for ever on NaN, and square entries without care. So this fails the
 * operation unless a is finite, and scales it unless it is near 1. Returns the exponent used. */
static int normalize(struct operation *op, yoke_uplo part, struct view a)
{
    enum { SLACK = 10 };
    double largest = wait_for_largest(op, part, a);
    if (!isfinite(largest))
        operation_fail(
            op, failure_new(YOKE_NOT_FINITE, 1, op->request.function, "A holds NaN or infinity"));
    int exponent = exponent_for(largest, SLACK);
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

/* a is Q R, and R's left vectors are then multiplied by Q. */
static void decompose_tall(struct operation *op, const struct arguments *args)
{
    struct view a = args->a, u = args->d;
    struct reflectors q = factor_qr(op, a);
    struct view r = scratch_like(op, type_of(a), leading_square(a));
    copy_with_zeros(op, YOKE_UPPER, leading_square(a), r);
    set_to_identity_times(op, 1, u);
    submit_gesvd(op, r, args->c, subview(u, 0, 0, r.rows, r.rows), args->e);
    apply_reflectors(op, q, false, u);
}

void singular_values(struct operation *op, const struct arguments *args)
{
    struct view a = args->a;
    int exponent = normalize(op, YOKE_ALL, a);
    if (is_empty(a))
        set_to_identity_times(op, 1, args->d);
    else if (a.rows == a.cols)
        submit_gesvd(op, a, args->c, args->d, args->e);
    else
        decompose_tall(op, args);
    scale(op, -exponent, YOKE_ALL, args->c);
}
