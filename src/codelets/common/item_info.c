/* Each failed item gets a sticky error. Only the first gets a message, since millions may fail. */
#include "item_info.h"
#include "runtime/base/failure.h"

void fail_item(struct operation *op, int64_t item, struct item_error cause)
{
    bool recorded = item_errors_add(op->item_errors, item, cause);
    for (int i = 0; i < op->access_count; i++)
        if (op->accesses[i].writes)
            recorded &= item_errors_add(op->accesses[i].item_errors, item, cause);
    if (!recorded)
        operation_fail(op, failure_out_of_memory());
}

static struct item_error first_cause(const struct operation *op, int64_t item)
{
    struct item_error first = {0};
    for (int i = 0; i < op->access_count; i++) {
        struct item_error cause = item_error_at(op->accesses[i].item_errors, item);
        if (op->accesses[i].reads && cause.info && (!first.info || cause.order < first.order))
            first = cause;
    }
    return first;
}

bool inherit_failures(struct operation *op, struct span items)
{
    bool possible = false, any = false;
    for (int i = 0; i < op->access_count; i++)
        possible |= op->accesses[i].reads && op->accesses[i].item_errors->of;
    for (int64_t item = items.first; possible && item < items.end; item++) {
        struct item_error cause = first_cause(op, item);
        if (cause.info)
            fail_item(op, item, cause);
        any |= cause.info != 0;
    }
    return any;
}

void publish_infos(struct operation *op, const struct item_infos *step)
{
    bool is_first = true;
    for (int64_t item = step->items.first; item < step->items.end; item++) {
        struct kernel_info info = step->infos[item - step->items.first];
        if (info.code == 0 || has_failed(op, item))
            continue;
        struct failure *pending_error = step->codelet->explain(&op->request, &step->with, info);
        if (pending_error->status == YOKE_OUT_OF_MEMORY) {
            operation_fail(op, pending_error);
            return;
        }
        fail_item(
            op, item,
            (struct item_error){(int32_t)pending_error->info, pending_error->status, op->order});
        if (is_first)
            operation_fail_item(op, failure_in_item(pending_error, item));
        else
            failure_unref(pending_error);
        is_first = false;
    }
}
