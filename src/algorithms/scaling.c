/* Scaling by powers of two, which is exact, to keep clear of overflow and underflow. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "parts.h"
#include "runtime/base/types.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void scale(struct dag *dag, int exponent, yoke_uplo part, struct view a)
{
    const int most = (is_single(type_of(a)) ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    for (int step; exponent != 0; exponent -= step) {
        step = (int)larger(-most, smaller(exponent, most));
        scaled_add(dag,
                   &(struct arguments){.c = a, .with = {.beta = ldexp(1, step), .part = part}});
    }
}

double wait_for_largest(struct dag *dag, yoke_uplo part, struct view a)
{
    if (is_empty(a))
        return 0;
    const double *largest = bring_to_host(dag, largest_fold(dag, FOLD_MAX, part, a));
    dag_wait(dag);
    return dag_stopped(dag) ? 0 : *largest;
}

double wait_for_finite_largest(struct dag *dag, struct view a)
{
    const double largest = wait_for_largest(dag, YOKE_ALL, a);
    if (isfinite(largest))
        return largest;
    submit_check_finite(dag, largest_fold(dag, FOLD_MAX, YOKE_ALL, a));
    dag_wait(dag);
    return 0;
}

int exponent_for(double largest, int slack)
{
    int exponent = largest != 0 && isfinite(largest) ? -ilogb(largest) : 0;
    return abs(exponent) > slack ? exponent : 0;
}
