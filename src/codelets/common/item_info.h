/* Records the failures of a batch's items, and propagates them to later operations. Items count
 * from the batch's first. Only the task that has an item may call these on it. */
#pragma once

#include "kernels.h"
#include "runtime/future/item_errors.h"
#include "runtime/operation/operation.h"

/* Records the error in the operation and in its outputs. */
void fail_item(struct operation *op, int64_t item, struct item_error cause);

/* Passes on the failures that those items have in the inputs. False if they have none. */
bool inherit_failures(struct operation *op, struct span items);

static inline bool has_failed(const struct operation *op, int64_t item)
{
    return item_error_at(op->item_errors, item).info != 0;
}

/* One kernel's info for each of some items. */
struct item_infos {
    const struct codelet *codelet;
    struct parameters with;
    struct span items;
    struct kernel_info *infos;
};

/* Fails each item whose info is not zero, unless it has failed already. */
void publish_infos(struct operation *op, const struct item_infos *step);
