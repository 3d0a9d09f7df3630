/* The inverse from LU's factors. It ends by swapping columns, and only rows can be swapped across
 * ranks. So this solves for its transpose, in scratch. */
#include "algorithms/algorithms.h"
#include "algorithms/parts.h"
#include "spmd.h"
#include "swaps.h"

void distributed_lu_inverse(struct dag *dag, const struct arguments *args)
{
    struct run *run = run_of(dag);
    const struct view a = args->c;
    const struct view x = spmd_scratch(run, a, (struct shape){a.rows, a.cols}, spmd_side_for(a));
    if (x.storage)
        swaps_open(run->local, proxy_of(x));
    dag_wait(dag);
    if (dag_stopped(dag))
        return;
    require_valid_indices(dag, args->d, args->d.rows);
    triangular_inverse(dag, &(struct arguments){.c = a});
    copy_with_zeros(dag, YOKE_LOWER, transpose(a), x);
    divide_by(dag, YOKE_UPPER, true, transpose(a), x);
    swap_rows(dag, args->d, true, x);
    copy_part(dag, YOKE_ALL, transpose(x), a);
}
