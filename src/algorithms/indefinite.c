/* Symmetric indefinite systems. LAPACK keeps L with swaps between its columns, which allows only
 * Level 2. So the solves unpack a plain unit triangle first. */
#include "algorithms.h"

#include "codelets/host/elimination.h"
#include "codelets/host/ldl_factors.h"
#include "codelets/host/rows.h"
#include "codelets/tile/panels.h"
#include "parts.h"

static struct view scratch_square(struct dag *dag, struct view a)
{
    return scratch_like(dag, type_of(a), as_stored(a));
}

/* Whether the factors can be solved with. If not, the operation has an error. */
static bool factor(struct dag *dag, const struct arguments *args)
{
    if (is_empty(args->a))
        return true;
    const struct shape column = {args->a.rows, 1};
    const struct view pivots = scratch_matrix(dag, YOKE_F64, column, column);
    const struct elimination_progress *done = eliminate(dag, args->with, false, args->a, pivots);
    if (!done || done->has_flaw)
        return false;
    FOR_EACH_SPAN (rows, dag, args->d)
        submit_map(dag, (struct parameters){.map = MAP_ADD_ROW, .part = YOKE_ALL},
                   rows_in(pivots, rows), rows_in(args->d, rows));
    return !done->first_zero;
}

void ldl(struct dag *dag, const struct arguments *args)
{
    factor(dag, args);
}

/* NULL if the operation has failed. */
static const struct ldl_factors *unpack(struct dag *dag, const struct arguments *args, bool inverts,
                                        struct view l)
{
    const struct ldl_factors *f = ldl_factors_read(dag, args->with, args->a, args->d, inverts);
    FOR_EACH_SPAN (cols, dag, transpose(l))
        if (f)
            submit_unpack_l(dag, f, args->a, cols, l);
    return f;
}

/* c = inverse(L D L^T) c, for the factors from that row on. */
static void divide_by_factors(struct dag *dag, const struct ldl_factors *f, bool hermitian,
                              int64_t first, struct view l, struct view c)
{
    l = diagonal_block(l, (struct span){first, l.rows});
    divide_by(dag, YOKE_LOWER, true, l, c);
    divide_by_d(dag, f, first, c);
    divide_by(dag, YOKE_UPPER, true, mirror(l, hermitian), c);
}

static void solve(struct dag *dag, const struct arguments *args, struct view l)
{
    const struct ldl_factors *f = is_empty(args->c) ? NULL : unpack(dag, args, false, l);
    if (!f)
        return;
    permute_rows(dag, ldl_order(f), false, args->c);
    divide_by_factors(dag, f, args->with.hermitian, 0, l, args->c);
    permute_rows(dag, ldl_order(f), true, args->c);
}

void ldl_solve(struct dag *dag, const struct arguments *args)
{
    solve(dag, args, scratch_square(dag, args->a));
}

void ldl_and_solve(struct dag *dag, const struct arguments *args)
{
    struct view l = scratch_square(dag, args->a);
    if (factor(dag, args))
        solve(dag, args, l);
}

/* The lower triangle of the inverse, in the pivots' order, needs for each column only the factors
 * from there on. */
void ldl_inverse(struct dag *dag, const struct arguments *args)
{
    struct view l = scratch_square(dag, args->a), x = scratch_square(dag, args->a);
    const struct ldl_factors *f = unpack(dag, args, true, l);
    if (!f)
        return;
    FOR_EACH_SPAN (cols, dag, transpose(x)) {
        struct view part = rows_from(cols_in(x, cols), cols.first);
        set_to_identity_times(dag, 1, part);
        divide_by_factors(dag, f, args->with.hermitian, cols.first, l, part);
    }
    FOR_EACH_SPAN (cols, dag, transpose(args->a))
        submit_store_inverse(dag, f, x, cols, args->a);
}
