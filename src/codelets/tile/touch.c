/* A kernel that does nothing, but for passing on the marks of a batch's items. */
#include "touch.h"

#include "codelets/common/item_info.h"

static const char *pass_marks_on(struct kernel_call *call)
{
    if (call->chunk)
        inherit_failures(call->op, call->chunk->span);
    return NULL;
}

static const struct codelet touch = {"prefetch", pass_marks_on, .kind = ORDINARY};

void submit_touch(struct dag *dag, struct view part)
{
    task_submit(dag, &touch, &(struct arguments){.a = part}, 0, false);
}

void submit_touch_chunks(struct dag *dag)
{
    task_submit_chunks(dag, &touch);
}
