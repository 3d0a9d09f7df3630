/* Reads each tile on the GPU, and does nothing with it. */
#include "algorithms.h"

#include "parts.h"
#include "runtime/task.h"

static const char *do_nothing(struct kernel_call *call)
{
    (void)call;
    return NULL;
}

static const struct codelet touch = {"prefetch", do_nothing, .manner = ORDINARY};

static void submit_touch(struct operation *op, struct view part)
{
    task_submit(op, &touch, &(struct arguments){.a = part}, 0, false);
}

void prefetch(struct operation *op, const struct arguments *args)
{
    struct view a = as_stored(args->a);
    const struct storage *storage = a.storage;
    if (op->plan.route == ON_CPU)
        return;
    if (storage->form == BATCH)
        task_submit_chunks(op, &touch);
    else if (storage->form == SPARSE)
        for (int64_t i = 0; i < storage->grid->chunks.count; i++)
            submit_touch(op, rows_in(a, span_at(storage->grid->chunks, i)));
    else
        FOR_EACH_SPAN (cols, op, transpose(a))
            FOR_EACH_SPAN (rows, op, a)
                submit_touch(op, rows_in(cols_in(a, cols), rows));
}
