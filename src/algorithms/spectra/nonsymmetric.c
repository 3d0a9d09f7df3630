/* The eigenvalues of a general matrix. The cores balance it first and normalize the vectors last,
 * so those steps are LAPACK's whichever library has done the rest. */
#include "algorithms/algorithms.h"
#include "algorithms/parts.h"
#include "codelets/host/balance.h"
#include "codelets/spectral/library.h"
#include "runtime/base/types.h"

/* A huge matrix is scaled down no further than LAPACK would, since balancing may need its small
 * entries. */
static int exponent_for_range(yoke_type type, double largest)
{
    const int limit = is_single(type) ? 39 : 458, exponent = exponent_for(largest, limit);
    return exponent < 0 ? exponent + limit : exponent;
}

void nonsymmetric_eigenvalues(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->a, values = args->c;
    if (is_empty(a))
        return;
    const int exponent = exponent_for_range(type_of(a), wait_for_finite_largest(dag, a));
    const struct view factors = scratch_columns(dag, real_type(type_of(a)), a, 1);
    scale(dag, exponent, YOKE_ALL, a);
    const struct span scaled = balance(dag, a, factors);
    submit_geev(dag, a, values, args->d, args->e);
    submit_unbalance(dag, YOKE_LEFT, scaled, factors, values, args->d);
    submit_unbalance(dag, YOKE_RIGHT, scaled, factors, values, args->e);
    scale(dag, -exponent, YOKE_ALL, values);
}

void balanced_form(struct dag *dag, const struct arguments *args)
{
    struct span scaled = {0};
    if (!is_empty(args->c)) {
        wait_for_finite_largest(dag, args->c);
        scaled = balance(dag, args->c, args->d);
    }
    store_integer(dag, scaled.first + 1, args->a);
    store_integer(dag, scaled.end, args->b);
}
