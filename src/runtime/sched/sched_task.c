/* The order of ready tasks, and pairing heaps of them. */
#include "sched_task.h"

bool sched_task_goes_before(const struct sched_task *a, const struct sched_task *b)
{
    if (a->deadline != b->deadline)
        return a->deadline < b->deadline;
    if (a->host_driven != b->host_driven)
        return a->host_driven;
    /* Many cores need the critical path kept ahead. One GPU is kept busy by any ready task, and
     * gains from finishing results early, so that they leave while it computes. */
    int64_t first = a->processor == CPU ? a->priority.step : a->priority.result;
    int64_t second = a->processor == CPU ? b->priority.step : b->priority.result;
    return first != second ? first < second : a->sequence < b->sequence;
}

static struct sched_task *meld(struct sched_task *a, struct sched_task *b)
{
    if (!a || !b)
        return a ? a : b;
    struct sched_task *parent = sched_task_goes_before(b, a) ? b : a, *child = parent == a ? b : a;
    child->sibling = parent->child;
    parent->child = child;
    return parent;
}

struct sched_task *heap_with(struct sched_task *heap, struct sched_task *task)
{
    return meld(heap, task);
}

struct sched_task *heap_without_top(struct sched_task *heap)
{
    struct sched_task *siblings = heap->child, *pairs = NULL, *top = NULL;
    heap->child = NULL; /* it may go into another */
    while (siblings) {
        struct sched_task *a = siblings, *b = a->sibling;
        siblings = b ? b->sibling : NULL;
        struct sched_task *pair = meld(a, b);
        pair->sibling = pairs;
        pairs = pair;
    }
    while (pairs) {
        struct sched_task *pair = pairs;
        pairs = pair->sibling;
        top = meld(top, pair);
    }
    return top;
}
