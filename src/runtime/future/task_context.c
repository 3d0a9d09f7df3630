/* Refuses waits inside the user's tasks. A worker that waited inside a task could be waiting for
 * that task, or for itself. */
#include "task_context.h"

#include "runtime/base/fork.h"
#include "runtime/base/private_symbols.h"

#include <starpu.h>

static _Thread_local struct task_context running;
static atomic_long in_users_hands;
_Thread_local uint64_t turn_on_thread;

IN_FORKED_CHILD(forget_tasks)
{
    in_users_hands = running.op != NULL;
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

void user_task_enter(struct task_context context)
{
    in_users_hands++;
    turn_on_thread++;
    running = context;
}

void user_task_leave(void)
{
    in_users_hands--;
    running.op = NULL;
}

bool yoke_in_task(void)
{
    return running.op;
}

yoke_status user_task_refuse_wait(const char *function)
{
    const char *advice = "give the task the matrices that it needs, or use yoke_then";
    running.fail(running.op, failure_new(YOKE_TASK_FAILED, 1, running.function,
                                         "it called %s, which would wait, but a task must not; %s",
                                         function, advice));
    return report(YOKE_INVALID_ARGUMENT, "%s: it would wait, but a task must not; %s", function,
                  advice);
}
