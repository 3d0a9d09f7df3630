/* Adds what a task has written to the dirty regions of its tiles. */
#include "task.h"

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/request.h"

static struct dirty written_part(const struct task *task, int i)
{
    const struct task_operand *operand = &task->operands[i];
    const struct request *request = &task->op->request;
    if (operand->in_chunks && task->on_operands)
        return dirty_part(request->operands[i].view, (struct parameters){0});
    const struct view view = {.stored_row = operand->multi.row,
                              .stored_col = operand->multi.col,
                              .rows = operand->block.rows,
                              .cols = operand->block.cols,
                              .transposed = operand->block.transposed};
    return dirty_part(view,
                      i == C && task->codelet->triangular ? task->with : (struct parameters){0});
}

void task_note_writes(const struct task *task, void *buffers[], enum processor where)
{
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const struct task_operand *operand = &task->operands[i];
        const struct multi_tile *multi = &operand->multi;
        if (!task_writes(task, i) || (length_of(task->items) > 0 && !user_task_of(task)))
            continue;
        for (int64_t k = 0; k < operand->tiles; k++) {
            const struct tile_data *copy = copy_for(where, task_buffer(task, buffers, i, k));
            if (copy->is_home) {
                copy->tile->is_zeros_at_home = false;
                continue;
            }
            struct dirty part = written_part(task, i);
            if (!operand->in_chunks)
                part =
                    dirty_in_tile(part, k % multi->tiles_down * multi->tile.rows,
                                  k / multi->tiles_down * multi->tile.cols, copy->rows, copy->cols);
            dirty_add(&copy->tile->dirty, part);
        }
    }
}
