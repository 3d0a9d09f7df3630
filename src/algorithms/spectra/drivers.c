/* Eigenvalues and singular values: the checks and the scaling, around either the two stages or one
 * task that calls a library. */
#include "two_stage.h"

#include "algorithms/algorithms.h"
#include "codelets/spectral/library.h"
#include "codelets/tile/panels.h"
#include "runtime/base/types.h"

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

/* The libraries may loop for ever on NaN, and squares may overflow. So this fails the operation
 * unless a is finite, and scales it to near 1. Returns its largest magnitude. */
static struct view normalize(struct dag *dag, yoke_uplo part, struct view a)
{
    struct view largest = largest_fold(dag, FOLD_MAX, part, a);
    submit_check_finite(dag, largest);
    const struct view gate = dag->gate;
    gate_tasks(dag, largest);
    normalize_by(dag, largest, false, part, a);
    gate_tasks(dag, gate);
    return largest;
}

/* Which of all the values the subset has. For an interval that takes a wait. */
static struct span select_values(struct dag *dag, yoke_subset subset, struct view all, int64_t room)
{
    if (!subset.by_value)
        return (struct span){subset.first, subset.first + room};
    const double *values = bring_to_host(dag, all);
    dag_wait(dag);
    struct span inside = {0};
    for (int64_t i = 0; i < all.rows && !dag_stopped(dag); i++) {
        inside.first += values[i] <= subset.above;
        inside.end += values[i] <= subset.up_to;
    }
    return inside;
}

static bool takes_all(const struct arguments *args)
{
    return args->d.rows == args->c.rows && !args->with.subset.by_value;
}

struct spectrum begin_spectrum(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->c;
    struct spectrum spectrum = {normalize(dag, args->with.part, a), args->d};
    if (!takes_all(args))
        spectrum.values =
            scratch_with_rows(dag, real_type(type_of(a)), a, (struct shape){a.rows, 1}, 1);
    return spectrum;
}

struct span end_spectrum(struct dag *dag, const struct arguments *args, struct spectrum spectrum)
{
    const struct view w = args->d;
    normalize_by(dag, spectrum.largest, true, YOKE_ALL, spectrum.values);
    struct span chosen = select_values(dag, args->with.subset, spectrum.values, w.rows);
    store_integer(dag, length_of(chosen), args->b);
    chosen.end = smaller(chosen.end, chosen.first + w.rows);
    if (!takes_all(args))
        copy_part(dag, YOKE_ALL, rows_in(spectrum.values, chosen), top_rows(w, length_of(chosen)));
    return chosen;
}

struct view find_eigenpairs(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->c, z = args->e;
    if (is_empty(a)) {
        store_integer(dag, 0, args->b);
        return z;
    }
    const yoke_uplo part = args->with.part;
    const struct spectrum spectrum = begin_spectrum(dag, args);
    struct view vectors = z;
    struct two_stage stages = {0};
    if (dag->plan->is_two_stage) {
        stages = reduce_hermitian(dag, part, a, spectrum.values, z.storage);
    } else {
        vectors = z.storage && !takes_all(args) ? scratch_like(dag, type_of(a), a) : z;
        submit_syev(dag, part == YOKE_LOWER ? a : adjoint(a), spectrum.values, vectors);
    }
    const struct span chosen = end_spectrum(dag, args, spectrum);
    const struct view found = left_cols(z, z.storage ? length_of(chosen) : 0);
    if (dag->plan->is_two_stage)
        form_eigenvectors(&stages, chosen.first, found);
    else if (z.storage && !takes_all(args))
        copy_part(dag, YOKE_ALL, cols_in(vectors, chosen), found);
    return found;
}

void eigenvalues(struct dag *dag, const struct arguments *args)
{
    find_eigenpairs(dag, args);
}

static void decompose_square(struct dag *dag, struct view a, struct view values, struct view u,
                             struct view vt)
{
    if (!dag->plan->is_two_stage) {
        submit_gesvd(dag, a, values, u, vt);
        return;
    }
    struct two_stage stages = reduce_general(dag, a, values, u.storage, vt.storage);
    form_singular_vectors(&stages, u, transpose(vt));
}

/* a is Q R, and R's left vectors are then multiplied by Q. */
static void decompose_tall(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a, u = args->d;
    struct reflectors q = factor_qr(dag, a, false);
    struct view r = scratch_like(dag, type_of(a), leading_square(a));
    copy_with_zeros(dag, YOKE_UPPER, leading_square(a), r);
    set_to_identity_times(dag, 1, u);
    decompose_square(dag, r, args->c, subview(u, 0, 0, r.rows, r.rows), args->e);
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
        decompose_square(dag, a, args->c, args->d, args->e);
    else
        decompose_tall(dag, args);
    normalize_by(dag, largest, true, YOKE_ALL, args->c);
}
