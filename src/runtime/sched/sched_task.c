/* The order of tickets, and pairing heaps of them. */
#include "sched_task.h"

bool ticket_goes_before(const struct ticket *a, const struct ticket *b)
{
    if (a->deadline != b->deadline)
        return a->deadline < b->deadline;
    if (a->driven != b->driven)
        return a->driven;
    /* Many cores need the critical path kept ahead. One GPU is kept busy by any ready task, and
     * gains from finishing results early, so that they leave while it computes. */
    int64_t first = a->processor == CPU ? a->rank.step : a->rank.result;
    int64_t second = a->processor == CPU ? b->rank.step : b->rank.result;
    return first != second ? first < second : a->sequence < b->sequence;
}

static struct ticket *meld(struct ticket *a, struct ticket *b)
{
    if (!a || !b)
        return a ? a : b;
    struct ticket *parent = ticket_goes_before(b, a) ? b : a, *child = parent == a ? b : a;
    child->sibling = parent->child;
    parent->child = child;
    return parent;
}

struct ticket *heap_with(struct ticket *heap, struct ticket *ticket)
{
    return meld(heap, ticket);
}

struct ticket *heap_without_top(struct ticket *heap)
{
    struct ticket *siblings = heap->child, *pairs = NULL, *top = NULL;
    heap->child = NULL; /* it may go into another */
    while (siblings) {
        struct ticket *a = siblings, *b = a->sibling;
        siblings = b ? b->sibling : NULL;
        struct ticket *pair = meld(a, b);
        pair->sibling = pairs;
        pairs = pair;
    }
    while (pairs) {
        struct ticket *pair = pairs;
        pairs = pair->sibling;
        top = meld(top, pair);
    }
    return top;
}
