/* An operation on batches, as one task for each chunk of items; and one on batches that are seen as
 * columns. */
#include "algorithms.h"

#include "codelets/batch/chunk.h"
#include "codelets/tile/combine.h"
#include "parts.h"

void in_chunks(struct dag *dag, const struct arguments *args)
{
    (void)args;
    submit_chunks(dag);
}

/* Such an argument has its operand's number for a column: see struct operand. */
static void redirect(struct view *view, const struct request *request, const struct view copies[])
{
    if (!view->storage || view->storage->form != BATCH)
        return;
    const int64_t operand = view->stored_col;
    view->stored_row -= request->operands[operand].column.stored_row;
    view->stored_col = 0;
    view->storage = copies[operand].storage;
}

void through_columns(struct dag *dag, const struct arguments *args)
{
    const struct request *request = dag->request;
    struct view copies[MAX_OPERANDS] = {0};
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        const struct view column = operand->column;
        if (!column.storage)
            continue;
        copies[i] = scratch_matrix(dag, type_of(column), (struct shape){column.rows, 1},
                                   column.storage->grid->tile);
        if (!is_empty(column))
            submit_copy_items(dag, operand->view, column.stored_row, copies[i], false);
    }
    struct arguments all = *args;
    struct view *views[] = {&all.a, &all.b, &all.c, &all.d, &all.e};
    for (int i = 0; i < COUNT_OF(views); i++)
        redirect(views[i], request, copies);
    if (!dag_stopped(dag))
        request->on_columns(dag, &all);
    gate_tasks(dag, (struct view){0});
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        if (operand->writes && !is_empty(operand->column))
            submit_copy_items(dag, operand->view, operand->column.stored_row, copies[i], true);
    }
}
