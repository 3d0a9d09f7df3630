/* An operation on batches: one task for each chunk of items. */
#include "algorithms.h"

#include "codelets/chunk.h"

void in_chunks(struct operation *op, const struct arguments *args)
{
    (void)args;
    for (int64_t i = 0; i < op->plan.chunks.count && !operation_stopped(op); i++)
        submit_chunk(op, span_at(op->plan.chunks, i));
}
