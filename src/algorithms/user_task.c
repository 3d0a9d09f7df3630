/* The user's function: once, on each tile, or on each chunk. */
#include "algorithms.h"

#include "codelets/tile/user_task.h"
#include "runtime/task/tiling.h"

static yoke_uplo part_wanted(yoke_split split)
{
    return split == YOKE_EACH_LOWER_TILE   ? YOKE_LOWER
           : split == YOKE_EACH_UPPER_TILE ? YOKE_UPPER
                                           : YOKE_ALL;
}

static void on_tile(struct dag *dag, const struct codelet *codelet, struct span rows,
                    struct span cols)
{
    struct view parts[MAX_OPERANDS];
    for (int i = 0; i < dag->request->operand_count; i++) {
        const struct operand *operand = &dag->request->operands[i];
        parts[i] = operand->entire ? operand->view : rows_in(cols_in(operand->view, cols), rows);
    }
    task_submit_parts(dag, codelet, parts,
                      (struct parameters){.row = rows.first, .col = cols.first});
}

static void on_each_tile(struct dag *dag, const struct codelet *codelet)
{
    const struct request *request = dag->request;
    struct view cut[MAX_OPERANDS], transposed[MAX_OPERANDS];
    int count = request->operand_count;
    for (int i = 0; i < count; i++) {
        cut[i] = request->operands[i].entire ? (struct view){0} : request->operands[i].view;
        transposed[i] = transpose(cut[i]);
    }
    for (struct span cols = {0}; next_span(dag, &cols, transposed, count);)
        for (struct span rows = {0}; next_span(dag, &rows, cut, count);)
            if (meets_part(part_wanted(request->user_task->split), rows, cols))
                on_tile(dag, codelet, rows, cols);
}

void user_tasks(struct dag *dag, const struct arguments *args)
{
    (void)args;
    const struct codelet *codelet = user_codelet(dag);
    yoke_split split = dag->request->user_task->split;
    if (!codelet)
        return;
    if (dag->request->for_each_item)
        task_submit_chunks(dag, codelet);
    else if (split == YOKE_ONCE || split == YOKE_EACH_CHUNK)
        task_submit_parts(dag, codelet, NULL, (struct parameters){0});
    else
        on_each_tile(dag, codelet);
}
