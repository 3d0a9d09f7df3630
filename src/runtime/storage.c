/* Lending memory to the engine and taking it back. */
#include "storage.h"

#include "future.h"
#include "submitter.h"
#include "types.h"

#include <stdlib.h>

/* Every live wrap that is not empty, under order_lock. */
static struct region *wraps;

struct storage storage_strided(yoke_type type, struct item first, int64_t stride, int64_t count)
{
    first.ld = larger(1, first.ld);
    return (struct storage){.form = count == 1 ? DENSE : BATCH,
                            .type = type,
                            .rows = first.rows,
                            .cols = first.cols,
                            .ld = first.ld,
                            .data = first.data,
                            .items = {.count = stride == 0 ? smaller(1, count) : count,
                                      .element_bytes = element_bytes(type),
                                      .first = first,
                                      .stride = stride},
                            .count = count};
}

static struct storage *storage_new(const struct storage *description)
{
    struct storage *storage = malloc(sizeof *storage);
    if (storage) {
        *storage = *description;
        storage->references = 1;
    }
    return storage;
}

struct storage *storage_of_zeros(yoke_type type, int64_t rows, int64_t cols, int64_t count)
{
    /* The pages of a large calloc cost nothing until a core or a copy writes them. */
    struct item first = {calloc(larger(1, rows * cols * count), element_bytes(type)), rows, cols,
                         .ld = rows};
    struct storage description = storage_strided(type, first, larger(1, rows * cols), count);
    description.owned = true;
    struct storage *storage = first.data ? storage_new(&description) : NULL;
    if (!storage)
        free(first.data);
    return storage;
}

struct storage *storage_hold(struct storage *storage)
{
    storage->references++;
    return storage;
}

void storage_drop(struct storage *storage)
{
    if (--storage->references > 0)
        return;
    failure_drop(storage->mark);
    failure_drop(storage->item_mark);
    item_marks_drop(storage->item_marks);
    free((void *)storage->items.list);
    free(storage->footprint.list);
    if (storage->owned)
        free(storage->data);
    free(storage);
}

static bool is_indexed(struct storage *storage)
{
    return storage->footprint.count > 0;
}

static void wait_for_change(struct storage *storage)
{
    storage->waiters++;
    order_wait(&order_progress, FOREVER);
    storage->waiters--;
}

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
    if (storage->mark || !storage->item_mark)
        return failure_hold(storage->mark);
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

int64_t storage_first_shared_item(const struct storage *storage)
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

struct storage *storage_wrap(const struct storage *description)
{
    struct storage *storage = storage_new(description);
    if (!storage || !footprint_of(&storage->items, &storage->footprint, &storage->clash)) {
        free((void *)description->items.list);
        free(storage);
        return NULL;
    }
    if (!is_indexed(storage))
        return storage;
    storage->region = footprint_bounds(&storage->footprint);
    pthread_mutex_lock(&order_lock);
    /* Writes are refused once elements are shared, so only those already submitted can race. */
    for (;;) {
        struct storage *written = NULL;
        visit_sharers(&storage->footprint, find_written, &written);
        if (!written)
            break;
        wait_for_change(storage_hold(written));
        storage_drop(written);
    }
    visit_sharers(&storage->footprint, add_sharer, storage);
    region_insert(&wraps, &storage->region);
    pthread_mutex_unlock(&order_lock);
    return storage;
}

void storage_after_use(struct storage *storage)
{
    if (storage->waiters)
        pthread_cond_broadcast(&order_progress);
    /* The caller may now change the memory, so no copy of a tile may outlive this moment. */
    bool resident = (storage->kept || storage->owned) && !storage->unwrapped;
    if (!resident && storage->borrowers == 0 && storage->grid) {
        submitter_retire(storage->grid);
        storage->grid = NULL;
    }
}

struct failure *storage_wait(struct storage *storage, bool unwrap)
{
    pthread_mutex_lock(&order_lock);
    storage->unwrapped |= unwrap;
    while (in_use(&storage->turns))
        wait_for_change(storage);
    storage_after_use(storage);
    if (unwrap && is_indexed(storage)) {
        region_remove(&wraps, &storage->region);
        visit_sharers(&storage->footprint, remove_sharer, NULL);
    }
    struct failure *mark = failure_hold(storage->mark ? storage->mark : storage->item_mark);
    pthread_mutex_unlock(&order_lock);
    return mark;
}

bool storage_is_unwrapped(const struct storage *storage)
{
    pthread_mutex_lock(&order_lock);
    bool unwrapped = storage->unwrapped;
    pthread_mutex_unlock(&order_lock);
    return unwrapped;
}

void storage_keep(struct storage *storage, bool keep)
{
    pthread_mutex_lock(&order_lock);
    storage->kept = keep;
    storage_after_use(storage);
    pthread_mutex_unlock(&order_lock);
}

bool views_overlap(struct view a, struct view b)
{
    if (a.storage != b.storage || is_empty(a) || is_empty(b))
        return false;
    a = as_stored(a);
    b = as_stored(b);
    return a.stored_row < b.stored_row + b.rows && b.stored_row < a.stored_row + a.rows &&
           a.stored_col < b.stored_col + b.cols && b.stored_col < a.stored_col + a.cols;
}
