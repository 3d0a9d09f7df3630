/* Keeps an operation waiting until a future is ready. A listener cannot be removed from its future,
 * so a dependency that ends early outlives its operation. */
#include "operation.h"

#include "runtime/base/fork.h"
#include "runtime/future/task_context.h"

#include <stdlib.h>
#include <sys/queue.h>

struct dependency {
    struct listener listener;
    struct operation *op; /* NULL once it has ended */
    LIST_ENTRY(dependency) link;
};

static LIST_HEAD(, dependency) dependencies;

IN_FORKED_CHILD(forget_dependencies)
{
    LIST_INIT(&dependencies);
}

static void future_got_ready(struct listener *listener)
{
    struct dependency *dependency = (struct dependency *)listener;
    if (dependency->op)
        after_end(dependency->op);
    free(dependency);
}

bool after_begin(struct operation *op)
{
    if (op->request.awaited->ready)
        return true;
    op->dependency = malloc(sizeof *op->dependency);
    if (!op->dependency)
        return false;
    *op->dependency = (struct dependency){{.notify = future_got_ready}, .op = op};
    user_task_count(1);
    LIST_INSERT_HEAD(&dependencies, op->dependency, link);
    future_listen(op->request.awaited, &op->dependency->listener);
    return true;
}

void after_end(struct operation *op)
{
    user_task_count(-1);
    LIST_REMOVE(op->dependency, link);
    op->dependency->op = NULL;
    op->dependency = NULL;
    operation_advance(op);
}

struct operation *after_any(void)
{
    return LIST_EMPTY(&dependencies) ? NULL : LIST_FIRST(&dependencies)->op;
}
