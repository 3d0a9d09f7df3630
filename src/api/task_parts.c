/* What the user's function can ask of its task, and tell it. */
#include "codelets/common/item_info.h"
#include "codelets/tile/user_task.h"
#include "runtime/base/failure.h"
#include "runtime/base/label.h"
#include "runtime/future/item_errors.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"

#include <inttypes.h>

static const struct part *part_at(yoke_task *task, int i, const char *function)
{
    static const struct part none;
    if (!task)
        return &none;
    const struct request *request = &task->op->request;
    if (i >= 0 && i < request->operand_count)
        return &task->parts[i];
    operation_fail(task->op, failure_new(YOKE_TASK_FAILED, 1, request->function,
                                         "it asked %s for matrix %d, but has %d, counted from 0",
                                         function, i, request->operand_count));
    return &none;
}

void *yoke_task_data(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.data;
}

yoke_type yoke_task_type(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.type;
}

yoke_layout yoke_task_layout(yoke_task *task, int i)
{
    const struct block *block = &part_at(task, i, __func__)->block;
    return !block->type ? 0 : block->transposed ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR;
}

int64_t yoke_task_rows(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.rows;
}

int64_t yoke_task_cols(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.cols;
}

int64_t yoke_task_ld(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.ld;
}

int64_t yoke_task_stride(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->block.stride;
}

int64_t yoke_task_count(yoke_task *task, int i)
{
    return part_at(task, i, __func__)->count;
}

int64_t yoke_task_first_row(const yoke_task *task)
{
    return task ? task->row : 0;
}

int64_t yoke_task_first_col(const yoke_task *task)
{
    return task ? task->col : 0;
}

int64_t yoke_task_first_item(const yoke_task *task)
{
    return task ? task->items.first : 0;
}

static struct failure *failure_of(const yoke_task *task, const char *message)
{
    return failure_new(YOKE_TASK_FAILED, 1, task->op->request.function, "%s",
                       sentence_from(message).text);
}

void yoke_task_fail(yoke_task *task, const char *message)
{
    if (task)
        operation_fail(task->op, failure_of(task, message));
}

void yoke_task_fail_item(yoke_task *task, int64_t item, const char *message)
{
    if (!task)
        return;
    struct operation *op = task->op;
    if (item < 0 || item >= length_of(task->items)) {
        operation_fail(op, failure_new(YOKE_TASK_FAILED, 1, op->request.function,
                                       "it failed item %" PRId64 " of a chunk of %" PRId64 ": %s",
                                       item, length_of(task->items), sentence_from(message).text));
        return;
    }
    item += task->items.first;
    if (!op->request.for_each_item) {
        operation_fail(op, failure_of(task, message));
    } else if (!has_failed(op, item)) {
        fail_item(op, item, (struct item_error){1, YOKE_TASK_FAILED, op->order});
        if (item < task->first_failed) /* only the first needs a sentence */
            operation_fail_item(op, failure_in_item(failure_of(task, message), item));
        task->first_failed = smaller(item, task->first_failed);
    }
}
