/* How failures pass between operations and their matrices, as a whole and item by item. */
#include "errors.h"

void marks_keep_first(struct failure **kept, struct failure *other)
{
    struct failure *first = failure_hold(failure_first(*kept, other));
    failure_drop(*kept);
    *kept = first;
}

struct failure *marks_read_inputs(struct operation *op)
{
    struct failure *first = NULL;
    for (int i = 0; i < op->access_count; i++) {
        const struct storage *storage = op->accesses[i].storage;
        if (!op->accesses[i].reads)
            continue;
        bool takes_all_items = op->request.own && op->request.own->split == YOKE_ONCE;
        struct failure *mark = storage_mark(storage, op->order);
        mark = mark || !takes_all_items ? mark : storage->item_mark;
        if (mark && (!first || mark->order < first->order))
            first = mark;
        if (!takes_all_items)
            marks_keep_first(&op->item_failure, storage->item_mark);
    }
    return first;
}

void marks_set_outputs(struct operation *op)
{
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        struct storage *storage = access->storage;
        if (!access->writes)
            continue;
        if (storage->mark_to_come && op->order > storage->comes_at) {
            storage->mark = storage->mark ? storage->mark : failure_hold(storage->mark_to_come);
            failure_drop(storage->mark_to_come);
            storage->mark_to_come = NULL;
        }
        if (access->replaces && op->order >= storage->clearable_from) {
            failure_drop(storage->mark);
            failure_drop(storage->item_mark);
            storage->mark = storage->item_mark = NULL;
        }
        marks_keep_first(&storage->item_mark, op->item_failure);
        if (!storage->mark)
            storage->mark = failure_hold(op->failure);
        if (storage->turns.issued.writes == access->before.writes + 1)
            storage->doubtful = storage_mark(storage, UINT64_MAX);
    }
}

void marks_set_out_of_turn(struct storage *storage, struct failure *failure, uint64_t order)
{
    if (!storage->mark_to_come) {
        storage->mark_to_come = failure_hold(failure);
        storage->comes_at = order;
    }
    storage->clearable_from = order;
    storage->doubtful = true;
}

/* Tasks run ahead of the settling, so they keep the items' marks themselves. An output that is
 * replaced gets new ones, and the tasks before go on with the old. */
bool marks_take_items(struct operation *op)
{
    bool has_tasks = op->request.unroll && op->request.for_each_item, complete = true;
    for (struct access *access = op->accesses; access < op->accesses + op->access_count; access++) {
        struct storage *storage = access->storage;
        if (access->replaces && !access->reads) { /* as it can, through an empty view */
            item_marks_drop(storage->item_marks);
            storage->item_marks = NULL;
        }
        if (has_tasks && !storage->item_marks)
            storage->item_marks = item_marks_new(storage->count);
        access->item_marks = item_marks_hold(storage->item_marks);
        complete &= access->item_marks != NULL;
    }
    op->item_marks = has_tasks ? item_marks_new(item_count(&op->request)) : NULL;
    return !has_tasks || (complete && op->item_marks);
}

/* A write-back can fail after the operation has settled. Its mark comes late, but it comes. */
void marks_set_late(struct operation *op)
{
    for (int i = 0; i < op->access_count; i++) {
        struct storage *storage = op->accesses[i].storage;
        if (op->accesses[i].writes && !storage->mark)
            storage->mark = failure_hold(op->failure);
    }
}

static bool has_output(const struct operation *op)
{
    bool writes = false;
    for (int i = 0; i < op->access_count; i++)
        writes |= op->accesses[i].writes;
    return writes;
}

struct outcome marks_outcome(const struct operation *op)
{
    bool by_item = !op->failure && op->item_failure;
    return (struct outcome){op->request.function,
                            by_item ? op->item_failure : op->failure,
                            by_item ? op->item_failure->order != op->order : op->skipped,
                            .marked = has_output(op),
                            .counted = true,
                            .count = op->future ? item_count(&op->request) : 0,
                            .item_marks = by_item ? op->item_marks : NULL};
}
