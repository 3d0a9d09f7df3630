/* Checks of the numbers that must pass before an output is touched. */
#include "codelets/tile/panels.h"
#include "parts.h"

/* All checks write this one token, so that a task gated on it waits for all of them. */
static struct view token_of(struct dag *dag)
{
    const struct shape one = {1, 1};
    if (!dag->token.storage)
        dag->token = scratch_matrix(dag, YOKE_F64, one, one);
    gate_tasks(dag, (struct view){0});
    return dag->token;
}

void require_nonzero_diagonal(struct dag *dag, struct view square)
{
    struct view token = token_of(dag);
    FOR_EACH_SPAN (span, dag, square, transpose(square))
        submit_check_diagonal(dag, span.first, diagonal_block(square, span), token);
    gate_tasks(dag, token);
}

void require_valid_indices(struct dag *dag, struct view indices, int64_t most)
{
    struct view token = token_of(dag);
    FOR_EACH_SPAN (span, dag, indices)
        submit_check_pivots(dag, span.first, most, rows_in(indices, span), token);
    gate_tasks(dag, token);
}
