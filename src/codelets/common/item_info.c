/* Each failed item gets a mark. Only the first also gets a sentence, since millions may fail. */
#include "item_info.h"

void mark_item(struct operation *op, int64_t item, struct item_mark cause)
{
    bool marked = item_marks_add(op->item_marks, item, cause);
    for (int i = 0; i < op->access_count; i++)
        if (op->accesses[i].writes)
            marked &= item_marks_add(op->accesses[i].item_marks, item, cause);
    if (!marked)
        operation_fail(op, failure_out_of_memory());
}

static struct item_mark first_cause(const struct operation *op, int64_t item)
{
    struct item_mark first = {0};
    for (int i = 0; i < op->access_count; i++) {
        struct item_mark cause = item_mark_at(op->accesses[i].item_marks, item);
        if (op->accesses[i].reads && cause.info && (!first.info || cause.order < first.order))
            first = cause;
    }
    return first;
}

bool inherit_failures(struct operation *op, struct span items)
{
    bool possible = false, any = false;
    for (int i = 0; i < op->access_count; i++)
        possible |= op->accesses[i].reads && op->accesses[i].item_marks->of;
    for (int64_t item = items.first; possible && item < items.end; item++) {
        struct item_mark cause = first_cause(op, item);
        if (cause.info)
            mark_item(op, item, cause);
        any |= cause.info != 0;
    }
    return any;
}

void publish_verdicts(struct operation *op, const struct step *step)
{
    bool is_first = true;
    for (int64_t item = step->items.first; item < step->items.end; item++) {
        struct verdict verdict = step->verdicts[item - step->items.first];
        if (verdict.info == 0 || has_failed(op, item))
            continue;
        struct failure *finding = step->codelet->explain(&op->request, &step->with, verdict);
        if (finding->status == YOKE_OUT_OF_MEMORY) {
            operation_fail(op, finding);
            return;
        }
        mark_item(op, item, (struct item_mark){(int32_t)finding->info, finding->status, op->order});
        if (is_first)
            operation_fail_item(op, failure_in_item(finding, item));
        else
            failure_drop(finding);
        is_first = false;
    }
}
