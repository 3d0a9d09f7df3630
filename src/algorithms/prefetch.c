/* Reads each tile on the GPU, and does nothing with it. */
#include "algorithms.h"

#include "codelets/tile/touch.h"
#include "parts.h"

static void touch_sparse(struct operation *op, struct view a)
{
    struct cuts chunks = a.storage->grid->chunks;
    for (int64_t i = 0; i < chunks.count; i++)
        submit_touch(op, rows_in(a, span_at(chunks, i)));
}

static void touch_dense(struct operation *op, struct view a)
{
    FOR_EACH_SPAN (cols, op, transpose(a))
        FOR_EACH_SPAN (rows, op, a)
            submit_touch(op, rows_in(cols_in(a, cols), rows));
}

void prefetch(struct operation *op, const struct arguments *args)
{
    struct view a = as_stored(args->a);
    if (a.storage->form == BATCH) /* even on the cores, since its tasks pass on the items' marks */
        submit_touch_chunks(op);
    else if (op->plan.route != ON_CPU)
        (a.storage->form == SPARSE ? touch_sparse : touch_dense)(op, a);
}
