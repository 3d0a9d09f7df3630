/* Refuses waits inside the user's tasks. A worker that waited inside a task could be waiting for
 * that task, or for itself. */
#include "user_task.h"

#include "operation.h"
#include "runtime/base/fork.h"

#include <starpu.h>

static _Thread_local struct operation *running;
static atomic_long in_users_hands;

IN_FORKED_CHILD(forget_tasks)
{
    in_users_hands = running != NULL;
}

void user_task_count(int change)
{
    in_users_hands += change;
}

/* A worker may also be inside a task that the program gave StarPU itself. */
bool yoke_private_waits_for_user(void)
{
    return in_users_hands > 0 || starpu_worker_get_id() >= 0;
}

void user_task_enter(struct operation *op)
{
    user_task_count(op ? 1 : -1);
    running = op;
}

bool yoke_in_task(void)
{
    return running;
}

yoke_status user_task_refuse_wait(const char *function)
{
    const char *advice = "give the task the matrices that it needs, or use yoke_then";
    operation_fail(running, failure_new(YOKE_TASK_FAILED, 1, running->request.function,
                                        "it called %s, which would wait, but a task must not; %s",
                                        function, advice));
    return report(YOKE_INVALID_ARGUMENT, "%s: it would wait, but a task must not; %s", function,
                  advice);
}
