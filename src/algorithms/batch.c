/* An operation on batches: one task for each chunk of items. */
#include "algorithms.h"

#include "codelets/batch/chunk.h"

void in_chunks(struct dag *dag, const struct arguments *args)
{
    (void)args;
    submit_chunks(dag);
}
