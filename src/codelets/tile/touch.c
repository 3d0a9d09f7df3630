/* A kernel that only propagates the sticky errors of a batch's items. */
#include "touch.h"

#include "codelets/common/item_info.h"

static const char *propagate_item_errors(struct kernel_call *call)
{
    if (call->chunk)
        inherit_failures(call->op, call->chunk->span);
    return NULL;
}

static const struct codelet touch = {"prefetch", propagate_item_errors, .kind = ORDINARY};

void submit_touch(struct dag *dag, struct view part)
{
    task_submit(dag, &touch, &(struct arguments){.a = part}, 0, false);
}

void submit_touch_chunks(struct dag *dag)
{
    task_submit_chunks(dag, &touch);
}
