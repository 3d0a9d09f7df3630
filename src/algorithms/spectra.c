/* Eigenvalues and singular values: the checks and the scaling around their one large task. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "codelets/tile/spectral.h"
#include "reflectors.h"

static void normalize_by(struct operation *op, struct view largest, bool backward, yoke_uplo part,
                         struct view a)
{
    FOR_EACH_SPAN (cols, op, transpose(a))
        FOR_EACH_SPAN (rows, op, a)
            if (meets_part(part, rows, cols))
                submit_map(op,
                           (struct parameters){.map = MAP_NORMALIZE,
                                               .backward = backward,
                                               .part = part,
                                               .row = rows.first,
                                               .col = cols.first},
                           largest, rows_in(cols_in(a, cols), rows));
}

/* The libraries may loop for ever on NaN, and square entries without care. So this fails the
 * operation unless a is finite, and scales it unless it is near 1. Returns its largest magnitude.
 */
static struct view normalize(struct operation *op, yoke_uplo part, struct view a)
{
    struct view largest = largest_fold(op, FOLD_MAX, part, a);
    submit_check_finite(op, largest);
    normalize_by(op, largest, false, part, a);
    return largest;
}

void eigenvalues(struct operation *op, const struct arguments *args)
{
    struct view largest = normalize(op, args->with.part, args->c);
    submit_syev(op, args->with.part == YOKE_LOWER ? args->c : adjoint(args->c), args->d,
                args->with.vectors ? args->c : (struct view){0});
    normalize_by(op, largest, true, YOKE_ALL, args->d);
}

/* a is Q R, and R's left vectors are then multiplied by Q. */
static void decompose_tall(struct operation *op, const struct arguments *args)
{
    struct view a = args->a, u = args->d;
    struct reflectors q = factor_qr(op, a, false);
    struct view r = scratch_like(op, type_of(a), leading_square(a));
    copy_with_zeros(op, YOKE_UPPER, leading_square(a), r);
    set_to_identity_times(op, 1, u);
    submit_gesvd(op, r, args->c, subview(u, 0, 0, r.rows, r.rows), args->e);
    apply_reflectors(op, q, false, u);
}

void singular_values(struct operation *op, const struct arguments *args)
{
    struct view a = args->a;
    if (is_empty(a)) {
        set_to_identity_times(op, 1, args->d);
        return;
    }
    struct view largest = normalize(op, YOKE_ALL, a);
    if (a.rows == a.cols)
        submit_gesvd(op, a, args->c, args->d, args->e);
    else
        decompose_tall(op, args);
    normalize_by(op, largest, true, YOKE_ALL, args->c);
}
