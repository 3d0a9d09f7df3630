/* Reads each tile on the GPU, and does nothing with it. */
#include "algorithms.h"

#include "codelets/item_findings.h"
#include "parts.h"
#include "runtime/task.h"

static const char *pass_marks_on(struct kernel_call *call)
{
    if (call->chunk)
        inherit_failures(call->op, call->chunk->span);
    return NULL;
}

static const struct codelet touch = {"prefetch", pass_marks_on, .manner = ORDINARY};

static void submit_touch(struct operation *op, struct view part)
{
    task_submit(op, &touch, &(struct arguments){.a = part}, 0, false);
}

void prefetch(struct operation *op, const struct arguments *args)
{
    struct view a = as_stored(args->a);
    const struct storage *storage = a.storage;
    if (op->plan.route == ON_CPU && storage->form != BATCH)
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
