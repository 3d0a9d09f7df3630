/* Holds an operation until a future is ready. A listener cannot leave its future, so a hold that
 * ends early outlives its operation. */
#include "after.h"

#include "runtime/base/fork.h"

#include <stdlib.h>
#include <sys/queue.h>

struct hold {
    struct listener listener;
    struct operation *op; /* NULL once it has ended */
    LIST_ENTRY(hold) link;
};

static LIST_HEAD(, hold) holds;

IN_FORKED_CHILD(forget_holds)
{
    LIST_INIT(&holds);
}

static void future_got_ready(struct listener *listener)
{
    struct hold *hold = (struct hold *)listener;
    if (hold->op)
        hold_end(hold->op);
    free(hold);
}

bool hold_begin(struct operation *op)
{
    if (op->request.awaited->ready)
        return true;
    op->hold = malloc(sizeof *op->hold);
    if (!op->hold)
        return false;
    *op->hold = (struct hold){{.notify = future_got_ready}, .op = op};
    own_work_count(1);
    LIST_INSERT_HEAD(&holds, op->hold, link);
    future_listen(op->request.awaited, &op->hold->listener);
    return true;
}

void hold_end(struct operation *op)
{
    own_work_count(-1);
    LIST_REMOVE(op->hold, link);
    op->hold->op = NULL;
    op->hold = NULL;
    operation_advance(op);
}

struct operation *hold_any(void)
{
    return LIST_EMPTY(&holds) ? NULL : LIST_FIRST(&holds)->op;
}
