/* Work sharing: idle cores help with a task that comes in slices. A chunk can then be as large as a
 * GPU wants it, and the cores still end together. */
#pragma once

#include "runtime/operation/operation.h"

typedef void slice_runner(void *context, int64_t slice);

/* From a kernel on a core. It returns when every slice has run. */
void work_group_run(const struct operation *op, int cores, int64_t slices, slice_runner *run,
                    void *context);

/* For the scheduler: a group whose task is on a worker of that number or more. It is joined under
 * scheduler_lock, and must then be helped without it. */
struct work_group *work_group_join(int least_owner);
void work_group_help(struct work_group *group);

/* Without the lock, as a hint. */
bool work_group_may_want_help(void);
