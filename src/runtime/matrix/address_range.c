/* Exact overlap of strided regions, and an interval tree so that a wrap need not test them all. */
#include "address_range.h"

#include "runtime/base/base.h"

#include <stddef.h>

static int64_t end_of(const struct region *region)
{
    return region->start + (region->runs - 1) * region->pitch + region->run_bytes;
}

/* The first run that ends after an address; `runs` or more if none does. */
static int64_t first_run_past(const struct region *region, int64_t address)
{
    int64_t beyond_first = address - (region->start + region->run_bytes);
    return beyond_first < 0 ? 0 : beyond_first / region->pitch + 1;
}

bool regions_overlap(const struct region *a, const struct region *b)
{
    if (a->runs > b->runs) {
        const struct region *longer = a;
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

static uint64_t rank_of(const struct region *node)
{
    uint64_t mixed = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ (mixed >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool follows(const struct region *a, const struct region *b)
{
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static struct region *refreshed(struct region *node)
{
    node->lowest_start = node->children[0] ? node->children[0]->lowest_start : node->start;
    node->furthest_end = end_of(node);
    node->furthest_first_end = node->start + node->run_bytes;
    node->one_pitch = true;
    for (int side = 0; side < 2; side++) {
        const struct region *child = node->children[side];
        if (!child)
            continue;
        node->furthest_end = larger(node->furthest_end, child->furthest_end);
        node->furthest_first_end = larger(node->furthest_first_end, child->furthest_first_end);
        node->one_pitch &= child->one_pitch && child->pitch == node->pitch;
    }
    return node;
}

void region_insert(struct region **index, struct region *region)
{
    struct region *root = *index;
    if (!root) {
        region->children[0] = region->children[1] = NULL;
        *index = refreshed(region);
        return;
    }
    int side = follows(region, root);
    region_insert(&root->children[side], region);
    struct region *child = root->children[side];
    if (rank_of(child) > rank_of(root)) {
        root->children[side] = child->children[!side];
        child->children[!side] = refreshed(root);
        root = child;
    }
    *index = refreshed(root);
}

static struct region *merge(struct region *before, struct region *after)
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

void region_remove(struct region **index, struct region *region)
{
    struct region *root = *index;
    if (root == region) {
        *index = merge(root->children[0], root->children[1]);
        return;
    }
    region_remove(&root->children[follows(region, root)], region);
    refreshed(root);
}

/* Rows of one matrix all reach past each other's starts, but together they are a band of it. */
static bool may_meet(const struct region *tree, const struct region *region)
{
    struct region band = {.start = tree->lowest_start,
                          .run_bytes = tree->furthest_first_end - tree->lowest_start,
                          .runs = divide_up(tree->furthest_end - tree->lowest_start, tree->pitch),
                          .pitch = tree->pitch};
    return !tree->one_pitch || band.run_bytes >= band.pitch || regions_overlap(&band, region);
}

struct region *region_find(struct region *index, const struct region *region, region_test *accept,
                           const void *context)
{
    if (!index || index->furthest_end <= region->start || !may_meet(index, region))
        return NULL;
    struct region *found = region_find(index->children[0], region, accept, context);
    if (found || index->start >= end_of(region))
        return found;
    if (regions_overlap(index, region) && accept(index, context))
        return index;
    return region_find(index->children[1], region, accept, context);
}
