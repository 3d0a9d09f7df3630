/* Eigenvalues and singular values: the checks and the scaling around their one large task. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "codelets/tile/spectral.h"
#include "reflectors.h"

static void normalize_by(struct dag *dag, struct view largest, bool backward, yoke_uplo part,
                         struct view a)
{
    FOR_EACH_SPAN (cols, dag, transpose(a))
        FOR_EACH_SPAN (rows, dag, a)
            if (meets_part(part, rows, cols))
                submit_map(dag,
                           (struct parameters){.map = MAP_NORMALIZE,
                                               .backward = backward,
                                               .part = part,
                                               .row = rows.first,
                                               .col = cols.first},
                           largest, rows_in(cols_in(a, cols), rows));
}

/* The libraries may loop for ever on NaN, or overflow when squaring. So this fails the operation
 * unless a is finite, and scales it to near 1. Returns its largest magnitude. */
static struct view normalize(struct dag *dag, yoke_uplo part, struct view a)
{
    struct view largest = largest_fold(dag, FOLD_MAX, part, a);
    submit_check_finite(dag, largest);
    normalize_by(dag, largest, false, part, a);
    return largest;
}

void eigenvalues(struct dag *dag, const struct arguments *args)
{
    struct view largest = normalize(dag, args->with.part, args->c);
    submit_syev(dag, args->with.part == YOKE_LOWER ? args->c : adjoint(args->c), args->d,
                args->with.vectors ? args->c : (struct view){0});
    normalize_by(dag, largest, true, YOKE_ALL, args->d);
}

/* a is Q R, and R's left vectors are then multiplied by Q. */
static void decompose_tall(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a, u = args->d;
    struct reflectors q = factor_qr(dag, a, false);
    struct view r = scratch_like(dag, type_of(a), leading_square(a));
    copy_with_zeros(dag, YOKE_UPPER, leading_square(a), r);
    set_to_identity_times(dag, 1, u);
    submit_gesvd(dag, r, args->c, subview(u, 0, 0, r.rows, r.rows), args->e);
    apply_reflectors(dag, q, false, u);
}

void singular_values(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a;
    if (is_empty(a)) {
        set_to_identity_times(dag, 1, args->d);
        return;
    }
    struct view largest = normalize(dag, YOKE_ALL, a);
    if (a.rows == a.cols)
        submit_gesvd(dag, a, args->c, args->d, args->e);
    else
        decompose_tall(dag, args);
    normalize_by(dag, largest, true, YOKE_ALL, args->c);
}
