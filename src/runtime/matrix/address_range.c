/* Exact overlap of strided ranges, and an interval tree so that a wrap need not test them all. */
#include "address_range.h"

#include "runtime/base/base.h"

#include <stddef.h>

static int64_t end_of(const struct address_range *range)
{
    return range->start + (range->runs - 1) * range->pitch + range->run_bytes;
}

/* The first run that ends after an address; `runs` or more if none does. */
static int64_t first_run_past(const struct address_range *range, int64_t address)
{
    int64_t beyond_first = address - (range->start + range->run_bytes);
    return beyond_first < 0 ? 0 : beyond_first / range->pitch + 1;
}

bool ranges_overlap(const struct address_range *a, const struct address_range *b)
{
    if (a->runs > b->runs) {
        const struct address_range *longer = a;
        a = b;
        b = longer;
    }
    int64_t first = first_run_past(a, b->start);
    /* With equal pitches the pattern repeats, so two runs decide. */
    int64_t limit = a->pitch == b->pitch ? smaller(a->runs, first + 2) : a->runs;
    for (int64_t run = first; run < limit; run++) {
        int64_t start = a->start + run * a->pitch;
        int64_t other = first_run_past(b, start);
        if (other >= b->runs)
            return false;
        if (b->start + other * b->pitch < start + a->run_bytes)
            return true;
    }
    return false;
}

static uint64_t rank_of(const struct address_range *node)
{
    uint64_t mixed = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ (mixed >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool follows(const struct address_range *a, const struct address_range *b)
{
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static struct address_range *refreshed(struct address_range *node)
{
    node->lowest_start = node->children[0] ? node->children[0]->lowest_start : node->start;
    node->furthest_end = end_of(node);
    node->furthest_first_end = node->start + node->run_bytes;
    node->one_pitch = true;
    for (int side = 0; side < 2; side++) {
        const struct address_range *child = node->children[side];
        if (!child)
            continue;
        node->furthest_end = larger(node->furthest_end, child->furthest_end);
        node->furthest_first_end = larger(node->furthest_first_end, child->furthest_first_end);
        node->one_pitch &= child->one_pitch && child->pitch == node->pitch;
    }
    return node;
}

void range_insert(struct address_range **index, struct address_range *range)
{
    struct address_range *root = *index;
    if (!root) {
        range->children[0] = range->children[1] = NULL;
        *index = refreshed(range);
        return;
    }
    int side = follows(range, root);
    range_insert(&root->children[side], range);
    struct address_range *child = root->children[side];
    if (rank_of(child) > rank_of(root)) {
        root->children[side] = child->children[!side];
        child->children[!side] = refreshed(root);
        root = child;
    }
    *index = refreshed(root);
}

static struct address_range *merge(struct address_range *before, struct address_range *after)
{
    if (!before || !after)
        return before ? before : after;
    if (rank_of(before) > rank_of(after)) {
        before->children[1] = merge(before->children[1], after);
        return refreshed(before);
    }
    after->children[0] = merge(before, after->children[0]);
    return refreshed(after);
}

void range_remove(struct address_range **index, struct address_range *range)
{
    struct address_range *root = *index;
    if (root == range) {
        *index = merge(root->children[0], root->children[1]);
        return;
    }
    range_remove(&root->children[follows(range, root)], range);
    refreshed(root);
}

/* Rows of one matrix all reach past each other's starts, but together they are a band of it. */
static bool may_meet(const struct address_range *tree, const struct address_range *range)
{
    struct address_range band = {
        .start = tree->lowest_start,
        .run_bytes = tree->furthest_first_end - tree->lowest_start,
        .runs = divide_up(tree->furthest_end - tree->lowest_start, tree->pitch),
        .pitch = tree->pitch};
    return !tree->one_pitch || band.run_bytes >= band.pitch || ranges_overlap(&band, range);
}

struct address_range *range_find(struct address_range *index, const struct address_range *range,
                                 range_test *accept, const void *context)
{
    if (!index || index->furthest_end <= range->start || !may_meet(index, range))
        return NULL;
    struct address_range *found = range_find(index->children[0], range, accept, context);
    if (found || index->start >= end_of(range))
        return found;
    if (ranges_overlap(index, range) && accept(index, context))
        return index;
    return range_find(index->children[1], range, accept, context);
}
