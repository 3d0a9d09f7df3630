/* How failures pass between operations and their matrices, as a whole and item by item. */
#include "errors.h"

void errors_keep_first(struct failure **kept, struct failure *other)
{
    struct failure *first = failure_ref(failure_first(*kept, other));
    failure_unref(*kept);
    *kept = first;
}

struct failure *errors_read_inputs(struct operation *op)
{
    struct failure *first = NULL;
    for (int i = 0; i < op->access_count; i++) {
        const struct storage *storage = op->accesses[i].storage;
        if (!op->accesses[i].reads)
            continue;
        bool takes_all_items = op->request.user_task ? op->request.user_task->split == YOKE_ONCE
                                                     : op->request.on_columns != NULL;
        struct failure *error = storage_error(storage, op->order);
        error = error || !takes_all_items ? error : storage->item_error;
        if (error && (!first || error->order < first->order))
            first = error;
        if (!takes_all_items)
            errors_keep_first(&op->item_failure, storage->item_error);
    }
    return first;
}

static bool writes_into(const struct request *writer, const struct request *other)
{
    for (int i = 0; i < writer->operand_count; i++)
        for (int k = 0; k < other->operand_count; k++)
            if (writer->operands[i].writes &&
                views_overlap(writer->operands[i].view, other->operands[k].view))
                return true;
    return false;
}

bool errors_may_ignore_writers(const struct operation *op, struct operation **to_wait_for)
{
    enum { MOST_IGNORED = 256 };
    for (const struct access *access = op->accesses; access < op->accesses + op->access_count;
         access++) {
        const struct storage *storage = access->storage;
        const uint64_t writers = access->before.writes - storage->accesses.passed[COMMITTED].writes;
        const struct access *earlier = access;
        for (uint64_t i = 0; i < writers; i++) {
            earlier = earlier->writer_before;
            struct operation *writer = earlier->operation;
            if (i == MOST_IGNORED || storage->form != DENSE || writer->failure ||
                !writer->request.algorithm || writes_into(&writer->request, &op->request)) {
                *to_wait_for = writer;
                return false;
            }
        }
        if (access->reads && (storage_error(storage, op->order) || storage->item_error))
            return false;
    }
    return true;
}

void errors_set_outputs(struct operation *op)
{
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        struct storage *storage = access->storage;
        if (!access->writes)
            continue;
        if (storage->error_to_come && op->order > storage->comes_at) {
            storage->error = storage->error ? storage->error : failure_ref(storage->error_to_come);
            failure_unref(storage->error_to_come);
            storage->error_to_come = NULL;
        }
        if (access->replaces && op->order >= storage->clearable_from) {
            failure_unref(storage->error);
            failure_unref(storage->item_error);
            storage->error = storage->item_error = NULL;
        }
        errors_keep_first(&storage->item_error, op->item_failure);
        if (!storage->error)
            storage->error = failure_ref(op->failure);
        if (storage->accesses.issued.writes == access->before.writes + 1)
            storage->may_have_failed = storage_error(storage, UINT64_MAX);
    }
}

void errors_set_out_of_turn(struct storage *storage, struct failure *failure, uint64_t order)
{
    if (!storage->error_to_come) {
        storage->error_to_come = failure_ref(failure);
        storage->comes_at = order;
    }
    storage->clearable_from = order;
    storage->may_have_failed = true;
}

/* Tasks run before their operation commits, so they record the items' errors themselves. An output
 * that is overwritten gets a new record, and earlier tasks go on with the old one. */
bool errors_take_items(struct operation *op)
{
    bool has_tasks = op->request.algorithm && op->request.for_each_item, complete = true;
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        struct storage *storage = access->storage;
        if (access->replaces && !access->reads) { /* as it can, through an empty view */
            item_errors_unref(storage->item_errors);
            storage->item_errors = NULL;
        }
        if (has_tasks && !storage->item_errors)
            storage->item_errors = item_errors_new(storage->count);
        access->item_errors = item_errors_ref(storage->item_errors);
        complete &= access->item_errors != NULL;
    }
    op->item_errors = has_tasks ? item_errors_new(item_count(&op->request)) : NULL;
    return !has_tasks || (complete && op->item_errors);
}

/* A write-back can fail after the operation has committed. Its outputs then get the error late. */
void errors_set_late(struct operation *op)
{
    for (int i = 0; i < op->access_count; i++) {
        struct storage *storage = op->accesses[i].storage;
        if (op->accesses[i].writes && !storage->error)
            storage->error = failure_ref(op->failure);
    }
}

struct outcome errors_outcome(const struct operation *op)
{
    bool by_item = !op->failure && op->item_failure, has_output = false;
    for (int i = 0; i < op->access_count; i++)
        has_output |= op->accesses[i].writes;
    return (struct outcome){op->request.function,
                            by_item ? op->item_failure : op->failure,
                            by_item ? op->item_failure->order != op->order : op->skipped,
                            .marked = has_output,
                            .counted = true,
                            .count = op->future ? item_count(&op->request) : 0,
                            .item_errors = by_item ? op->item_errors : NULL};
}
