/* Checks of the numbers that must pass before an output is touched. */
#include "codelets/tile/panels.h"
#include "parts.h"

/* Checks share the gate, so that tasks wait for them all. */
static struct view token_of(struct operation *op)
{
    const struct shape one = {1, 1};
    if (!op->plan.token.storage)
        op->plan.token = scratch_matrix(op, YOKE_F64, one, one);
    gate_tasks(op, (struct view){0});
    return op->plan.token;
}

void require_nonzero_diagonal(struct operation *op, struct view square)
{
    struct view token = token_of(op);
    FOR_EACH_SPAN (span, op, square, transpose(square))
        submit_check_diagonal(op, span.first, diagonal_block(square, span), token);
    gate_tasks(op, token);
}

void require_valid_pivots(struct operation *op, struct view pivots)
{
    struct view token = token_of(op);
    FOR_EACH_SPAN (span, op, pivots)
        submit_check_pivots(op, span.first, pivots.rows, rows_in(pivots, span), token);
    gate_tasks(op, token);
}
