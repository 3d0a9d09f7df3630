/* How the failure of an item of a batch is recorded, and passed down a chain. Items are counted
 * from the batch's first, and only the task that holds one may use these on it. */
#ifndef YOKE_ITEM_INFO_H
#define YOKE_ITEM_INFO_H

#include "kernels.h"
#include "runtime/future/item_errors.h"
#include "runtime/operation/operation.h"

/* In the operation and its outputs. */
void fail_item(struct operation *op, int64_t item, struct item_error cause);

/* Passes on the failures that those items have in the inputs. False if they have none. */
bool inherit_failures(struct operation *op, struct span items);

static inline bool has_failed(const struct operation *op, int64_t item)
{
    return item_error_at(op->item_errors, item).info != 0;
}

/* A step of an algorithm, with a verdict on each of its items. */
struct step {
    const struct codelet *codelet;
    struct parameters with;
    struct span items;
    struct kernel_info *infos;
};

/* An item's first failure stands. */
void publish_infos(struct operation *op, const struct step *step);

#endif
