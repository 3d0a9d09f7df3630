/* Finds the wraps that share elements. An index finds them by their bounds, and their footprints
 * then decide. */
#include "wraps.h"

static struct region *wraps;

struct search {
    const struct footprint *footprint;
    void (*visit)(struct storage *other, void *context);
    void *context;
};

static void visit_if_shared(struct region *region, void *argument)
{
    const struct search *search = argument;
    struct storage *other = (struct storage *)region;
    if (footprints_overlap(search->footprint, &other->footprint))
        search->visit(other, search->context);
}

static void visit_sharers(const struct footprint *footprint,
                          void (*visit)(struct storage *other, void *context), void *context)
{
    if (footprint->count == 0)
        return;
    struct region bounds = footprint_bounds(footprint);
    region_visit_overlaps(wraps, &bounds, visit_if_shared,
                          &(struct search){footprint, visit, context});
}

static void find_written(struct storage *other, void *found)
{
    if (writes_pending(&other->turns, FINISHED))
        *(struct storage **)found = other;
}

static struct footprint footprint_at(const struct storage *storage, int64_t item)
{
    return footprint_of_item(item_at(&storage->items, item), storage->items.element_bytes);
}

/* The mark that lies on some of those bytes, held; or NULL. */
static struct failure *mark_within(const struct storage *storage, const struct footprint *bytes)
{
    struct failure *of_all = storage_mark(storage, UINT64_MAX);
    if (of_all || !storage->item_mark)
        return failure_hold(of_all);
    for (int64_t i = storage->item_mark->item; i < storage->count; i++) {
        struct item_mark mark = item_mark_at(storage->item_marks, i);
        if (mark.info == 0)
            continue;
        struct footprint failed = footprint_at(storage, i);
        if (!footprints_overlap(&failed, bytes))
            continue;
        if (i == storage->item_mark->item)
            return failure_hold(storage->item_mark);
        struct failure *cause = failure_new(mark.status, mark.info, "an operation on a batch",
                                            "its info is %d", (int)mark.info);
        if (cause->status == mark.status)
            cause->order = mark.order;
        return failure_in_item(cause, i);
    }
    return NULL;
}

static void add_sharer(struct storage *other, void *newcomer)
{
    struct storage *storage = newcomer;
    storage->sharers++;
    other->sharers++;
    if (!storage->mark) {
        storage->mark = mark_within(other, &storage->footprint);
        storage->doubtful = storage->mark;
    }
}

static void remove_sharer(struct storage *other, void *unused)
{
    (void)unused;
    other->sharers--;
}

static void count_sharer(struct storage *other, void *count)
{
    (void)other;
    ++*(int *)count;
}

int64_t wraps_first_shared_item(const struct storage *storage)
{
    int64_t item = 0;
    for (; item < storage->items.count - 1; item++) {
        struct footprint footprint = footprint_at(storage, item);
        int wraps_there = 0;
        visit_sharers(&footprint, count_sharer, &wraps_there);
        if (wraps_there > 1)
            break;
    }
    return item;
}

struct storage *wraps_find_written(const struct storage *newcomer)
{
    struct storage *written = NULL;
    visit_sharers(&newcomer->footprint, find_written, &written);
    return written;
}

void wraps_add(struct storage *storage)
{
    storage->region = footprint_bounds(&storage->footprint);
    visit_sharers(&storage->footprint, add_sharer, storage);
    region_insert(&wraps, &storage->region);
}

void wraps_remove(struct storage *storage)
{
    region_remove(&wraps, &storage->region);
    visit_sharers(&storage->footprint, remove_sharer, NULL);
}
