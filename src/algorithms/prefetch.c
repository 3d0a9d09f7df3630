/* Reads each tile on the GPU, and does nothing with it. */
#include "algorithms.h"

#include "codelets/tile/touch.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/task/dag.h"
#include "runtime/task/tiling.h"

static void touch_sparse(struct dag *dag, struct view a)
{
    struct cuts chunks = a.storage->grid->chunks;
    for (int64_t i = 0; i < chunks.count; i++)
        submit_touch(dag, rows_in(a, span_at(chunks, i)));
}

static void touch_dense(struct dag *dag, struct view a)
{
    FOR_EACH_SPAN (cols, dag, transpose(a))
        FOR_EACH_SPAN (rows, dag, a)
            submit_touch(dag, rows_in(cols_in(a, cols), rows));
}

void prefetch(struct dag *dag, const struct arguments *args)
{
    struct view a = as_stored(args->a);
    if (a.storage->form == BATCH) /* even on the CPU, to propagate the items' errors */
        submit_touch_chunks(dag);
    else if (dag->plan->route != ON_CPU)
        (a.storage->form == SPARSE ? touch_sparse : touch_dense)(dag, a);
}
