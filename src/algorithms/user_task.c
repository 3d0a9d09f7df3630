/* The user's function: once, on each tile, or on each chunk. */
#include "algorithms.h"

#include "codelets/tile/user_task.h"
#include "parts.h"

static yoke_uplo part_wanted(yoke_split split)
{
    return split == YOKE_EACH_LOWER_TILE   ? YOKE_LOWER
           : split == YOKE_EACH_UPPER_TILE ? YOKE_UPPER
                                           : YOKE_ALL;
}

static void on_each_tile(struct operation *op)
{
    const struct request *request = &op->request;
    struct view cut[MAX_OPERANDS], transposed[MAX_OPERANDS];
    int count = request->operand_count;
    for (int i = 0; i < count; i++) {
        cut[i] = request->operands[i].entire ? (struct view){0} : request->operands[i].view;
        transposed[i] = transpose(cut[i]);
    }
    for (struct span cols = {0}; next_span(op, &cols, transposed, count);)
        for (struct span rows = {0}; next_span(op, &rows, cut, count);)
            if (meets_part(part_wanted(request->user_task->split), rows, cols))
                submit_user_tile(op, rows, cols);
}

void user_tasks(struct operation *op, const struct arguments *args)
{
    (void)args;
    yoke_split split = op->request.user_task->split;
    if (op->request.for_each_item)
        submit_user_chunks(op);
    else if (split == YOKE_ONCE || split == YOKE_EACH_CHUNK)
        submit_user_whole(op);
    else
        on_each_tile(op);
}
